"""Name a value that the user's R function returns bare: a vector, a matrix or a data frame."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ..base.failure import SideFailure
from ..base.values import axes
from ..catalogue.declaration import Values

LONE = "value"
"""What a value is called when neither side names it."""


def by_name(raw: Any, python: Values) -> Mapping[str, Any] | pd.Series:
    """Return R's result as quantities. Python's names, never its values, say how to read it."""
    if isinstance(raw, Mapping):
        return raw
    lone = next(iter(python)) if len(python) == 1 else None
    if isinstance(raw, pd.Series):
        return (
            {lone: raw}
            if lone and lone not in raw and (lone == LONE or axes(python[lone]))
            else raw
        )
    if raw is None or (isinstance(raw, list) and not raw):
        raise SideFailure("the R function must return a value, a named list, a fit or a test.")
    if isinstance(raw, pd.DataFrame) and raw.columns.is_unique:
        raw = _keyed(raw, python)
        if python.keys() & set(raw.columns) and all(np.ndim(x) < 2 for x in python.values()):
            return dict(raw.items())
    if python and not lone:
        raise SideFailure(
            f"R returned one value with no name, and Python {len(python)}. Return a named list of "
            "quantities from R, or a fit or a test."
        )
    return {lone or LONE: raw}


def with_name(produced: Any, raw: Any) -> Any:
    """Name Python's result, if it and R's are each one bare value."""
    if isinstance(raw, Mapping) or (isinstance(raw, pd.Series) and isinstance(produced, pd.Series)):
        return produced
    if isinstance(produced, pd.Series) and isinstance(raw, pd.DataFrame) and produced.name in raw:
        return {produced.name: produced}
    is_value = isinstance(produced, Real | str | list | tuple) or hasattr(produced, "__array__")
    return {LONE: produced} if is_value else produced


def _keyed(table: pd.DataFrame, python: Values) -> pd.DataFrame:
    """A tibble has its groups in columns, where pandas has them in the index."""
    indexes = {tuple(value.index.names) for value in python.values() if axes(value)}
    keys = list(indexes.pop()) if len(indexes) == 1 else [None]
    if not set(keys) < set(table.columns):
        return table
    labels = table[keys].astype(object)
    return table.assign(**labels.where(labels.notna(), np.nan)).set_index(keys)
