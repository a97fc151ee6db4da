"""Judge each column of two matched tables as a quantity, and their rows as another."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ....methods.core.arrays import Floats, Ints
from ....methods.core.errors import InputError, listed, suggestion
from ...catalogue.declaration import Kind, Quantity, Rule
from ...model.findings import QuantityReport
from ...model.tolerance import Tolerance
from ..divisor import divisor_ratios
from ..quantity import P_NAME, Standard, compare_quantity
from .columns import MOST_TERMS, TERM, Column
from .matched import Matched
from .precision import Precision, is_flag, precision_of, rounds_to
from .zeros import zero_limits

ROWS = "(rows)"
_MOST_KEPT, _EXAMPLES = 1000, 5


@dataclass
class TableComparison:
    """Each quantity's verdict. That of a long column holds only its worst cells."""

    matched: Matched
    quantities: dict[str, QuantityReport] = field(default_factory=dict)
    failing: dict[str, Ints] = field(default_factory=dict)
    """For each column that differs, all of its failing places among the paired rows."""
    rounded: dict[str, tuple[int, Precision]] = field(default_factory=dict)
    """The columns that a file has rounded: on which side, and how far."""
    zeros: dict[str, None] = field(default_factory=dict)
    """The columns with cells that agree only as zeros."""

    @property
    def alignments(self) -> Iterator[str]:
        """Say how rows were matched, and at what precision."""
        matched = self.matched
        if key := matched.rows.key:
            yield f"Rows were matched on {', '.join(key)}."
        elif matched.rows.count > 1:
            yield (
                "Rows were matched by position, since one side has no labels."
                if matched.layout.by_position
                else "No columns identify the rows, so they were matched on all their values."
            )
        yield from matched.layout.alignments
        for name, (side, unit) in matched.units.items():
            yield f"{matched.paired.sides[side]}'s {name} has no unit, and was taken as {unit}."
        if self.zeros:
            yield f"Some cells of {listed(self.zeros)} are zero but for rounding."
        for side, precision in dict.fromkeys(self.rounded.values()):
            names = [name for name, each in self.rounded.items() if each == (side, precision)]
            yield (
                f"{matched.paired.sides[side]} has {listed(names)} rounded to {precision}, "
                "and was compared at that precision."
            )


def compare_tables(matched: Matched, overrides: Mapping[str, Tolerance]) -> TableComparison:
    """Compare every shared column. A tolerance named "" is for all that have none of their own."""
    layout, comparison = matched.layout, TableComparison(matched)
    for name in overrides.keys() - {"", *layout.shared}:
        raise InputError(
            f"[tolerance] names {name!r}, which is not a column of {matched.paired.name} on both "
            f"sides. {suggestion(name, layout.shared)}"
        )
    sizes = [matched.rows.count, *map(len, matched.paired.earlier.values())]
    # Only where N is this large can the tolerance pass N for N - 1.
    divisors = tuple(divisor_ratios(n for n in sizes if n > 5000))
    of_a_model = _is_of_a_model(matched)
    if _is_table(matched) or layout.python.rows != layout.r.rows:
        comparison.quantities[ROWS] = _judge_rows(matched)

    def judge(name: str) -> None:
        override = overrides.get(name) or overrides.get("")
        standard = Standard(False, {name: override} if override else {}, divisors)
        _judge_column(comparison, name, standard, of_a_model)

    for name in layout.shared:
        judge(name)
    # A lone finer cell may be a changed one, unless other columns show the file to be rounded.
    for name in list(comparison.failing) if comparison.rounded else ():
        judge(name)
    for side, title in zip(matched.sides, matched.paired.sides, strict=True):
        for name in (each for each in side.columns if each not in layout.shared):
            comparison.quantities[name] = _finding(name, f"only {title} has this column")
    for name, heading in layout.people.items():
        judged = comparison.quantities[name]
        if judged.verdict == "differ":
            examples = tuple(f"{x} of {heading}" for x in judged.examples) or (heading,)
            comparison.quantities[name] = replace(judged, examples=examples)
    return comparison


def _is_table(matched: Matched) -> bool:
    return any(isinstance(x, pd.DataFrame) for x in (matched.paired.python, matched.paired.r)) or (
        not matched.layout.by_position
    )


def _finding(name: str, problem: str) -> QuantityReport:
    quantity = Quantity(name, Rule(Kind.EXACT))
    tolerance = Standard(False).tolerance(name, Kind.EXACT)
    return QuantityReport(quantity, "differ", None, None, tolerance, problem=problem)


def _judge_rows(matched: Matched) -> QuantityReport:
    rows, problems, examples = matched.rows, [], []
    for side, title in enumerate(matched.paired.sides):
        if count := len(rows.alone[side]):
            problems.append(f"{count:,} row{'s are' if count > 1 else ' is'} only in {title}")
            examples += [f"{x} (only in {title})" for x in _examples(matched, side, rows.alone)]
        if count := len(rows.repeated[side]):
            problems.append(f"{title} has {count:,} duplicate key{'s' * (count > 1)}")
            examples += [
                f"{x} (duplicate in {title})" for x in _examples(matched, side, rows.repeated)
            ]
    ours, theirs = (float(side.rows) for side in matched.sides)
    quantity = Quantity(ROWS, Rule(Kind.EXACT), bookkeeping=True)
    judged = compare_quantity(quantity, ours, {ROWS: theirs}, Standard(False))
    if not problems:
        return judged
    return replace(judged, verdict="differ", problem="; ".join(problems), examples=tuple(examples))


def _examples(matched: Matched, side: int, rows: tuple[Ints, Ints]) -> list[str]:
    return list(matched.labels(side, rows[side][:3]))


def _judge_column(
    comparison: TableComparison, name: str, standard: Standard, of_a_model: bool
) -> None:
    matched = comparison.matched
    written = ours, theirs = matched.column(name)
    is_number = ours.kind in ("number", "duration")
    unequal = np.flatnonzero(~ours.equals(theirs))
    if is_number and len(unequal):
        ours, theirs = _at_files_precision(comparison, name, ours, theirs)
    rule = _rule(name, theirs, of_a_model) if is_number else Rule(Kind.EXACT)
    # A lone number is a result. Anything else may be a person's.
    is_single = not _is_table(matched) and len(ours) == 1
    quantity = Quantity(name, rule, row_level=not (is_single and ours.kind == "number"))

    def judged(rows: Ints, labels: pd.Index | None = None) -> QuantityReport:
        python, r = (side.take(rows).values(labels) for side in (ours, theirs))
        zero = None
        if is_number and len(unequal):
            zero = zero_limits(matched, name, ours.cells, theirs.cells, rows)
            if ((np.abs(r) <= zero) & (np.abs(python - r) <= zero) & (python != r)).any():
                comparison.zeros[name] = None
        if is_single:
            python, r = python.iloc[0], r.iloc[0]
            zero = None if zero is None else zero.reshape(())
        return compare_quantity(quantity, python, {name: r}, standard, zero=zero)

    failing = worst = unequal
    if is_number and len(unequal):
        first = judged(unequal)
        assert first.failing is not None
        assert first.excess is not None
        failing = unequal if first.problem else unequal[first.failing.ravel()]
        if len(unequal) > _MOST_KEPT:
            worst = unequal[np.argpartition(-first.excess, _MOST_KEPT)[:_MOST_KEPT]]
    kept = np.sort(worst[:_MOST_KEPT]) if len(worst) else np.arange(min(len(ours), _EXAMPLES))
    kept = np.arange(len(ours)) if len(ours) <= _MOST_KEPT else kept
    report = judged(kept, matched.paired_labels(kept))
    if name in comparison.rounded and not len(failing):
        report = replace(report, digits=_digits(written[0].cells, written[1].cells))
    comparison.failing.pop(name, None)
    if len(failing):
        comparison.failing[name] = failing
    comparison.quantities[name] = replace(
        report,
        verdict="differ" if len(failing) else "agree",
        compared=len(ours) - int((ours.missing & theirs.missing).sum()),
        rows=None if is_single else len(ours),
        rows_differing=len(failing),
        examples=() if is_single else tuple(matched.paired_labels(failing[:_EXAMPLES])),
    )


def _rule(name: str, theirs: Column, of_a_model: bool) -> Rule:
    """A table of a model's terms is as exact as its optimiser, but for any counts in it."""
    is_p = bool(P_NAME.search(name)) and not ((theirs.cells < 0) | (theirs.cells > 1)).any()
    if of_a_model and (np.nan_to_num(theirs.cells, posinf=0, neginf=0) % 1).any():
        return Rule(Kind.OPTIMISED, _tail_scale if is_p else None, conclusion="p" if is_p else None)
    return Rule(Kind.USER, conclusion="p" if is_p else None)


def _tail_scale(p: pd.Series, _: object) -> Floats:
    """A relative error in z grows by z squared in its p-value."""
    return np.asarray(p * -2 * np.log(np.clip(p, 1e-300, 1)))


def _is_of_a_model(matched: Matched) -> bool:
    if matched.rows.count > MOST_TERMS:
        return False
    for name in matched.layout.shared:
        labels = matched.layout.r.columns[name].dropna()
        if labels.dtype.kind == "O" and len(labels):
            texts = set(map(str, labels))
            if any(map(TERM.search, texts)) or (
                "term" in name.lower() and texts <= set(matched.paired.terms)
            ):
                return True
    return False


def _at_files_precision(
    comparison: TableComparison, name: str, ours: Column, theirs: Column
) -> tuple[Column, Column]:
    """Round the finer side as a file has rounded the other."""
    columns = [ours, theirs]
    for side, written in enumerate(comparison.matched.paired.written):
        coarse, fine = columns[side].cells, columns[1 - side].cells
        precision = None if written is None else precision_of(coarse, written.get(name, 0))
        if precision is None or is_flag(coarse, precision):
            continue
        rounded = rounds_to(fine, coarse, precision)
        with np.errstate(invalid="ignore", over="ignore"):
            count = int((rounded & (np.abs(fine - coarse) > 1e-12 * np.abs(coarse))).sum())
        present = int(np.isfinite(coarse).sum())
        shown = (side, precision) in comparison.rounded.values()
        # Whole numbers are more often counts than rounded values.
        least = max(present // 2 + 1, 2) if precision.decimals == 0 else 1 if shown else 2
        if count >= least or (count == len(coarse) == 1 and precision.decimals != 0):
            comparison.rounded[name] = side, precision
            columns[1 - side] = Column(ours.kind, np.where(rounded, coarse, fine))
            break
    return columns[0], columns[1]


def _digits(ours: Floats, theirs: Floats) -> float:
    with np.errstate(all="ignore"):
        errors = np.nan_to_num(np.abs(ours - theirs) / np.fmax(np.abs(ours), np.abs(theirs)))
    return float(-np.log10(np.clip(errors.max(), 1e-15, 1))) + 0.0
