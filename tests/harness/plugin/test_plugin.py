"""The plugin, as a separate small project meets it."""

import json

import pytest

from rparity.cases import BUILTIN_CASES
from rparity.harness.casefiles.sniff import is_surely_case

TESTS = """
import pandas as pd
import pytest

DATA = pd.read_csv("counts.csv")

def test_model(parity):
    parity("poisson", DATA, formula="y ~ x")
    parity("poisson", DATA, formula="y ~ g")

@pytest.mark.parametrize("column", ["x", "w"])
def test_mean(parity, column):
    parity(
        data=DATA,
        python=lambda data, column: {"m": data[column].mean()},
        r="function(data, column) list(m = mean(data[[column]]))",
        column=column,
    )
"""


@pytest.fixture
def suite(pytester, counts, monkeypatch):
    # pytester moves the home folder, and R should not be installed again there.
    monkeypatch.undo()
    monkeypatch.chdir(pytester.path)
    counts.to_csv("counts.csv", index=False)
    pytester.makepyfile(test_thesis=TESTS)
    pytester.makefile(
        ".toml",
        model='method = "poisson"\ndata = "counts.csv"\n[options]\nformula = "y ~ x + g"',
        request='method = "GET"\ndata = "not a case"',
    )
    return pytester


def test_a_project_records_then_replays_without_r_and_catches_changes(suite, counts, monkeypatch):
    recorded = suite.runpytest_subprocess("--parity-mode=record", "-n2", "--parity-report=r.json")
    recorded.assert_outcomes(passed=4)
    recorded.stdout.fnmatch_lines(["*= rparity =*", "5 cases: 5 agree."])
    assert [case["name"] for case in json.loads((suite.path / "r.json").read_text())["cases"]] == [
        "model",
        "test_model",
        "test_model-2",
        "test_mean[w]",
        "test_mean[x]",
    ]
    assert len(list(suite.path.glob("recordings/**/*.json"))) == 5

    monkeypatch.setenv("RPARITY_R", "none")
    monkeypatch.setenv("RPARITY_CACHE", str(suite.path / "cache"))
    suite.runpytest_subprocess("--parity-mode=replay").assert_outcomes(passed=4)
    assert {path.name for path in suite.path.glob("cache/*")} <= {"kernels"}

    suite.makepyfile(test_thesis=TESTS.replace(".mean()", ".median()"))
    counts.assign(y=counts.y + 1).to_csv("other.csv", index=False)
    case = suite.path / "model.toml"
    case.write_text(case.read_text().replace("counts.csv", "other.csv"))
    changed = suite.runpytest_subprocess("--parity-mode=replay")
    changed.assert_outcomes(passed=1, failed=3)
    changed.stdout.fnmatch_lines(["*stale*", "*test_mean[[]x[]]*DIFFER*"])


OTHER_TOOLS = {
    "request": 'method = "GET"\ndata = "body.json"\n[options]\n[expect]\nstatus = 200',
    "training": 'method = "kmeans"\ndata = "train.csv"\n[optimiser]\nrate = 0.1',
    "versions": 'python = "3.11"\nr = "4.5"\ndata = "data/"',
    "small": 'method = "adam"\ndata = "train.csv"',
}


def test_a_suite_that_does_not_use_rparity_imports_nothing_heavy(pytester):
    pytester.makefile(".toml", **OTHER_TOOLS)
    pytester.makepyfile(
        "import sys\n"
        "def test_light():\n"
        "    assert not {'numpy', 'pandas', 'click'} & sys.modules.keys()\n"
    )
    pytester.runpytest_subprocess().assert_outcomes(passed=1)


@pytest.mark.parametrize(
    "content",
    [
        'method = "pca"\ndata = "items.csv"',
        'method = "glm"\ndata = "counts.csv"\nformula = "y ~ x"',
        'data = "counts.csv"\npython = "analysis.py:fit"\nr = "analysis.R:fit"',
        'data = "counts.csv"\nr = """\nfunction(data) list()"""',
        'methd = "pca"\ndata = "builtin:diet"\n[options]',
    ],
)
def test_a_case_file_is_claimed_even_when_it_is_faulty(tmp_path, content):
    (tmp_path / "case.toml").write_text(content)
    assert is_surely_case(tmp_path / "case.toml")


def test_every_built_in_case_would_be_claimed():
    assert all(map(is_surely_case, BUILTIN_CASES.glob("*/*.toml")))


def test_a_broken_case_file_fails_with_its_message(suite):
    suite.makefile(".toml", model='method = "poison"\ndata = "counts.csv"\n[options]')
    suite.makepyfile(test_thesis="")
    result = suite.runpytest_subprocess()
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*model.toml: unknown method 'poison'*"])
