"""``--parity-watch``, on tests that know nothing of rparity."""

import json

from rparity.cache import cache_folder

TESTS = """
import pytest
from scipy import stats

A, B = [1.0, 4.0, 2.0, 8.0], [3.0, 9.0, 7.0, 12.0, 5.0]

@pytest.fixture
def result():
    return stats.ttest_ind(A, B)

def test_right(result):
    stats.mood(A, B)

def test_no_statistics():
    pass

def test_broken(monkeypatch):
    monkeypatch.setattr(stats._stats_py, "_get_pvalue", lambda t, *_, **__: t * 0 + 0.8)
    stats.ttest_ind(A, B)
"""


def test_a_test_fails_if_a_call_of_its_own_differs(pytester, monkeypatch):
    # pytester moves the home folder, and R should not be installed again there.
    monkeypatch.undo()
    monkeypatch.setenv("RPARITY_CACHE", str(cache_folder()))
    monkeypatch.chdir(pytester.path)
    pytester.makepyfile(test_study=TESTS)
    result = pytester.runpytest_subprocess("--parity-watch", "--parity-report=report.json")
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(["test_study.py:18  ttest  scipy  DIFFER*", "*2 checked, 1 not*"])
    result.stdout.fnmatch_lines(
        ["In 2 of 2, a quantity that only one side gives was not compared."]
    )
    report = json.loads((pytester.path / "report.json").read_text())
    assert [case["location"]["line"] for case in report["cases"]] == [8, 18]
    assert [call["function"] for call in report["unchecked_calls"]] == ["scipy.stats.mood"]
