"""How R writes numbers and names, and how it sorts text in an English locale."""

import math
import re
import unicodedata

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


def collation_key(text: str) -> str:
    """Sort by letters, then by accents, then with lower case first, whatever the locale."""
    return "\0".join([*map(text.translate, _LEVELS), text])


class _Level(dict[int, str]):
    """Each character's weights at one level of the comparison, as text that sorts like them."""

    def __init__(self, level: int) -> None:
        self.level = level

    def __missing__(self, code: int) -> str:
        self[code] = "".join(weights[self.level] for weights in _weights(chr(code)))
        return self[code]


_LEVELS = [_Level(level) for level in range(3)]


def _weights(character: str) -> list[tuple[str, str, str]]:
    lower = character.lower()
    if character in _PUNCTUATION:
        return [(_letter_weight(character), "\1", "a")]
    if unicodedata.category(character) in ("Cc", "Cf"):
        return []
    is_variant = unicodedata.decomposition(character).startswith("<")
    case = "abcd"[2 * (lower != character) + is_variant]
    if lower in _AFTER:
        return [(_letter_weight(_AFTER[lower]) + "\xff", "\1", case)]
    return [
        ("", chr(2 + _ACCENTS.index(piece)) if piece in _ACCENTS else piece, "a")
        if unicodedata.combining(piece)
        else (_letter_weight(piece), "\1", case)
        for each in unicodedata.normalize("NFKD", character).lower()
        for piece in _EXPANSIONS.get(each, each)
    ]


def _letter_weight(character: str) -> str:
    """Punctuation comes before symbols, currencies, digits and letters, in that order."""
    if character in _PUNCTUATION:
        return "1" + chr(1 + _PUNCTUATION.index(character))
    if character in _CURRENCIES:
        return f"4{_CURRENCIES.index(character)}"
    if character.isdecimal():
        return f"5{int(character)}"
    return {"P": "2", "S": "3"}.get(unicodedata.category(character)[0], "6") + character
