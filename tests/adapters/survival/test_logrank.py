import numpy as np
import pytest
from statsmodels.duration.survfunc import survdiff

from rparity.harness import check
from rparity.methods import InputError

WITHIN_ARMS = "Surv(time, status) ~ celltype + strata(trt)"


def test_statsmodels_calls_agree_or_say_why_they_are_unchecked(veterans, watched):
    d = veterans

    def analysis():
        survdiff(d.time, d.status, d.celltype, strata=d.trt)
        survdiff(d.time.tolist(), d.status.to_numpy(), d.trt, "fh", fh_p=1)
        survdiff(d.time, d.status, d.trt, "gb")
        survdiff(d.time, d.status, d.trt, entry=d.entry)

    found = watched(analysis)
    assert [report.verdict for report in found.reports] == ["agree"] * 2
    weighted, late = map(str, found.unchecked_calls)
    assert "only the weights" in weighted
    assert "entry" in late


@pytest.mark.lifelines
def test_lifelines_calls_agree_or_say_why_they_are_unchecked(veterans, watched):
    from lifelines.statistics import logrank_test, multivariate_logrank_test

    d, (a, b) = veterans, (rows for _, rows in veterans.groupby("trt"))

    def analysis():
        logrank_test(a.time, b.time)
        logrank_test(a.time, b.time, a.status, b.status, t_0=100, alpha=0.99)
        logrank_test(a.time, b.time, a.status, b.status, weights_A=a["count"])
        multivariate_logrank_test(
            d.time, d.celltype, d.status, weightings="fleming-harrington", p=1, q=0
        )
        logrank_test(a.time, b.time, weightings="wilcoxon")

    found = watched(analysis)
    assert [report.verdict for report in found.reports] == ["agree"] * 4
    (wilcoxon,) = found.unchecked_calls
    assert "Fleming-Harrington" in str(wilcoxon)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda d: {"strata": None}, "without the strata"),
        (lambda d: {"weight_type": "fh", "fh_p": 1}, "rho = 1"),
        (lambda d: {"status": np.ones(len(d))}, "every time taken for an event"),
        (lambda d: {"weight_type": "tw"}, "No known convention"),
    ],
)
def test_a_mistake_is_caught_and_gets_no_wrong_cause(veterans, change, words):
    def mistaken(data, formula):
        given = {"status": data.status, "strata": data.trt, **change(data)}
        statistic, p = survdiff(data.time, group=data.celltype, **given)
        return {"statistic": statistic, "p": p}

    report = check("logrank", veterans, formula=WITHIN_ARMS, python=mistaken)
    assert report.verdict == "differ"
    assert [words in cause.text for cause in report.causes] == [True], report


@pytest.mark.parametrize("change", [{"status": 0}, {"celltype": "large"}])
def test_groups_that_cannot_be_compared_are_diagnosed(veterans, change):
    data = veterans.assign(**change)
    report = check("logrank", data, formula=WITHIN_ARMS, python={"statistic": 0.0, "p": 1.0})
    assert report.verdict == "inconclusive", report
    assert "cannot be compared" in report.causes[0].text


def test_a_formula_without_groups_is_refused(veterans):
    with pytest.raises(InputError, match="no groups"):
        check("logrank", veterans, formula="Surv(time, status) ~ 1")
