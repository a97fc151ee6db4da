"""Write R's values as JSON, and read them back exactly."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ...methods.core.na import NA, is_na
from ..base.jsontext import json_number
from ..base.labels import is_unlabelled
from ..base.values import as_value

_SPECIAL = {None: NA, "NaN": math.nan, "Inf": math.inf, "-Inf": -math.inf}
_MICROSECOND = pd.Timedelta(microseconds=1)


def encode(value: Any) -> Any:
    """Return plain JSON data. Every object has one leading key, which says what it holds."""
    if isinstance(value, pd.DataFrame):
        entry = {"table": [_vector(column) for _, column in value.items()], "height": len(value)}
        entry |= {"contrasts": value.attrs["contrasts"]} if "contrasts" in value.attrs else {}
        return entry | _labels("rows", value.index) | _labels("columns", value.columns)
    if isinstance(value, pd.Series):
        return _vector(value) | {"labels": value.index.to_list()}
    if isinstance(value, np.ndarray | pd.Index):
        return encode(pd.DataFrame(value)) if value.ndim == 2 else _vector(pd.Series(value))
    if isinstance(value, Mapping):
        return {"list": {str(key): encode(each) for key, each in value.items()}}
    if isinstance(value, list | tuple):
        return [encode(each) for each in value]
    if isinstance(value, np.timedelta64 | pd.Timedelta):
        return {"duration": _vector(pd.Series([value]))}
    if isinstance(value, np.datetime64 | pd.Timestamp):
        return encode(as_value(value))
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return {"number": json_number(value)}
    return value if isinstance(value, str | int | float | None) else {"other": str(value)}


def decode(entry: Any) -> Any:
    """Undo ``encode``."""
    if isinstance(entry, list):
        return [decode(each) for each in entry]
    if not isinstance(entry, dict):
        return entry
    if "list" in entry:
        return {key: decode(each) for key, each in entry["list"].items()}
    if "number" in entry:
        return _SPECIAL[entry["number"]]
    if "duration" in entry:
        return _cells(entry["duration"])[0]
    if "table" in entry:
        columns = dict(enumerate(map(_cells, entry["table"])))
        frame = pd.DataFrame(columns, index=pd.RangeIndex(entry["height"]))
        frame.columns = entry.get("columns", pd.RangeIndex(len(columns)))
        frame.attrs = {"contrasts": entry["contrasts"]} if "contrasts" in entry else {}
        return frame.set_axis(entry.get("rows", frame.index))
    return pd.Series(_cells(entry), entry["labels"]) if "labels" in entry else _cells(entry)


def _labels(key: str, axis: pd.Index) -> dict[str, Any]:
    return {} if is_unlabelled(axis) else {key: axis.to_list()}


def _vector(column: pd.Series) -> dict[str, Any]:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return {
            "codes": column.cat.codes.to_list(),
            "levels": column.cat.categories.to_list(),
            "ordered": bool(column.cat.ordered),
        }
    if column.dtype == np.float64:
        numbers = column.to_numpy()
        cells = numbers.tolist()
        for at in np.flatnonzero(~np.isfinite(numbers)):
            cells[at] = None if is_na(numbers[at]) else json_number(numbers[at])
        return {"numbers": cells}
    cells = [None if pd.isna(cell) else cell for cell in column.to_list()]
    if column.dtype.kind in "biu":
        return {"whole": cells, "type": str(column.dtype)}
    if column.dtype.kind == "M":
        return {"times": [cell and cell.isoformat() for cell in cells]}
    if column.dtype.kind == "m":
        return {"microseconds": [None if x is None else x // _MICROSECOND for x in cells]}
    return {"cells": [encode(cell) for cell in cells]}


def _cells(entry: Mapping[str, Any]) -> Any:
    if "codes" in entry:
        return pd.Categorical.from_codes(entry["codes"], entry["levels"], entry["ordered"])
    if "numbers" in entry:
        return np.array([_SPECIAL.get(cell, cell) for cell in entry["numbers"]], dtype=float)
    if "whole" in entry:
        return pd.Series(entry["whole"], dtype=entry["type"]).values
    if "microseconds" in entry:
        return np.array(entry["microseconds"], dtype="timedelta64[us]")
    if "times" in entry:
        # Summer time gives one column two offsets.
        offsets = {pd.Timestamp(each).utcoffset() for each in entry["times"] if each}
        return pd.to_datetime(entry["times"], format="ISO8601", utc=len(offsets) > 1)
    return np.array(decode(entry["cells"]), dtype=object)
