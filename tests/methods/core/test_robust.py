import numpy as np
import pandas as pd
import pytest

from rparity.harness import check
from rparity.methods import poisson
from rparity.methods.core.errors import InputError


@pytest.fixture
def visits():
    """Simulated counts, with two clusterings and an incomplete row."""
    rng, n = np.random.default_rng(2), 200
    x = rng.normal(size=n).cumsum() / 8
    y = rng.negative_binomial(3, 3 / (3 + np.exp(0.4 + x / 2)))
    data = pd.DataFrame({"y": y, "x": x, "z": rng.normal(5, 9, n), "w": rng.integers(1, 4, n)})
    data = data.assign(ward=[f"w{i % 15}" for i in range(n)], week=np.arange(n) // 10)
    data.loc[3, ["x", "ward"]] = np.nan, "alone"
    return data


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("poisson", {"vcov": "HC1"}),
        ("poisson", {"vcov": "HC2", "weights": "w"}),
        ("poisson", {"vcov": "HAC"}),
        ("poisson", {"vcov": "HAC", "prewhite": False, "adjust": True}),
        ("poisson", {"vcov": "HC1", "cluster": "ward", "adjust": False}),
        ("negbin", {"vcov": "cluster", "cluster": ["ward", "week"]}),
        ("logistic", {"vcov": "HC3", "link": "cloglog"}),
        ("logistic", {"vcov": "HAC", "lag": 2}),
    ],
)
def test_robust_errors_are_sandwichs(visits, method, options):
    formula = "I(y > 0) ~ x + z" if method == "logistic" else "y ~ x + z"
    report = check(method, visits, formula=formula, **options)
    assert report.verdict == "agree", str(report)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"vcov": "cluster"}, "needs a column"),
        ({"vcov": "HC3", "cluster": "ward"}, "cluster needs"),
        ({"vcov": "HC0", "lag": 2}, "lag needs"),
        ({"vcov": "cluster", "cluster": "x"}, "is missing"),
    ],
)
def test_options_that_cannot_be_met_are_refused(visits, options, message):
    with pytest.raises(InputError, match=message):
        poisson("y ~ z", visits, **options)
