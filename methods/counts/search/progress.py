"""Show a long search's progress on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def unseen(fits: int) -> None:
    """Show nothing."""


@contextmanager
def counting_fits(show: bool | None, total: int | None) -> Iterator[Callable[[int], None]]:
    """Yield a function to call with each batch's number of fits. The display goes when it ends."""
    if not (sys.stderr is not None and sys.stderr.isatty() if show is None else show):
        yield unseen
        return
    from rich import progress
    from rich.console import Console

    clock = progress.TimeRemainingColumn() if total else progress.TimeElapsedColumn()
    columns = "Searching", progress.BarColumn(), "{task.completed:,.0f} fits", clock
    console = Console(stderr=True, force_terminal=True)
    with progress.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=total)
        yield lambda fits: bar.advance(task, fits)
