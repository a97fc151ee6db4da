import subprocess
import sys

import pandas as pd
import pytest
from hypothesis import strategies as st

from rparity import reference
from rparity.harness import hunt
from rparity.harness.strategies import Problem

TIES_IGNORED = """
from scipy import stats

def fit(data, formula):
    response, group = (name.strip() for name in formula.split("~"))
    data = data.dropna(subset=[response, group])
    first = data[group] == sorted(data[group].unique(), key=lambda x: str(x).lower())[0]
    ranks = stats.rankdata(data[response], method="ordinal")
    return {"statistic": ranks[first].sum() - first.sum() * (first.sum() + 1) / 2}
"""


def run_scripts(folder):
    """Return what the two plain scripts print."""
    script = folder / "reproduce.py"
    without_rparity = (
        f"import runpy, sys; sys.modules['rparity'] = None; runpy.run_path({str(script)!r})"
    )
    python = subprocess.check_output([sys.executable, "-c", without_rparity], text=True)
    r = reference.evaluate(
        "function(data, folder) { setwd(folder); capture.output(source('reproduce.R')) }",
        folder=str(folder),
    )
    return python, "\n".join(r)


def test_right_code_gives_no_finding(rparity):
    result = rparity("hunt", "poisson", "--examples", "12", "--seed", "1")
    assert result.exit_code == 0
    assert "12 examples" in result.output
    assert "No disagreement" in result.output


def test_a_fault_that_needs_ties_is_found_and_shrunk(project, rparity):
    (project / "ranks.py").write_text(TIES_IGNORED)
    result = rparity("hunt", "wilcox", "--python", "ranks.py:fit", "--seed", "1", "--out", "found")
    assert result.exit_code == 1
    data = pd.read_csv("found/data.csv")
    assert len(data) <= 5
    assert data.select_dtypes("number").apply(lambda column: column.duplicated().any()).any()
    assert rparity("check", "found/case.toml").exit_code == 1
    python, r = run_scripts(project / "found")
    assert "statistic" in python
    assert "Wilcoxon" in r


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("method", "library", "cause"),
    [("coxph", "statsmodels", "ties"), ("logistic", "scikit-learn", "penalty")],
)
def test_a_librarys_default_is_found_without_hints(tmp_path, method, library, cause):
    finding = hunt(method, library, seed=1, out=tmp_path).finding
    assert len(finding.case.data) <= 20
    assert cause in [each.code for each in finding.causes]
    assert all(run_scripts(tmp_path))


def test_code_that_never_runs_is_not_reported_as_agreeing(project, rparity):
    (project / "broken.py").write_text("def fit(data, formula):\n    raise RuntimeError('no')\n")
    result = rparity("hunt", "poisson", "--python", "broken.py:fit", "--examples", "5")
    assert (result.exit_code, "RuntimeError: no" in result.output) == (3, True)
    assert rparity("hunt", "poisson", "--python", "statsmodel").exit_code == 2


def test_names_and_values_that_look_like_code_stay_text(tmp_path, counts, rparity, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = "x\"]]); file.create('ran'); #'''"
    levels = {"Drug": "\"); file.create('ran'); (\"", "placebo": "a\nopen('ran', 'w')"}
    data = counts.rename(columns={"x": name}).replace({"g": levels})[:30]
    formula = f"y ~ `{name}` + g"

    def wrong(data, formula):
        import numpy as np

        if formula.count("+") != 1 or data.g.nunique() < 3:
            raise RuntimeError("keep both terms and all levels")
        return {"coef": np.ones(4)}

    problem = Problem(data, {"formula": formula})
    found = hunt("poisson", wrong, strategy=st.just(problem), out=tmp_path / "out")
    assert name in found.finding.case.data
    assert rparity("check", "out/case.toml").exit_code == 1
    assert "file.create" in run_scripts(tmp_path / "out")[1]
    assert list(tmp_path.rglob("ran")) == []


def test_the_files_keep_logicals_and_text_that_looks_like_numbers(tmp_path, rparity):
    data = pd.DataFrame({"y": [True, False] * 3, "g": ["01", "1", "1.0"] * 2})

    def wrong(data, formula):
        assert (data.g.nunique(), formula) == (3, "y ~ g")
        return {"loglik": 0.5}

    problem = Problem(data, {"formula": "y ~ g"})
    hunt("logistic", wrong, strategy=st.just(problem), out=tmp_path)
    python, r = run_scripts(tmp_path)
    assert ("loglik" in python, "g1.0" in r) == (True, True)
    assert rparity("check", str(tmp_path / "case.toml")).exit_code == 1


def test_an_earlier_finding_is_never_overwritten(tmp_path, counts):
    (tmp_path / "data.csv").write_text("the user's own")
    problem = Problem(counts[:8], {"formula": "y ~ x"})
    found = hunt(
        "poisson", lambda data, formula: {"loglik": 0.5}, strategy=st.just(problem), out=tmp_path
    )
    assert (tmp_path / "data.csv").read_text() == "the user's own"
    assert found.files[0] == tmp_path / "finding-2" / "data.csv"


def test_a_test_can_hunt(parity):
    parity.hunt("poisson", examples=5)
    with pytest.raises(AssertionError, match="Shrunk from"):
        parity.hunt("poisson", lambda data, formula: {"loglik": 0.5}, examples=2)
