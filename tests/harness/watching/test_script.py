"""``rparity verify``, on scripts and notebooks."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import nbformat
import psutil
import pytest

from rparity import verify

COMMAND = [sys.executable, "-m", "rparity.harness", "verify"]
OPENING = "import pandas as pd\nfrom scipy import stats\nd = pd.read_csv('counts.csv')\n"
OBSERVED = """
import hashlib, inspect, os, pickle, random, sys, traceback, warnings
import numpy as np, pandas as pd, statsmodels.api as sm
from scipy import stats
import sibling

print(__name__, __file__, sys.argv, sys.path, sibling.NAME, os.environ.get("PYTHONPATH"))
np.random.seed(1), random.seed(1)
d = pd.read_csv("counts.csv")
fit = sm.Poisson(d.y, sm.add_constant(d.x)).fit()
result = stats.ttest_ind(d.x, d.y)
for shift in range(3):
    stats.ttest_ind(np.arange(4.0), np.arange(4.0) + shift)
    stats.ttest_ind(np.ones(4), np.ones(4))
    warnings.warn("shown once")
stats.pearsonr([1, 1, 1], [1, 2, 3])
try:
    stats.ttest_ind(d.x, d.y, alternative="sideways")
except ValueError:
    traceback.print_exc()
print(result, fit.params, np.random.rand(), random.random(), inspect.signature(stats.ttest_ind))
print(hashlib.sha256(pickle.dumps((fit, stats.ttest_ind, fit.model.fit))).hexdigest())
print(sorted({"sklearn", "pingouin", "semopy", "numba", "matplotlib"} & set(sys.modules)))
"""


def test_watching_changes_nothing(project, capfd):
    (project / "code").mkdir()
    (project / "code/sibling.py").write_text("NAME = 'beside'")
    (project / "code/analysis.py").write_text(OBSERVED)
    subprocess.run([sys.executable, "code/analysis.py", "--seed", "a b"], check=True)
    plain = capfd.readouterr()
    found = verify("code/analysis.py", ["--seed", "a b"])
    watched = capfd.readouterr()
    assert (watched.out, watched.err) == (plain.out, plain.err)
    assert "analysis.py:16: ConstantInputWarning" in plain.err
    assert [report.case.location.line for report in found.reports[:2]] == [10, 11]


def test_a_recording_survives_added_lines(project, rparity, monkeypatch):
    calls = "stats.ttest_ind(d.x, d.y)\nd.x *= 2\nstats.ttest_ind(d.x, d.y)\n"
    (project / "analysis.py").write_text(OPENING + calls)
    recorded = rparity("verify", "analysis.py", "--mode", "record", "--r-script", "again.R")
    assert recorded.exit_code == 0, recorded.output
    assert "==== analysis.py:6" in (project / "again.R").read_text()

    monkeypatch.setenv("RPARITY_R", "none")
    (project / "analysis.py").write_text(f"{OPENING}\n\nstats.mood(d.x, d.y)\n{calls}")
    replayed = rparity("verify", "analysis.py", "--mode", "replay", "--json", "report.json")
    assert replayed.exit_code == 0, replayed.output
    cases = json.loads((project / "report.json").read_text())["cases"]
    assert [case["location"] for case in cases] == [
        {"file": "analysis.py", "line": line} for line in (7, 9)
    ]


@pytest.mark.parametrize(
    ("code", "status", "said"),
    [
        ("print(1)", 2, "nothing was checked"),
        (f"{OPENING}stats.ttest_ind(d.x, d.y)\nimport os; os._exit(4)", 3, "1 checked, 0 not"),
        (
            f"{OPENING}stats._stats_py._SimpleStudentT.sf = lambda *a: a[1] * 0 + 0.4\n"
            "stats.ttest_ind(d.x, d.y)",
            1,
            "analysis.py:5  ttest  scipy  DIFFER",
        ),
    ],
    ids=["nothing", "crash", "differs"],
)
def test_the_exit_status_tells_the_outcome(project, rparity, code, status, said):
    (project / "analysis.py").write_text(code)
    result = rparity("verify", "analysis.py")
    assert (result.exit_code, said in result.output) == (status, True), result.output


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["absent.py"], "there is no file absent.py"),
        (["counts.csv"], "neither a Python script"),
        (["empty.ipynb"], "cannot be read as a notebook"),
        (["model.toml", "--json", "model.toml"], "would overwrite"),
    ],
)
def test_bad_usage_is_refused(project, rparity, arguments, said):
    (project / "empty.ipynb").touch()
    result = rparity("verify", *arguments)
    assert (result.exit_code, said in result.output) == (2, True)


def test_a_notebook_is_reported_by_cell_up_to_the_cell_that_fails(project, capfd, monkeypatch):
    code, text = nbformat.v4.new_code_cell, nbformat.v4.new_markdown_cell
    cells = [
        text("# Title"),
        code(OPENING),
        code(""),
        code("\n%env A=1\nstats.ttest_ind(d.x, d.y)"),
    ]
    cells += [code("%%capture\nstats.ansari(d.x, d.y)")]
    cells += [code("stats.mood(d.x, d.y)\n1 / 0"), code("stats.ttest_ind(d.w, d.y)")]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), project / "study.ipynb")
    monkeypatch.chdir(project.parent)
    found = verify(project / "study.ipynb")
    file = f"{project.name}/study.ipynb"
    assert [(x.verdict, x.case.location.to_dict()) for x in found.reports] == [
        ("agree", {"file": file, "line": 3, "cell": 4})
    ]
    assert [(x.location.cell, x.location.line) for x in found.unchecked_calls] == [(5, 2), (6, 1)]
    assert not found.ok
    assert "ZeroDivisionError" in capfd.readouterr().err


def test_an_interrupt_leaves_no_process(project):
    Path("slow.py").write_text(
        "import subprocess, time\nsubprocess.Popen(['sleep', '600'])\n"
        "print('started', flush=True)\ntime.sleep(600)"
    )
    with subprocess.Popen([*COMMAND, "slow.py"], stdout=subprocess.PIPE) as command:
        assert command.stdout.readline() == b"started\n"
        family = psutil.Process(command.pid).children(recursive=True)
        os.kill(command.pid, signal.SIGINT)
        assert command.wait() == 130
    _, left = psutil.wait_procs(family, timeout=2)
    assert [each for each in left if each.status() != psutil.STATUS_ZOMBIE] == []
