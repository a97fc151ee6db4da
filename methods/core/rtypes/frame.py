"""Take any supported data frame as a pandas one."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError

# From pandas 3, a shallow copy is copied when either side is written to.
_COPIES_ON_WRITE = int(pd.__version__.partition(".")[0]) >= 3


def as_data(data: object) -> pd.DataFrame:
    """Do as ``as_frame``, but also take a Series, an array or a list of numbers.

    They are laid out as R's ``as.data.frame`` lays out a matrix, or beyond two dimensions a table.
    """
    if isinstance(data, pd.Series):
        return as_frame(data.to_frame("V1" if data.name is None else data.name))
    cells = np.ma.array(data, dtype=object) if isinstance(data, list | tuple) else data
    if not isinstance(cells, np.ndarray) or not cells.ndim:
        return as_frame(data)
    flat = pd.DataFrame(np.ma.ravel(cells)).infer_objects()
    if flat.shape[1] > 1 or flat.dtypes.iloc[0].kind not in "fiub":
        return as_frame(data)
    values = flat.to_numpy(copy=True).reshape(cells.shape)
    if values.ndim <= 2:
        return pd.DataFrame(values, copy=False).rename(columns=lambda j: f"V{j + 1}")
    places = np.indices(values.shape).reshape(values.ndim, -1) + 1
    margins = {f"Var{j + 1}": pd.Categorical(each) for j, each in enumerate(places)}
    return pd.DataFrame({**margins, "Freq": values.ravel()})


def as_frame(data: object) -> pd.DataFrame:
    """Return the data as a pandas frame that later changes to the original cannot reach.

    It takes pandas and Polars frames, and whatever offers an Arrow stream. Column names become
    text, and must be distinct.
    """
    if isinstance(data, pd.DataFrame):
        frame = data.copy(deep=not _COPIES_ON_WRITE)
    elif type(data).__module__.startswith("polars") and hasattr(data, "collect_schema"):
        frame = _from_polars(data)
    elif hasattr(data, "__arrow_c_stream__") and not isinstance(data, pd.Series):
        frame = _from_arrow(data)
    else:
        is_path = isinstance(data, str) or hasattr(data, "__fspath__")
        hint = "Read a file with rparity.harness.load_data()." if is_path else ""
        raise InputError(
            f"data must be a pandas, Polars or Arrow data frame, not {type(data).__name__}. "
            + (hint or "Wrap it in pandas.DataFrame().")
        )
    if isinstance(frame.columns, pd.MultiIndex):
        raise InputError("the columns have several levels of names. Join them into one.")
    if frame.columns.inferred_type != "string" or frame.columns.hasnans:
        frame.columns = pd.Index([str(name) for name in frame.columns], name=frame.columns.name)
    if not frame.columns.is_unique:
        name, times = Counter(frame.columns).most_common(1)[0]
        raise InputError(f"the data have {times} columns named {name!r}. Rename them.")
    return frame


def arrow_column(column: Any) -> pd.Series:
    """Convert a chunked Arrow array. Integers and logicals with gaps keep their type."""
    import pyarrow as pa

    if pa.types.is_decimal(column.type):
        # Arrow's direct cast is not correctly rounded.
        column = column.cast(pa.string()).cast(pa.float64())
    elif pa.types.is_null(column.type):
        column = column.cast(pa.float64())
    elif pa.types.is_string_view(column.type):
        column = column.cast(pa.large_string())
    if column.null_count and pa.types.is_boolean(column.type):
        return column.to_pandas(types_mapper=lambda _: pd.BooleanDtype())
    if column.null_count and pa.types.is_integer(column.type):
        dtype = pd.UInt64Dtype() if column.type == pa.uint64() else pd.Int64Dtype()
        return column.to_pandas(types_mapper=lambda _: dtype)
    return column.to_pandas()


def _from_arrow(data: Any) -> pd.DataFrame:
    import pyarrow as pa

    try:
        table = pa.table(data)
    except (pa.ArrowException, TypeError, ValueError):
        raise InputError(f"data must be a data frame, not {type(data).__name__}.") from None
    frame = pd.DataFrame(dict(enumerate(map(arrow_column, table.columns))))
    frame.columns = table.column_names
    return frame


def _from_polars(data: Any) -> pd.DataFrame:
    import polars as pl

    data = data.lazy().collect()
    # A Polars Categorical has no order of its own, and an Enum has R's unordered factor's.
    enums = {name: dtype for name, dtype in data.schema.items() if isinstance(dtype, pl.Enum)}
    frame = _from_arrow(
        data.cast({pl.Categorical: pl.String}).cast(dict.fromkeys(enums, pl.String))
    )
    for name, dtype in enums.items():
        frame[name] = pd.Categorical(frame[name], dtype.categories.to_list())
    return frame
