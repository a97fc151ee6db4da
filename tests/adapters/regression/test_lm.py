import numpy as np
import pingouin
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from sklearn.linear_model import LinearRegression

from rparity.adapters import Unsupported
from rparity.harness import check, watch
from rparity.methods.core.errors import InputError

FORMULA = "near ~ x + g"


def ols(data, formula=FORMULA, **options):
    return smf.ols(formula, data).fit(**options)


def clustered(data, **more):
    return {"cov_type": "cluster", "cov_kwds": {"groups": np.arange(len(data)) % 13, **more}}


FITS = {
    "plain": ols,
    "weighted HC2": lambda d: smf.wls(FORMULA, d, weights=d.w).fit(cov_type="HC2"),
    "cluster, t": lambda d: ols(d, use_t=True, **clustered(d)),
    "cluster, uncorrected": lambda d: ols(d, **clustered(d, use_correction=False)),
    "HAC": lambda d: ols(d).get_robustcov_results("HAC", maxlags=2, use_correction=True),
    "implicit constant": lambda d: ols(d, "near ~ 0 + g + x"),
    "no constant": lambda d: sm.OLS(d.near.to_numpy(), d[["x", "z"]].to_numpy()).fit(),
}


@pytest.mark.parametrize("fit", FITS.values(), ids=FITS)
def test_a_fit_agrees_in_all_that_is_published(trial, fit):
    report = check(fit(trial))
    assert report.verdict == "agree", str(report)
    assert {"conf_int", "r_squared", "f_p", "aic"} <= report.quantities.keys()


@pytest.mark.parametrize(
    "call",
    [
        lambda d: LinearRegression().fit(d[["x", "z"]], d.near, sample_weight=d.w),
        lambda d: stats.linregress(d.x, d.near),
        lambda d: pingouin.linear_regression(d[["x", "z"]], d.near),
    ],
)
def test_a_watched_call_agrees(trial, call):
    with watch() as found:
        call(trial)
    assert [(each.method, each.verdict) for each in found.reports] == [("lm", "agree")]


@pytest.mark.parametrize(
    ("fit", "reason"),
    [
        (lambda d: smf.ols(FORMULA, d).fit_regularized(alpha=0.1), "penalty"),
        (lambda d: ols(d, cov_type="HAC", cov_kwds={"maxlags": 2, "kernel": "uniform"}), "kernel"),
        (lambda d: ols(d, cov_type="fixed scale"), "fixed scale"),
    ],
)
def test_what_r_cannot_be_asked_is_unchecked(trial, fit, reason):
    with pytest.raises(Unsupported, match=reason):
        check(fit(trial))


@pytest.mark.parametrize(
    ("options", "fitting", "words"),
    [
        ({}, {}, "residual variance"),
        ({"count_variance": False, "vcov": "HC3"}, {"cov_type": "HC3"}, "z tests"),
        ({"count_variance": False, "vcov": "HC3"}, {"cov_type": "HC1", "use_t": True}, "(HC1)"),
        ({"count_variance": False, "vcov": "HC3"}, {}, "model's own"),
    ],
)
def test_a_convention_is_named(trial, options, fitting, words):
    report = check("lm", trial, formula=FORMULA, python=ols(trial, **fitting), **options)
    assert [words in cause.text for cause in report.causes] == [True], str(report)


@pytest.mark.parametrize("name", ["se", "r_squared", "f_statistic", "conf_int"])
def test_a_planted_mistake_gets_no_cause(trial, name):
    fit = ols(trial)
    right = {"se": fit.bse, "r_squared": fit.rsquared, "f_statistic": fit.fvalue}
    right["conf_int"] = fit.conf_int().to_numpy()
    report = check("lm", trial, formula=FORMULA, python={name: right[name] * 1.000137})
    assert [cause.code for cause in report.causes] == ["unexplained"]


def test_rows_of_weight_zero_that_count_as_data_are_named(trial):
    report = check(smf.wls(FORMULA, trial, weights=trial.w - 1).fit())
    assert [cause.code for cause in report.causes if not cause.about_r] == ["rows-used"]


def test_an_exact_fit_is_inconclusive(trial):
    assert check(ols(trial.assign(near=1 + 2 * trial.x), "near ~ x")).verdict == "inconclusive"


def test_a_cluster_without_its_kind_of_errors_is_refused(trial):
    with pytest.raises(InputError, match='vcov = "cluster"'):
        check("lm", trial, formula=FORMULA, cluster="g")


def test_a_coeftest_table_is_read(trial):
    fit = ols(trial, cov_type="HC3", use_t=True)
    r = "function(data) lmtest::coeftest(lm(near ~ x + g, data), sandwich::vcovHC)"
    assert check(data=trial, python={"se": fit.bse, "p": fit.pvalues}, r=r).verdict == "agree"


def test_errors_asked_for_afterwards_are_checked(trial):
    fit = ols(trial)
    with watch() as found:
        fit.get_robustcov_results("cluster", groups=np.arange(len(trial)) % 13)
    assert [(each.method, each.verdict) for each in found.reports] == [("lm", "agree")]


@pytest.mark.parametrize(("error", "severity"), [(1, "negligible"), (1.0005, "material")])
def test_only_digits_lost_to_collinear_columns_are_negligible(trial, error, severity):
    years = trial.assign(year=2000 + 15 * trial.x)
    fit = ols(years, "near ~ year + I(year**2)", method="qr")
    fit._results._cache["bse"] = np.asarray(fit.bse) * error
    assert check(fit).severity == severity


def test_the_robust_interval_of_a_lone_coefficient_agrees(trial):
    assert check(ols(trial, "near ~ 1", cov_type="HC1")).verdict == "agree"


def test_a_zero_coefficient_of_an_exact_fit_is_no_difference(trial):
    assert check(ols(trial.assign(near=3 + trial.x), "near ~ x + z")).verdict == "inconclusive"
