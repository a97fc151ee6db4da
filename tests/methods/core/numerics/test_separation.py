import numpy as np
import pytest
from scipy.optimize import linprog

from rparity.methods.core.likelihood.fit import fit_likelihood
from rparity.methods.core.likelihood.links import LINKS
from rparity.methods.core.likelihood.problem import BINARY
from rparity.methods.core.na import is_na
from rparity.methods.core.numerics.separation import find_separation


def with_intercept(*columns):
    return np.column_stack([np.ones(len(columns[0])), *columns])


def test_overlapping_classes_are_not_separated():
    assert find_separation(with_intercept([1, 2, 3, 4]), [-1, 1, -1, 1]) is None


def test_a_level_with_one_outcome_sends_only_its_own_coefficient_away():
    found = find_separation(with_intercept([0, 0, 1, 1]), [-1, 1, 1, 1])
    assert found.rows.tolist() == [False, False, True, True]
    assert found.limits(np.array([0.3, 20.0])).tolist() == [0.3, np.inf]


@pytest.mark.parametrize("origin", [0, 2000])
def test_a_coefficient_whose_sign_is_not_forced_is_na(origin):
    matrix = with_intercept(origin + np.array([1, 1, 2, 2]), [-1, 1, -1, 1])
    limits = find_separation(matrix, [-1, -1, 1, 1]).limits(np.zeros(3))
    assert limits[:2].tolist() == [-np.inf, np.inf]
    assert is_na(limits[2])


def test_rows_and_signs_match_linear_programmes_on_small_tied_designs():
    rng, separated = np.random.default_rng(1), 0
    for _ in range(60):
        matrix = with_intercept(*rng.integers(-1, 2, (3, 9)))
        sides = rng.choice([-1, 1], 9)
        if np.linalg.matrix_rank(matrix) < 4 or len(set(sides)) == 1:
            continue
        cone = sides[:, None] * matrix

        def can_raise(vector, cone=cone):
            return -linprog(-vector, -cone, np.zeros(9), bounds=(-1, 1)).fun > 1e-7

        found, rows = find_separation(matrix, sides), [can_raise(row) for row in cone]
        assert rows == ([False] * 9 if found is None else found.rows.tolist())
        if found is not None:
            separated += 1
            assert found.signs.tolist() == [can_raise(e) * 1 - can_raise(-e) for e in np.eye(4)]
            assert (found.sides(matrix) == sides * found.rows).all()
    assert separated > 15


@pytest.mark.parametrize("link", LINKS)
def test_every_link_reaches_the_limit_of_a_level_without_successes(link):
    matrix = with_intercept([0] * 8 + [1] * 3)
    fit = fit_likelihood(BINARY, np.array([1.0] * 2 + [0.0] * 9), [matrix], link=link)
    assert fit.coef[1] == -np.inf
    assert fit.loglik == pytest.approx(2 * np.log(0.25) + 6 * np.log(0.75), abs=1e-11)
