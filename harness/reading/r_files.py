"""R's own files (.rds, .RData), read without R and without running anything in them."""

import warnings
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import rdata

from ...methods.core.errors import InputError, listed, suggestion
from .labelled import without_declared
from .raw import RawTable
from .settings import Format, Settings, advice
from .source import check_shape, read_bytes, reading_as, wrong_encoding
from .stored import stored_table

_CLASSES = "data.frame factor ordered Date POSIXct difftime haven_labelled integer64 AsIs"


@dataclass(frozen=True)
class _Classed:
    """An R object with a class, as the library found it."""

    value: Any
    attributes: Mapping[str, Any]

    def is_a(self, name: str) -> bool:
        return name in list(self.attributes.get("class", ()))


def read(path: Path, kind: Format, settings: Settings) -> RawTable:
    content = read_bytes(path)
    is_workspace = content.startswith(b"RD")
    with reading_as("R data"), warnings.catch_warnings(record=True) as warned:
        # The library warns of each class that it has no constructor for, such as a tibble's.
        warnings.simplefilter("always")
        parsed = rdata.parser.parse_data(content, extension=".rda" if is_workspace else ".rds")
        constructors: Any = dict.fromkeys(_CLASSES.split(), _Classed)
        loaded = rdata.conversion.convert(
            parsed,
            constructors,
            default_encoding=settings.encoding or "utf-8",
            force_default_encoding=settings.encoding is not None,
        )
    if any("while decoding" in str(warning.message) for warning in warned):
        raise wrong_encoding()
    name, frame = _chosen(loaded, settings.object)
    notes = [f"Read the R data frame{f' {name!r}' if name else ''}."]
    names = [str(each) for each in frame.attributes.get("names", ())]
    if len(set(names)) < len(names):
        raise InputError("two of its columns have the same name. Rename one in R.")
    labels: dict[str, dict[Any, str]] = defaultdict(dict)
    with reading_as("R data"):
        columns = [(n, _column(n, frame.value[n], labels[n], notes)) for n in names]
    check_shape(max((len(each) for _, each in columns if each is not None), default=0), len(names))
    return stored_table(columns, notes, labels, has_null=True)


def _chosen(loaded: Any, wanted: str | None) -> tuple[str, _Classed]:
    objects = loaded if isinstance(loaded, dict) else {"": loaded}
    frames = {
        str(name): each
        for name, each in objects.items()
        if isinstance(each, _Classed) and each.is_a("data.frame")
    }
    if not frames:
        raise InputError("it holds no data frame. In R, save as.data.frame() of the data.")
    if wanted is None and len(frames) > 1:
        raise InputError(
            f"it holds several data frames ({listed(list(frames))}). To choose one, "
            + advice(f'object = "{next(iter(frames))}"')
            + "."
        )
    name = next(iter(frames)) if wanted is None or "" in frames else wanted
    if name not in frames:
        raise InputError(f"it holds no data frame {name!r}. {suggestion(name, frames)}")
    return name, frames[name]


def _column(name: str, column: Any, labels: dict[Any, str], notes: list[str]) -> pd.Series | None:
    if not isinstance(column, _Classed):
        return _vector(column)
    series, attributes = _vector(column.value), column.attributes
    if series is None:
        return None
    if column.is_a("factor"):
        levels = _vector(attributes["levels"])
        assert levels is not None
        codes = series.fillna(0).to_numpy(dtype=np.int64) - 1
        known = levels.fillna("NA").astype(str).tolist()
        return pd.Series(pd.Categorical.from_codes(codes, known, ordered=column.is_a("ordered")))
    if column.is_a("Date") or column.is_a("POSIXct"):
        seconds = series.astype(float) * (86_400 if column.is_a("Date") else 1)
        return pd.Series(np.round(seconds.to_numpy()).astype("datetime64[s]"))
    if column.is_a("integer64"):
        whole = series.to_numpy(dtype=np.float64).view(np.int64)
        return pd.Series(pd.arrays.IntegerArray(whole.copy(), whole == np.iinfo(np.int64).min))
    if "labels" in attributes:
        pairs = attributes["labels"].to_series()
        labels.update({code: str(label) for label, code in pairs.items()})
    ranges = [(code, code) for code in np.asarray(attributes.get("na_values", ())).tolist()]
    if "na_range" in attributes:
        ranges.append(tuple(np.asarray(attributes["na_range"]).tolist()))
    return without_declared(name, series, ranges, notes) if ranges else series


def _vector(value: Any) -> pd.Series | None:
    if isinstance(value, list | dict | _Classed) or np.shape(value)[1:] not in ((), (1,)):
        return None
    array = np.ma.asarray(value if isinstance(value, np.ndarray) else np.asarray(value)).ravel()
    mask = np.ma.getmaskarray(array)
    if array.dtype.kind == "b":
        return pd.Series(pd.arrays.BooleanArray(np.array(array.data), mask))
    if array.dtype.kind in "fiu":
        return pd.Series(np.where(mask, np.nan, array.data.astype(np.float64)))
    if array.dtype.kind not in "UO":
        return None
    return pd.Series(array.data.tolist(), dtype=object).mask(mask)
