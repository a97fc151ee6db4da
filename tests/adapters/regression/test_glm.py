import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn.linear_model import LogisticRegression, PoissonRegressor
from statsmodels.discrete.truncated_model import HurdleCountModel
from statsmodels.genmod import families
from statsmodels.genmod.families import links

from rparity.adapters import Unsupported
from rparity.harness import check, watch

pytestmark = pytest.mark.filterwarnings("ignore")
CLUSTERED = {"cov_type": "cluster", "cov_kwds": {"groups": np.arange(150) % 13}}
HAC = {"cov_type": "HAC", "cov_kwds": {"maxlags": 2}}
GAMMA, POISSON = families.Gamma(links.Log()), families.Poisson()


def glm(data, response, family, **options):
    return smf.glm(f"{response} ~ x", data, family=family, **options)


def shares(data):
    return glm(data, "I(np.minimum(y, 4) / 4)", families.Binomial(), var_weights=np.full(150, 4))


FITS = [
    ("glm", lambda d: glm(d, "time", GAMMA, var_weights=d.w).fit()),
    ("glm", lambda d: glm(d, "years", GAMMA).fit(use_t=True, **CLUSTERED)),
    ("glm", lambda d: glm(d, "years", families.InverseGaussian()).fit(scale="dev")),
    ("glm", lambda d: glm(d, "y", POISSON).fit(scale="X2")),
    ("glm", lambda d: glm(d, "spread", families.NegativeBinomial(alpha=0.4)).fit()),
    ("glm", lambda d: glm(d, "status", families.Binomial(links.Log())).fit()),
    ("poisson", lambda d: glm(d, "y", POISSON, exposure=d.years).fit(**HAC)),
    ("poisson", lambda d: glm(d, "y", POISSON, freq_weights=d.w - 1).fit()),
    ("logistic", lambda d: shares(d).fit()),
    ("logistic", lambda d: glm(d, "y + w", families.Binomial(links.CLogLog())).fit(**CLUSTERED)),
    ("logistic", lambda d: smf.probit("status ~ x", d).fit(disp=0)),
    ("negbin", lambda d: smf.negativebinomial("spread ~ x", d).fit(method="newton", **CLUSTERED)),
    ("hurdle", lambda d: HurdleCountModel(d.inflated, sm.add_constant(d.x)).fit(disp=0)),
]


@pytest.mark.parametrize(("method", "fit"), FITS)
def test_a_fit_is_checked_as_its_method_with_its_intervals(trial, method, fit):
    report = check(fit(trial))
    assert (report.method, report.ok) == (method, True), str(report)
    assert "conf_int" in report.quantities


def test_a_multinomial_fit_is_checked_with_its_odds_ratios(trial):
    report = check(sm.MNLogit(trial.g, sm.add_constant(trial.x)).fit(disp=0))
    assert report.quantities["odds_ratio_ci"].verdict == "agree", str(report)


def test_a_text_response_shows_that_r_models_the_other_level(trial):
    report = check(glm(trial, "ill", families.Binomial()).fit())
    coef = report.quantities["coef"]
    np.testing.assert_allclose(coef.r_default, -coef.r, rtol=1e-5)


def test_a_fit_that_did_not_converge_differs(trial):
    fit = smf.logit("y ~ x", trial.assign(y=1 * (trial.ill == "yes"))).fit(disp=0, maxiter=1)
    report = check(fit)
    assert not report.ok
    assert [cause.code for cause in report.causes if not cause.about_r] == ["python-stopped-early"]


@pytest.mark.parametrize(
    ("fit", "reason"),
    [
        (lambda d: glm(d, "y", POISSON).fit_constrained("x = 0.4"), "constraints"),
        (lambda d: smf.poisson("y ~ x", d).fit_regularized(alpha=1, disp=0), "penalty"),
        (lambda d: glm(d, "time", GAMMA, freq_weights=d.w).fit(), "frequency weights"),
        (lambda d: glm(d, "y", families.Tweedie(var_power=1.5)).fit(), "Tweedie"),
        (lambda d: smf.negativebinomial("spread ~ x", d, loglike_method="nb1").fit(), "variance"),
    ],
)
def test_what_r_cannot_be_asked_is_unchecked(trial, fit, reason):
    with pytest.raises(Unsupported, match=reason):
        check(fit(trial))


def test_a_gamma_model_left_gaussian_is_named(trial):
    fit = smf.glm("years ~ x", trial).fit()
    python = {"coef": fit.params, "deviance": fit.deviance}
    report = check("glm", trial, formula="years ~ x", family="Gamma", python=python)
    assert [cause.code for cause in report.causes] == ["specification"]


def test_a_default_penalty_differs_and_a_named_one_is_unchecked(trial):
    X = trial[["x", "z"]]
    with watch() as found:
        PoissonRegressor().fit(X, trial.y)
        LogisticRegression(C=1.0).fit(X, trial.ill)
        LogisticRegression(C=np.inf, tol=1e-10, class_weight="balanced").fit(X, trial.ill)
    penalised, free = found.reports
    assert "penalty" in [cause.code for cause in penalised.causes]
    assert free.verdict == "agree"
    assert ["C=1.0" in each.reason for each in found.unchecked_calls] == [True]


def test_a_maximum_from_which_glm_runs_away_is_found():
    states = sm.datasets.cpunish.load()
    family = families.InverseGaussian(links.Log())
    report = check(sm.GLM(states.endog, states.exog, family).fit())
    assert report.ok, str(report)
    assert "r-stopped-early" in [cause.code for cause in report.causes]


def test_means_that_leave_the_familys_range_are_diagnosed():
    rng = np.random.default_rng(1)
    x, family = rng.normal(size=40), families.InverseGaussian(links.Identity())
    report = check(sm.GLM(rng.wald(np.exp(2 * x), 1), sm.add_constant(x), family).fit())
    assert (report.verdict, report.causes[0].code) == ("inconclusive", "boundary")
