"""``rparity list``."""

import textwrap
from collections.abc import Iterable

import click


@click.command("list")
def list_command() -> None:
    """List the methods, the adapters, and the built-in data and cases."""
    from ...adapters import all_adapters
    from ...cases import BUILTIN_CASES, dataset_names, group_names
    from ..catalogue import FAMILIES, all_methods

    methods = list(all_methods())
    for family in dict.fromkeys(method.family for method in methods):
        _section(
            f"Methods: {FAMILIES.get(family, family)}",
            [(m.name, f"{m.summary} [R: {m.r_reference}]") for m in methods if m.family == family],
        )
    adapters = [(adapter.name, ", ".join(adapter.run)) for adapter in all_adapters()]
    native = ", ".join(method.name for method in methods if method.has_native)
    _section("Adapters (python = ...)", [("native", native), *adapters])
    _section("Simulated data (data = ...)", [(f"builtin:{name}", "") for name in dataset_names()])
    groups = [
        (
            f"builtin:{name}",
            ", ".join(sorted(p.stem for p in (BUILTIN_CASES / name).glob("*.toml"))),
        )
        for name in group_names()
    ]
    everything = ("builtin:all", "every group, but for the long runs")
    _section("Cases (rparity check builtin:GROUP, or builtin:GROUP/CASE)", [*groups, everything])


def _section(title: str, rows: Iterable[tuple[str, str]]) -> None:
    click.secho(title, bold=True)
    for name, text in rows:
        line = f"  {name:<24} {text}"
        click.echo(textwrap.fill(line, 100, subsequent_indent=" " * 27, break_on_hyphens=False))
    click.echo()
