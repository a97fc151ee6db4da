import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from rparity.cases import simulate

KINDS = (
    "plain",
    "separation",
    "rare levels",
    "no overdispersion",
    "no inflation",
    "no signal",
    "collinear",
)


@pytest.fixture(scope="session")
def children():
    return simulate("caries")


@pytest.fixture(scope="session")
def varied():
    """Simulate counts with so many candidates; the seed also picks the kind of awkwardness."""

    def make(seed, terms):
        rng, kind = np.random.default_rng(seed), KINDS[seed % len(KINDS)]
        n = rng.choice([120, 250, 459])
        x = rng.normal(size=(terms, n)) + rng.normal(size=n) * (2 if kind == "collinear" else 0.3)
        x /= x.std(axis=1, keepdims=True)
        effects = rng.choice([-1, -0.4, 0, 0, 0, 0, 0.4, 1], (2, terms)) * (kind != "no signal")
        mean = np.exp(1 + 0.25 * effects[0] @ x)
        y = rng.poisson(mean if kind == "no overdispersion" else rng.gamma(2.5, mean / 2.5))
        if kind != "no inflation":
            y *= rng.random(n) < expit(0.2 + 0.7 * effects[1] @ x)
        data = pd.DataFrame({f"x{j}": column.round(2) for j, column in enumerate(x)})
        for j in range(0, terms, 3):
            data[f"x{j}"] = np.array(["a", "b", "c"])[np.digitize(x[j], [-0.4, 0.6])]
        if kind == "separation":
            y[data["x0"] == "c"] = 0
        if kind == "rare levels":
            data.loc[rng.choice(n, 2), "x0"] = data.loc[rng.choice(n, 4), "x3"] = "d"
        return data.assign(y=y)

    return make
