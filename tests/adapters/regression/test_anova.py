import numpy as np
import pandas as pd
import pingouin as pg
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.anova import AnovaRM, anova_lm
from statsmodels.stats.oneway import anova_oneway

from rparity.harness import check, watch
from rparity.methods import InputError

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture
def repeated():
    """Simulated: nine subjects under each dose and arm."""
    cells = {"id": range(9), "dose": [1, 2, 10], "arm": ["l", "r"]}
    data = pd.MultiIndex.from_product(cells.values(), names=cells).to_frame(index=False)
    return data.assign(y=np.random.default_rng(2).normal(data.id / 3, data.dose**0.3))


def ols(data, formula="near ~ x + g * seen", **how):
    return smf.ols(formula, data).fit(**how)


def samples(data):
    return [x for _, x in data.groupby("g").near]


def with_holes(data):
    return data.assign(x=data.x.mask(data.x > 1.5), near=data.near.mask(data.z > 1.5))


def watched(analysis, data):
    with watch() as found:
        analysis(data)
    reports = [report for report in found.reports if report.method == "anova"]
    assert len(reports) == 1, found.unchecked_calls
    return reports[0]


FORMS = {
    "sequential": lambda d: anova_lm(ols(with_holes(d))),
    "type 2": lambda d: anova_lm(ols(d, "near ~ C(w) * x"), typ="II"),
    "type 3": lambda d: anova_lm(ols(d, "near ~ C(w, Sum) * C(seen, Sum)"), typ=3),
    "robust": lambda d: anova_lm(ols(d), typ=2, robust="hc3"),
    "robust fit": lambda d: anova_lm(ols(d, cov_type="HC1"), typ=3),
    "weighted": lambda d: anova_lm(smf.wls("near ~ x + g", d, weights=d.w).fit(), typ=2),
    "spline": lambda d: anova_lm(ols(d, "near ~ bs(x, 4) + g"), typ=2),
    "nested": lambda d: anova_lm(ols(d, "near ~ g"), ols(d)),
    "arrays": lambda d: (
        sm.OLS(d.near.values, np.vander(d.x, 3))
        .fit()
        .compare_f_test(sm.OLS(d.near.values, np.vander(d.x, 2)).fit())
    ),
    "f_test": lambda d: ols(d, "near ~ x + z + g").f_test("x + z = 1, g[T.b] = 0"),
    "f_test, robust": lambda d: ols(d, cov_type="HC3").f_test(np.eye(7)[4:6]),
    "anova_oneway": lambda d: anova_oneway(d.near, d.w),
    "f_oneway": lambda d: stats.f_oneway(*samples(with_holes(d)), nan_policy="omit"),
    "Welch": lambda d: stats.f_oneway(*map(list, samples(d)), equal_var=False),
    "pingouin": lambda d: pg.anova(with_holes(d), "near", "w", detailed=True),
    "pingouin's Welch": lambda d: pg.welch_anova(d, "near", "g"),
    "pingouin's type 2": lambda d: d.anova("near", ["w", "seen"]),
    "pingouin's type 3": lambda d: pg.anova(d, "near", ["g", "seen", "ill"], ss_type=3),
}
REPEATED = {
    "AnovaRM": lambda d: AnovaRM(d, "y", "id", ["dose", "arm"]).fit(),
    "averaged": lambda d: AnovaRM(d, "y", "id", ["dose"], aggregate_func="mean").fit(),
    "two factors": lambda d: pg.rm_anova(d, "y", ["dose", "arm"], "id"),
    "incomplete": lambda d: pg.rm_anova(d[2:], "y", "dose", "id", True, True),
    "wide": lambda d: pg.rm_anova(d.pivot_table("y", "id", "dose")),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_call_agrees_when_r_is_asked_the_same(trial, form):
    report = watched(FORMS[form], trial)
    assert report.verdict == "agree", report


@pytest.mark.parametrize("form", REPEATED)
def test_repeated_measures_agree(repeated, form):
    report = watched(REPEATED[form], repeated)
    assert report.verdict == "agree", report


def test_terms_that_anovarm_omits_are_named(repeated):
    data = repeated.rename(columns={"arm": "side"})
    report = check("anova", data, formula="y ~ factor(dose) * side", subject="id")
    assert ["AnovaRM omits" in cause.text for cause in report.causes] == [True], report


def test_a_reviewer_is_told_of_the_order_of_terms(trial):
    report = watched(lambda d: anova_lm(ols(d, "near ~ x + g")), trial)
    assert "on the model near ~ g + x" in report.causes[0].text


@pytest.mark.parametrize(
    ("options", "python", "words"),
    [
        ({"formula": "near ~ x + g * seen"}, "statsmodels", "patsy's order"),
        ({"formula": "near ~ g * seen"}, "pingouin", "type 2"),
        ({"formula": "near ~ g * seen", "type": 3}, "pingouin", "sum contrasts"),
        ({"formula": "near ~ g + x", "weights": "w"}, "statsmodels", "weights left out"),
        (
            {"formula": "near ~ g + z + x", "reduced": ["near ~ g", "near ~ g + z"]},
            "statsmodels",
            "own residual degrees",
        ),
    ],
)
def test_a_convention_is_named(trial, options, python, words):
    report = check("anova", trial, **options, python=python)
    assert [words in cause.text for cause in report.causes] == [True], report


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda d: stats.f_oneway(*samples(d)), "equal variances"),
        (lambda d: stats.f_oneway(*samples(d)[:2], equal_var=False), "No known convention"),
    ],
)
def test_a_mistake_in_welchs_test_gets_no_wrong_cause(trial, mistake, words):
    report = check("anova", trial, formula="near ~ g", var_equal=False, python=mistake(trial))
    assert [words in cause.text for cause in report.causes] == [True], report


@pytest.mark.parametrize(
    "mistake",
    [
        lambda d: anova_lm(ols(with_holes(d), "near ~ g"), ols(with_holes(d))),
        lambda d: anova_lm(ols(d[(d.g != "a") | (d.seen == "no")], "near ~ g * seen")),
    ],
    ids=["models of different rows", "an empty cell"],
)
def test_statsmodels_silent_faults_differ(trial, mistake):
    assert watched(mistake, trial).verdict == "differ"


def test_rs_own_table_is_read(trial):
    own = "function(data) anova(lm(near ~ g + x, data))"
    table = anova_lm(ols(trial, "near ~ g + x"))
    values = {"p": table["PR(>F)"][:-1], "sum_sq": table["sum_sq"][:-1]}
    check("anova", trial, r=own, python=lambda data: values).assert_ok()


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        (lambda d: d[(d.g != "a") | (d.seen == "no")], {"type": 3}, "empty cell"),
        (lambda d: d, {"subject": "w"}, "one row in every cell"),
        (lambda d: d, {"var_equal": False}, "one factor"),
        (lambda d: d, {"var_equal": False, "type": 2}, "cannot be used with"),
    ],
)
def test_an_unanswerable_question_is_refused(trial, change, options, words):
    with pytest.raises(InputError, match=words):
        check("anova", change(trial), formula="near ~ g * seen", **options)


def test_a_constant_response_does_not_agree(trial):
    report = check("anova", trial.assign(near=2.0), formula="near ~ g", python="scipy")
    assert report.verdict == "inconclusive", report


def test_clustered_errors_leave_a_test_unchecked(trial):
    fit = ols(trial, cov_type="cluster", cov_kwds={"groups": trial.y})
    with watch() as found:
        fit.f_test("x = 0")
    assert "cov_type='cluster'" in found.unchecked_calls[0].reason
