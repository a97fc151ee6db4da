"""The columns of a data frame that R saved, by their classes."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from ...methods.core.contrasts import NAMED_CONTRASTS, StoredContrasts, stored_contrasts
from ...methods.core.errors import InputError
from ...methods.core.rtypes.spelling import number_label
from .labelled import without_declared
from .r_serialisation import NA_INTEGER, RObject, Text, Type, pairs
from .source import check_shape, wrong_encoding

_CLOCK = {"year": 1900, "mon": 1, "mday": 0, "hour": 0, "min": 0, "sec": 0}


@dataclass
class RColumns:
    """Reads columns, and gathers what their attributes say."""

    encoding: str
    notes: list[str] = field(default_factory=list)
    labels: dict[str, dict[Any, str]] = field(default_factory=dict)
    contrasts: dict[str, StoredContrasts | str] = field(default_factory=dict)
    """Text names contrasts that only R could compute."""

    def decoded(self, text: Text) -> str | None:
        try:
            return text.decode(self.encoding) if isinstance(text, bytes) else text
        except UnicodeError:
            raise wrong_encoding() from None

    def texts(self, vector: Any) -> list[Any]:
        return [self.decoded(each) for each in _expanded(vector).items] if vector else []

    def attribute(self, value: Any, name: str) -> list[Any]:
        """Return the items of an attribute, if the object has it."""
        return self.texts(value.attributes.get(name)) if isinstance(value, RObject) else []

    def members(self, value: Any) -> list[tuple[str, Any]]:
        """Return the names and the items of a list."""
        names = self.attribute(value, "names")
        is_list = names and (value := _expanded(value)).type == Type.LIST
        return list(zip(map(_or_na, names), value.items, strict=True)) if is_list else []

    def columns(self, name: str, column: Any) -> Iterator[tuple[str, pd.Series | None]]:
        """Yield a column, or those of a matrix or a frame under the names that R prints."""
        classes, shape = self.attribute(column, "class"), self.attribute(column, "dim")
        if "data.frame" in classes:
            inner = self.members(column)
            for part, each in inner:
                yield from self.columns(f"{name}.{part}" if len(inner) > 1 else name, each)
            return
        series = self._column(name, column, classes) if len(shape) <= 2 else None
        if series is None or len(shape) < 2 or shape[1] == 1:
            yield name, series
            return
        rows, width = map(int, shape)
        check_shape(rows, width)
        for j, label in enumerate(self._column_names(column) or [""] * width):
            yield f"{name}.{label or j + 1}", series.iloc[j * rows : (j + 1) * rows]

    def _column_names(self, matrix: RObject) -> list[Any]:
        axes = self.attribute(matrix, "dimnames")
        return self.texts(axes[1]) if axes else []

    def _column(self, name: str, column: Any, classes: list[str]) -> pd.Series | None:
        if "POSIXlt" in classes:
            return self._clock_times(dict(self.members(column)))
        if "integer64" in classes:
            whole = _expanded(column).items.astype(np.float64).view(np.int64)
            return pd.Series(pd.arrays.IntegerArray(whole, whole == np.iinfo(np.int64).min))
        series = self.vector(column)
        if series is None:
            return None
        if "factor" in classes:
            return self._factor(name, series, column, ordered="ordered" in classes)
        if "Date" in classes:
            return _instants(np.floor(series) * 86_400)
        if "POSIXct" in classes:
            return self._times(name, series, [*self.attribute(column, "tzone"), ""][0])
        if "difftime" in classes:
            self.notes.append(f"{name}: in {''.join(self.attribute(column, 'units'))}.")
        if names := self.attribute(column.attributes.get("labels"), "names"):
            codes = self.attribute(column, "labels")
            self.labels[name] = dict(zip(codes, map(_or_na, names), strict=True))
        ranges = [(code, code) for code in self.attribute(column, "na_values")]
        if ends := self.attribute(column, "na_range"):
            ranges.append((ends[0], ends[1]))
        return without_declared(name, series, ranges, self.notes) if ranges else series

    def vector(self, vector: Any) -> pd.Series | None:
        """Return the cells of a vector of texts, logicals or numbers."""
        if not isinstance(vector, RObject):
            return None
        vector = _expanded(vector)
        items = vector.items
        if vector.type == Type.TEXT:
            return pd.Series(self.texts(vector), dtype=object)
        if vector.type == Type.LOGICAL:
            return pd.Series(pd.arrays.BooleanArray(items != 0, items == NA_INTEGER))
        if vector.type not in (Type.INTEGER, Type.DOUBLE):
            return None
        # R's own NA is a signalling NaN, which would make numpy warn.
        missing = np.isnan(items) if vector.type == Type.DOUBLE else items == NA_INTEGER
        return pd.Series(np.where(missing, np.nan, items), dtype=np.float64)

    def _factor(self, name: str, codes: pd.Series, column: RObject, *, ordered: bool) -> pd.Series:
        given = self.attribute(column, "levels")
        unknown = "<NA>" if "NA" in given else "NA"
        places, found = pd.factorize(pd.Series([unknown if x is None else str(x) for x in given]))
        levels = found.tolist()
        if stored := column.attributes.get("contrasts"):
            self.contrasts[name] = self._contrasts(stored, levels)
        recoded = np.append(-1, places)[codes.fillna(0).to_numpy(dtype=np.int64)]
        return pd.Series(pd.Categorical.from_codes(recoded, levels, ordered=ordered))

    def _contrasts(self, stored: RObject, levels: list[str]) -> StoredContrasts | str:
        cells = self.vector(stored)
        if cells is None:
            return "a sparse matrix"
        if isinstance(function := cells[0], str):
            known = NAMED_CONTRASTS.get(function)
            return stored_contrasts(levels, *known(levels)) if known else function
        if len(cells) % len(levels):
            return "a matrix for other levels"
        columns = cells.to_numpy(dtype=float).reshape(-1, len(levels))
        return stored_contrasts(levels, columns, self._column_names(stored))

    def _times(self, name: str, seconds: pd.Series, zone: str) -> pd.Series:
        """Give the times on the clock of their own zone, as R prints them."""
        instants = _instants(seconds)
        if zone in ("UTC", "GMT"):
            return instants
        try:
            local = instants.dt.tz_localize("UTC").dt.tz_convert(ZoneInfo(zone))
        except (KeyError, ValueError, OSError):
            self.notes.append(f"{name}: the file names no known time zone, so times are in UTC.")
            return instants
        clock = local.dt.tz_localize(None)
        return clock if clock.equals(clock.dt.normalize()) else local

    def _clock_times(self, fields: dict[str, Any]) -> pd.Series:
        clock = pd.DataFrame({name: self.vector(fields[name]) for name in _CLOCK})
        year, month, day, hour, minute, second = (
            clock[name] + origin for name, origin in _CLOCK.items()
        )
        days = pd.to_datetime({"year": year, "month": month, "day": day}, errors="coerce")
        return days + pd.to_timedelta(3600 * hour + 60 * minute + second, unit="s")


def _or_na(text: str | None) -> str:
    return "NA" if text is None else text


def _instants(seconds: pd.Series) -> pd.Series:
    finite = seconds.where(np.isfinite(seconds)).to_numpy()
    return pd.Series(np.round(finite * 1e6).astype("datetime64[us]"))


def _expanded(vector: RObject) -> RObject:
    """Write out a vector that R stored in a compact form (ALTREP)."""
    if vector.type != Type.ALTREP:
        return vector
    description, state = vector.items
    form, package, _ = (value for _, value in pairs(description))
    if form in ("compact_intseq", "compact_realseq"):
        size, first, step = state.items
        check_shape(int(size), 1)
        kind = Type.INTEGER if form == "compact_intseq" else Type.DOUBLE
        return RObject(kind, first + step * np.arange(size))
    if form == "deferred_string":
        _, numbers, penalty = state.items
        return RObject(Type.TEXT, _as_character(_expanded(numbers), int(penalty.items[0])))
    if package == "base" and form.startswith("wrap_"):
        return _expanded(state.items[state.type == Type.PAIR])
    if package == "arrow":
        return _expanded(state)
    raise InputError(
        f"it has a column that only the R package {package} can read. In R, save it as Parquet."
    )


def _as_character(numbers: RObject, scipen: int) -> list[str | None]:
    """Do as R's ``as.character`` under ``options(scipen)``, which favours fixed notation."""

    def label(value: float) -> str | None:
        if numbers.type == Type.INTEGER:
            return None if value == NA_INTEGER else str(int(value))
        if np.isnan(value):
            return None
        text = number_label(value)
        fixed = np.format_float_positional(float(text), trim="-")
        return fixed if "e" in text and len(fixed) <= len(text) + scipen else text

    distinct, places = np.unique(numbers.items.astype(np.float64), return_inverse=True)
    return np.array([*map(label, distinct.tolist())], dtype=object)[places].tolist()
