"""Bring two columns to one type, so that a factor meets text and a date its spelling."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ....methods.core.arrays import Flags, Ints
from ....methods.core.na import NA, with_na
from ...base.spelling import respellings
from ...base.values import label_text

Rows = Ints | slice

MOST_TERMS = 2000
TERM = re.compile(r"Intercept|^const$|\[T\.|^C\(|\bnp\.")
_TEXT = pa.large_string()
_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d|$)")
_INTERVAL = re.compile(r"([\[(])\s*(-?(?:[\d.e+-]+|[Ii]nf))\s*,\s*(-?(?:[\d.e+-]+|[Ii]nf))([\])])")
_NUMBERS = ("integer", "floating", "mixed-integer-float", "boolean", "decimal", "empty")
_SECONDS = {"days": 86_400, "seconds": 1, "minutes": 60, "hours": 3600, "weeks": 604_800}


@dataclass(frozen=True, eq=False)
class Column:
    """Text is an Arrow array. The rest are floats: times in microseconds, durations in seconds."""

    kind: Literal["number", "time", "duration", "text"]
    cells: Any

    def __len__(self) -> int:
        return len(self.cells)

    def take(self, rows: Rows) -> "Column":
        """Return some rows."""
        return Column(
            self.kind, self.cells[rows] if isinstance(rows, slice) else self.cells.take(rows)
        )

    @cached_property
    def missing(self) -> Flags:
        """Marks the cells that hold nothing."""
        return _flags(self.cells.is_null()) if self.kind == "text" else np.isnan(self.cells)

    def equals(self, other: "Column") -> Flags:
        """Mark the cells that are the same to the last bit, or missing in both."""
        if self.kind == "text":
            same = _flags(pc.equal(self.cells, other.cells).fill_null(False))
        else:
            same = self.cells == other.cells
        return same if same.all() else same | (self.missing & other.missing)

    def values(self, labels: pd.Index | None = None) -> pd.Series:
        """Return the cells as a quantity's value."""
        if self.kind in ("number", "duration"):
            return pd.Series(with_na(self.cells), labels)
        cells = [NA if text is None else text for text in self.as_text().cells.to_pylist()]
        return pd.Series(cells, labels, dtype=object)

    def as_text(self) -> "Column":
        """Spell each cell as R would."""
        if self.kind == "text":
            return self
        codes, distinct = pd.factorize(self.cells)
        cells = pd.to_datetime(distinct.astype("M8[us]")) if self.kind == "time" else distinct
        texts = pa.array([label_text(each) for each in cells.tolist()], _TEXT)
        return Column("text", texts.take(pa.array(codes, mask=codes < 0)))


def read_column(series: pd.Series) -> Column:
    """Convert a column. A blank text is missing, as it is in a file."""
    dtype = series.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        levels = read_column(pd.Series([*dtype.categories, None], dtype=object))
        return levels.take(series.cat.codes.to_numpy(np.int64) % len(levels))
    if isinstance(dtype, pd.PeriodDtype):
        series = series.astype("string")
    held = pd.api.types.infer_dtype(series.dropna()) if dtype == np.dtype(object) else ""
    if dtype.kind == "M" or held in ("date", "datetime", "datetime64"):
        return _times(pd.to_datetime(series, utc=True))
    if dtype.kind == "m" or held.startswith("timedelta"):
        return Column("duration", pd.to_timedelta(series).dt.total_seconds().to_numpy(float))
    if dtype.kind in "biuf" or held in _NUMBERS:
        plain = series.where(series.notna(), np.nan) if held else series
        is_float = plain.dtype == np.float64
        numbers = plain.to_numpy() if is_float else plain.to_numpy(float, na_value=np.nan)
        is_integer = dtype.kind in "iu" or held == "integer"
        if not (is_integer and (np.abs(numbers) >= 2**53).any()):
            return Column("number", numbers)
    if held != "string" and not isinstance(dtype, pd.StringDtype):
        series = series.astype(object).map(label_text, na_action="ignore").astype(object)
    text = pa.array(series, from_pandas=True)
    text = (text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text).cast(_TEXT)
    blank = pc.equal(text, "")
    return Column("text", pc.if_else(blank, None, text) if pc.any(blank).as_py() else text)


def alike(ours: Column, theirs: Column) -> tuple[Column, Column]:
    """Return the two columns in one kind: the more exact one that both can take, or else text."""
    if ours.kind == theirs.kind == "text":
        return _alike_texts(ours, theirs)
    if ours.kind == theirs.kind:
        return ours, theirs
    if (converted := _converted(theirs, ours)) is not None:
        return ours, converted
    if (converted := _converted(ours, theirs)) is not None:
        return converted, theirs
    return ours.as_text(), theirs.as_text()


def folded(text: pa.Array) -> pa.Array:
    """Return texts without their case and padding."""
    return pc.utf8_lower(pc.utf8_trim_whitespace(text))


def _converted(column: Column, model: Column) -> Column | None:
    if column.missing.all():
        gaps = pa.nulls(len(column), _TEXT) if model.kind == "text" else np.full(len(column), NA)
        return Column(model.kind, gaps)
    if (column.kind, model.kind) == ("duration", "number"):
        return Column("number", column.cells / _SECONDS[unit_taken(column, model)])
    if column.kind != "text" or model.kind == "duration":
        return None
    return _parsed_times(column) if model.kind == "time" else _parsed_numbers(column, model)


def unit_taken(duration: Column, number: Column) -> str:
    """Return the unit in which a bare number best fits a duration, or else days."""
    both = duration.cells, number.cells
    sizes = [np.nansum(np.abs(x)) / max(np.isfinite(x).sum(), 1) for x in both]
    return next((x for x in _SECONDS if 0.5 < sizes[1] * _SECONDS[x] / (sizes[0] or 1) < 2), "days")


def _parsed_numbers(text: Column, model: Column) -> Column | None:
    # Beyond 2^53 two identifiers would become one number.
    if pc.any(pc.match_substring_regex(text.cells, r"^-?\d{16,}$")).as_py():
        return None
    for kind in (pa.float64(), pa.bool_()):
        with suppress(pa.ArrowInvalid):
            numbers = text.cells.cast(kind).cast(pa.float64()).to_numpy(zero_copy_only=False)
            # The text "nan" is a missing value that was spelled out, which is a slip.
            if np.array_equal(np.isnan(numbers), text.missing):
                return Column(model.kind, numbers)
    return None


def _parsed_times(text: Column) -> Column | None:
    if not _DATE.match(_first(text)):
        return None
    times = pd.to_datetime(text.cells.to_pandas(), format="ISO8601", utc=True, errors="coerce")
    return _times(times) if np.array_equal(times.isna(), text.missing) else None


def _times(times: pd.Series) -> Column:
    # R's seconds are doubles, which hold no finer part of a present-day time.
    naive = times.dt.tz_convert(None)
    ticks = (naive.dt.round("us") if naive.dt.unit == "ns" else naive).to_numpy("M8[us]")
    return Column("time", np.where(np.isnat(ticks), np.nan, ticks.view(np.int64)))


def _alike_texts(ours: Column, theirs: Column) -> tuple[Column, Column]:
    our_times, their_times = _parsed_times(ours), _parsed_times(theirs)
    if our_times is not None and their_times is not None:
        return our_times, their_times
    if _INTERVAL.fullmatch(_first(ours)):
        ours, theirs = _relabelled(ours, _interval), _relabelled(theirs, _interval)
        return _closed_as(ours, theirs), _closed_as(theirs, ours)
    if len(ours) > MOST_TERMS:
        return ours, theirs
    own, other = (pc.unique(x.cells).drop_null().to_pylist() for x in (ours, theirs))
    if not any(map(TERM.search, (*own, *other))):
        return ours, theirs
    renamed = respellings(own, other)
    return _relabelled(ours, lambda label: renamed.get(label, label)), theirs


def _relabelled(text: Column, spell: Any) -> Column:
    coded = text.cells.dictionary_encode()
    labels = pa.array([spell(each) for each in coded.dictionary.to_pylist()], _TEXT)
    return Column("text", labels.take(coded.indices))


def _interval(label: str) -> str:
    """pandas writes (18.0, 65.0] for R's (18,65]."""
    if parts := _INTERVAL.fullmatch(label):
        with suppress(ValueError):
            return f"{parts[1]}{float(parts[2]):.15g},{float(parts[3]):.15g}{parts[4]}"
    return label


def _closed_as(text: Column, other: Column) -> Column:
    """With include_lowest, pandas lowers the first break a little: (-0.001, 50] is R's [0,50]."""
    closed = {}
    for label in pc.unique(other.cells).drop_null().to_pylist():
        if (parts := _INTERVAL.fullmatch(label)) and parts[1] + parts[4] == "[]":
            with suppress(ValueError):
                for places in range(3, 7):
                    lowered = round(float(parts[2]) - 10**-places, 10)
                    closed[_interval(f"({lowered},{parts[3]}]")] = label
    return _relabelled(text, lambda label: closed.get(label, label))


def _first(text: Column) -> str:
    return (text.cells[int(text.missing.argmin())].as_py() or "") if len(text) else ""


def _flags(array: pa.Array) -> Flags:
    return np.asarray(array.to_numpy(zero_copy_only=False))
