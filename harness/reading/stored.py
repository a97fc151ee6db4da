"""Columns from the formats that store types."""

from collections.abc import Iterable, Mapping
from datetime import date, time, timedelta
from typing import Any

import numpy as np
import pandas as pd

from ...methods.core.errors import listed
from .raw import Cells, Labelled, RawColumn, RawTable, cleaned

_NUMBERS = ("integer", "integer-na", "floating", "mixed-integer-float")


def stored_table(
    columns: Iterable[tuple[str, pd.Series | None]],
    notes: list[str],
    labels: Mapping[str, Mapping[Any, str]] | None = None,
    *,
    has_null: bool,
) -> RawTable:
    """Keep numbers, logicals and factors. Dates become text, as they would be in a CSV file."""
    names, kept, left_out, rows = [], [], [], 0
    for name, series in columns:
        column = None if series is None else _column(series, (labels or {}).get(name))
        if series is None or column is None:
            left_out.append(name)
        else:
            names.append(name)
            kept.append(column)
            rows = len(series)
    if left_out:
        notes.append(f"Left out {listed(left_out)}: lists and tables cannot be analysed.")
    return RawTable(names, kept, np.arange(1, rows + 1), notes, has_null=has_null)


def _column(series: pd.Series, labels: Mapping[Any, str] | None) -> RawColumn | None:
    series = series.reset_index(drop=True)
    # Stata's integers arrive as objects where some are missing.
    if series.dtype == object and pd.api.types.infer_dtype(series) in _NUMBERS:
        series = series.astype(float)
    if series.dtype.kind in "fiu":
        return Labelled(_numbers(series), labels) if labels else _numbers(series)
    if series.dtype.kind == "b" or isinstance(series.dtype, pd.CategoricalDtype):
        return series.astype(bool) if series.dtype.kind == "b" and not series.hasnans else series
    present = series.dropna()
    if not len(present):
        return pd.Series(np.full(len(series), np.nan))
    example = present.iloc[0]
    if isinstance(example, timedelta):
        return pd.to_timedelta(series).dt.total_seconds()
    if isinstance(example, date | time):
        text = present.astype(str)
        if text.str.endswith(" 00:00:00").all():
            text = text.str.removesuffix(" 00:00:00")
        series = text.reindex(series.index)
    elif pd.api.types.infer_dtype(present) != "string":
        return None
    if labels:
        codes = series.map(cleaned, na_action="ignore")
        return Labelled(codes.mask(codes == ""), {cleaned(str(k)): v for k, v in labels.items()})
    return Cells.of(series.to_numpy(dtype=object, na_value=None), is_text=True)


def _numbers(series: pd.Series) -> pd.Series:
    """Type numbers by their values, so that every format gives the same frame."""
    values = series.to_numpy(dtype=np.float64, na_value=np.nan)
    if series.dtype.kind in "iu" and (np.abs(values) >= 2**53).any():
        return series.astype("string").astype(object).where(series.notna()).infer_objects()
    return narrowed(values)


def narrowed(values: Any) -> pd.Series:
    """Return whole numbers with none missing as integers."""
    whole = (np.abs(values) < 2**31).all() and (values == np.floor(values)).all()
    return pd.Series(values.astype(np.int64 if whole else np.float64))
