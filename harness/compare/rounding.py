"""Tell a cell that is zero but for rounding from one that is merely tiny, by R's own noise.

R is rerun with the data's unit changed in the 13th digit. That keeps every tie and the order of the
rows, and hardly moves a true value, however small; but every rounding error falls anew. Shuffling
the rows would not serve: R sums in extended precision, and many results rightly depend on order.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ...methods.core.arrays import Flags, Floats
from ...methods.core.errors import InputError, listed
from ..base.failure import SideFailure
from ..base.values import cells
from ..model.findings import QuantityReport
from ..sides.answer import Answer
from ..sides.r import RSide
from .sides import Comparison

_STEP = 3.1e-13
"""More than a recording takes for the same data."""
_RERUNS = 5
_R_NOISES = 100
"""R's value is a zero if it is no more than this many times its own noise."""
_PYTHON_NOISES = 1e4
"""Plain sums and a pseudo-inverse lose more digits than R's long sums and QR."""


@dataclass(frozen=True)
class Zeros:
    """By quantity, the size up to which each cell is only rounding error; and the proof."""

    limits: Mapping[str, Floats] = field(default_factory=dict)
    evidence: tuple[Answer, ...] = ()
    notes: tuple[str, ...] = ()


def measure_zeros(r: RSide, comparison: Comparison) -> Zeros:
    """Rerun a user's R function, if a cell fails that is small enough to be rounding error."""
    recording = r.recorder.mode == "record"
    if r.method or not (comparison.differing or recording):
        return Zeros()
    numbers = _measurements(r.data)
    # What rounding could leave of a long sum. Noise beyond it is an unstable result, not a zero.
    ceiling = max(1e-8, 1e-13 * float(np.nansum(numbers.abs().where(np.isfinite(numbers)))))
    judged = {
        name: each
        for name, each in comparison.quantities.items()
        if each.failing is not None
        and each.failing.shape == np.shape(each.r) == np.shape(each.python)
    }
    limits = {name: np.zeros(np.shape(each.r)) for name, each in judged.items()}
    suspects = [name for name, each in judged.items() if _is_open(each, ceiling, 0.0).any()]
    # A replay may meet other last bits in Python, and cannot ask R then.
    sizes = (np.abs(cells(each.r)[0]) for each in judged.values())
    if not (suspects or (recording and any(((x > 0) & (x < 1e-8)).any() for x in sizes))):
        return Zeros()
    evidence: list[Answer] = []
    unsettled = {name: np.ones(limits[name].shape, dtype=bool) for name in suspects}
    for columns in _column_choices(numbers):
        answers = _rescaled_answers(r, numbers[columns])
        evidence += answers
        for name in suspects if answers else ():
            limit, moved = _limit(judged[name], answers)
            limits[name] = np.fmax(limits[name], np.fmin(limit, ceiling))
            # A cell that follows these columns smoothly is a true value.
            unsettled[name] = unsettled[name] & ~(moved & (limit == 0))
        left = (unsettled[x] & _is_open(judged[x], ceiling, limits[x]) for x in suspects)
        if not any(each.any() for each in left):
            break
    notes = []
    if r.recorder.mode == "replay" and not evidence:
        sides = {
            name: (cells(judged[name].python)[0], cells(judged[name].r)[0]) for name in suspects
        }
        limits = {x: np.fmin(unmeasured_limit(a, b, b), ceiling) for x, (a, b) in sides.items()}
        notes.append(
            f"The recording holds no measure of R's rounding error in {listed(suspects, 4)}. "
            "Record again to tell a zero from a tiny value."
        )
    if found := [name for name in suspects if limits[name].any()]:
        notes.append(f"Some cells of {listed(found, 4)} are zero but for rounding.")
    return Zeros({name: limits[name] for name in found}, tuple(evidence), tuple(notes))


def _is_open(judged: QuantityReport, ceiling: float, limit: Floats | float) -> Flags:
    """Mark the failing cells that could be zeros, and are not yet shown to be."""
    assert judged.failing is not None
    ours, theirs = cells(judged.python)[0], cells(judged.r)[0]
    small = np.maximum(np.abs(ours), np.abs(theirs)) <= ceiling
    with np.errstate(invalid="ignore", over="ignore"):
        return np.asarray(judged.failing & small & (np.abs(ours - theirs) > limit))


def _measurements(data: pd.DataFrame) -> pd.DataFrame:
    """Return the numeric columns, without identifiers so long that the change would reach them."""
    numbers = data.select_dtypes("number", exclude="timedelta").astype(float).reset_index(drop=True)
    return numbers.loc[:, (numbers % 1 > 0).any() | (numbers.abs().max() < 1e10)]


def _column_choices(numbers: pd.DataFrame) -> Iterator[pd.Index]:
    """Whole numbers may be codes that R's function tests for, so they are changed last."""
    fractional, distinct = (numbers % 1 > 0).any(), numbers.nunique()
    taken = 0
    for fewest in (np.inf, 10, 2, 0):
        columns = numbers.columns[fractional | (distinct > fewest)]
        if len(columns) > taken:
            yield columns
        taken = len(columns)


def _rescaled_answers(r: RSide, numbers: pd.DataFrame) -> list[Answer]:
    answers = []
    for step in range(1, _RERUNS + 1):
        data = r.data.reset_index(drop=True)
        data[numbers.columns] = numbers * (1 + step * _STEP)
        try:
            answers.append(r.answer(data=data))
        except (SideFailure, InputError):
            return []
    return answers


def _limit(judged: QuantityReport, answers: list[Answer]) -> tuple[Floats, Flags]:
    """Return the size up to which each cell is rounding error, and whether it moved at all."""
    theirs = cells(judged.r)[0]
    values = [answer.values.get(judged.name) for answer in answers]
    if any(value is None or np.shape(value) != theirs.shape for value in values):
        return np.zeros(theirs.shape), np.zeros(theirs.shape, dtype=bool)
    # Sizes, since an eigenvector may flip; second differences, since the change is a trend.
    with np.errstate(invalid="ignore", over="ignore"):
        sizes = np.abs([cells(value)[0] for value in values])
        noise = np.abs(np.diff(sizes, n=2, axis=0)).max(axis=0)
        is_zero = np.isfinite(noise) & (np.abs(theirs) <= _R_NOISES * noise)
        return np.where(is_zero, _PYTHON_NOISES * noise, 0.0), np.ptp(sizes, axis=0) > 0


def unmeasured_limit(ours: Floats, theirs: Floats, all_of_r: Floats) -> Floats:
    """Without R, a zero is 12 digits below the largest cell, and does not look like a p-value."""
    finite = np.where(np.isfinite(all_of_r), all_of_r, 0.0)
    probabilities = ((finite >= 0) & (finite <= 1)).all(axis=0 if theirs.ndim else None)
    alike = (ours < 100 * theirs) & (theirs < 100 * ours) & (theirs > 1e-20) & ~probabilities
    signed = (theirs <= 0) | (ours < 0)
    return np.where(signed | alike, min(1e-12 * np.abs(finite).max(initial=0.0), 1e-9), 0.0)
