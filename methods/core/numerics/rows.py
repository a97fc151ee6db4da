"""Read many rows with little memory."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..rtypes.columns import numeric_columns

_CELLS_AT_ONCE = 100_000


def row_blocks(rows: int, width: int, cells: int = _CELLS_AT_ONCE) -> Iterator[slice]:
    """Split rows so that a temporary array of ``width`` columns has about ``cells`` cells."""
    size = max(256, cells // max(width, 1))
    return (slice(first, first + size) for first in range(0, rows, size))


def product_blocks(rows: int, width: int) -> Iterator[slice]:
    """Split rows for a cross-product, which must outweigh adding it to the total."""
    return row_blocks(rows, min(width, 32))


def numeric_view(data: pd.DataFrame, columns: Sequence[str] | None = None) -> pd.DataFrame:
    """Do as ``numeric_columns``, but share the memory of data that need no conversion.

    The result must not be written to.
    """
    whole = columns is None or list(columns) == data.columns.tolist()
    if whole and set(data.dtypes) == {np.dtype(np.float64)}:
        values = data.to_numpy()
        if np.isfinite(sum_of_squares(values)):
            return pd.DataFrame(values, data.index, data.columns, copy=False)
        del values
    return numeric_columns(data, columns)


def sum_of_squares(values: Floats) -> float:
    """Sum a matrix's squares in one pass. This is not finite if any cell is missing or huge."""
    flat = values.ravel(order="K")
    with np.errstate(all="ignore"):
        return float(flat @ flat)
