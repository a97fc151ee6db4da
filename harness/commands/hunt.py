"""``rparity hunt``."""

import sys
from pathlib import Path

import click

from .status import Status


@click.command()
@click.argument("method")
@click.option(
    "--python",
    default="default",
    metavar="SIDE",
    help="As in a case file: native, a library's name, or file.py:function.",
)
@click.option("--examples", type=click.IntRange(1), default=200, help="The most to try (200).")
@click.option("--seed", type=int, help="By default a fresh one, which is printed.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write the smallest data, a case file, and plain .py and .R scripts here.",
)
@click.option("--well-posed", is_flag=True, help="Leave out ties, missing values and the like.")
def hunt(
    method: str, python: str, examples: int, seed: int | None, out: Path | None, well_posed: bool
) -> None:
    """Generate data for METHOD until Python and R disagree, then shrink it.

    \b
    Exit status:
      0  no disagreement
      1  one was found
      2  bad input or usage
      3  too few examples ran to tell
    """
    from ... import reference

    reference.prewarm()

    from ..hunting import search
    from ..strategies import AWKWARD

    awkward = () if well_posed else AWKWARD
    outcome = search.hunt(method, python, examples=examples, seed=seed, out=out, awkward=awkward)
    click.echo(outcome)
    if outcome.failed:
        sys.exit(Status.SIDE_FAILED)
    sys.exit(Status.AS_EXPECTED if outcome.ok else Status.UNEXPECTED_VERDICT)
