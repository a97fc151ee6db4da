"""The ``rparity`` command."""

import atexit
import gc
import io
import sys
from typing import Any

import click

from ..methods.core.errors import InputError
from .commands.check import check
from .commands.compare import compare
from .commands.env import env
from .commands.hunt import hunt
from .commands.list import list_command
from .commands.status import Status
from .commands.verify import verify


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        # Redirected output is in cp1252 on Windows, which cannot spell every column's name.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        # Left to click, bad input would end in a traceback, and Ctrl-C with the status of "differ".
        try:
            return super().invoke(ctx)
        except InputError as error:
            click.echo(f"Error: {error}", err=True)
            sys.exit(Status.BAD_INPUT)
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            sys.exit(Status.INTERRUPTED)


@click.group(
    cls=_Commands,
    commands=[verify, compare, check, hunt, list_command, env],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="rparity")
def main() -> None:
    """Run an analysis in Python and in R, and learn whether the numbers agree, and if not, why.

    Try: rparity check builtin:demo
    """
    # The libraries make a million objects that never die. Left alone, Python searches them for
    # garbage many times while importing, and again as it exits: a fifth of a short check.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
