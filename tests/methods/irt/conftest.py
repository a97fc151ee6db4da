"""Data for the graded response models, and a likelihood written without any shortcuts."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from rparity.cases import simulate


@pytest.fixture(scope="session")
def study():
    return simulate("quality-of-life")


@pytest.fixture
def pilot(study):
    return study.loc[:199, ["q3_12", "q5_12", "q6_12", "q9_12", "q12_12", "dmft_12", "income"]]


@pytest.fixture(scope="session")
def answers():
    """Simulate items named i1, i2, ... from slopes and rows of thresholds."""

    def draw(rng, trait, slopes, thresholds, suffix=""):
        rows = np.broadcast_to(thresholds, (len(slopes), np.shape(thresholds)[-1]))
        return pd.DataFrame(
            {
                f"i{j + 1}{suffix}": np.searchsorted(row, trait + rng.logistic(size=len(trait)) / a)
                for j, (a, row) in enumerate(zip(slopes, rows, strict=True))
            },
            dtype=float,
        )

    return draw


@pytest.fixture(scope="session")
def chances():
    """The probability of each person's answers (numbered from 0) at each value of the trait."""

    def multiply(items, slopes, thresholds, traits):
        product = np.ones((len(items), len(traits)))
        for given, a, row in zip(np.asarray(items).T, slopes, thresholds, strict=True):
            at_least = expit(a * (traits - np.asarray(row)[:, None]))
            each = -np.diff(at_least, axis=0, prepend=1, append=0)
            seen = ~np.isnan(given)
            product[seen] *= each[given[seen].astype(int)]
        return product

    return multiply
