from functools import partial

import numpy as np
import pytest
from scipy import special

from rparity.methods.core.compiled.kernel import interpret
from rparity.methods.core.likelihood.elementary import exp, log, stirling_remainder
from rparity.methods.core.likelihood.lanes import WIDTH, kernel, load, store


@kernel
def _tabulate(table):
    for i in range(0, table.shape[1], WIDTH):
        x, positive = load(table, 0, i), load(table, 1, i)
        store(table, 2, i, exp(x)[0])
        store(table, 3, i, exp(x)[1])
        store(table, 4, i, log(positive, positive - 1.0))
        store(table, 5, i, log(1.0 + positive, positive))
        remainder, slope, curvature = stirling_remainder(positive)
        store(table, 6, i, remainder)
        store(table, 7, i, slope)
        store(table, 8, i, curvature)


@pytest.fixture(scope="module", params=["compiled", "as Python"])
def table(request):
    table = np.zeros((9, 8000))
    table[0] = np.geomspace(1e-20, 590, 8000) * np.resize([1, -1], 8000)
    table[1] = np.geomspace(1e-40, 1e40, 8000)
    (_tabulate if request.param == "compiled" else partial(interpret, _tabulate))(table)
    return table


def test_exp_is_accurate_near_zero_and_far_from_it(table):
    np.testing.assert_allclose(table[2], np.exp(table[0]), rtol=1e-15)
    np.testing.assert_allclose(table[3], np.expm1(table[0]), rtol=2e-15)


def test_log_is_accurate_near_one_and_far_from_it(table):
    np.testing.assert_allclose(table[4], np.log(table[1]), rtol=1e-15)
    np.testing.assert_allclose(table[5], np.log1p(table[1]), rtol=1e-15)


def test_stirlings_remainder_completes_the_gamma_function(table):
    x, remainder, slope, curvature = table[[1, 6, 7, 8]][:, table[1] < 40]
    stirling = (x - 0.5) * np.log(x) - x + 0.5 * np.log(2 * np.pi)
    close = {"rtol": 1e-13, "atol": 1e-13}
    np.testing.assert_allclose(stirling + remainder, special.gammaln(x), **close)
    np.testing.assert_allclose(np.log(x) - 0.5 / x + slope, special.digamma(x), **close)
    np.testing.assert_allclose(1 / x + 0.5 / x**2 + curvature, special.polygamma(1, x), **close)
