"""Tell a matrix of correlations, covariances or distances, or a table, from observations.

As rows they would give both sides the same meaningless answer.
"""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from .arrays import Floats
from .errors import InputError

_MOST_MARGINS = 4
"""Rows or columns that may stand beside the matrix, for means, SDs and sample sizes."""
_BEYOND_CHANCE = 10
"""With this many pairs of cells, even columns of 0 and 1 are hardly ever symmetric."""


@dataclass(frozen=True, eq=False)
class Restated:
    """A matrix or a table in its standard form, with the options that go with that form."""

    data: pd.DataFrame
    options: Mapping[str, Any]
    notes: tuple[str, ...]
    """How it was read."""


def text_columns(data: pd.DataFrame) -> list[str]:
    """Name the columns of text or categories."""
    kinds = ("categorical", "string")
    return [x for x, column in data.items() if pd.api.types.infer_dtype(column) in kinds]


def row_labels(data: pd.DataFrame) -> pd.Index | None:
    """Return the distinct texts that label the rows: the index, or as in a file, a first column."""
    for labels in (data.index, *(column for _, column in islice(data.items(), 1))):
        if pd.api.types.infer_dtype(labels) in ("categorical", "string") and labels.is_unique:
            return pd.Index(list(map(str, labels)), name=labels.name)
    return None


def refuse_summary(data: pd.DataFrame, options: Mapping[str, Any]) -> None:
    """Raise ``InputError`` if a method with these options would take a summary for raw rows."""
    refuse_square_matrix(data, options.get("columns"))
    formula = options.get("formula")
    if "Freq" in data and formula and "Freq" not in str(formula) and not options.get("weights"):
        _refuse_table(data)


def _refuse_table(data: pd.DataFrame) -> None:
    """R's ``as.data.frame`` of a table has a factor for each margin, and then ``Freq``."""
    margins = data.drop(columns="Freq")
    if len(text_columns(margins)) == margins.shape[1] and lists_cells(margins):
        raise uncounted_table("Freq")


def lists_cells(data: pd.DataFrame, without: Collection[str] = ()) -> bool:
    """Tell whether the rows are a table's cells, each listed once, but for some columns.

    A table may leave out its empty cells. Subjects with identifiers fill half of them at most.
    """
    keys = [name for name in data.columns.tolist() if name not in without]
    try:
        cells = math.prod(len(data[name].unique()) for name in keys)
    except TypeError:
        return False
    return len(data) <= cells < 2 * len(data) and not data.duplicated(keys).any()


def uncounted_table(counts: str) -> InputError:
    """Return the error for a table in long form whose counts would be ignored."""
    return InputError(
        f"the data are a table, with a row for each cell and its count in {counts!r}. Set "
        f"weights to {counts!r}, or repeat each row that often. If each row is one subject, "
        "leave that column out."
    )


def refuse_square_matrix(data: pd.DataFrame, columns: Sequence[str] | None) -> None:
    """Raise ``InputError`` if the data hold a matrix, perhaps with means and SDs beside it."""
    if not 3 <= len(data) <= data.shape[1] + _MOST_MARGINS:
        return
    numeric = data.select_dtypes("number", exclude="timedelta")
    chosen = [numeric[[name for name in columns if name in numeric]]] if columns else []
    for frame in (numeric, *chosen):
        for block in _square_blocks(frame):
            if kind := matrix_kind(block):
                raise InputError(
                    f"the data are a {len(block)} by {len(block)} {kind}, not a row for each "
                    "observation. Give the data from which it was computed or, to a method that "
                    "takes a matrix, the matrix with nothing beside it. To analyse its own rows "
                    "as observations, shuffle them and leave out their labels."
                )


def _square_blocks(frame: pd.DataFrame) -> Iterator[Floats]:
    size, spare = min(frame.shape), abs(len(frame) - frame.shape[1])
    if size >= 3 and spare <= _MOST_MARGINS:
        x = frame.to_numpy(dtype=np.float64, na_value=np.nan)
        x = x if len(x) >= x.shape[1] else x.T
        yield from (x[first : first + size] for first in range(spare + 1))


def matrix_kind(x: Floats) -> str | None:
    """Name the matrix that a square of numbers seems to be, if it is unlike observations."""
    pairs = _pairs(x)
    if pairs is None:
        return None
    rows, columns = np.tril_indices(len(x), -1)
    diagonal = np.diag(x)
    is_blank = np.isnan(diagonal).all()
    if (is_blank or np.allclose(diagonal, 1)) and np.abs(pairs).max() <= 1:
        return "correlation matrix"
    if (is_blank or not diagonal.any()) and pairs.min() >= 0:
        return "distance matrix"
    if (diagonal > 0).all() and (pairs**2 <= diagonal[rows] * diagonal[columns]).all():
        return "covariance matrix"
    return "symmetric matrix" if len(pairs) >= _BEYOND_CHANCE else None


def _pairs(x: Floats) -> Floats | None:
    """Return the value of each pair, if the two triangles mirror each other or one is empty."""
    places = np.tril_indices(len(x), -1)
    for half, other in ((x[places], x.T[places]), (x.T[places], x[places])):
        given = np.isfinite(half)
        # Pairs with no rows in common leave gaps, at the same places on both sides.
        if not given.all() and (np.isfinite(other[~given]).any() or given.mean() <= 0.5):
            continue
        half, other = half[given], other[given]
        if not half.any():
            continue
        is_varied = len(np.unique(half)) >= 3 or (half % 1).any()
        if np.isnan(other).all() or not other.any():
            is_matrix = is_varied and (len(half) >= _BEYOND_CHANCE or np.mean(half != 0) == 1)
        else:
            # A matrix typed from a paper may have a slip or two.
            mirrored = np.isclose(half, other, rtol=1e-3, atol=0)[(half != 0) | (other != 0)]
            is_matrix = mirrored.mean() >= 0.9 and (is_varied or len(half) >= _BEYOND_CHANCE)
        if is_matrix:
            return half
    return None
