"""The choices that every writer takes."""

from typing import NamedTuple

from ..base.calls import Coverage


class Presentation(NamedTuple):
    """What a written report shows besides the verdicts."""

    row_level: bool = False
    """Show values that belong to single rows of the data."""
    command: str = ""
    """The command that runs the checks again."""
    coverage: Coverage | None = None
    """For watched code, what was not checked."""
