"""What each format's reader hands over: columns whose types are not yet settled."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...methods.core.arrays import Flags, Floats, Ints
from ...methods.core.contrasts import StoredContrasts
from ...methods.core.errors import listed

# Besides white space: what fixed-width exports and pasted text leave around a value.
_PADDING = " \t\r\n\v\f\0\u00a0\u2002\u2003\u2007\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"


@dataclass(frozen=True, eq=False)
class Cells:
    """A column of text, without padding. An empty cell is the empty text."""

    text: pa.Array
    numbers: Floats | None = None
    """Where a spreadsheet stored a cell as a number, that number; elsewhere NaN."""
    is_text: bool = False
    """The format has types, and says that this is text."""
    padded: pa.Array | None = None
    """The text as it was written, if any of it had padding."""

    @classmethod
    def of(cls, values: Any, numbers: Floats | None = None, *, is_text: bool = False) -> "Cells":
        text = values if isinstance(values, pa.Array) else pa.array(values, pa.string())
        text = text.fill_null("")
        trimmed = pc.utf8_trim(text, _PADDING)
        return cls(trimmed, numbers, is_text, None if trimmed.equals(text) else text)

    def filled(self) -> Flags:
        return np.asarray(pc.binary_length(self.text)) > 0

    def take(self, rows: Ints) -> "Cells":
        numbers = None if self.numbers is None else self.numbers[rows]
        padded = None if self.padded is None else self.padded.take(rows)
        return replace(self, text=self.text.take(rows), numbers=numbers, padded=padded)

    def at(self, row: int) -> str:
        return str(self.text[int(row)].as_py())


@dataclass(frozen=True, eq=False)
class Labelled:
    """Codes with value labels, as SPSS, Stata and SAS keep them."""

    codes: pd.Series
    labels: Mapping[Any, str]


RawColumn: TypeAlias = Cells | Labelled | pd.Series


@dataclass(eq=False)
class RawTable:
    names: list[str]
    columns: list[RawColumn]
    lines: Ints
    notes: list[str] = field(default_factory=list)
    sep: str | None = None
    has_null: bool = False
    """The format can mark text as missing, so the text "NA" is a value."""
    is_grid: bool = False
    """People lay such a file out by hand, and may add totals."""
    contrasts: Mapping[str, StoredContrasts | str] = field(default_factory=dict)
    """By column. Text names contrasts that only R could compute."""
    row_names: list[str] | None = None


def cleaned(text: str) -> str:
    """Drop padding, and undo what cannot be seen: no-break spaces, and macOS's split accents."""
    return unicodedata.normalize("NFC", text.strip(_PADDING).replace("\u00a0", " "))


def rows_text(lines: Sequence[int] | Ints) -> str:
    return f"row{'s' * (len(lines) > 1)} {listed(list(lines))}"
