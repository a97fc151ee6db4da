"""A pandas column as the R vector that holds the same values, or a refusal."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from ..errors import TransferError
from .wire import NA_INTEGER, NA_REAL, Type, Vector, texts

_NOT_IN_R_TEXT = re.compile("[\0\ud800-\udfff]")


def column_vector(column: pd.Series, where: str) -> Vector:
    """Convert a column. Every kind of missing value, NaN included, becomes NA."""
    dtype = column.dtype
    if isinstance(dtype, pd.SparseDtype):
        return column_vector(column.sparse.to_dense(), where)
    if isinstance(dtype, pd.ArrowDtype) and str(dtype).startswith("dictionary"):
        return column_vector(column.array.__arrow_array__().to_pandas(), where)
    if isinstance(dtype, pd.CategoricalDtype):
        return _factor(column.array, where)
    kind = _kind(column)
    if kind in ("floating", "mixed-integer-float"):
        return _doubles(column, where)
    if kind == "integer":
        return _integers(column, where)
    if kind in ("boolean", "empty"):
        return _filled(Type.LOGICAL, column, column.dropna().to_numpy(dtype=bool))
    if kind == "string":
        return checked_texts(column.to_numpy(dtype=object, na_value=None).tolist(), where)
    if kind == "date":
        days = np.array(column.dropna().tolist(), dtype="datetime64[D]").astype(np.float64)
        return _filled(Type.DOUBLE, column, days, {"class": texts(["Date"])})
    if kind in ("datetime", "timedelta"):
        return _times(column, where, is_span=kind == "timedelta")
    held = ", ".join(sorted({type(value).__name__ for value in column.dropna().head(1000)}))
    raise TransferError(
        f"{where} holds {held or dtype} values, which have no faithful form in R. Convert it to "
        "numbers, text, categories or dates, or leave it out."
    )


def checked_texts(items: list[str | None], where: str) -> Vector:
    """Make a character vector of texts that R can hold."""
    if _NOT_IN_R_TEXT.search("".join(filter(None, items))):
        raise TransferError(
            f"{where} has text with a NUL or a broken Unicode character, which R cannot hold. "
            "Check the encoding that it was read with."
        )
    return texts(items)


def labels(values: Iterable[Any], where: str) -> Vector:
    """Spell names or levels as R would."""
    return checked_texts([_label(value) for value in values], where)


def _label(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float | np.floating):
        if np.isinf(value):
            return "Inf" if value > 0 else "-Inf"
        rounded = float(f"{value:.15g}") + 0.0
        fixed = np.format_float_positional(rounded, trim="-")
        return min(fixed, np.format_float_scientific(rounded, trim="-"), key=len)
    return str(value)


def _kind(column: pd.Series) -> str:
    if column.dtype == object:
        present = column.dropna()
        kind = types.infer_dtype(present)
        # pandas says "date" of a mixture of dates and times too.
        return "mixed" if kind == "date" and len(set(map(type, present))) > 1 else kind
    if isinstance(column.dtype, pd.ArrowDtype):
        name = str(column.dtype.pyarrow_dtype)
        if name == "null" or name.startswith("date"):
            return "empty" if name == "null" else "date"
    if column.dtype.type is str:
        return "string"
    kinds = {"f": "floating", "i": "integer", "u": "integer", "b": "boolean"}
    return {**kinds, "M": "datetime", "m": "timedelta"}.get(column.dtype.kind, "other")


def _filled(
    kind: Type, column: pd.Series, present: np.ndarray, attributes: dict[str, Vector] | None = None
) -> Vector:
    """Spread the values that are present over the column's rows, with NA between them."""
    if len(present) < len(column):
        spread = np.full(len(column), NA_REAL if kind == Type.DOUBLE else NA_INTEGER)
        spread[column.notna().to_numpy()] = present
        present = spread
    return Vector(kind, present, attributes or {})


def _doubles(column: pd.Series, where: str) -> Vector:
    if column.dtype == object:
        _integers(column[[isinstance(value, int | np.integer) for value in column]], where)
        column = column.where(column.notna(), np.nan)
    elif column.dtype.itemsize > 8:
        raise TransferError(f"{where} has more precision than R's numbers. Convert it to float64.")
    return doubles(column.to_numpy(dtype=np.float64, na_value=np.nan))


def doubles(values: np.ndarray) -> Vector:
    """Make a numeric vector, in which NaN is NA."""
    missing = np.isnan(values)
    return Vector(Type.DOUBLE, np.where(missing, NA_REAL, values) if missing.any() else values)


def _integers(column: pd.Series, where: str) -> Vector:
    plain = isinstance(column.dtype, np.dtype) and column.dtype.kind != "O"
    present = (column if plain else column.dropna()).to_numpy()
    largest = max(int(present.max()), -int(present.min())) if len(present) else 0
    if largest > 2**53:
        raise TransferError(
            f"{where} has integers as large as {largest}, and R's numbers are exact only up to "
            "2^53. Convert it to text if it identifies rows, or to float if rounding is harmless."
        )
    kind = Type.INTEGER if largest < 2**31 else Type.DOUBLE
    return _filled(kind, column, present.astype(np.int64, copy=False))


def _factor(categorical: pd.Categorical, where: str) -> Vector:
    levels = labels(categorical.categories.tolist(), where)
    if len(set(levels.items)) < len(levels.items):
        raise TransferError(f"{where} has categories that are spelled alike in R. Rename them.")
    codes = categorical.codes.astype(np.int32)
    classes = texts(["ordered", "factor"] if categorical.ordered else ["factor"])
    numbers = np.where(codes < 0, NA_INTEGER, codes + 1)
    return Vector(Type.INTEGER, numbers, {"levels": levels, "class": classes})


def _times(column: pd.Series, where: str, *, is_span: bool) -> Vector:
    values = column.dropna()
    if isinstance(column.dtype, pd.ArrowDtype):
        values = values.array.__arrow_array__().to_pandas()
    try:
        present = pd.TimedeltaIndex(values) if is_span else pd.DatetimeIndex(values)
    except (TypeError, ValueError):
        raise TransferError(f"{where} mixes time zones. Convert it to one zone.") from None
    per_second = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}[present.unit]
    whole, ticks = np.divmod(present.asi8, per_second)
    seconds = whole + ticks / per_second
    if (np.round((seconds - whole) * 1e6) * 1000 != ticks * (10**9 // per_second)).any():
        raise TransferError(
            f"{where} has finer fractions of a second than R's times can hold. Round it, as with "
            '.dt.round("ms").'
        )
    if is_span:
        attributes = {"class": texts(["difftime"]), "units": texts(["secs"])}
    else:
        # A fixed offset has no name in R, so those instants are shown in UTC.
        zone = getattr(present.tz, "key", None) or getattr(present.tz, "zone", None) or "UTC"
        attributes = {"class": texts(["POSIXct", "POSIXt"]), "tzone": texts([zone])}
    return _filled(Type.DOUBLE, column, seconds, attributes)
