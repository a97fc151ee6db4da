"""Check the rows that are to be clustered."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...core.errors import InputError
from ...core.numerics.rows import numeric_view, sum_of_squares
from ...core.rtypes.columns import row_name

_LARGEST = 1e140
"""Beyond this, sums of squared distances overflow."""


def complete_points(data: pd.DataFrame, columns: Sequence[str] | None) -> pd.DataFrame:
    """Return the columns as numbers. Like R, refuse a missing value: it has no distance."""
    frame = numeric_view(data, columns)
    values = frame.to_numpy()
    if not len(values):
        raise InputError("the data have no rows.")
    doubtful = not sum_of_squares(values) < _LARGEST**2
    if doubtful and len(faults := np.argwhere(~(np.abs(values) < _LARGEST))):
        row, position = faults[0]
        name = frame.columns[position]
        fault = (
            "missing. Drop or impute incomplete rows to cluster them."
            if np.isnan(values[row, position])
            else "too large to be squared. Rescale the column."
        )
        raise InputError(row_name(row) + f": {name!r} is {fault}", column=name)
    return frame


def constant_columns(frame: pd.DataFrame) -> tuple[str, ...]:
    """Return a diagnosis for each column that cannot tell clusters apart."""
    values = frame.to_numpy()
    suspects = np.flatnonzero((values[:32] == values[0]).all(axis=0))
    return tuple(
        f"Column {frame.columns[j]!r} is constant, so it plays no part in the clusters."
        for j in suspects
        if (values[:, j] == values[0, j]).all()
    )


def require_at_least(least: int, **options: int) -> None:
    """Refuse a count that is too small."""
    for name, value in options.items():
        if value < least:
            raise InputError(f"{name} is {value}, but must be at least {least}.")
