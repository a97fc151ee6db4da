import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def trial():
    """Simulated, with a response of each kind and an index that is not the default."""
    rng, n = np.random.default_rng(5), 150
    data = pd.DataFrame(rng.normal(size=(n, 2)).round(4), columns=["x", "z"])
    data = data.assign(g=np.resize(["a", "b", "c"], n), w=rng.integers(1, 4, n))
    mean = np.exp(1 + 0.4 * data.x)
    return data.assign(
        years=rng.uniform(1, 3, n).round(2),
        y=rng.poisson(mean),
        spread=rng.negative_binomial(2, 2 / (2 + mean)),
        inflated=rng.negative_binomial(5, 5 / (5 + 2 * mean)) * (rng.random(n) < 0.65),
        ill=np.where(rng.logistic(data.x) > 0, "yes", "no"),
        seen=rng.choice(["no", "yes"], n),
        time=(rng.exponential(1 / mean) + 0.001).round(6),
        status=(rng.random(n) < 0.8).astype(int),
        near=(data.x + rng.normal(size=n)).round(4),
        far=(data.x + rng.normal(size=n)).round(4),
    ).set_axis(range(2 * n, 0, -2))
