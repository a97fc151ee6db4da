"""Lay out two tables, vectors or single values as columns, and pair those."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ...base.labels import is_unlabelled
from ...base.pairing import paired_names
from ...base.spelling import respellings
from ...base.values import label_text
from .columns import MOST_TERMS

ROW_NAME, VALUE = "(row name)", "value"
_SUMMARY = {
    "min": "Min.",
    "25%": "1st Qu.",
    "50%": "Median",
    "mean": "Mean",
    "75%": "3rd Qu.",
    "max": "Max.",
}


@dataclass
class Side:
    """One side's columns, among them those that its index holds."""

    columns: dict[str, pd.Series]
    rows: int
    labels: list[str] = field(default_factory=list)
    """The columns that label the rows."""
    unnamed: list[str] = field(default_factory=list)
    """The columns whose names nobody chose, as those of a vector or a bare matrix."""


@dataclass(frozen=True)
class Layout:
    """The two sides, with each shared column under one name."""

    python: Side
    r: Side
    shared: list[str]
    by_position: bool
    """A vector or a matrix has no labels, so its order is its meaning."""
    alignments: list[str]
    unchecked: list[str]
    people: dict[str, str]
    """For each column that is headed by a person, and so is known by a number: its heading."""


def lay_out(python: Any, r: Any, people_among: Callable[[list[str]], set[str]]) -> Layout:
    """Pair columns by name; and those that have none of their own, by what is left."""
    is_set = isinstance(python, frozenset)
    python, r, omitted = _as_summaries(python, r)
    if (
        isinstance(python, pd.DataFrame)
        and "PR(>F)" in python
        and "Pr(>F)" in getattr(r, "columns", ())
    ):
        python = python.rename(index={"Residual": "Residuals"}, columns={"F": "F value"})
    python, r = _with_numbers_as_labels(pd.Series(list(python)) if is_set else python, r)
    ours, theirs = _side(_with_row_names_of(python, r)), _side(r)
    names = paired_names(*([x for x in s.columns if x not in s.unnamed] for s in (ours, theirs)))

    def left(side: Side) -> list[str]:
        taken = set(names if side is ours else names.values())
        return [name for name in side.columns if name not in taken]

    names |= respellings(*([x for x in left(s) if x not in s.unnamed] for s in (ours, theirs)))
    for side, other in ((ours, theirs), (theirs, ours)):
        if ROW_NAME in left(side) and (partner := _labels_like(side, other, left(other))):
            names |= {ROW_NAME: partner} if side is ours else {partner: ROW_NAME}
    own, others = ([x for x in left(s) if x not in s.labels] for s in (ours, theirs))
    if len(own) == len(others) and ({*own} <= {*ours.unnamed} or {*others} <= {*theirs.unnamed}):
        names |= dict(zip(own, others, strict=True))
    labelled = any(x in names for x in ours.labels) or any(
        x in names.values() for x in theirs.labels
    )
    by_position = not (labelled or is_set) and any(
        s.unnamed and not s.labels for s in (ours, theirs)
    )
    spare = [
        (side, name)
        for side in (ours, theirs)
        for name in left(side)
        if name in side.labels and (by_position or name == ROW_NAME)
    ]
    for side, name in spare:
        del side.columns[name]
    unchecked = ["the row names that only one side has"] * (bool(spare) and ours.rows > 1)
    unchecked += omitted
    people = people_among([*ours.columns, *theirs.columns]) - {ROW_NAME}
    respelled = [
        f"{a} with {b}"
        for a, b in names.items()
        if a != b and not {a, b} & {ROW_NAME, *ours.unnamed, *theirs.unnamed, *people}
    ]
    shared = _share_names(ours, theirs, names)
    alignments = [f"Columns were paired: {', '.join(respelled)}."] * bool(respelled)
    headings = (x for x in ours.columns | theirs.columns if x in people)
    numbered = {x: f"(person {at})" for at, x in enumerate(headings, 1)}
    for side in (ours, theirs):
        side.columns = {numbered.get(x, x): column for x, column in side.columns.items()}
        side.labels = [numbered.get(x, x) for x in side.labels]
    shared = [numbered.get(x, x) for x in shared]
    hidden = {number: x for x, number in numbered.items()}
    return Layout(ours, theirs, shared, by_position, alignments, unchecked, hidden)


def _as_summaries(python: Any, r: Any) -> tuple[Any, Any, list[str]]:
    """Pair pandas' ``describe`` with R's ``summary``, and name the figures that only one has."""
    sides = (python, list(_SUMMARY)), (r, list(_SUMMARY.values()))
    if not all(
        isinstance(x, pd.Series) and len(x) < 9 and {*own} <= {*x.index} for x, own in sides
    ):
        return python, r, []
    omitted = [str(label) for x, own in sides for label in x.index if label not in own]
    return python[list(_SUMMARY)].rename(_SUMMARY), r[list(_SUMMARY.values())], omitted


def _with_numbers_as_labels(python: Any, r: Any) -> tuple[Any, Any]:
    """Row numbers are labels if both sides have the same ones, which no filter leaves."""
    both, tables = (python, r), pd.Series | pd.DataFrame
    if not all(isinstance(x, tables) and 0 < len(x) <= MOST_TERMS for x in both):
        return both
    if not any(x.index.dtype.kind == "i" and x.index.name is None for x in both):
        return both
    ours, theirs = ([*map(label_text, x.index)] for x in both)
    if python.index.dtype.kind == r.index.dtype.kind:
        # Both may only count their rows, so the numbers serve only where nothing else can.
        kinds = {dtype.kind for dtype in pd.DataFrame(python).dtypes}
        if kinds != {"f"} or set(ours) == set(map(str, range(len(ours)))):
            return both
        if is_unlabelled(r.index):
            theirs = [str(at + 1) for at in range(len(r))]
    if set(ours) != set(theirs):
        return both
    return (
        python.set_axis(pd.Index(ours, name=python.index.name)),
        r.set_axis(pd.Index(theirs, name=r.index.name)),
    )


def _with_row_names_of(python: Any, r: Any) -> Any:
    """Take R's row names where Python's only spell them otherwise: 0.25 as 25%, a_b as a.b."""
    tables = pd.Series | pd.DataFrame
    if not (isinstance(python, tables) and isinstance(r, tables)) or len(r) > MOST_TERMS:
        return python
    if is_unlabelled(python.index) or python.index.nlevels > 1 or r.index.dtype.kind != "O":
        return python

    def plain(label: Any) -> str:
        text = label_text(label)
        if re.fullmatch(r"\d+(\.\d+)?%", text):
            return label_text(float(text[:-1]) / 100)
        return re.sub(r"(?<=[A-Za-z])[._](?=\w)", "_", text)

    known, own = {plain(label): label for label in r.index}, list(map(plain, python.index))
    if not len(known) == len(own) == len(r) or known.keys() != set(own):
        return python
    return python.set_axis(pd.Index([known[label] for label in own], name=python.index.name))


def _share_names(ours: Side, theirs: Side, names: dict[str, str]) -> list[str]:
    """Give each pair Python's name, unless only R's says something."""
    taken = {*ours.columns, *theirs.columns}
    chosen = {
        a: b if a in (ROW_NAME, VALUE) and b not in ours.columns else a for a, b in names.items()
    }
    for side, renamed in ((ours, chosen), (theirs, {b: chosen[a] for a, b in names.items()})):
        clashes = (taken & set(renamed.values())) - renamed.keys()
        side.columns = {
            renamed.get(x, f"{x} (unpaired)" if x in clashes else x): column
            for x, column in side.columns.items()
        }
        side.labels = [renamed.get(x, x) for x in side.labels]
    paired = set(chosen.values())
    return [name for name in ours.columns if name in paired]


def _labels_like(side: Side, other: Side, free: list[str]) -> str | None:
    """Return the other side's column that stands for this side's row names."""
    if labels := [name for name in free if name in other.labels]:
        return labels[0] if len(labels) == 1 else None
    own = set(map(label_text, side.columns[ROW_NAME][:1000]))
    candidates = (name for name in free if name not in other.unnamed)
    return next((x for x in candidates if own & {*map(label_text, other.columns[x][:1000])}), None)


def _side(value: Any) -> Side:
    if not isinstance(value, pd.Series | pd.DataFrame):
        value = pd.DataFrame(value) if np.ndim(value) == 2 else pd.Series(np.ravel(value))
    if isinstance(value, pd.Series):
        side = Side({VALUE: value}, len(value), unnamed=[VALUE])
    else:
        bare = is_unlabelled(value.columns)
        side = Side({}, len(value))
        for at, (label, column) in enumerate(value.items(), 1):
            name = str(at) if bare else _column_name(label)
            side.columns[name if name not in side.columns else f"{name} ({at})"] = column
        side.unnamed = list(side.columns) if bare else []
    index = value.index
    for level, label in enumerate(index.names):
        labels = index.get_level_values(level)
        name = label_text(label) if label is not None else ROW_NAME + f" {level}" * bool(level)
        # The numbers that a filter leaves on the rows mean nothing.
        if label is None and index.nlevels == 1 and labels.dtype.kind == "i":
            continue
        if name in side.columns:
            name = ROW_NAME
        side.columns = {name: pd.Series(labels), **side.columns}
        side.labels.append(name)
    return side


def _column_name(label: Any) -> str:
    parts = label if isinstance(label, tuple) else (label,)
    return "_".join(filter(None, map(label_text, parts)))
