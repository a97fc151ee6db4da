"""Tell a cell of a table that is zero but for rounding from one that is merely tiny."""

import re

import numpy as np
import pandas as pd

from ....methods.core.arrays import Floats, Ints
from ..quantity import P_NAME
from ..rounding import unmeasured_limit
from .columns import MOST_TERMS
from .matched import Matched

_OF_THE_DATA, _LARGEST, _SMALLEST = 1e-14, 1e-10, 1e-20
"""Rounding error is under this share of R's largest number, and is 0 or between the two sizes."""
_HIGHEST_FLOOR = 1e-14
"""A large number elsewhere, such as an ID, must not turn picomolar values into zeros."""
_PROBABILITY = re.compile(
    rf"{P_NAME.pattern}|prob|(?<![a-z])(p\d+|pv|ps|sig(nif.*)?|fdr|q.?val.*|tail)(?![a-z])"
)


def zero_limits(matched: Matched, name: str, python: Floats, r: Floats, rows: Ints) -> Floats:
    """Return the size up to which each of some rows is rounding error; negative if it never is."""
    ours, theirs, paired = python[rows], r[rows], matched.paired
    limits = unmeasured_limit(ours, theirs, r)
    sizes = np.abs([ours, theirs])
    tiny = ((sizes <= _LARGEST) & ((sizes == 0) | (sizes >= _SMALLEST))).all(axis=0)
    unsigned = (ours >= 0) & (theirs >= 0)
    if not (sizes <= _LARGEST).any():
        return limits
    if not ((r < 0) | (r > 1)).any() and (r > _LARGEST).any():
        tiny &= ~unsigned  # Its other cells look like probabilities.
    if tiny.any():
        limit = min(_OF_THE_DATA * max(map(_largest, paired.held), default=0.0), _HIGHEST_FLOOR)
        limits = np.where(tiny & (sizes <= limit).all(axis=0), 2 * limit, limits)
    is_p = np.full(len(rows), bool(_PROBABILITY.search(f"{name} {paired.name}")))
    if len(r) <= MOST_TERMS:
        is_p |= np.array([bool(_PROBABILITY.search(str(x))) for x in matched.paired_labels(rows)])
    return np.where(is_p & unsigned, -1.0, limits)


def _largest(table: pd.DataFrame | pd.Series) -> float:
    numbers = pd.DataFrame(table).select_dtypes("number", exclude="timedelta")
    sizes = (np.abs(x.to_numpy(float, na_value=np.nan)) for _, x in numbers.items())
    return max((float(x[np.isfinite(x)].max(initial=0)) for x in sizes), default=0.0)
