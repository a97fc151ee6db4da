import numpy as np
import pandas as pd
import pytest
from statsmodels.duration.survfunc import SurvfuncRight

from rparity.adapters import Unsupported
from rparity.harness import check
from rparity.methods import InputError

pytestmark = pytest.mark.filterwarnings("ignore")
ALL = "Surv(time, status) ~ 1"


def kaplan_meier(*args, **kwargs):
    from lifelines import KaplanMeierFitter

    return KaplanMeierFitter().fit(*args, **kwargs)


LIBRARIES = [SurvfuncRight, pytest.param(kaplan_meier, marks=pytest.mark.lifelines)]
NAMES = ["statsmodels", pytest.param("lifelines", marks=pytest.mark.lifelines)]


def own_causes(report):
    return " ".join(cause.text for cause in report.causes if not cause.about_r)


@pytest.mark.parametrize("curve", LIBRARIES)
def test_a_curve_agrees_when_r_is_asked_the_same(veterans, curve):
    d = veterans
    for fit in (
        curve(d.time, d.status),
        curve(d.time.tolist(), d.status == 1, entry=d.entry),
        curve(np.arange(1.0, 8), np.ones(7)),
        curve([1.0, 2, 3, 4, 5], [1, 0, 0, 0, 0]),
    ):
        report = check(fit)
        assert report.verdict == "agree", report


@pytest.mark.parametrize("library", NAMES)
def test_groups_come_in_r_s_order(veterans, library):
    formula = "Surv(time, status) ~ celltype + trt"
    report = check("survfit", veterans, formula=formula, conf_type="log-log", python=library)
    assert report.quantities["curve"].verdict == "agree", report
    assert "No known" not in own_causes(report), report


@pytest.mark.parametrize("library", NAMES)
def test_the_scale_of_the_band_is_named(veterans, library):
    report = check("survfit", veterans, formula=ALL, python=library)
    assert [cause.code for cause in report.causes] == ["default-option"]
    assert "log-log" in own_causes(report)


@pytest.mark.parametrize("library", NAMES)
def test_a_median_on_a_plateau_is_named(library):
    data = pd.DataFrame({"time": [1.0, 2, 4, 9], "status": 1})
    report = check("survfit", data, formula=ALL, conf_type="log-log", python=library)
    assert report.quantities["median"].verdict == "differ"
    assert "exactly one half" in own_causes(report)


def test_statsmodels_weighted_errors_are_named_and_their_fix_works(veterans):
    d = veterans
    report = check(SurvfuncRight(d.time, d.status, freq_weights=d["count"]))
    assert "cumulative hazard" in own_causes(report), report
    assert "No known" not in own_causes(report), report
    d = d.loc[d.index.repeat(d["count"])]
    assert check(SurvfuncRight(d.time, d.status)).verdict == "agree"


@pytest.mark.lifelines
def test_lifelines_weights_and_level_are_passed_on(veterans):
    fit = kaplan_meier(veterans.time, veterans.status, weights=veterans["count"], alpha=0.1)
    report = check(fit)
    assert report.verdict == "agree", report
    assert report.case.options["conf_int"] == 0.9


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda d: SurvfuncRight(d.time, np.ones(len(d))), "every time taken for an event"),
        (lambda d: SurvfuncRight(d.time, 1 - d.status), "swapped"),
        (lambda d: SurvfuncRight(d.time, d.status, d.entry), "Surv(entry, time, status)"),
        (lambda d: {"median": d.time[d.status == 1].median()}, "without the censored rows"),
    ],
)
def test_a_mistake_is_caught_and_gets_no_wrong_cause(veterans, mistake, words):
    report = check("survfit", veterans, formula=ALL, conf_type="log-log", python=mistake(veterans))
    assert report.verdict == "differ"
    assert words in report.causes[0].text, report


@pytest.mark.parametrize("curve", LIBRARIES)
def test_a_curve_with_no_events_is_diagnosed(curve):
    report = check(curve([1.0, 2, 3], [0, 0, 0]))
    assert report.verdict == "inconclusive", report
    assert "no events" in own_causes(report)


def test_competing_events_are_refused(veterans):
    with pytest.raises(Unsupported, match="not coded 0 and 1"):
        check(SurvfuncRight(veterans.time, veterans.index % 3))
    with pytest.raises(InputError, match="must be a Surv"):
        check("survfit", veterans, formula="time ~ trt")


@pytest.mark.lifelines
def test_what_is_no_whole_right_censored_curve_is_refused(veterans):
    with pytest.raises(Unsupported, match="timeline"):
        check(kaplan_meier(veterans.time, veterans.status, timeline=[0, 100]))
    with pytest.raises(Unsupported, match="right-censored"):
        check(kaplan_meier([1]).fit_left_censoring(veterans.time, veterans.status))
