"""Compare one quantity, cell by cell."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from ...methods.core.arrays import Flags, Floats
from ...methods.core.errors import listed
from ...methods.core.na import is_na
from ..base.values import Value, axes, cells, label_text
from ..catalogue.declaration import Kind, Quantity, Rule, Values
from ..model.findings import Cell, QuantityReport, Verdict
from ..model.tolerance import Tolerance, default_tolerance
from .divisor import common_ratio

_SMALLEST = 1e-300  # Below this, libraries differ only in when they underflow.
P_NAME = re.compile(r"(?i)(?<![a-z])(p|p.?val(ue)?s?|padj|pr\(.*)(?![a-z\d])")
_PIVOTS = {"sign": (0.0, "sign"), "p": (0.05, "side of 0.05"), "ratio": (1.0, "side of 1")}


@dataclass(frozen=True)
class Standard:
    """How strictly a case is judged."""

    native: bool
    overrides: Mapping[str, Tolerance] = field(default_factory=dict)
    divisors: tuple[tuple[str, float], ...] = ()
    """Ratios between the sides that are a difference, however near 1 they are."""

    def tolerance(self, name: str, kind: Kind) -> Tolerance:
        """Return the case's override for a quantity, or else the default for its kind."""
        return self.overrides.get(name) or default_tolerance(kind, native=self.native)


def compare_quantity(
    quantity: Quantity,
    python: Value,
    r_values: Values,
    standard: Standard,
    undetermined: Flags | None = None,
    zero: Floats | None = None,
) -> QuantityReport:
    """Judge Python's value, already under R's labels, against R's.

    ``zero`` gives, for each of R's cells, the size up to which it is only rounding error.
    """
    r = r_values[quantity.name]
    tolerance = standard.tolerance(quantity.name, quantity.rule.kind)
    report = QuantityReport(
        quantity, "differ", python, r, tolerance, quantity.name in standard.overrides
    )
    if len(axes(python)) != len(axes(r)):
        return replace(report, problem=f"Python gives {_shape(python)} and R {_shape(r)}")
    sampled = quantity.rule.kind is Kind.MONTE_CARLO
    # Each side's table of draws may have its own diagnostic columns.
    strict_axes = 1 if sampled else len(axes(r))
    problem = "; ".join(_label_problems(axes(python)[:strict_axes], axes(r)[:strict_axes]))
    if undetermined is None:
        undetermined = np.zeros(np.shape(r), dtype=bool)
    if zero is None or zero.shape != np.shape(r):
        zero = np.zeros(np.shape(r))
    for position in range(strict_axes):
        ours, theirs = axes(python)[position], axes(r)[position]
        if not ours.equals(theirs):
            shared = np.flatnonzero(theirs.isin(ours))
            python = python.take(ours.get_indexer(theirs[shared]), axis=position)
            r, undetermined = r.take(shared, position), undetermined.take(shared, position)
            zero = zero.take(shared, position)
    if sampled:
        report = _judge_draws(report, python, r, undetermined)
    else:
        report = _judge_cells(report, python, r, r_values, standard, undetermined, zero)
    return replace(report, verdict="differ", problem=problem) if problem else report


def _judge_cells(
    report: QuantityReport,
    python: Value,
    r: Value,
    r_values: Values,
    standard: Standard,
    undetermined: Flags,
    zero: Floats,
) -> QuantityReport:
    quantity = report.quantity
    (ours, our_texts), (theirs, their_texts) = cells(python), cells(r)
    both_na = is_na(ours) & is_na(theirs)
    with np.errstate(invalid="ignore", over="ignore"):
        error = np.where((ours == theirs) | both_na, 0.0, np.abs(ours - theirs))
    error = np.where(np.isnan(error), np.inf, error)
    size, allowed = np.zeros(error.shape), np.zeros(error.shape)
    regions = list(_regions(quantity, r))
    for rule, where, part in regions:
        tolerance = standard.tolerance(quantity.name, rule.kind)
        size[where], allowed[where] = _limits(rule, tolerance, part, theirs[where], r_values)
    if quantity.rule.kind is Kind.USER and not report.overridden:
        # From 1e15 a computed value is often whole by chance, so it may keep its rounding error.
        whole = _is_whole(ours) & _is_whole(theirs)
        allowed[whole] = np.where(size < 1e15, 0.0, 1e-14 * size)[whole]
    is_p = np.zeros(error.shape, dtype=bool)
    for rule, where, _ in regions:
        is_p[where] = rule.conclusion == "p"
    # 1/20 is an exact test's p-value, and either side may round it down.
    crossed = ((ours < 0.05) != (theirs < 0.05)) & (error > 1e-15) & (error <= allowed)
    if quantity.rule.kind is Kind.USER:
        zero = np.where(np.abs(theirs) <= zero, np.maximum(zero, _beside_zero(theirs)), 0.0)
        allowed, size = np.maximum(allowed, zero), np.maximum(size, zero * 1e6)
        for at in np.flatnonzero(crossed):
            named = P_NAME.search(_cell_name(quantity.name, r, int(at)))
            is_p.flat[at] = bool(named) or not report.overridden
    allowed = np.where(crossed & is_p, np.abs(theirs - 0.05) / 2, allowed)
    if our_texts is not None or their_texts is not None:
        is_text, same = _compare_texts(ours, our_texts, theirs, their_texts)
        error = np.where(is_text, np.where(same, 0.0, np.inf), error)

    failing = (error > allowed) & ~undetermined
    crossings = np.zeros(error.shape, dtype=object)
    for rule, where, _ in regions:
        crossings[where] = _crossings(rule, ours[where], theirs[where], failing[where])
    crossings[undetermined] = 0
    ratio = None
    if quantity.rule.kind in (Kind.OPTIMISED, Kind.USER) and not report.overridden:
        ratio = common_ratio(ours[~undetermined], theirs[~undetermined], standard.divisors)
    verdict = _verdict(bool(failing.any() or ratio), bool(undetermined.any()))
    report = _with_worst_cell(report, python, r, error, size, allowed, undetermined)
    return replace(
        report,
        verdict=verdict,
        failing=failing,
        compared=int((~both_na).sum()),
        problem=f"every cell is R's times {ratio}" if ratio else "",
        conclusions=tuple(
            f"{_cell_name(quantity.name, r, int(at))} changes {crossings.flat[at]}"
            for at in np.flatnonzero(crossings)[:20]
        ),
    )


def _judge_draws(
    report: QuantityReport, python: pd.DataFrame, r: pd.DataFrame, undetermined: Flags
) -> QuantityReport:
    from .posterior import judge_posterior

    judged = judge_posterior(python, r, margin=report.tolerance.margin)
    verdicts = judged.verdicts.reindex_like(r).to_numpy()
    judged_cells = pd.notna(verdicts) & ~undetermined
    theirs = r.to_numpy(dtype=float)
    error = np.abs(python.reindex_like(r).to_numpy(dtype=float) - theirs)
    error = np.where(np.isnan(error), np.inf, error)
    size = np.fmax(np.abs(theirs), r[["sd"]].to_numpy(dtype=float))
    allowed = np.nan_to_num(judged.allowed.reindex_like(r).to_numpy(dtype=float))
    failing = (verdicts == "differ") & judged_cells
    doubtful = bool((verdicts == "inconclusive").any() or undetermined.any())
    report = _with_worst_cell(
        report, python.reindex_like(r), r, error, size, allowed, ~judged_cells
    )
    margin = f"{judged.supported_margin:.2g} posterior SDs"
    support = f"these draws exclude a difference of {margin} in a mean or SD"
    return replace(
        report,
        verdict=_verdict(bool(failing.any()), doubtful),
        tolerance=replace(report.tolerance, margin=judged.margin),
        failing=failing,
        compared=int(pd.notna(verdicts).sum()),
        problem="" if failing.any() else judged.reason or support,
    )


def _verdict(differs: bool, doubtful: bool) -> Verdict:
    return "differ" if differs else "inconclusive" if doubtful else "agree"


def _regions(quantity: Quantity, r: Value) -> Iterator[tuple[Rule, Any, Value]]:
    """Yield each rule with the cells that it governs, and R's value there."""
    if not quantity.parts or not axes(r):
        yield quantity.rule, ..., r
        return
    labels = axes(r)[-1]
    rest = np.flatnonzero(~labels.isin(list(quantity.parts)))
    yield quantity.rule, (..., rest), r.take(rest, axis=r.ndim - 1)
    for position, label in enumerate(labels):
        if label in quantity.parts:
            yield quantity.parts[label], (..., position), r[label]


def _limits(
    rule: Rule, tolerance: Tolerance, part: Value, theirs: Floats, r_values: Values
) -> tuple[Floats, Floats]:
    """Return the size that each cell's error is relative to, and the largest error that passes."""
    size = np.where(np.isfinite(theirs), np.abs(theirs), 0.0)
    if rule.scale and size.size:
        # A user's own R function may not give what the scale needs; then the value is its scale.
        with suppress(KeyError):
            scale = np.asarray(rule.scale(part, r_values), dtype=float)
            # An infinite standard error must not excuse a wrong estimate.
            size = np.maximum(size, np.where(np.isfinite(scale), scale, 0.0))
    allowed = np.maximum(tolerance.atol + tolerance.rtol * size, max(rule.floor, _SMALLEST))
    if rule.kind is Kind.LIKELIHOOD:
        size = np.maximum(size, 1.0)
    elif tolerance.rtol:
        size = np.maximum(size, rule.floor / tolerance.rtol)
    return size, allowed


def _is_whole(numbers: Floats) -> Flags:
    with np.errstate(invalid="ignore"):
        return np.asarray((numbers == np.round(numbers)) & (np.abs(numbers) <= 2**53))


def _beside_zero(theirs: Floats) -> Floats:
    """For R's exact zeros: the rounding error of the smallest other cell in the column, or of 1."""
    sizes = np.atleast_1d(np.where(np.abs(theirs) > 0, np.abs(theirs), np.inf))
    smallest = sizes.min(axis=0, initial=np.inf)
    return np.where((theirs == 0) & np.isfinite(smallest), 1e-14 * np.minimum(smallest, 1), 0.0)


def _compare_texts(
    ours: Floats, our_texts: Any, theirs: Floats, their_texts: Any
) -> tuple[Flags, Flags]:
    """Mark the cells that are text on either side, and those that read the same."""
    is_text, spelled = np.zeros(ours.shape, dtype=bool), []
    for numbers, texts in ((ours, our_texts), (theirs, their_texts)):
        texts = [None] * numbers.size if texts is None else texts.ravel()
        is_text |= np.reshape([text is not None for text in texts], ours.shape).astype(bool)
        spelled.append(
            [
                text if text is not None or number != number else label_text(number)
                for number, text in zip(numbers.ravel().tolist(), texts, strict=True)
            ]
        )
    same = [one == other for one, other in zip(*spelled, strict=True)]
    return is_text, np.reshape(same, ours.shape).astype(bool)


def _crossings(rule: Rule, ours: Floats, theirs: Floats, failing: Flags) -> Any:
    """Name what each cell's difference changes for a reader, or give 0."""
    if rule.conclusion is None:
        return 0
    if rule.conclusion == "best":
        crossed, what = failing, "which model is best"
    else:
        pivot, what = _PIVOTS[rule.conclusion]
        with np.errstate(invalid="ignore"):
            crossed = ((ours < pivot) & (theirs >= pivot)) | ((ours >= pivot) & (theirs < pivot))
        crossed = crossed & failing
    return np.where(crossed, np.array(what, dtype=object), np.array(0, dtype=object))[()]


def _with_worst_cell(
    report: QuantityReport,
    python: Value,
    r: Value,
    error: Floats,
    size: Floats,
    allowed: Floats,
    ignored: Flags,
) -> QuantityReport:
    if ignored.all():
        return report
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        relative = np.where(error == 0, 0.0, error / size)
        excess = np.where(ignored, -1.0, np.where(error == 0, 0.0, error / allowed))
        at = int(np.argmax(excess))
        needs = None if allowed.flat[at] <= _SMALLEST else _digits(allowed.flat[at] / size.flat[at])
    ours, theirs = (side.to_numpy().flat[at] if axes(side) else side for side in (python, r))
    worst = Cell(_cell_label(r, at), ours, theirs, _digits(relative.flat[at]), needs)
    return replace(report, digits=_digits(relative[~ignored].max()), worst=worst, excess=excess)


def open_cell(judged: QuantityReport) -> Cell | None:
    """Return a cell that the data do not fix, of a quantity whose other cells agree."""
    excess, sides = judged.excess, (judged.python, judged.r)
    if judged.verdict != "inconclusive" or excess is None or not (excess < 0).any():
        return None
    if any(np.shape(each) != excess.shape for each in sides):
        return None
    at = int(np.argmin(excess))
    ours, theirs = (np.asarray(each).flat[at] for each in sides)
    return Cell(_cell_label(judged.r, at), ours, theirs, 0.0, None)


def _digits(relative_error: float) -> float:
    return -math.log10(min(max(relative_error, 1e-15), 1.0)) + 0.0


def _cell_label(value: Value, at: int) -> str:
    if not (labels := axes(value)):
        return ""
    positions = np.unravel_index(at, value.shape)
    return ", ".join(str(axis[i]) for axis, i in zip(labels, positions, strict=True))


def _cell_name(name: str, value: Value, at: int) -> str:
    return f"{name} of {_cell_label(value, at)}" if axes(value) else name


def _shape(value: Value) -> str:
    shape = np.shape(value)
    if len(shape) == 2:
        return f"a {shape[0]} by {shape[1]} matrix"
    return f"{shape[0]} values" if shape else "one value"


def _label_problems(python: list[pd.Index], r: list[pd.Index]) -> Iterator[str]:
    for ours, theirs in zip(python, r, strict=True):
        if ours.equals(theirs):
            continue
        for side, own, other in (("Python", ours, theirs), ("R", theirs, ours)):
            extra = own[~own.isin(other)]
            if len(extra):
                yield f"only {side} has {listed(extra, 5)}"
