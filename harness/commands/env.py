"""``rparity env``: show, install or repair the R environment."""

import sys

import click

from .status import Status


@click.command()
@click.argument("action", type=click.Choice(["show", "install", "repair"]), default="show")
@click.argument("packages", nargs=-1)
def env(action: str, packages: tuple[str, ...]) -> None:
    """Show, install or repair the R environment.

    R and its packages install themselves on first use. To do that ahead of time, `install` takes
    the names of R packages, or `all` for those of every method. `repair` builds it again.
    """
    from ... import reference

    if packages and action != "install":
        raise click.UsageError(f"Only `install` takes packages, not `{action}`.")
    try:
        if action == "install":
            if "all" in packages:
                reference.install("all")
            reference.install([name for name in packages if name != "all"])
        elif action == "repair":
            reference.repair()
        click.echo(reference.status())
    except ValueError as error:
        raise click.UsageError(str(error)) from None
    except reference.RFailure as failure:
        click.echo(f"Error: {failure}", err=True)
        sys.exit(Status.SIDE_FAILED)
