"""Python data and options as R values. Nothing here ever becomes R code."""

import datetime
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..errors import TransferError
from .columns import checked_texts, column_vector, doubles, labels
from .wire import NA_INTEGER, Type, Vector, texts, write

_SCALAR_KINDS = (
    (str,),
    (bool, np.bool_),
    (datetime.timedelta, np.timedelta64),
    (int, float, np.integer, np.floating),
    (datetime.date, np.datetime64),
)


def encode(settings: Mapping[str, Any], data: pd.DataFrame | None) -> list[Any]:
    """Serialise a call's settings, and then its data."""
    if data is not None and not isinstance(data, pd.DataFrame):
        raise TransferError(f"The data must be a pandas DataFrame, not {type(data).__name__}.")
    items = [_value(value, name) for name, value in settings.items()]
    request = Vector(Type.LIST, items, {"names": texts(settings)})
    return write(request) + write(None if data is None else _frame(data, ""))


def rds_bytes(value: pd.DataFrame | Mapping[str, Any]) -> bytes:
    """Serialise a data frame, or options, as ``saveRDS`` would, without compression."""
    is_frame = isinstance(value, pd.DataFrame)
    return b"".join(write(_frame(value, "") if is_frame else _value(value, "options")))


def _frame(frame: pd.DataFrame, owner: str) -> Vector:
    if isinstance(frame.columns, pd.MultiIndex):
        raise TransferError(f"The columns{owner} have several levels of names. Flatten them.")
    columns = [column_vector(column, f"Column {name!r}{owner}") for name, column in frame.items()]
    for name, vector in zip(frame.columns, columns, strict=True):
        stored, levels = frame.attrs.get("contrasts", {}).get(name), vector.attributes.get("levels")
        if stored and levels and levels.items == stored["levels"]:
            vector.attributes["contrasts"] = _contrasts(stored, levels)
    attributes = {
        "names": labels(frame.columns, f"A column name{owner}"),
        "class": texts(["data.frame"]),
        # R's compact form of the row names 1..n.
        "row.names": Vector(Type.INTEGER, [NA_INTEGER, -len(frame)] if len(frame) else []),
    }
    if has_row_names(frame):
        attributes["row.names"] = labels(frame.index, f"A row name{owner}")
    return Vector(Type.LIST, columns, attributes)


def has_row_names(frame: pd.DataFrame) -> bool:
    """Say whether R takes a frame's index for its row names, as it does distinct texts."""
    index = frame.index
    return index.inferred_type == "string" and index.is_unique and not index.hasnans


def _contrasts(stored: Mapping[str, Any], levels: Vector) -> Vector:
    names = labels(stored["names"], "A contrast's name")
    attributes = {
        "dim": Vector(Type.INTEGER, [len(levels.items), len(names.items)]),
        "dimnames": Vector(Type.LIST, [levels, names]),
    }
    cells = np.reshape(stored["columns"], len(levels.items) * len(names.items))
    return Vector(Type.DOUBLE, cells, attributes)


def _value(value: Any, where: str) -> Vector | None:
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if value is None:
        return None
    if value is pd.NA:
        return Vector(Type.LOGICAL, [NA_INTEGER])
    if isinstance(value, Mapping):
        items = [_value(item, f"{where}[{key!r}]") for key, item in value.items()]
        return Vector(Type.LIST, items, {"names": labels(value, where)})
    if isinstance(value, pd.DataFrame):
        return _table(value, where)
    if isinstance(value, pd.Series):
        vector = column_vector(value, where)
        vector.attributes["names"] = labels(value.index, where)
        return vector
    if isinstance(value, np.ndarray) and value.ndim > 1:
        vector = column_vector(pd.Series(value.ravel(order="F")), where)
        vector.attributes["dim"] = Vector(Type.INTEGER, value.shape)
        return vector
    if isinstance(value, np.ndarray | pd.Index | pd.api.extensions.ExtensionArray):
        return column_vector(pd.Series(value), where)
    if _scalar_kind(value):
        return _scalars([value], where)
    if isinstance(value, Sequence) and not isinstance(value, bytes):
        kinds = set(map(_scalar_kind, value))
        if len(kinds) == 1 and None not in kinds:
            return _scalars(list(value), where)
        return Vector(Type.LIST, [_value(item, f"{where}[{i}]") for i, item in enumerate(value)])
    raise TransferError(
        f"{where} is a {type(value).__name__}, which has no form in R. Pass numbers, text, "
        "lists, mappings, arrays, Series or DataFrames."
    )


def _scalar_kind(value: Any) -> tuple[type, ...] | None:
    return next((kind for kind in _SCALAR_KINDS if isinstance(value, kind)), None)


def _scalars(values: list[Any], where: str) -> Vector:
    if isinstance(values[0], str):
        return checked_texts(values, where)
    kinds = set(map(type, values))
    if kinds == {bool}:
        return Vector(Type.LOGICAL, values)
    if kinds == {int} and max(map(abs, values)) < 2**31:
        return Vector(Type.INTEGER, values)
    if all(issubclass(kind, float | np.floating) for kind in kinds):
        return doubles(np.array(values, dtype=np.float64))
    return column_vector(pd.Series(values, dtype=object), where)


def _table(frame: pd.DataFrame, where: str) -> Vector:
    """A matrix if every column is numeric, else a data frame; with its row labels either way."""
    rows, columns = (
        None if axis.equals(pd.RangeIndex(len(axis))) else labels(axis, where)
        for axis in frame.axes
    )
    table = _frame(frame, f" of {where}")
    if table.items and all(dtype.kind in "fiu" for dtype in frame.dtypes):
        cells = frame.to_numpy(dtype=np.float64, na_value=np.nan).ravel(order="F")
        matrix = doubles(cells)
        matrix.attributes["dim"] = Vector(Type.INTEGER, frame.shape)
        if rows or columns:
            matrix.attributes["dimnames"] = Vector(Type.LIST, [rows, columns])
        return matrix
    if rows and len(set(rows.items)) == len(frame):
        table.attributes["row.names"] = rows
    return table
