"""Pick columns from a data frame, as numbers or as factors."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..errors import InputError, Message, at_row, suggestion
from .spelling import quote_name
from .stray_text import disguised_number
from .vectors import Factor, Vector, to_factor, to_vector

__all__ = ["as_factor", "checked_vector", "column", "numeric_columns", "quote_name", "row_name"]


def row_name(position: int) -> Message:
    """Name a row in a message. Rows are counted from 1, whatever the frame's index."""
    return at_row(position + 1)


def column(data: pd.DataFrame, name: str) -> pd.Series:
    """Return the one column of that name."""
    try:
        found = data[name]
    except (KeyError, TypeError):
        known = suggestion(name, data)
        raise InputError(f"the data have no column {name!r}. {known}", column=name) from None
    if isinstance(found, pd.DataFrame):
        raise InputError(
            f"the data have {found.shape[1]} columns named {name!r}. Rename them.", column=name
        )
    return found


def as_factor(series: pd.Series) -> pd.Series:
    """Return a column as a Categorical with R's labels, in R's order.

    Text is sorted as in an English locale, and numbers by value. A Categorical keeps its order
    and its unused levels.
    """
    return pd.Series(to_factor(to_vector(series)).to_pandas(), series.index, name=series.name)


def checked_vector(series: pd.Series) -> Vector:
    """Take a column as R receives it, but refuse numbers that a stray word has turned into text."""
    vector = to_vector(series)
    if not isinstance(vector, Factor) or isinstance(series.dtype, pd.CategoricalDtype):
        return vector
    if found := disguised_number(vector):
        raise InputError(
            found.message(series.name) + " If the values are categories, write "
            f"factor({quote_name(str(series.name))}) in the formula.",
            column=series.name,
        )
    return vector


def numeric_columns(data: pd.DataFrame, columns: Sequence[str] | None = None) -> pd.DataFrame:
    """Return the columns (by default all) as float64, with NaN where a value is missing.

    Logicals become 0 and 1. Text, factors and infinite values are refused.
    """
    names = list(data.columns if columns is None else columns)
    if not names:
        raise InputError("there are no columns to analyse.")
    name, times = Counter(names).most_common(1)[0]
    if times > 1 and columns is not None:
        raise InputError(f"column {name!r} is listed {times} times.")
    values = np.empty((len(data), len(names)), order="F")
    for position, name in enumerate(names):
        series = column(data, name)
        vector = to_vector(series)
        if isinstance(vector, Factor) and vector.levels:
            raise InputError(_not_numeric(series, vector), column=name)
        values[:, position] = np.nan if isinstance(vector, Factor) else vector.values
    if np.isinf(values).any():
        row, position = np.argwhere(np.isinf(values))[0]
        raise InputError(
            row_name(row) + f": {names[position]!r} is infinite. Correct it, or make it missing.",
            column=names[position],
        )
    return pd.DataFrame(values, data.index, names, copy=False)


def _not_numeric(series: pd.Series, factor: Factor) -> str:
    if isinstance(series.dtype, pd.CategoricalDtype):
        return (
            f"column {series.name!r} holds categories (such as {factor.levels[0]!r}), but must "
            "hold numbers. Convert it, or name only the numeric columns. To use a file's codes "
            "instead of its value labels, set labels = false under [read]."
        )
    if found := disguised_number(factor):
        return found.message(series.name)
    return (
        f"column {series.name!r} holds text (such as {factor.levels[0]!r}), but must "
        "hold numbers. Convert it, or name only the numeric columns."
    )
