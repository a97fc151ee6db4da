"""The file formats of a report."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from .model import Report

SUFFIXES = {".json": "json", ".html": "html", ".htm": "html", ".md": "markdown", ".xml": "junit"}
"""Each format is a module here, with a function ``render_<format>(reports, presentation)``."""


class Presentation(NamedTuple):
    """What a written report shows besides the verdicts."""

    row_level: bool = False
    """Show values that belong to single rows of the data."""
    command: str = ""
    """The command that runs the checks again."""


def write_report(
    reports: Sequence[Report],
    path: str | Path,
    format: str | None = None,
    *,
    row_level: bool = False,
    command: str = "",
) -> None:
    """Write reports to a file, by default in the format that its suffix names."""
    from ...methods.core.errors import InputError
    from ..files import write_atomically

    format = format or SUFFIXES.get(Path(path).suffix.lower())
    if format not in SUFFIXES.values():
        raise InputError(f"{path}: a report's name must end in one of {', '.join(SUFFIXES)}.")
    render = getattr(import_module(f".{format}", __package__), f"render_{format}")
    write_atomically(path, render(reports, Presentation(row_level, command)))
