"""The error for bad input, the warning for a diagnosis, and the lists in their messages."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from functools import reduce
from numbers import Number
from typing import Any, Self, SupportsInt

_PLAIN = (str, Number)


class _Row(int):
    """A row's number among the parts of a message."""


class Message(str):
    """Text that knows which rows it names, so that they can be numbered as their file does.

    Join it with ``+``: an f-string gives plain text.
    """

    parts: tuple[str | _Row, ...]

    def __new__(cls, *pieces: str | _Row) -> Self:
        parts = [x for each in pieces for x in getattr(each, "parts", (each,)) if x != ""]
        message = super().__new__(cls, "".join(map(str, parts)))
        message.parts = tuple(parts)
        return message

    def __add__(self, other: str) -> "Message":
        return Message(self, other)

    def __radd__(self, other: str) -> "Message":
        return Message(other, self)

    def renumbered(self, numbers: Any) -> "Message":
        """Call the first row by the first of these numbers, and so on."""
        return Message(
            *(
                _Row(numbers[each - 1]) if isinstance(each, _Row) and each <= len(numbers) else each
                for each in self.parts
            )
        )


def row_number(number: SupportsInt) -> Message:
    """Spell a row's number, counted from 1, for a message."""
    return Message(_Row(number))


def at_row(number: SupportsInt) -> Message:
    """Name a row, counted from 1, in a message."""
    return "row " + row_number(number)


class InputError(ValueError):
    """The data or options cannot be analysed. The message names the place and the cause.

    Attributes:
        source: The file or data set, where the fault lies in one.
        row: The first row that the message names, from 1, or as ``source`` numbers it.
        column: The column at fault.
        option: The option at fault, or the case's setting, such as ``tolerance``.
    """

    def __init__(
        self, message: str = "", *, column: object = None, option: str | None = None
    ) -> None:
        super().__init__(str(message))
        self.message = Message(message)
        self.source: str | None = None
        self.column = None if column is None else str(column)
        self.option = option

    @property
    def row(self) -> int | None:
        return next((int(each) for each in self.message.parts if isinstance(each, _Row)), None)

    def after(self, lead: str) -> "InputError":
        """Return the same error with words before its message."""
        return InputError(lead + self.message, column=self.column, option=self.option)

    def within(self, source: str, row_numbers: Any = ()) -> "InputError":
        """Return the error as one in a file or data set, which may number its rows otherwise."""
        message = self.message.renumbered(row_numbers)
        lead = f"{source}, " if message.parts[:1] == ("row ",) else f"{source}: "
        error = InputError(lead + message, column=self.column, option=self.option)
        error.source = source
        return error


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
    texts = [each if isinstance(each, Message) else str(each) for each in items]
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return reduce(lambda text, each: text + ", " + each, texts[:most] or [""]) + more


def quoted(items: Iterable[object], most: int = 6) -> str:
    """List names as ``listed`` does, each in quotes."""
    return listed((repr(str(item)) for item in items), most)
