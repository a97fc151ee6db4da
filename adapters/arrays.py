"""Take the arrays that a function was called with as data for R."""

from typing import Any

import numpy as np
import pandas as pd

from ..methods.core.arrays import Floats
from .adapter import Unsupported


def numbers(values: Any) -> Floats:
    """Copy an array of any kind, with NaN for each missing or masked cell."""
    values = values.toarray() if hasattr(values, "toarray") else values
    try:
        if np.iscomplexobj(values):
            raise TypeError
        if isinstance(values, pd.Series | pd.DataFrame):
            return np.array(values.astype(float))
        return np.array(np.ma.filled(np.ma.asarray(values, dtype=float), np.nan))
    except (TypeError, ValueError):
        raise Unsupported("its values are not all real numbers.") from None


def table(values: Any) -> pd.DataFrame:
    """Copy a vector or a matrix as columns, under their own names where those can serve."""
    cells = numbers(values)
    if cells.ndim not in (1, 2) or not cells.size:
        raise Unsupported("its values are not a vector or a table.")
    if np.isinf(cells).any():
        raise Unsupported("some of its values are infinite.")
    cells = cells.reshape(len(cells), -1)
    names = list(getattr(values, "columns", [getattr(values, "name", None)]))
    if len({name for name in names if isinstance(name, str) and name}) != cells.shape[1]:
        names = [f"x{j + 1}" for j in range(cells.shape[1])]
    return pd.DataFrame(cells, columns=names, copy=False)


def unused_name(name: str, data: pd.DataFrame) -> str:
    """Return a name for another column."""
    while name in data:
        name += "_"
    return name
