"""Time whole commands, each in a process of its own."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import click

from rparity.reference.environment.runtime import runtime

RPARITY = (sys.executable, "-m", "rparity.harness")


@contextmanager
def scratch_folder() -> Iterator[None]:
    """Work in an empty folder, with bytecode kept as it is after an install by pip.

    Without bytecode the libraries take twice as long to import, which flatters every ratio.
    """
    with TemporaryDirectory() as folder, TemporaryDirectory() as bytecode, chdir(folder):
        where = os.environ.get("PYTHONPYCACHEPREFIX", bytecode)
        with mock.patch.dict(os.environ, PYTHONDONTWRITEBYTECODE="", PYTHONPYCACHEPREFIX=where):
            yield


def seconds(command: Sequence[str | Path], status: int = 0, /, **environment: str) -> float:
    """Return how long a command takes. It must end with this status."""
    started = time.perf_counter()
    ran = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    if ran.returncode != status:
        raise click.ClickException(f"{command} failed:\n{ran.stdout[-3000:]}{ran.stderr[-3000:]}")
    return time.perf_counter() - started


def seconds_in_r(script: str) -> float:
    """Return how long plain R takes over a script."""
    r = runtime()
    return seconds([r.prefix / "bin/Rscript", "--vanilla", script], **r.variables())
