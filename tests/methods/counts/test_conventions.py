"""Each known difference from R is named as the cause, and only when it is the cause."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import gammaln

from rparity import methods
from rparity.harness import check


def reading(fit, labels=None, size=None):
    labels = fit.params.index[:size] if labels is None else labels
    coef, se = (pd.Series(np.asarray(each)[:size], labels) for each in (fit.params, fit.bse))
    return {"coef": coef, "se": se, "loglik": fit.llf}


def glm(family=None, **fitting):
    family = family or sm.families.Poisson()
    return lambda data, formula: reading(
        sm.GLM.from_formula(formula, data, family=family).fit(**fitting)
    )


def discrete_negbin(data, formula):
    fit = sm.NegativeBinomial.from_formula(formula, data).fit(method="newton", disp=0)
    return reading(fit, size=2) | {"theta": fit.params["alpha"]}


def statsmodels_zip(data, formula):
    x = sm.add_constant(data["x"])
    fit = sm.ZeroInflatedPoisson(data["y"], x, x).fit(maxiter=500, gtol=1e-9, disp=0)
    return reading(fit, [f"{part}_{x}" for part in ("zero", "count") for x in ("(Intercept)", "x")])


def no_factorials(data, formula):
    fit = methods.poisson(formula, data)
    return {"coef": fit.coef, "loglik": fit.loglik + gammaln(data["y"] + 1).sum()}


def log_theta(data, formula):
    return {"theta": np.log(methods.negbin(formula, data).theta)}


def zeros_as_the_event(data, formula):
    return {"coef": methods.hurdle(formula, data).coef * [1, 1, -1, -1]}


def instead(method, formula, **options):
    return lambda data, **given: {"coef": method(formula, data, **options).coef}


CASES = [
    ("poisson-caret-is-xor", None, glm(), {"coding": "XOR"}),
    ("poisson-caret-is-xor", "y ~ x", glm(scale="X2"), {"information": "Pearson"}),
    ("poisson-caret-is-xor", "y ~ x", glm(cov_type="HC0"), {"information": "sandwich"}),
    ("poisson-caret-is-xor", "y ~ x", no_factorials, {"parameterisation": "log(y!)"}),
    (
        "negbin-theta-vs-alpha",
        None,
        discrete_negbin,
        {"parameterisation": "alpha", "information": "joint observed"},
    ),
    ("negbin-theta-vs-alpha", None, log_theta, {"parameterisation": "log(theta)"}),
    (
        "negbin-theta-vs-alpha",
        None,
        glm(sm.families.NegativeBinomial(alpha=1.0)),
        {"default-option": "held at 1"},
    ),
    ("zeroinfl-default-zero-part", None, statsmodels_zip, {"information": "block"}),
    (
        "zeroinfl-default-zero-part",
        None,
        instead(methods.zeroinfl, "y ~ x | 1"),
        {"default-option": "only an intercept"},
    ),
    (
        "hurdle-zero-part-link",
        None,
        instead(methods.hurdle, "y ~ x", zero_dist="poisson"),
        {"default-option": "censored Poisson"},
    ),
    (
        "hurdle-zero-part-link",
        "y ~ x + offset(z / 5)",
        instead(methods.hurdle, "y ~ x + offset(z / 5) | x"),
        {"default-option": "count part only"},
    ),
    ("hurdle-zero-part-link", None, zeros_as_the_event, {"parameterisation": "opposite event"}),
]


@pytest.mark.parametrize(
    ("name", "formula", "python", "expected"), CASES, ids=[" ".join(c[3].values()) for c in CASES]
)
def test_the_cause_is_named(field, name, formula, python, expected):
    data, expect = field(name)
    report = check(expect["method"], data, formula=formula or expect["formula"], python=python)
    causes = {cause.code: cause.text for cause in report.causes if not cause.code.startswith("r-")}
    assert report.verdict == "differ"
    assert causes.keys() == expected.keys(), report
    assert all(words in causes[code] for code, words in expected.items())
