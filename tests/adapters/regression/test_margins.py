import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from statsmodels.regression._prediction import PredictionResults

from rparity.harness import check, watch


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(3)
    x, g = rng.normal(size=120), np.resize(list("abc"), 120)
    return pd.DataFrame(
        {
            "x": x,
            "g": g,
            "size": rng.gamma(5, np.exp(x / 4)),
            "event": rng.binomial(1, 1 / (1 + np.exp(-x))),
            "visits": rng.poisson(np.exp(x / 2)),
            "site": np.arange(120) % 11,
        },
        index=np.arange(120) * 2,
    )


def ols(d, **options):
    return smf.ols("size ~ x + g", d).fit(**options)


def clustered(d):
    return {"cov_type": "cluster", "cov_kwds": {"groups": d.site}}


def gamma(d):
    return smf.glm("size ~ x + g", d, family=sm.families.Gamma()).fit()


def probit(d):
    return smf.probit("event ~ x + g", d).fit(disp=0)


def poisson(d, **options):
    return smf.poisson("visits ~ x + g", d).fit(disp=0, **options)


NEW = pd.DataFrame({"x": [0.5, 2], "g": ["c", "a"]})
CALLS = {
    "probit's effects": (probit, lambda fit: fit.get_margeff(dummy=True)),
    "clustered effects": (lambda d: poisson(d, **clustered(d)), lambda x: x.get_margeff("median")),
    "fitted means": (ols, lambda fit: fit.get_prediction()),
    "new means": (gamma, lambda fit: fit.get_prediction(NEW)),
    "new rates": (poisson, lambda fit: fit.get_prediction(NEW)),
    "contrasts": (
        lambda d: ols(d, use_t=True, **clustered(d)),
        lambda fit: fit.t_test("g[T.b] = g[T.c], x = 1"),
    ),
    "chi-square": (probit, lambda fit: fit.wald_test("g[T.b], g[T.c]", scalar=True)),
    "F": (gamma, lambda fit: fit.f_test(np.eye(4)[1:])),
}


@pytest.mark.parametrize(("fitting", "call"), CALLS.values(), ids=CALLS)
def test_what_follows_a_fit_agrees(data, fitting, call):
    fit = fitting(data)
    with watch() as found:
        call(fit)
    assert [(x.method, x.verdict) for x in found.reports] == [("margins", "agree")], str(found)


def test_a_wrong_interval_of_a_prediction_differs(data, monkeypatch):
    fit, right = ols(data), PredictionResults.conf_int
    monkeypatch.setattr(PredictionResults, "conf_int", lambda self, obs=False: right(self))
    with watch() as found:
        fit.get_prediction(NEW)
    verdicts = {name: x.verdict for name, x in found.reports[0].quantities.items()}
    assert (verdicts["fitted_ci"], verdicts["prediction_ci"]) == ("agree", "differ")


def test_effects_at_the_means_are_named(data):
    effects = poisson(data).get_margeff("mean")
    report = check("margins", data, formula="visits ~ x + g", family="poisson", python=effects)
    assert "predictors' means" in report.causes[0].text


def test_elasticities_are_listed_as_unchecked(data):
    fit = poisson(data)
    with watch() as found:
        fit.get_margeff(method="eyex")
    assert "method" in found.unchecked_calls[0].reason


def test_effects_that_leave_out_an_exposure_do_not_agree(data):
    fit = smf.poisson("visits ~ x", data, exposure=data["size"]).fit(disp=0)
    with watch() as found:
        fit.get_margeff()
    assert not found.reports
    assert "leaves out weights, offsets" in found.unchecked_calls[0].reason
