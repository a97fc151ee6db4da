"""The file formats of a report."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from .presentation import Presentation

if TYPE_CHECKING:
    from ..base.calls import Coverage
    from ..model.findings import Findings

SUFFIXES = {
    ".json": "json",
    ".html": "html",
    ".htm": "html",
    ".md": "markdown",
    ".xml": "junit",
    ".r": "r_script",
}
"""A report of one file has a module here, with ``render_<format>(reports, presentation)``."""


def write_report(
    reports: Sequence[Findings],
    path: str | Path,
    format: str | None = None,
    *,
    row_level: bool = False,
    command: str = "",
    coverage: Coverage | None = None,
) -> None:
    """Write the reports of several checks to one file.

    Args:
        reports: A list of what ``check`` returns.
        path: The file. Its suffix names the format: .html, .md, .json, .xml for JUnit, or .R for a
            script with its data beside it.
        format: ``"html"``, ``"markdown"``, ``"json"``, ``"junit"`` or ``"r_script"``, whatever the
            suffix.
        row_level: Put single people's values into HTML, Markdown and JUnit too.
        command: The command that runs the checks again, for the report to show.
        coverage: That of a result of ``verify``, ``watch`` or ``compare``, so that the report says
            what was left out.

    Example:
        >>> import rparity
        >>> acids = rparity.load_data("builtin:periodontitis")
        >>> reports = [rparity.check("shapiro", acids, x=x, name=x) for x in ("epa", "dha")]
        >>> rparity.harness.write_report(reports, "normality.md")
    """
    from ...methods.core.errors import InputError
    from ..base.files import write_atomically

    format = format or SUFFIXES.get(Path(path).suffix.lower())
    if format not in SUFFIXES.values():
        raise InputError(f"{path}: a report's name must end in one of {', '.join(SUFFIXES)}.")
    if format == "r_script":
        import_module(".rscript", __package__).write_r_script(reports, Path(path))
        return
    render = getattr(import_module(f".{format}", __package__), f"render_{format}")
    write_atomically(path, render(reports, Presentation(row_level, command, coverage)))
