"""Each front end with no fork, fcntl or process groups, printing a column named β in cp1252."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

CASE = 'method = "glm"\ndata = "d.csv"\n[options]\nformula = "y ~ β"\nfamily = "poisson"\n'
OWN = 'data = "d.csv"\npython = "sides.py:one"\ntimeout = {}\nr = "function(data) {}"\n'
FIT = """
import pandas as pd
import statsmodels.formula.api as smf

def make():
    return smf.ols("y ~ β", pd.read_csv("d.csv")).fit()
"""


@pytest.fixture
def command(tmp_path, counts):
    counts.rename(columns={"x": "β"}).to_csv(tmp_path / "d.csv", index=False)
    files = {
        "model.toml": CASE,
        "crash.toml": OWN.format(60, "tools::pskill(Sys.getpid(), 11)"),
        "endless.toml": OWN.format(0.2, "repeat {}"),
        "sides.py": "def one(data): return {'n': 1}",
        "fit.py": f"{FIT}\nfit = make()",
        "prints.py": f"{FIT}\nfit = make()\nprint(fit.params)",
        "fit.R": "fit <- lm(y ~ β, read.csv('d.csv'))",
        "test_fit.py": f"{FIT}\ndef test_fit(): make()",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, "utf-8")
    path = [str(Path(__file__).with_name("without_posix")), os.environ.get("PYTHONPATH")]
    variables = {"PYTHONPATH": os.pathsep.join(filter(None, path)), "PYTHONIOENCODING": "cp1252"}

    def run(module, *arguments):
        done = subprocess.run(
            [sys.executable, "-m", module, *arguments],
            cwd=tmp_path,
            env={**os.environ, **variables, "RPARITY_FORK": ""},
            capture_output=True,
            encoding="cp1252",
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done.returncode, done.stdout

    return run


@pytest.mark.parametrize("jobs", ["1", pytest.param("2", marks=pytest.mark.sweep)])
def test_check(command, tmp_path, jobs):
    cases = ["crash.toml", "endless.toml", "model.toml"]
    status, printed = command("rparity.harness", "check", *cases, "-vj", jobs, "--json", "r.json")
    crash, endless, model = json.loads((tmp_path / "r.json").read_bytes())["cases"]
    assert "crashed" in crash["error"]
    assert "timed out" in endless["error"]
    assert (status, model["verdict"]) == (3, "agree")
    assert "\\u03b2" in printed


@pytest.mark.sweep
@pytest.mark.parametrize("arguments", [["verify", "fit.py"], ["compare", "prints.py", "fit.R"]])
def test_verify_and_compare(command, arguments):
    status, printed = command("rparity.harness", *arguments, "-v")
    assert status == 0, printed
    assert "\\u03b2" in printed


@pytest.mark.sweep
def test_the_plugin(command):
    status, printed = command("pytest", "--parity-watch", "-v", "model.toml", "test_fit.py")
    assert status == 0, printed
    assert "2 cases: 2 agree" in printed
