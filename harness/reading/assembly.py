"""Settle each column's type, and make the table."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...methods.core.arrays import Floats
from ...methods.core.contrasts import contrasts_of
from ...methods.core.errors import InputError, at_row, listed, suggestion
from ...methods.core.rtypes.spelling import number_label
from ...methods.core.rtypes.stray_text import is_number
from . import numbers
from .conversion import converted, logicals, with_labels
from .doubts import refuse_totals, text_doubts
from .raw import Cells, Labelled, RawColumn, RawTable, cleaned
from .settings import Settings, advice
from .stored import narrowed
from .table import Table

_EXACT_INTEGERS = 2**53
_SHORT_TABLE = 30
"""In a longer column, the last decimal is hardly 0 in every row."""


def assemble(raw: RawTable, settings: Settings, file_name: str) -> Table:
    columns = _chosen(raw, settings)
    reader = _ColumnReader(raw, settings)
    cells = {name: each for name, each in columns.items() if isinstance(each, Cells)}
    texts = {name: reader.without_missing(name, each) for name, each in cells.items()}
    written = {
        name: numbers.examine(_not_stored(texts[name], each), settings)
        for name, each in cells.items()
        if settings.types.get(name) == "number"
        or (not each.is_text and settings.types.get(name) not in ("text", "date"))
    }
    mark = numbers.decimal_mark(written, raw.sep, raw.lines, settings)
    if mark == ",":
        raw.notes.append("Numbers have a decimal comma.")
    result = {}
    for name, column in columns.items():
        if not isinstance(column, Cells):
            series = reader.stored(name, column)
        elif name in written and mark in written[name].marks:
            series = reader.as_numbers(name, column, written[name], mark)
        elif settings.types.get(name) == "number":
            raise reader.not_a_number(name, written[name], mark)
        else:
            series = reader.as_text(name, texts[name], infer=name in written)
        result[name] = converted(name, series, settings.types.get(name), raw.lines)
    frame = pd.DataFrame(result, copy=False)
    if raw.is_grid and settings.skip is None:
        refuse_totals(frame, raw.lines)
    _keep_contrasts(frame, raw, settings)
    if raw.row_names:
        frame.index = pd.Index(raw.row_names).take(raw.lines - 1)
    short = written if len(frame) <= _SHORT_TABLE else {}
    decimals = {name: _most_decimals(each.text, mark) for name, each in short.items()}
    padded = {name: each.padded for name, each in cells.items() if each.padded is not None}
    return Table(frame, tuple(raw.notes), raw.lines, file_name, decimals, padded)


def _most_decimals(text: pa.Array, mark: str) -> int:
    found = (re.search(rf"[{mark}](\d+)$", each) for each in text.drop_null().to_pylist())
    return max((len(each[1]) for each in found if each), default=0)


def _keep_contrasts(frame: pd.DataFrame, raw: RawTable, settings: Settings) -> None:
    for written, stored in raw.contrasts.items():
        name = _tidied(written)
        if name not in frame or name in settings.types:
            continue
        if isinstance(stored, str):
            setting = f'types = {{ "{name}" = "factor" }}'
            raise InputError(
                f"the contrasts of {name!r} are {stored}, which cannot be read. In R, store them "
                f"as an ordinary matrix; or to drop them, {advice(setting)}."
            )
        frame.attrs.setdefault("contrasts", {})[name] = stored
        applies = "apply" if contrasts_of(frame, name) else "lapse, since [read] changes its levels"
        raw.notes.append(f"{name}: the contrasts stored with it {applies}.")


def _tidied(name: str) -> str:
    return re.sub(r"\s*\n\s*", " ", cleaned(name))


def _chosen(raw: RawTable, settings: Settings) -> dict[str, RawColumn]:
    if not raw.names or not len(raw.lines):
        raise InputError(f"it has no {'rows' if raw.names else 'columns'} of data.")
    names = [_tidied(name) for name in raw.names]
    for name in settings.named_columns():
        if name not in names:
            raise InputError(
                f"[read] names a column {name!r} that it lacks. {suggestion(name, names)}"
            )
    wanted, times = list(settings.columns or names), Counter(names)
    for name in wanted:
        if times[name] > 1:
            places = [place for place, each in enumerate(names, 1) if each == name]
            raise InputError(
                f"columns {listed(places)} are all named {name!r}. Rename them, or list the "
                f"columns to read: {advice('columns = [...]')}. If the names are in another row, "
                "set header."
            )
    by_name = dict(zip(names, raw.columns, strict=True))
    return {name: by_name[name] for name in wanted}


def _not_stored(text: pa.Array, cells: Cells) -> pa.Array:
    return text if cells.numbers is None else pc.if_else(np.isnan(cells.numbers), text, None)


@dataclass(frozen=True)
class _ColumnReader:
    raw: RawTable
    settings: Settings

    def note_declared(self, name: str, count: int) -> None:
        if count:
            self.raw.notes.append(f"{name}: {count:,} missing by the codes in [read].")

    def without_missing(self, name: str, cells: Cells) -> pa.Array:
        usual = ["", "NA"] if self.settings.default_na and not self.raw.has_null else [""]
        text = _nulled(cells.text, usual)
        if codes := self.settings.missing_codes(name):
            before = text.null_count
            text = _nulled(text, [_code_text(code) for code in codes])
            self.note_declared(name, text.null_count - before)
        return text

    def without_codes(self, name: str, series: pd.Series) -> pd.Series:
        codes = self.settings.missing_codes(name)
        if not codes:
            return series
        texts = [_code_text(code) for code in codes]
        plain = [text for text in texts if is_number(text) and re.fullmatch(r"-?\d+\.?\d*", text)]
        declared = [*texts, *map(float, plain)]
        found = series.isin(declared) & (series.dtype.kind != "b")
        self.note_declared(name, int(found.sum()))
        if isinstance(series.dtype, pd.CategoricalDtype):
            return series.cat.remove_categories([c for c in series.cat.categories if c in declared])
        return series.mask(found) if found.any() else series

    def stored(self, name: str, column: Labelled | pd.Series) -> pd.Series:
        if not isinstance(column, Labelled):
            return self.without_codes(name, column)
        codes = self.without_codes(name, column.codes)
        declared = self.settings.missing_codes(name)
        if named := [code for code, label in column.labels.items() if label in declared]:
            self.note_declared(name, int(codes.isin(named).sum()))
            codes = codes.mask(codes.isin(named))
        kind = self.settings.types.get(name)
        if kind == "number" or not self.settings.labels:
            return codes
        return with_labels(name, codes, column.labels, self.raw.notes, always=kind is not None)

    def as_numbers(self, name: str, cells: Cells, written: numbers.Written, mark: str) -> pd.Series:
        values: Floats = numbers.values(written, mark)
        if cells.numbers is not None:
            values = np.where(np.isnan(cells.numbers), values, cells.numbers)
        if (np.abs(values) >= _EXACT_INTEGERS).any() and name not in self.settings.types:
            digits = pc.all(pc.ascii_is_decimal(written.text)).as_py()
            if digits and cells.numbers is None:
                self.raw.notes.append(f"{name}: too long for exact numbers, so kept as text.")
                return self.as_text(name, written.text, infer=False, doubt=False)
        return self.without_codes(name, narrowed(values))

    def as_text(self, name: str, text: pa.Array, *, infer: bool, doubt: bool = True) -> pd.Series:
        if not pc.all(pc.string_is_ascii(text), min_count=0).as_py():
            encoded = text.dictionary_encode()
            composed = [cleaned(each) for each in encoded.dictionary.to_pylist()]
            text = pa.array(composed, pa.string()).take(encoded.indices)
        series = text.to_pandas()
        if infer and (flags := logicals(series)) is not None:
            return flags
        if doubt and name not in self.settings.types:
            self.raw.notes.extend(text_doubts(name, series, self.raw.lines))
        return series

    def not_a_number(self, name: str, written: numbers.Written, mark: str) -> InputError:
        row = numbers.first_misfit(written, mark, self.settings)
        cell = written.text[row].as_py()
        remedy = "decimal or thousands" if is_number(cell) else f'na = ["{cell}"]'
        return InputError(
            at_row(self.raw.lines[row]) + f": {name!r} is {cell!r}, but must be a number. "
            f"Correct it, or {advice(remedy)}.",
            column=name,
        )


def _code_text(code: str | float) -> str:
    return cleaned(code) if isinstance(code, str) else number_label(code)


def _nulled(text: pa.Array, codes: Sequence[str]) -> pa.Array:
    found = pc.is_in(text, pa.array(codes, text.type))
    return pc.if_else(found, None, text) if pc.any(found).as_py() else text
