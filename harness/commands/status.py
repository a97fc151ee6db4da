"""The command's exit statuses."""

from enum import IntEnum


class Status(IntEnum):
    """What ``rparity`` exits with."""

    AS_EXPECTED = 0
    UNEXPECTED_VERDICT = 1
    BAD_INPUT = 2
    SIDE_FAILED = 3
    INTERRUPTED = 130
