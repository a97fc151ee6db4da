"""The error for bad input and the warning for a statistical diagnosis."""

from collections.abc import Iterable
from difflib import get_close_matches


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
    if not names:
        return "There are none."
    more = f" and {len(names) - 12} more" if len(names) > 12 else ""
    return f"Choose from {', '.join(map(repr, names[:12]))}{more}."
