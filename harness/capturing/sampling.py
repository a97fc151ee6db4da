"""Choose which runs of a line are checked."""

import random
from dataclasses import dataclass, field

from ..base.calls import Location

FIRST = 20
SAMPLED = 20


@dataclass(frozen=True)
class Refusal:
    """Why a call has no question."""

    reason: str
    failed: bool = False
    """rparity itself failed on it."""


@dataclass(frozen=True)
class Captured:
    """One call that was kept. A later one with the same site and slot takes its place."""

    site: int
    slot: int
    run: int
    """Which of its site's calls it was, from 1."""
    function: str
    location: Location
    question: bytes | Refusal
    """Pickled, so that nothing which the script does later can change it."""


@dataclass(eq=False)
class Site:
    """One function, as one line calls it."""

    function: str
    location: Location
    number: int
    """Sites are numbered as they are first reached."""
    calls: int = 0
    _random: random.Random = field(default_factory=lambda: random.Random(0), repr=False)

    def next_slot(self) -> int | None:
        """Count a call, and return the slot in which to keep it, if any.

        Each of the first calls keeps its slot. The later ones share the others as a reservoir
        (Vitter's algorithm R), so that each is as likely as any other to be there at the end.
        """
        self.calls += 1
        if self.calls <= FIRST + SAMPLED:
            return self.calls - 1
        drawn = int(self._random.random() * (self.calls - FIRST))
        return FIRST + drawn if drawn < SAMPLED else None
