"""Small simulated data, one set for each seed."""

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

MODEL = "f =~ v1 + v2 + v3\nh =~ v4 + v5 + v6"


def cohort(seed: int, n: int = 200) -> pd.DataFrame:
    """Return predictors, and a response of each kind."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=n)
    data = pd.DataFrame(
        {
            "x": x.round(4),
            "z": (1 + 0.4 * x + 1.5 * rng.normal(size=n)).round(4),
            "dose": rng.integers(0, 10, n),
            "g": rng.permutation(np.resize(["high", "low", "mid"], n)),
            "arm": rng.permutation(np.resize(["active", "sham", "sham"], n)),
            "w": rng.integers(1, 4, n),
            "years": rng.uniform(0.5, 3, n).round(3),
        }
    )
    linear = 0.5 * data.x - 0.25 * (data.z - 1) + 0.4 * (data.g == "low")
    mean = np.exp(1 + 0.7 * linear)
    spread = rng.negative_binomial(2, 2 / (2 + mean))
    failure, censoring = rng.exponential(np.exp(-linear)), rng.uniform(0.3, 3, n)
    shares = softmax(np.outer(linear, [0, 1, -1]), axis=1).cumsum(axis=1)
    score = (linear + rng.normal(size=n) * np.where(data.arm == "active", 1.8, 1)).round(4)
    return data.assign(
        count=rng.poisson(mean),
        spread=spread,
        inflated=rng.poisson(2 * mean) * (rng.random(n) > expit(-0.6 + 0.5 * x)),
        ill=(rng.random(n) < expit(1.3 * linear - 0.3)).astype(int),
        kind=np.array(["a", "b", "c"])[(rng.random((n, 1)) > shares).sum(axis=1)],
        time=np.minimum(failure, censoring).round(4) + 0.0001,
        month=np.ceil(12 * np.minimum(failure, censoring)),
        status=(failure <= censoring).astype(int),
        before=score,
        after=(score + rng.normal(0.15, 1, n)).round(4),
        first=(first := rng.integers(2, size=n)),
        second=np.where(rng.random(n) < 0.5, first, rng.random(n) < 0.6).astype(int),
        rater=(rater := rng.integers(1, 5, n)),
        other=np.clip(rater + rng.integers(-2, 3, n), 1, 4),
    )


def incomplete(seed: int) -> pd.DataFrame:
    """Return the cohort with gaps in a predictor, and in a column that no model uses."""
    data, rng = cohort(seed), np.random.default_rng(seed)
    return data.assign(**{x: data[x].mask(rng.random(len(data)) < 0.06) for x in ("x", "after")})


def measures(seed: int, n: int = 200) -> pd.DataFrame:
    """Return six measures of two correlated factors, each in its own unit."""
    rng = np.random.default_rng(seed)
    factors = rng.multivariate_normal([0, 0], [[1, 0.35], [0.35, 1]], n)
    loadings = np.array([0.85, 0.75, 0.7, 0.75, 0.7, 0.65])
    noise = rng.normal(size=(n, 6)) * np.sqrt(1 - loadings**2)
    values = (factors.repeat(3, axis=1) * loadings + noise) * [1, 1.5, 0.8, 1.2, 2, 1] + 3
    return pd.DataFrame(values.round(4), columns=[f"v{j}" for j in range(1, 7)])


def answers(seed: int, n: int = 200) -> pd.DataFrame:
    """Return four graded items."""
    rng = np.random.default_rng(seed)
    latent = rng.normal(size=(n, 1)) * [1.2, 1.5, 1.7, 1.3] + rng.logistic(size=(n, 4))
    return pd.DataFrame(np.digitize(latent, [-1, 1]) + 1, columns=["i1", "i2", "i3", "i4"])
