"""The further figures of a fit, on simulated data."""

from operator import attrgetter

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

from rparity.harness import watch


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(8)
    x, w = rng.normal(size=40), rng.integers(1, 4, 40)
    visits = rng.poisson(np.exp(0.5 + x / 2))
    frame = {"x": x, "g": np.resize(list("abc"), 40), "w": w, "y": visits, "any": 1 * (visits > 1)}
    return pd.DataFrame(frame, index=np.arange(40) * 2).replace(x[3], np.nan)


def glm(formula, family, **more):
    return lambda d: smf.glm(formula, d, family=family, **{k: d[v] for k, v in more.items()}).fit()


FITS = {
    "ols": lambda d: smf.ols("y ~ x + g", d).fit(cov_type="HC1"),
    "origin": lambda d: smf.wls("y ~ x - 1", d, weights=d.w).fit(),
    "dummies": lambda d: smf.ols("y ~ g + x - 1", d).fit(),
    "probit": lambda d: smf.probit("any ~ x + g", d).fit(disp=0),
    "rates": glm("y ~ x", sm.families.Poisson(), exposure="w"),
    "trials": glm("y + w ~ x", sm.families.Binomial(), var_weights="w"),
    "frequencies": glm("y ~ x", sm.families.NegativeBinomial(alpha=0.5), freq_weights="w"),
    "gamma": glm("I(y + 1) ~ x + w - 1", sm.families.Gamma(sm.families.links.Log())),
}
SUMS = "ssr ess centered_tss uncentered_tss mse_resid mse_model mse_total condition_number"
EVERY = {
    "ols": f"{SUMS} HC0_se HC1_se HC2_se HC3_se",
    "origin": f"{SUMS} HC3_se",
    "dummies": SUMS,
    "probit": "llnull llr llr_pvalue prsquared",
    "rates": "llnull deviance null_deviance pearson_chi2",
    "trials": "llnull null_deviance pearson_chi2",
    "frequencies": "llnull null_deviance pearson_chi2",
    "gamma": "null_deviance pearson_chi2",
}
USUAL = {"ols": "HC3_se", "origin": "mse_model", "probit": "llr_pvalue", "gamma": "null_deviance"}


def verdicts(found):
    assert found.unchecked_calls == []
    return [each.verdict for each in found.reports]


@pytest.mark.parametrize(
    ("model", "names"),
    [*USUAL.items(), *(pytest.param(*each, marks=pytest.mark.sweep) for each in EVERY.items())],
)
def test_a_figure_agrees(data, model, names):
    fit, names = FITS[model](data), names.split()
    with watch() as found:
        attrgetter(*names)(fit)
    assert verdicts(found) == ["agree"] * len(names), str(found)


def test_the_figure_that_the_code_got_is_the_one_compared(data):
    fit = FITS["rates"](data)
    fit._cache["pearson_chi2"] = fit.pearson_chi2 * 1.001
    with watch() as found:
        _ = fit.pearson_chi2
    assert verdicts(found) == ["differ"], str(found)


def test_an_interval_is_checked_at_its_own_level(data):
    fit = FITS["probit"](data)
    with watch() as found:
        ends = fit.conf_int(alpha=0.1)
    assert verdicts(found) == ["agree"], str(found)
    np.testing.assert_allclose(found.reports[0].quantities["conf_int"].r, ends, rtol=1e-5)


def test_influence_agrees_with_rs(data):
    linear, rates = FITS["ols"](data), FITS["rates"](data)
    with watch() as found:
        _ = linear.get_influence().dfbetas, rates.get_influence()
    assert verdicts(found) == ["agree"] * 3, str(found)
    assert "dfbetas" in found.reports[0].unchecked
    assert list(found.reports[1].quantities) == ["dfbetas"]


def test_a_figure_that_r_defines_otherwise_is_listed(data):
    fit = FITS["gamma"](data)
    with watch() as found:
        _ = fit.llnull, fit.get_influence()
    reasons = [each.reason for each in found.unchecked_calls]
    assert ["another dispersion" in reasons[0], "observed=False" in reasons[1]] == [True, True]
