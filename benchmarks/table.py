"""The benchmark table, in Markdown."""

from collections.abc import Iterable

from .measure import Measurement

HEADER = (
    "| Method | Rows | rparity | R | Best library | Ratio | Target | Peak MB | Against R |\n"
    "|---|--:|--:|--:|---|--:|---|--:|---|"
)


def table(measurements: Iterable[Measurement]) -> str:
    """Return the table, with the rows furthest from their targets first."""
    return "\n".join([HEADER, *map(row, sorted(measurements, key=lambda each: each.headroom))])


def row(each: Measurement) -> str:
    """Return one row."""
    libraries = {name: seconds for name, seconds in each.peers.items() if name != "R"}
    best = min(libraries, key=libraries.__getitem__, default=None)
    by_floor = each.floor is not None and each.ratio < each.target
    target = f"under {duration(each.floor or 0)}" if by_floor else f"{each.target:,.0f}x"
    cells = (
        each.name,
        f"{each.rows:,}",
        duration(each.seconds),
        ("~" if each.r_estimated else "") + duration(each.peers["R"]),
        f"{best} {duration(libraries[best])}" if best else "",
        f"{each.ratio:,.{0 if each.ratio >= 10 else 1 if each.ratio >= 1 else 2}f}x",
        target if each.headroom >= 1 else f"**missed** {target}",
        f"{each.megabytes:,.{int(each.megabytes < 10)}f}",
        each.verdict or "not run",
    )
    return f"| {' | '.join(cells)} |"


def duration(seconds: float) -> str:
    """Print a time in the unit that suits it."""
    if seconds < 0.9995:
        return f"{seconds * 1000:.3g} ms"
    if seconds < 999:
        return f"{seconds:.3g} s"
    hours = seconds / 3600
    return f"{hours:.3g} h" if hours < 999 else f"{hours:,.0f} h"
