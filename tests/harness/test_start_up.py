"""What checking other people's code imports, and in which order."""

import json
import subprocess
import sys

import pytest

from rparity.cases import simulate
from rparity.methods import poisson

WATCHED = """
import json, sys

pandas_came_first = []

def note(event, arguments):
    if event == "subprocess.Popen" and "worker" in str(arguments[1]):
        pandas_came_first.append("pandas" in sys.modules)

sys.addaudithook(note)
from rparity.harness.cli import main
try:
    main(sys.argv[1:])
except SystemExit as exit:
    assert not exit.code
{then}
print(json.dumps([pandas_came_first[0], sorted(sys.modules)]))
"""
FIT = """
import pandas as pd, statsmodels.formula.api as smf
fit = smf.poisson("dmft ~ age", pd.read_csv("children.csv")).fit(disp=0)
"""
CASE = 'method = "poisson"\ndata = "children.csv"\npython = "{}"\noptions.formula = "dmft ~ age"\n'
FILES = {
    "library.toml": CASE.format("statsmodels"),
    "function.toml": CASE.format("own.py:fit"),
    "own.py": "def fit(data, formula):\n    return {'coef': COEF}\n",
    "analysis.py": FIT,
    "analysis.R": 'fit <- glm(dmft ~ age, poisson, read.csv("children.csv"))\n',
}
UNNEEDED = {"numba", "llvmlite", "hypothesis", "matplotlib", "jinja2", "rattler", "sklearn"}


@pytest.fixture
def imported(tmp_path):
    """Run the command in a fresh process. Give its modules, if R started before pandas loaded."""
    children = simulate("caries", n=100)
    children.to_csv(tmp_path / "children.csv", index=False)
    coef = poisson("dmft ~ age", children).coef.to_dict()
    for name, text in FILES.items():
        (tmp_path / name).write_text(text.replace("COEF", repr(coef)))

    def run(*arguments, then=""):
        command = [sys.executable, "-c", WATCHED.format(then=then), *arguments]
        ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stdout + ran.stderr
        pandas_came_first, modules = json.loads(ran.stdout.splitlines()[-1])
        assert not pandas_came_first
        return set(modules)

    return run


def test_checking_a_library_and_its_fit_imports_only_what_they_need(imported):
    modules = imported(
        "check", "library.toml", then=f"{FIT}import rparity\nassert rparity.check(fit)"
    )
    assert not modules & UNNEEDED
    assert "rparity.harness.catalogue.survival.coxph" not in modules


@pytest.mark.sweep
@pytest.mark.parametrize(
    "command", ["check function.toml", "verify analysis.py", "compare analysis.py analysis.R"]
)
def test_the_other_front_ends_import_no_more(imported, command):
    assert not imported(*command.split()) & {*UNNEEDED, "scipy.stats"}
