"""The options and the output that every checking command has."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from ..model.findings import Findings

_Command = TypeVar("_Command", bound=Callable[..., Any])
_FILE = click.Path(dir_okay=False, path_type=Path)

mode_option = click.option(
    "--mode",
    type=click.Choice(["live", "record", "replay"]),
    default="live",
    help="Run R (the default), run R and store its answers, or use stored answers without R.",
)
r_script_option = click.option(
    "--r-script", type=_FILE, help="Write a plain R script, with its data beside it."
)


def fail_on_option(default: str | None) -> Callable[[_Command], _Command]:
    """With no default, each case keeps its own."""
    return click.option(
        "--fail-on",
        type=click.Choice(["any", "material", "conclusion"]),
        default=default,
        help=f"The least severe difference that fails. By default, {default or 'any'}.",
    )


def report_options(command: _Command) -> _Command:
    """Add ``verbose``, ``row_level`` and a path for each format."""
    for option in (
        click.option("--row-level", is_flag=True, help="Let reports show values of single rows."),
        click.option("--junit", type=_FILE, help="Write a JUnit XML report."),
        click.option("--markdown", type=_FILE, help="Write a Markdown report."),
        click.option("--html", type=_FILE, help="Write a self-contained HTML report."),
        click.option("--json", type=_FILE, help="Write a JSON report."),
        click.option("--verbose", "-v", is_flag=True, help="Show every quantity and routine note."),
    ):
        command = option(command)
    return command


def write_reports(
    reports: Sequence[Findings], files: Mapping[str, Path | None], **presentation: Any
) -> None:
    """Write each format that was given a path."""
    from ..report.formats import write_report

    for format, path in files.items():
        if path:
            write_report(reports, path, format, **presentation)
            click.echo(f"Wrote {path}.", err=True)


def paint(text: str, report: Findings) -> str:
    """Colour a verdict."""
    colour = "green" if report.ok else "yellow" if report.verdict == "inconclusive" else "red"
    return click.style(text, fg=colour, bold=True)
