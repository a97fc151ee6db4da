"""The watcher inside a script's process or a notebook's kernel."""

import atexit
import os
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any

import wrapt

from ..capturing.capture import Watcher, intercepting
from ..capturing.sampling import Captured
from .foresight import methods_named
from .spool import Spool

_OPEN = ExitStack()


def start(spool: str, notebook: str = "", cells: Sequence[tuple[int, int]] = ()) -> None:
    """Send the methods that the code names, each captured call, and at exit each site's count.

    ``cells`` gives, for each cell that is run, its place in the notebook and the number of blank
    lines that open it, which IPython drops.
    """
    outbox, process = Spool(Path(spool)), os.getpid()

    def send(call: Captured) -> None:
        place = call.location
        if place.cell and place.cell <= len(cells):
            cell, blank = cells[place.cell - 1]
            place = replace(place, file=notebook, cell=cell, line=place.line + blank)
        outbox.send(replace(call, location=place))

    watcher, libraries = Watcher(send), _OPEN.enter_context(intercepting())
    with suppress(OSError):  # Python itself says that it cannot read the script.
        code = Path(notebook or sys.argv[0]).read_text("latin-1")
        outbox.send(methods_named(code, libraries.describers.adapters))
    _OPEN.enter_context(watcher.watching())
    atexit.register(lambda: outbox.send(watcher.counts()) if os.getpid() == process else None)
    if not notebook:
        wrapt.register_post_import_hook(never_block, "matplotlib.pyplot")


def never_block(pyplot: Any) -> None:
    """A script may choose a backend with windows, and Agg warns that it has none."""
    pyplot.show = wraps(pyplot.show)(lambda *args, **kwargs: None)
