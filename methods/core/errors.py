"""The error for bad input, the warning for a diagnosis, and the lists in their messages."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from numbers import Number

_PLAIN = (str, Number)


class InputError(ValueError):
    """The data or options cannot be analysed. The message names the place and the cause."""


class StatisticalWarning(UserWarning):
    """The method ran, but the data do not support some of its numbers."""


def suggestion(given: object, known: Iterable[object]) -> str:
    """Return a sentence that offers the nearest known name, or else lists a few."""
    names = [str(name) for name in known]
    by_lower_case = {name.lower(): name for name in names}
    nearest = get_close_matches(str(given).lower(), by_lower_case, n=1)
    if nearest:
        return f"Did you mean {by_lower_case[nearest[0]]!r}?"
    return f"Choose from {quoted(names, 12)}." if names else "There are none."


def described(value: object) -> str:
    """Spell a wrong argument for a message. One that may be the data is only described."""
    if not isinstance(value, Collection) or isinstance(value, str) or not getattr(value, "ndim", 1):
        return (
            repr(value)
            if value is None or isinstance(value, _PLAIN)
            else f"a {type(value).__name__}"
        )
    items = list(value.values()) if isinstance(value, dict) else value
    if (
        isinstance(items, list | tuple)
        and len(items) <= 6
        and all(isinstance(x, _PLAIN) for x in items)
    ):
        return repr(value)
    return f"a {type(value).__name__} of length {len(value):,}"


def listed(items: Iterable[object], most: int = 6) -> str:
    """Join a few items for a message, and count the rest: "a, b and 3 more"."""
    texts = list(map(str, items))
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more


def quoted(items: Iterable[object], most: int = 6) -> str:
    """List names as ``listed`` does, each in quotes."""
    return listed((repr(str(item)) for item in items), most)
