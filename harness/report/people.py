"""Recognise what belongs to single people in a case's data."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from ...methods.core.arrays import Floats
from ..base.values import Value, axes, label_text
from ..reading.data import DataSummary
from ..reading.table import ColumnSummary

WITHHELD = "[withheld]"
FEW = 8
"""Up to this many distinct values are taken for groups. More may be people."""

_ID_NAME = re.compile(
    r"(?i:(?<![a-z])(?:u?(?:pat|subj)?id|pid|mrn|(?:patient|subject|participant|person|child)(?:id)?"
    r"|(?:first|last|sur)?name)(?:[ _.]?(?:no|number|code))?$|^id[ _.])|[a-z]I[Dd]$"
)
_NUMBER = re.compile(r"(?<![\w.])(?<!row )(?<!line )-?\d+(?:\.(\d+))?(?:e([+-]?\d+))?(?!\w|\.\d)")
_DIGITS, _WORD = re.compile(r"(?<![\d.])\d{4,}(?!\d|\.\d)"), re.compile(r"[^\W_]{3,}")
_WORD_START, _WORD_END = re.compile(r"(?<![^\W_])"), re.compile(r"(?![^\W_])")


def is_id_column(name: str) -> bool:
    """Say whether a column's name shows that it identifies people, however few they are."""
    return bool(_ID_NAME.search(name))


def shown_columns(data: DataSummary, *, row_level: bool) -> Iterator[ColumnSummary]:
    """Yield how each column was read. Unless ``row_level``, an identifier's levels are left out."""
    for each in data.columns:
        yield each if row_level or not is_id_column(each.name) else replace(each, level_names=())


class People:
    """The identifiers and the values in a data frame."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self.frame = frame

    def own(self, value: Value) -> bool:
        """Say whether a value of a user's own function may list single people."""
        labels = axes(value)
        if any(map(self._lists_people, labels)):
            return True
        cells = np.asarray(value, dtype=object).ravel()[:1000].tolist()
        if any(isinstance(cell, str) and self.are_named_in(cell) for cell in cells):
            return True
        # Counts often equal some cell of the data by chance.
        numbers = [cell for cell in cells if isinstance(cell, float) and np.isfinite(cell)]
        if any(label_text(each) in self._long_numbers for each in numbers):
            return True
        copied = all(self._holds(each, 0) for each in numbers)
        return len(numbers) > 2 and copied and any(each % 1 for each in numbers)

    def are_named_in(self, text: str) -> bool:
        """Say whether a text holds an identifier."""
        return any(self._mentions(text))

    def without_names(self, text: str) -> str:
        """Withhold each identifier in a text."""
        pieces, done = [], 0
        for start, end in sorted(self._mentions(text), key=lambda span: (span[0], -span[1])):
            pieces += [text[done:start], WITHHELD] if start >= done else []
            done = max(done, end)
        return "".join([*pieces, text[done:]])

    def without_values(self, text: str) -> str:
        """Withhold each identifier, and each number that is a cell of the data, as printed."""

        def withheld(number: re.Match[str]) -> str:
            last_place = 10.0 ** min(int(number[2] or 0) - len(number[1] or ""), 300)
            slack = last_place / 2 if number[1] or number[2] else 0
            held = len(number[0]) > 1 and self._holds(float(number[0]), slack)
            return WITHHELD if held else number[0]

        return _NUMBER.sub(withheld, self.without_names(text))

    def _lists_people(self, axis: pd.Index) -> bool:
        labels = [label_text(label) for label in axis[:1000]]
        if any(map(self.are_named_in, labels)):
            return True
        if len(labels) > FEW:
            names = [str(name) for name in self.frame.columns]
            return sum(any(name in label for name in names) for label in labels) < len(labels) / 2
        if labels == [str(position + 1) for position in range(len(labels))]:
            return any(len(labels) == len(each) for each in self._identifiers.values())
        rows = all(label.isdigit() for label in labels) and max(map(int, labels), default=0) > FEW
        return rows or any(each.issuperset(labels) for each in self._identifiers.values())

    def _mentions(self, text: str) -> Iterator[tuple[int, int]]:
        yield from (x.span() for x in _DIGITS.finditer(text) if x[0] in self._long_numbers)
        yield from (x.span() for x in _WORD.finditer(text) if x[0].casefold() in self._names)
        for column, (identifiers, lengths) in self._searched.items():
            # A model's term joins a column's name to a level, as in factor(id)17.
            joined = {
                x.end() for x in re.finditer(rf"{re.escape(column)}[`)]*(?:\[(?:T\.)?)?", text)
            }
            for start in joined | {x.start() for x in _WORD_START.finditer(text)}:
                for end in (start + length for length in lengths):
                    found = text[start:end]
                    if end <= len(text) and found in identifiers and _WORD_END.match(text, end):
                        telling = len(found) > 1 and not _NUMBER.fullmatch(found)
                        if telling or (column and start in joined):
                            yield start, end

    def _holds(self, number: float, slack: float) -> bool:
        cells = self._numbers
        at = np.searchsorted(cells, number - slack)
        return bool(at < len(cells) and cells[at] <= number + slack)

    @cached_property
    def _columns(self) -> dict[str, pd.Series]:
        """The distinct values of each column that has many or is named as an identifier."""
        found = {}
        index = self.frame.index
        labels = index.to_frame().items() if index.nlevels > 1 else [("", index.to_series())]
        for name, column in [*labels, *self.frame.items()]:
            plain = column.dropna() if column.dtype != object else column.dropna().map(label_text)
            distinct = plain.drop_duplicates()
            is_position = name == "" and column.dtype.kind == "i" and column.max() < len(column)
            if not is_position and (len(distinct) > FEW or name == "" or is_id_column(str(name))):
                found[str(name)] = distinct
        return found

    @cached_property
    def _identifiers(self) -> dict[str, set[str]]:
        return {
            name: {*map(label_text, values.to_list()), *values.astype(str)} - {*self.frame.columns}
            for name, values in self._columns.items()
            if values.dtype.kind not in "iuf" or is_id_column(name)
        }

    @cached_property
    def _long_numbers(self) -> set[str]:
        """Code may prefix an identifier, or give it as a number. A short one could be any count."""
        named = (each for name, each in self._identifiers.items() if is_id_column(name))
        return {digits for each in named for text in each for digits in _DIGITS.findall(text)}

    @cached_property
    def _names(self) -> set[str]:
        """Code may split a name, or change its case."""
        named = (each for name, each in self._identifiers.items() if is_id_column(name))
        words = Counter(
            x.casefold() for each in named for text in each for x in _WORD.findall(text)
        )
        columns = {x.casefold() for name in self.frame.columns for x in _WORD.findall(str(name))}
        # A word that many share, as in site-001, is nobody's name.
        return {x for x in words.keys() - columns if words[x] <= FEW and not x.isdigit()}

    @cached_property
    def _searched(self) -> dict[str, tuple[set[str], set[int]]]:
        return {name: (each, set(map(len, each)) - {0}) for name, each in self._identifiers.items()}

    @cached_property
    def _numbers(self) -> Floats:
        numbers = [pd.to_numeric(each, errors="coerce") for each in self._columns.values()]
        return np.sort(np.concatenate([[], *(each.to_numpy(dtype=float) for each in numbers)]))
