"""scipy's Shapiro-Wilk test differs from R's only by its normal scores, which have 7 digits."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rparity.harness import check


def sample(n):
    return pd.DataFrame({"x": np.random.default_rng(n).standard_t(30, n)})


@pytest.mark.parametrize("data", [*map(sample, (4, 50, 5000)), pd.DataFrame({"x": [1, 1, 2]})])
def test_scipy_agrees(data):
    assert check("shapiro", data, x="x", python="scipy").verdict == "agree"


def test_our_own_test_is_still_held_to_nine_digits():
    report = check("shapiro", sample(5000), x="x")
    assert report.verdict == "agree"
    assert report.quantities["p"].tolerance.rtol == 1e-9


def test_one_value_left_out_of_thousands_differs():
    def short(data, x):
        statistic, p = stats.shapiro(data[x][1:])
        return {"statistic": statistic, "p": p}

    assert check("shapiro", sample(5000), x="x", python=short).verdict == "differ"
