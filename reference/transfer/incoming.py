"""R's values, as worker/values.R leaves them, in numpy and pandas."""

from typing import Any

import numpy as np
import pandas as pd

from .wire import NA_INTEGER, NA_REAL, Type, Vector, read


def decode(payload: bytes, *, keep_types: bool) -> Any:
    """Read a reply. With ``keep_types``, data frames keep integers, logicals and factors."""
    return _value(read(payload), keep_types)


def _value(vector: Vector | None, keep_types: bool) -> Any:
    if vector is None:
        return None
    attributes = vector.attributes
    names = attributes.get("names")
    if "size" in attributes:
        convert = _typed_cells if keep_types else _cells
        rows = _axis(attributes.get("rows"), attributes["size"].items[0])
        frame = pd.DataFrame(dict(enumerate(map(convert, vector.items))), pd.RangeIndex(len(rows)))
        frame.index, frame.columns = rows, _axis(names, len(vector.items))
        return frame
    if vector.type == Type.LIST:
        items = [_value(item, keep_types) for item in vector.items]
        return dict(zip(names.items, items, strict=True)) if names and items else items
    if vector.type == Type.TEXT and len(vector.items) == 1 and not attributes:
        return vector.items[0]
    cells = _cells(vector)
    if "dim" in attributes:
        shape = tuple(attributes["dim"].items)
        labels = attributes["dimnames"].items if "dimnames" in attributes else (None, None)
        table = np.asarray(cells).reshape(shape, order="F")
        return pd.DataFrame(table, *map(_axis, labels, shape), dtype=table.dtype)
    if isinstance(cells, pd.Series):
        cells = cells.to_numpy()
    if names:
        return pd.Series(cells, _axis(names, len(cells)), dtype=cells.dtype)
    if len(cells) == 1:
        return cells[0].item() if cells.dtype.kind in "fb" else cells[0]
    return cells


def _axis(labels: Vector | None, size: int) -> pd.Index:
    return pd.RangeIndex(size) if labels is None else pd.Index(labels.items)


def _cells(vector: Vector) -> Any:
    """Numbers as floats in which NA and NaN stay distinct, and text and factors as objects."""
    items = vector.items
    if vector.type == Type.TEXT:
        return _objects(items)
    if vector.type == Type.DOUBLE:
        # R's own NA is a signalling NaN, which would make numpy warn.
        bits = items.view(np.uint64) & np.uint64(0x7FF0_0000_FFFF_FFFF)
        missing = bits == np.uint64(0x7FF0_0000_0000_07A2)
    else:
        missing = items == NA_INTEGER
    if "levels" in vector.attributes:
        levels = np.array([None, *vector.attributes["levels"].items], dtype=object)
        return _objects(levels[np.where(missing, 0, items)])
    if vector.type == Type.LOGICAL and not missing.any():
        return items != 0
    numbers = np.where(missing, NA_REAL, items)
    if "time" in vector.attributes:
        return _times(numbers, vector.attributes["time"].items[0])
    return numbers


def _objects(items: Any) -> pd.Series:
    # A Series, or pandas 3 would make it a string column and turn None into NaN.
    return pd.Series(items, dtype=object)


def _times(numbers: np.ndarray, zone: str) -> pd.Series:
    finite = np.isfinite(numbers)
    seconds = np.where(finite, numbers, 0) * (86_400 if zone == "date" else 1)
    whole = np.floor(seconds)
    ticks = whole.astype(np.int64) * 10**6 + np.round((seconds - whole) * 1e6).astype(np.int64)
    dtype = "timedelta64[us]" if zone == "span" else "datetime64[us]"
    times = pd.Series(ticks.view(dtype)).where(finite)
    if zone in ("span", "date", "", "UTC", "GMT"):
        return times
    instants = times.dt.tz_localize("UTC")
    try:
        return instants.dt.tz_convert(zone)
    except (KeyError, ValueError):
        return instants  # R accepts any text as a zone, and takes an unknown one for UTC.


def _typed_cells(vector: Vector) -> Any:
    if vector.type == Type.TEXT:
        return pd.Series(vector.items, dtype=None if vector.items else object)
    if vector.type == Type.DOUBLE or "time" in vector.attributes:
        return _cells(vector)
    missing = vector.items == NA_INTEGER
    if "levels" in vector.attributes:
        # An NA among the levels becomes a missing value.
        positions, levels = pd.Index([None, *vector.attributes["levels"].items]).factorize()
        codes = positions[np.where(missing, 0, vector.items)]
        ordered = bool(vector.attributes["ordered"].items[0])
        return pd.Categorical.from_codes(codes, levels.tolist(), ordered=ordered)
    if vector.type == Type.LOGICAL:
        values = vector.items != 0
        return pd.arrays.BooleanArray(values, missing) if missing.any() else values
    values = vector.items.astype(np.int64)
    return pd.arrays.IntegerArray(values, missing) if missing.any() else values
