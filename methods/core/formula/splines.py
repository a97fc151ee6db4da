"""``bs`` and ``ns``: B-splines (de Boor, 1978) and natural cubic splines (Hastie, 1992)."""

from collections.abc import Callable
from functools import partial

import numpy as np

from .. import limits
from ..arrays import Floats
from .numeric_functions import check_cells, sample_quantiles
from .values import Arguments, Function, Matrix

Basis = Callable[[Floats], Floats]

_HIGHEST_DEGREE = 25


def _b_splines(call: Arguments, x: Floats) -> Basis:
    from scipy.interpolate import BSpline

    degree = call.number("degree", 3)
    if degree not in range(1, _HIGHEST_DEGREE + 1):
        raise call["degree"].error(f"the degree is a whole number from 1 to {_HIGHEST_DEGREE}.")
    order, first = int(degree) + 1, int(not call.flag("intercept"))
    knots = spline_knots(call, x, order, fewest=order - first)
    basis: Basis = BSpline(knots, np.eye(len(knots) - order)[:, first:], order - 1)
    return basis


def _natural_splines(call: Arguments, x: Floats) -> Basis:
    from scipy.interpolate import BSpline

    first = int(not call.flag("intercept"))
    knots = spline_knots(call, x, 4, fewest=2 - first)
    each = np.eye(len(knots) - 4)[:, first:]
    curvature = BSpline(knots, each, 3)(knots[[0, -1]], nu=2)
    return partial(_linear_outside, BSpline(knots, each @ _null_space(curvature), 3), knots)


def _linear_outside(spline: Callable[..., Floats], knots: Floats, x: Floats) -> Floats:
    inside = x.clip(knots[0], knots[-1])
    return spline(inside) + spline(inside, nu=1) * (x - inside)[:, None]


def _null_space(constraints: Floats) -> Floats:
    """Return the basis that Householder's reflections give, on which R's coefficients depend."""
    # LAPACK takes the sign of a pivot of -0, where R's QR takes any zero as positive.
    return np.linalg.qr(constraints.T + 0.0, mode="complete").Q[:, len(constraints) :]


def spline_knots(call: Arguments, x: Floats, order: int, fewest: int) -> Floats:
    """Return all knots, with each end ``order`` times. With none inside, df is ``fewest``."""
    x = x[~np.isnan(x)]
    if not (len(x) and np.isfinite(x).all()):
        raise call["x"].error(f"{call['x'].label} has an infinite value, or no values.")
    given = "Boundary.knots" in call
    ends = np.sort(call.numbers("Boundary.knots")) if given else np.array([x.min(), x.max()])
    if len(ends) != 2 or not 0 < ends[1] - ends[0] < np.inf:
        raise call.node.error("a spline needs values that vary, or two distinct Boundary.knots.")
    if "knots" in call:
        inner = np.sort(call.numbers("knots"))
    else:
        df = call.number("df", fewest)
        if df not in range(fewest, limits.MATRIX_COLUMNS + 1):
            raise call["df"].error(f"df is a whole number from {fewest} for this spline.")
        x = x[(x >= ends[0]) & (x <= ends[1])]
        if not len(x):
            raise call.node.error("no value lies between the Boundary.knots.")
        probs = np.linspace(0, 1, int(df) - fewest + 2)[1:-1]
        inner = _off_the_ends(sample_quantiles(x, probs), ends)
    if not ((inner > ends[0]) & (inner < ends[1])).all():
        raise call.node.error(
            "each knot must lie strictly between the smallest and the largest value, or the "
            "Boundary.knots. Give such knots, or a lower df."
        )
    check_cells(call, max(len(call.numbers("x")), len(inner)), len(inner) + order)
    return np.concatenate([[ends[0]] * order, inner, [ends[1]] * order])


def _off_the_ends(knots: Floats, ends: Floats) -> Floats:
    """As in R, a quantile that is tied with an end moves an eighth of the way to the next knot."""
    for end in ends:
        if len(others := knots[knots != end]):
            knots[knots == end] += (others[np.abs(others - end).argmin()] - end) / 8
    return knots


def _spline(make: Callable[[Arguments, Floats], Basis], call: Arguments) -> Matrix:
    x = call.numbers("x")
    values = call.remember(lambda: make(call, x))(x)
    values[np.isinf(x)] = np.inf
    return Matrix(values, tuple(map(str, range(1, values.shape[1] + 1))))


FUNCTIONS: dict[str, Function] = {
    "bs": ("x df knots degree intercept Boundary.knots", partial(_spline, _b_splines)),
    "ns": ("x df knots intercept Boundary.knots", partial(_spline, _natural_splines)),
}
