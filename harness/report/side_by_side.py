"""A case's values as a paper sets them out: a row for each term, with the two sides adjacent."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..base.numbers import show_number
from ..base.values import axes
from ..catalogue.declaration import Kind
from ..model.findings import Findings, QuantityReport
from .blocks import Table
from .frame import quantity_cells
from .words import capitalised, is_interval, quantity_title, sides

_MOST_ROWS, _WORST_ROWS = 40, 12
_MOST_COLUMNS = 10
_WIDTH = 5  # Pairs of numbers that fit across a sheet. An interval is two.
_FIRST = ("coef", "estimate", "se", "conf_int", "p")
_DIGITS, _MOST_DIGITS = 4, 15
_ABSENT = "\u2014"


@dataclass(frozen=True)
class _Column:
    """A heading, and for each row the positions of one cell, or of an interval's two."""

    title: str
    cells: dict[str, Any]
    at: dict[str, list[int]]

    @property
    def width(self) -> int:
        return max(map(len, self.at.values()), default=1)

    def excess(self, row: str) -> float:
        return max((self.cells["excess"][i] for i in self.at.get(row, ())), default=0.0)

    def entry(self, row: str, other: str) -> tuple[str, str, str]:
        """Return the two texts, and their verdict."""
        at = self.at.get(row, ())
        verdicts = [self.cells["verdict"][i] for i in at]
        texts = [
            shown_apart(
                self.cells["r"][i], self.cells[other][i], other != "python" or x == "differ"
            )
            for i, x in zip(at, verdicts, strict=True)
        ]
        r, ours = (
            f"({', '.join(each)})"
            if len(each) > 1 and set(each) != {_ABSENT}
            else "".join(each[:1])
            for each in list(zip(*texts, strict=True)) or [(), ()]
        )
        if other != "python":
            return r, ours, ""
        return ours, r, next((x for x in ("differ", "inconclusive") if x in verdicts), "")


def value_tables(report: Findings, shown: Iterable[QuantityReport]) -> list[Table]:
    """Return Python beside R, the table of estimates first."""
    return list(_tables(report, shown, "python", sides(report)))


def default_tables(report: Findings, shown: Iterable[QuantityReport]) -> list[Table]:
    """Return R as it was compared beside R's default, where that is outside the tolerance."""
    off = (each for each in shown if not each.default_agrees)
    return list(_tables(report, off, "r_default", ("R, as compared", "R's default")))


def shown_apart(one: Any, other: Any, differ: bool) -> tuple[str, str]:
    """Print two cells as a paper would or, if they differ, with the digits that show it."""
    digits = _DIGITS
    if differ and isinstance(one, float) and isinstance(other, float) and one != other:
        apart = (n for n in range(1, _MOST_DIGITS) if f"{one:.{n}g}" != f"{other:.{n}g}")
        digits = max(digits, next(apart, _MOST_DIGITS) + 1)
    return _text(one, digits), _text(other, digits)


def _text(cell: Any, digits: int) -> str:
    if cell is None:
        return _ABSENT
    if not isinstance(cell, float) or not np.isfinite(cell) or not cell % 1:
        return show_number(cell)
    if 100 <= abs(cell) < 1e9:
        digits = max(digits, len(str(int(abs(cell)))) + 2)
    return f"{cell:#.{digits}g}"


def _tables(
    report: Findings, shown: Iterable[QuantityReport], other: str, names: tuple[str, str]
) -> Iterator[Table]:
    """Quantities with the same labels share a table. Single figures are the rows of one."""
    groups: dict[frozenset[str], list[_Column]] = {}
    matrices: list[Table] = []
    singles: list[_Column] = []
    order = {name: at for at, name in enumerate(_FIRST)}
    for each in sorted(shown, key=lambda each: order.get(each.name, len(order))):
        title = quantity_title(report, each.name)
        title = capitalised(title) if report.method else title
        columns, cut = _columns(each, title)
        if len(columns) == 1 and columns[0].title == title:
            labels = frozenset(columns[0].at)
            (singles if labels == {""} else groups.setdefault(labels, [])).append(columns[0])
        else:
            matrices += [
                replace(x, footnote=x.footnote + cut) for x in _laid(title, columns, other, names)
            ]
    for columns in groups.values():
        yield from _laid("", columns, other, names)
    if singles:
        entries = [(each.title, *each.entry("", other)) for each in singles]
        rows, verdicts = [x[:3] for x in entries], [("", x[3], x[3]) for x in entries]
        yield Table("", ["", *names], rows, [False, True, True], verdicts)
    yield from matrices


def _columns(judged: QuantityReport, title: str) -> tuple[list[_Column], str]:
    """Return a quantity's columns, and a sentence if some are left out."""
    frame = quantity_cells(judged)
    cells = {name: column.to_list() for name, column in frame.items()}
    position = {label: i for i, label in enumerate(cells["label"])}
    given = [axes(side) for side in (judged.r, judged.python) if side is not None]
    dimensions = {len(each) for each in given}
    if dimensions != {2}:
        is_pair = is_interval(judged) and len(position) == 2
        at = {"": [0, 1]} if is_pair else {label: [i] for label, i in position.items()}
        return [_Column(title, cells, at)] * bool(at), ""
    rows, columns = ([*dict.fromkeys(x for each in given for x in each[axis])] for axis in (0, 1))
    if judged.quantity.rule.kind is Kind.MONTE_CARLO:  # Each sampler has its own diagnostics.
        columns = [x for x in columns if all(x in each[1] for each in given)]

    def column(heading: str, labels: Sequence[str]) -> _Column:
        found = ((row, (position.get(f"{row}, {x}") for x in labels)) for row in rows)
        return _Column(heading, cells, {x: [i for i in at if i is not None] for x, at in found})

    if is_interval(judged) and len(columns) == 2:
        return [column(title, columns)], ""
    whole = [column(str(each), [each]) for each in columns]
    if len(whole) <= _MOST_COLUMNS:
        return whole, ""
    kept = _furthest([max(map(each.excess, rows), default=0.0) for each in whole], _WIDTH)
    return [whole[i] for i in kept], f" Of {len(whole):,} columns, the {_WIDTH} furthest apart."


def _laid(
    title: str, columns: Sequence[_Column], other: str, names: tuple[str, str]
) -> Iterator[Table]:
    """Yield as many tables as it takes to fit the columns across a sheet."""
    parts: list[list[_Column]] = []
    for column in columns:
        if not parts or sum(each.width for each in parts[-1]) + column.width > _WIDTH:
            parts.append([])
        parts[-1].append(column)
    for part in parts:
        labels, footnote = list(part[0].at), ""
        if len(labels) > _MOST_ROWS:
            footnote = f"Of {len(labels):,} rows, the {_WORST_ROWS} furthest apart."
            excess = [max(each.excess(row) for each in part) for row in labels]
            labels = [labels[i] for i in _furthest(excess, _WORST_ROWS)]
        entries = [[each.entry(row, other) for each in part] for row in labels]
        yield Table(
            title,
            ["", *names * len(part)],
            [
                [str(label), *(text for each in row for text in each[:2])]
                for label, row in zip(labels, entries, strict=True)
            ],
            [False, *[True] * (2 * len(part))],
            [["", *(each[2] for each in row for _ in names)] for row in entries],
            [each.title for each in part],
            footnote,
        )


def _furthest(excess: Sequence[float], count: int) -> list[int]:
    return sorted(pd.Series(excess).nlargest(count).index)
