"""The scales against which errors are measured, and the rules that many methods share."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from .declaration import CaseValues, Kind, Quantity, Rule, Scale, Values


def one(value: Any, r: Values) -> float:
    """For loadings, correlations, probabilities and z statistics."""
    return 1.0


def up_to_one(value: Any, r: Values) -> float:
    """For standardised cells that may all be small: the largest, but never more than 1."""
    return min(_largest(value), 1.0)


def eigenvalues(value: Any, r: Values) -> float:
    """Eigenvalues share the largest one's rounding error, but no more of its tolerance."""
    return 1e-4 * _largest(value)


def small_cell(value: Any, r: Values) -> float:
    """For cells of one unit and any range: the lowest decile of the sizes that are not zero."""
    sizes = np.abs(_finite(value))
    if not (sizes := sizes[sizes > 0]).size:
        return 0.0
    sizes = sizes[:: len(sizes) // 10_000 + 1]
    # What rounding leaves of a zero is no size.
    sizes = sizes[sizes > 1e-14 * np.quantile(sizes, 0.9, method="higher")]
    return float(np.quantile(sizes, 0.1, method="lower"))


def spread(value: Any, r: Values) -> float:
    """For scores: their standard deviation, or their 10% to 90% range if outliers inflate that."""
    if not (cells := _finite(value)).size:
        return 0.0
    return float(min(cells.std(), np.ptp(np.quantile(cells, [0.1, 0.9], method="nearest"))))


def fitted(value: Any, r: Values) -> float:
    """For expected counts, probabilities and linear predictors: their spread, up to 1."""
    return min(spread(value, r), 1.0)


def column_means(value: Any, r: Values) -> Any:
    """For means in a column for each variable: a small value of that variable."""
    if np.ndim(value) != 2:
        return 0.0
    data = r.data.select_dtypes("number") if isinstance(r, CaseValues) else pd.DataFrame()
    scales = []
    for name, means in value.items():
        unit, largest = small_cell(data.get(name, means), r), _largest(means)
        # The means may be standardised, or all zero but for rounding.
        scales.append(min(unit, largest) if largest > 1e-13 * unit else unit)
    return np.array(scales)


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


def _finite(value: Any) -> Any:
    cells = np.asarray(value, dtype=float)
    return cells[np.isfinite(cells)]


def _largest(value: Any) -> float:
    return float(np.abs(_finite(value)).max(initial=0.0))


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
    Quantity("fitted", Rule(Kind.OPTIMISED, fitted), row_level=True),
)
