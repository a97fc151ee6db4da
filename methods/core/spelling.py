"""How R writes numbers and names, and how it sorts text in an English locale."""

import math
import re
import unicodedata
from functools import cache

RESERVED = frozenset(
    {"if", "else", "repeat", "while", "function", "for", "in", "next", "break"}
    | {"TRUE", "FALSE", "NULL", "Inf", "NaN", "NA", "..."}
    | {"NA_integer_", "NA_real_", "NA_character_", "NA_complex_"}
)
ESCAPES = {"a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v", "\\": "\\"}
_ESCAPED = str.maketrans({character: f"\\{letter}" for letter, character in ESCAPES.items()})

# The Unicode collation order, which R follows through ICU.
_PUNCTUATION = (
    "\t\n\v\f\r _-\u2010\u2012\u2013\u2014,;:!¡?¿.·'\u2018\u2019\u201a\u2039\u203a"
    '"“”„«»()[]{}§¶@*/\\&#%‰†‡•'
    "`\u00b4¨^¯°©®←→↑↓+±÷\u00d7<=>¬|¦~\u2212\u2044√∞≈≤≥"
)
_CURRENCIES = "¤¢$£¥€"
_ACCENTS = (
    "\u0301\u0300\u0306\u0302\u030c\u030a\u0308\u030b\u0303\u0307\u0338\u0327\u0328\u0304\u0335"
)
_EXPANSIONS = {
    "ß": "s\u036fs",
    "æ": "a\u036fe",
    "œ": "o\u036fe",
    "ð": "d\u036f",
    "ø": "o\u0338",
    "đ": "d\u0335",
    "ħ": "h\u0335",
    "ł": "l\u0335",
    "ς": "\u03c3",
}
_AFTER = {"\u0131": "i", "ŋ": "n", "ə": "e", "є": "\u0435", "\u0456": "и", "й": "и"}


def number_label(value: float) -> str:
    """Write a number as R does: to 15 digits, in scientific notation where that is shorter."""
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Inf" if value > 0 else "-Inf"
    if value == 0:
        return "0"
    mantissa, exponent = f"{value:.14e}".split("e")
    mantissa = mantissa.rstrip("0").rstrip(".")
    decimals = max(len(mantissa.partition(".")[2]) - int(exponent), 0)
    return min(f"{value:.{decimals}f}", f"{mantissa}e{exponent}", key=len)


def quote_text(text: str, quote: str = '"') -> str:
    """Put text in quotes, so that R reads it back unchanged."""
    return quote + text.translate(_ESCAPED).replace(quote, f"\\{quote}") + quote


def quote_name(name: str) -> str:
    """Write a column's name as a formula needs it: in backticks, unless it is a plain R name."""
    plain = re.fullmatch(r"(?:[^\W\d_]|\.(?!\d))[\w.]*", name) and name not in RESERVED
    if plain and (name.isascii() or all(each.isascii() or each.isalpha() for each in name)):
        return name
    return quote_text(name, "`")


def collation_key(text: str) -> tuple[list[int], list[int], list[int], str]:
    """Sort by letters, then by accents, then with lower case first, whatever the locale."""
    weights = [weight for character in text for weight in _weights(character)]
    letters = [letter for letter, _, _ in weights if letter]
    return letters, [accent for _, accent, _ in weights], [case for _, _, case in weights], text


@cache
def _weights(character: str) -> tuple[tuple[int, int, int], ...]:
    lower = character.lower()
    case = 2 * (lower != character)
    if character in _PUNCTUATION:
        return ((1 + _PUNCTUATION.index(character), 0, 0),)
    if lower in _AFTER:
        return ((_letter_weight(_AFTER[lower]) + 1, 0, case),)
    if unicodedata.category(character) in ("Cc", "Cf"):
        return ()
    variant = unicodedata.decomposition(character).startswith("<")
    pieces = unicodedata.normalize("NFKD", character).lower()
    return tuple(
        (0, _ACCENTS.find(piece) + 1 or ord(piece), 0)
        if unicodedata.combining(piece)
        else (_letter_weight(piece), 0, case + variant)
        for each in pieces
        for piece in _EXPANSIONS.get(each, each)
    )


def _letter_weight(character: str) -> int:
    if character in _PUNCTUATION:
        return 1 + _PUNCTUATION.index(character)
    if character in _CURRENCIES:
        return (3 << 24) + _CURRENCIES.index(character)
    if character.isdecimal():
        return (4 << 24) + int(character)
    group = {"P": 1, "S": 2}.get(unicodedata.category(character)[0], 5)
    return (group << 24) + 2 * ord(character)
