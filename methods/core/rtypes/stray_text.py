"""Recognise a column of numbers that has become text, before it becomes a factor."""

import re
from dataclasses import dataclass

import numpy as np

from ..errors import at_row
from .vectors import Factor

_DIGITS = r"[-+\u2212]?(?:\d(?:[\d.,]|[ '\u00a0\u202f\u2019](?=\d{3}))*|[.,]\d+)(?:[eE][-+]?\d+)?"
_NUMBER = re.compile(rf"\s*{_DIGITS}\s*")
_MEASURE = re.compile(
    rf"-?[$€£¥]\s?{_DIGITS}|{_DIGITS}(?:\s?[%$€£¥°]\w?|\s[^\W\d][\w/.]*|[kcm]?[gml])"
)
_DATE = re.compile(r"(?:\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4})(?:[ T]\d\d?:.*)?")
_MISSING = re.compile(
    r"\W*|n\W?[ad]\W?|nan|null|missing|unknown|refused|#[\w/]+[!?]?|\.[a-z]", re.IGNORECASE
)
DATE_CAUSE = "a date"
_MANY = 12
"""More distinct numbers than this are seldom the names of categories."""
_MOST_EXAMINED = 5_000


@dataclass(frozen=True)
class StrayText:
    """The first cell that keeps a column from being numbers."""

    row: int
    text: str
    cause: str
    remedy: str

    def message(self, column: object) -> str:
        return at_row(self.row + 1) + f": {column!r} is {self.text!r}, {self.cause}. {self.remedy}"


def is_number(text: str) -> bool:
    """Tell whether text looks like a number in some country's style."""
    return _NUMBER.fullmatch(text) is not None


def means_missing(text: str) -> bool:
    return _MISSING.fullmatch(text.strip()) is not None


def disguised_number(factor: Factor) -> StrayText | None:
    """Say why text seems to be numbers, if it does.

    Categories such as 0, 1, 2 and "3+" pass: the word is common and the numbers are few.
    """
    sample = factor.levels[:: len(factor.levels) // _MOST_EXAMINED + 1]
    if not any(map(is_number, sample)) and len(sample) <= _MANY:
        return None

    def first(marked: list[bool], cause: str, remedy: str) -> StrayText:
        row = int(np.argmax(np.array([*marked, False])[factor.codes]))
        text = factor.levels[factor.codes[row]][:60]
        return StrayText(row, text, cause, remedy.replace("{}", text))

    for pattern, cause, remedy in (
        (_DATE, DATE_CAUSE, 'Convert it to days (in a case file: the type "date" under [read]).'),
        (_MEASURE, "a number with a unit", "Remove the units from that column."),
    ):
        if sum(1 for level in sample if pattern.fullmatch(level)) > max(_MANY, len(sample) / 2):
            return first([bool(pattern.fullmatch(each)) for each in factor.levels], cause, remedy)
    if not any(map(is_number, sample)):
        return None
    is_word = [not is_number(level) for level in factor.levels]
    if any(is_word):
        remedy = 'Correct it, or make it missing (in a case file: na = ["{}"] under [read]).'
        cause = "but the rest of that column is numbers"
        return first(is_word, cause, remedy) if _words_are_stray(factor, is_word) else None
    # Whole numbers as text are how many people ask for a factor; decimals are not.
    marks = "[.,]" if len(factor.levels) > _MANY else ","
    marked = [re.search(marks, level) is not None for level in factor.levels]
    remedy = "Convert the column, with one decimal mark (in a case file: decimal under [read])."
    return first(marked, "a number held as text", remedy) if any(marked) else None


def _words_are_stray(factor: Factor, is_word: list[bool]) -> bool:
    counts = factor.counts()
    words = [level for level, word in zip(factor.levels, is_word, strict=True) if word]
    numbers, in_words, total = len(is_word) - len(words), counts[is_word].sum(), counts.sum()
    if numbers > max(_MANY, 2 * len(words)) or all(map(means_missing, words)):
        return numbers > 1
    return bool(in_words <= max(1, total // 100) and total >= 5)
