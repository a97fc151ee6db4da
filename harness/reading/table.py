"""A data frame with the story of how it was read."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from ...methods.core.arrays import Ints
from ...methods.core.errors import InputError
from ...methods.core.rtypes.vectors import Factor, to_vector

_LEVELS_SHOWN = 8
_KINDS = {"double": "number", "integer": "whole number", "logical": "logical"}


@dataclass(frozen=True)
class ColumnSummary:
    """How a column was read. It holds no values, so a report can be shared."""

    name: str
    kind: str
    """``number``, ``whole number``, ``logical``, ``text``, ``factor`` or ``ordered factor``."""
    missing: int
    levels: int | None = None
    level_names: tuple[str, ...] = ()
    """In R's order, and only where there are few: many would be names or identifiers."""

    def __str__(self) -> str:
        levels = "" if self.levels is None else f", {self.levels:,} level{'s' * (self.levels != 1)}"
        names = f" ({', '.join(self.level_names)})" if self.level_names else ""
        missing = f", {self.missing:,} missing" if self.missing else ""
        return f"{self.name}: {self.kind}{levels}{names}{missing}"


@dataclass(frozen=True, eq=False)
class Table:
    """What was read from a file."""

    frame: pd.DataFrame = field(repr=False)
    """Text columns are plain text; labelled values and factors are Categoricals."""
    notes: tuple[str, ...]
    lines: Ints = field(repr=False)
    """For each row of the frame, its row in the file, as a spreadsheet would number it."""
    name: str
    decimals: dict[str, int] = field(default_factory=dict, repr=False)
    """In a short text file, the most decimals in each column, with any zeros at their end."""
    padded: dict[str, Any] = field(default_factory=dict, repr=False)
    """The columns from which padding was dropped, each as an Arrow array of what was written."""

    @cached_property
    def columns(self) -> tuple[ColumnSummary, ...]:
        return describe_columns(self.frame)


def describe_columns(frame: pd.DataFrame) -> tuple[ColumnSummary, ...]:
    """Say what each column is to R."""
    return tuple(_described(str(name), series) for name, series in frame.items())


def _described(name: str, series: pd.Series) -> ColumnSummary:
    missing = int(series.isna().sum())
    if isinstance(series.dtype, pd.StringDtype) and (count := series.nunique()) > _LEVELS_SHOWN:
        return ColumnSummary(name, "text", missing, count)
    try:
        vector = to_vector(series)
    except InputError:
        return ColumnSummary(name, str(series.dtype), missing)
    if not isinstance(vector, Factor):
        return ColumnSummary(name, _KINDS[vector.kind], missing)
    kind = "ordered factor" if vector.kind == "ordered" else "factor"
    is_text = not isinstance(series.dtype, pd.CategoricalDtype)
    count = len(vector.levels)
    shown = count <= _LEVELS_SHOWN and not (is_text and count == len(series) - missing)
    return ColumnSummary(name, "text" if is_text else kind, missing, count, vector.levels * shown)
