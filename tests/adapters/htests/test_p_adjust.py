import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import fdrcorrection, multipletests

from rparity.harness import check, watch
from rparity.methods import InputError

P = [0.021, 0.0012, 0.33, 0.009, 0.04, 0.74, 0.18, 0.04]
TESTS = pd.DataFrame({"p": P})
BH = {"p": "p", "method": "BH"}
INCOMPLETE = pd.DataFrame({"p": [*P[:2], np.nan, *P[2:]]})


def own_causes(report):
    return " ".join(f"{each.code}: {each.text}" for each in report.causes if not each.about_r)


def test_each_call_agrees_in_each_form():
    with watch() as found:
        for method in ("hs", "sidak", "Bonferroni", "holm", "sh", "hommel", "fdr_bh", "fdr_by"):
            multipletests(P, 0.1, method)
        multipletests(TESTS.p, method="fdr_bh", returnsorted=True)
        multipletests([0.01, 0.02, 0.03, 0.04, 0.05], method="fdr_bh")
        fdrcorrection(P, method="negcorr")
        stats.false_discovery_control(P, method="by")
        for axis in (0, 1, None):
            stats.false_discovery_control(np.reshape(P, (2, 4)), axis=axis)
        multipletests(P, method="fdr_tsbh")
    assert [report.verdict for report in found.reports] == ["agree"] * 15
    (two_stage,) = found.unchecked_calls
    assert "fdr_tsbh" in two_stage.reason


@pytest.mark.parametrize(
    ("method", "words"), [("fdr_bh", "every adjusted one missing"), ("holm", "counted among")]
)
def test_a_missing_p_value_that_is_not_left_out_is_named(method, words):
    with watch() as found:
        multipletests(INCOMPLETE.p, method=method)
    (report,) = found.reports
    assert report.verdict == "differ"
    assert words in own_causes(report)
    assert "unexplained" not in own_causes(report)


def test_leaving_out_a_missing_p_value_agrees():
    assert check("p_adjust", INCOMPLETE, options=BH).verdict == "agree"


def test_statsmodels_default_is_named_on_a_stated_question():
    assert "Holm-Sidak" in own_causes(check("p_adjust", TESTS, p="p"))


@pytest.mark.parametrize(
    ("adjust", "words"),
    [
        (lambda p: stats.false_discovery_control(p, method="by"), '"BY"'),
        (lambda p: np.minimum(p * len(p), 1), '"bonferroni"'),
        (lambda p: p * len(p) / stats.rankdata(p, "ordinal"), "running minimum"),
        (lambda p: np.sort(stats.false_discovery_control(p)), "unexplained"),
    ],
)
def test_a_mistake_gets_its_cause_or_none(adjust, words):
    def mistaken(data, p, method):
        return {"adjusted": adjust(data[p].to_numpy())}

    report = check("p_adjust", TESTS, options=BH, python=mistaken)
    assert report.verdict == "differ"
    assert words in own_causes(report)


@pytest.mark.parametrize(
    ("data", "options", "words"),
    [(TESTS * 2, {}, "between 0 and 1"), (TESTS, {"n": 3}, "there are 8 p-values")],
)
def test_bad_input_is_refused(data, options, words):
    with pytest.raises(InputError, match=words):
        check("p_adjust", data, p="p", **options)
