"""The scales against which errors are measured, and the rules that many methods share."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from .declaration import Kind, Quantity, Rule, Scale, Values


def one(value: Any, r: Values) -> float:
    """For loadings, correlations, probabilities and z statistics."""
    return 1.0


def largest(value: Any, r: Values) -> float:
    """For eigenvalues and other cells that share one rounding error."""
    cells = np.asarray(value, dtype=float)
    return float(np.abs(cells[np.isfinite(cells)]).max(initial=0.0))


def spread(value: Any, r: Values) -> float:
    """For means, scores and fitted values: their standard deviation."""
    cells = np.asarray(value, dtype=float)
    finite = cells[np.isfinite(cells)]
    return float(finite.std()) if finite.size else 0.0


def quantity(name: str) -> Scale:
    """For an estimate: the quantity that holds its standard error."""
    return lambda value, r: _beside(value, r.get(name, 0.0))


def p_value(value: Any, r: Values) -> Any:
    """For a p-value: how far it moves when its estimate and standard error each move by one part.

    The deviate z then moves by max(|z|, 1) + |z| parts, and p by twice the normal density times
    that.
    """
    z = np.abs(ndtri(np.clip(np.asarray(value, dtype=float), 0.0, 1.0) / 2))
    with np.errstate(invalid="ignore"):
        return np.sqrt(2 / np.pi) * np.exp(-z * z / 2) * (np.maximum(z, 1) + z)


def interval(estimate: str, error: str) -> Scale:
    """For the ends of an interval: the scale of the estimate, plus two standard errors."""

    def scale(value: Any, r: Values) -> Any:
        centre, se = _beside(value, r.get(estimate, 0.0)), _beside(value, r.get(error, 0.0))
        return np.fmax(np.abs(centre), se) + 2 * se

    return scale


def exponential(of_logarithm: Scale) -> Scale:
    """For an odds or hazard ratio, whose relative error is the absolute error of its logarithm."""

    def scale(value: Any, r: Values) -> Any:
        ratio = np.asarray(value, dtype=float)
        with np.errstate(all="ignore"):
            return ratio * np.fmax(np.abs(np.log(ratio)), of_logarithm(value, r))

    return scale


def _beside(value: Any, other: Any) -> Any:
    """Lay another quantity over a value's cells, by label."""
    if np.ndim(other) == 0 or np.ndim(value) == 0:
        return other if np.ndim(other) == 0 else 0.0
    if other.ndim == value.ndim:
        in_place = all(map(pd.Index.equals, other.axes, value.axes))
        return (other if in_place else other.reindex_like(value)).to_numpy(dtype=float)
    return other.reindex(value.index).to_numpy(dtype=float)[:, None] if value.ndim == 2 else 0.0


EXACT = Rule(Kind.EXACT)
CLOSED_FORM = Rule(Kind.CLOSED_FORM)
OPTIMISED = Rule(Kind.OPTIMISED)
LIKELIHOOD = Rule(Kind.LIKELIHOOD)
ESTIMATE = Rule(Kind.OPTIMISED, quantity("se"), conclusion="sign")
OPTIMISED_P = Rule(Kind.OPTIMISED, p_value, conclusion="p")
CLOSED_FORM_P = Rule(Kind.CLOSED_FORM, p_value, conclusion="p")

N = Quantity("n", EXACT, bookkeeping=True)
FIT_QUANTITIES = (
    N,
    Quantity("coef", ESTIMATE),
    Quantity("se", OPTIMISED),
    Quantity("p", OPTIMISED_P),
    Quantity("loglik", LIKELIHOOD),
    Quantity("df", EXACT, bookkeeping=True),
    Quantity("aic", LIKELIHOOD),
    Quantity("bic", LIKELIHOOD),
    Quantity("fitted", Rule(Kind.OPTIMISED, spread), row_level=True),
)
