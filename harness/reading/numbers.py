"""Read numbers written with a decimal point or a decimal comma, and never guess which."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...methods.core.arrays import Flags, Floats, Ints
from ...methods.core.errors import InputError, at_row
from .settings import Settings, advice

_OTHER = {".": ",", ",": "."}
_SAMPLE = 200


@dataclass(frozen=True, eq=False)
class Written:
    """A column's cells, null where missing, and the decimal marks that make them all numbers."""

    text: pa.Array
    marks: frozenset[str]
    plain: Floats | None = None
    """The values, if each cell is a number as a program would write it."""

    def first_with(self, *marks: str) -> int | None:
        found = np.any([_matches(self.text, f"[{mark}]") for mark in marks], axis=0)
        return int(found.argmax()) if found.any() else None


def examine(text: pa.Array, settings: Settings) -> Written:
    """Find the decimal marks with which every cell is a number."""
    if not any(fits(_tidied(text[:_SAMPLE]), mark, settings).all() for mark in _OTHER):
        return Written(text, frozenset())
    try:
        plain = np.asarray(text.cast(pa.float64()).fill_null(np.nan))
    except pa.ArrowInvalid:
        plain, text = None, _tidied(text)
    marks = {
        mark
        for mark in _OTHER
        if (plain is not None and mark == ".")
        or (fits(text[:_SAMPLE], mark, settings).all() and fits(text, mark, settings).all())
    }
    return Written(text, frozenset(marks), plain)


def fits(text: pa.Array, mark: str, settings: Settings) -> Flags:
    """Mark the cells that are missing, or numbers with this decimal mark."""
    groupers = f"{_OTHER[mark]} '" if settings.thousands is None else settings.thousands
    whole = "|".join(
        ["[0-9]+", *(f"[1-9][0-9]{{0,2}}(?:[{each}][0-9]{{3}})+" for each in groupers)]
    )
    number = f"(?:(?:{whole})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?"
    return _matches(text, f"^[-+]?(?:{number}|(?i:inf|infinity|nan))$", missing=True)


def values(written: Written, mark: str) -> Floats:
    """Return the numbers of a column that fits this decimal mark, correctly rounded."""
    if written.plain is not None and (mark == "." or written.first_with(".") is None):
        return written.plain
    text = pc.utf8_ltrim(written.text, "+")
    for grouper in f"{_OTHER[mark]} '":
        text = pc.replace_substring(text, grouper, "")
    return np.asarray(pc.replace_substring(text, mark, ".").cast(pa.float64()).fill_null(np.nan))


def decimal_mark(
    columns: Mapping[str, Written], sep: str | None, lines: Ints, settings: Settings
) -> str:
    """Return the file's decimal mark, from the columns that can be read in only one way."""
    if settings.decimal or settings.thousands in _OTHER:
        return settings.decimal or _OTHER[settings.thousands or ","]

    def example(name: str, row: int) -> str:
        return at_row(lines[row]) + f": {name!r} is {columns[name].text[row].as_py()}"

    witnesses = {
        mark: name for name, each in columns.items() for mark in each.marks if len(each.marks) == 1
    }
    if "." in witnesses and (sep == "," or len(witnesses) == 1):
        return "."
    if list(witnesses) == [","] and sep != ",":
        return ","
    choice = advice('decimal = "." or decimal = ","')
    if len(witnesses) == 2:
        point, comma = (
            example(witnesses[mark], columns[witnesses[mark]].first_with(".", ",") or 0)
            for mark in _OTHER
        )
        raise InputError(
            point + ", but in " + comma + ", so the decimal mark is unclear. To read the columns "
            f"with one mark as numbers and the others as text, {choice}."
        )
    # In a comma-separated file one mark is likely, and only the other one raises a doubt.
    likely = "," if witnesses else "."
    doubtful = [_OTHER[likely]] if sep == "," else list(_OTHER)
    for name, each in columns.items():
        if len(each.marks) == 2 and (row := each.first_with(*doubtful)) is not None:
            raise InputError(
                example(name, row) + ", where the mark could separate decimals or thousands. "
                f"To say which, {choice}."
            )
    return likely


def first_misfit(written: Written, mark: str, settings: Settings) -> int:
    return int(np.argmin(fits(_tidied(written.text), mark, settings)))


def _tidied(text: pa.Array) -> pa.Array:
    """Replace full-width digits, no-break spaces and typographic signs with plain ones."""
    if pc.all(pc.string_is_ascii(text), min_count=0).as_py():
        return text
    # Not a blanket NFKC, which would turn 10² into 102.
    plain = {chr(0xFEE0 + ord(each)): each for each in "0123456789.,+-"}
    plain |= {"\u2212": "-", "\u2019": "'", "\u00a0": " ", "\u202f": " ", "\u2009": " "}
    for fancy, simple in plain.items():
        text = pc.replace_substring(text, fancy, simple)
    return text


def _matches(text: pa.Array, pattern: str, *, missing: bool = False) -> Flags:
    return np.asarray(pc.match_substring_regex(text, pattern).fill_null(missing))
