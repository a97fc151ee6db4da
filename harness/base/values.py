"""Bring what either side returns into one form: a float, a text, a Series or a DataFrame."""

from collections.abc import Mapping
from datetime import date, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...methods.core.arrays import Floats
from ...methods.core.na import NA, with_na

Value = Any
"""A float, a str, or a Series or DataFrame of them. A missing cell is ``NA`` in either.

A date or time is its ISO text in UTC, and a duration is its seconds.
"""


class UnreadableValue(ValueError):
    """A side returned something that is not a number, a text, a vector or a matrix."""


def as_value(raw: Any) -> Value:
    """Convert a quantity. An axis that has no labels gets a ``RangeIndex``."""
    if isinstance(raw, pd.Series):
        return raw if raw.dtype == np.float64 else pd.Series(_column(raw), raw.index, copy=False)
    if isinstance(raw, pd.DataFrame):
        return _table(raw)
    if isinstance(raw, Mapping):
        return _from_mapping(raw)
    if isinstance(raw, np.ma.MaskedArray):
        return as_value(np.ma.filled(raw.astype(float), NA))
    if isinstance(raw, pd.api.extensions.ExtensionArray | pd.Index):
        return as_value(pd.Series(raw))
    if hasattr(raw, "to_pandas"):
        return as_value(raw.to_pandas())
    if isinstance(raw, list | tuple | range) or hasattr(raw, "__array__"):
        array = np.asarray(raw, dtype=None if hasattr(raw, "__array__") else object)
        if array.ndim > 2:
            raise UnreadableValue(f"it has {array.ndim} dimensions, and at most 2 can be compared")
        if array.ndim:
            return as_value(pd.Series(array) if array.ndim == 1 else pd.DataFrame(array))
        raw = array[()]
    return _cell(raw)


def with_nan_as_missing(value: Value) -> Value:
    """Read each NaN in a converted Series or DataFrame as pandas means it: a missing value."""
    if isinstance(value, pd.Series):
        return pd.Series(with_na(value), value.index) if value.dtype == np.float64 else value
    value = value.copy()
    for position in np.flatnonzero(
        value.isna().any().to_numpy() & (value.dtypes == np.float64).to_numpy()
    ):
        value.isetitem(position, with_nan_as_missing(value.iloc[:, position]).array)
    return value


def cells(value: Value) -> tuple[Floats, NDArray[np.object_] | None]:
    """Return a value's numbers, and its texts if it has any (None where a cell is a number)."""
    if isinstance(value, float):
        return np.array(value), None
    array = np.array(value, dtype=object) if isinstance(value, str) else value.to_numpy()
    if array.dtype == np.float64:
        return array, None
    is_text = np.frompyfunc(lambda cell: isinstance(cell, str), 1, 1)(array)
    is_text = np.asarray(is_text, dtype=bool)
    return np.where(is_text, 0.0, array).astype(float), np.where(is_text, array, np.array(None))


def axes(value: Value) -> list[pd.Index]:
    """Return the labels along each of a value's dimensions."""
    return list(getattr(value, "axes", ()))


def label_text(label: object) -> str:
    """Spell a label or a cell as R would."""
    if isinstance(label, bool | np.bool_):
        return "TRUE" if label else "FALSE"
    if isinstance(label, float):
        return f"{label:.15g}"
    if isinstance(label, tuple):
        return ":".join(map(label_text, label))
    if isinstance(label, date) and label is not pd.NaT:
        return _time_text(label)
    return str(label)


def _time_text(time: Any) -> str:
    stamp = pd.Timestamp(time)
    stamp = stamp.tz_convert(None) if stamp.tz else stamp
    # R's seconds are doubles, which hold no finer part of a present-day time.
    return str(stamp.round("us").isoformat(" ")).removesuffix(" 00:00:00")


def _cell(raw: Any) -> float | str:
    if raw is None or raw is pd.NA or raw is pd.NaT:
        return NA
    if isinstance(raw, date | np.datetime64):
        return NA if pd.isna(raw) else _time_text(raw)
    if isinstance(raw, timedelta | np.timedelta64):
        return NA if pd.isna(raw) else float(pd.Timedelta(raw) / pd.Timedelta(seconds=1))
    if isinstance(raw, str):
        return str(raw)
    if isinstance(raw, Real | Decimal | np.bool_):
        return float(raw)
    raise UnreadableValue(f"it holds a {type(raw).__name__}, not numbers, text or dates")


def _column(column: pd.Series) -> Any:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return column.to_numpy(dtype=float)
    raw = column.to_numpy(dtype=object)
    if column.dtype != object:
        raw = np.where(column.isna(), None, raw)
    converted = [_cell(each) for each in raw]
    if any(isinstance(each, str) for each in converted):
        # Among texts, pandas can only mean "missing" by NaN. An Index keeps the cells as objects.
        return pd.Index([each if each == each else NA for each in converted], dtype=object)
    return np.array(converted, dtype=float)


def _table(frame: pd.DataFrame) -> pd.DataFrame:
    if all(dtype == np.float64 for dtype in frame.dtypes):
        return frame
    columns = [_column(column) for _, column in frame.items()]
    series = {j: pd.Series(each, dtype=each.dtype) for j, each in enumerate(columns)}
    return pd.DataFrame(series).set_axis(frame.index).set_axis(frame.columns, axis=1)


def _from_mapping(raw: Mapping[Any, Any]) -> Value:
    items = [as_value(each) for each in raw.values()]
    labels = pd.Index([label_text(key) for key in raw], dtype=object)
    if not any(map(axes, items)):
        return as_value(pd.Series(items, labels, dtype=object))
    if all(isinstance(each, pd.Series) and each.index.equals(items[0].index) for each in items):
        rows = [each.to_list() for each in items]
        return as_value(pd.DataFrame(rows, labels, items[0].index, dtype=object))
    raise UnreadableValue("it nests values of different shapes; return each under its own name")
