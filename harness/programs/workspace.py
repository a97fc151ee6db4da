"""What one side of a comparison holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ...adapters import Question


@dataclass(frozen=True, eq=False)
class Fitted:
    """A model or a test's result in Python: its question if it keeps one, or else itself."""

    question: Question | None
    pickled: bytes = b""
    called: Question | None = None
    """What the call that gave it asked."""


@dataclass(frozen=True)
class Unreadable:
    """An object that cannot be compared."""

    reason: str


@dataclass(frozen=True)
class NoResult:
    """An object that is listed, and neither compared nor held against the programs."""

    what: str = "a loop variable"


@dataclass
class Workspace:
    """Named objects, in the order in which they were made."""

    objects: dict[str, Any] = field(default_factory=dict)
    failure: str = ""
    """The error that stopped the program, with its line."""
    written: dict[str, Mapping[str, int]] = field(default_factory=dict)
    """For each table from a file, the decimals that its columns are known to be written with."""
    notes: dict[str, tuple[str, ...]] = field(default_factory=dict)
