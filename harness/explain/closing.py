"""Say how much of a gap a change to R's side closes, and whether that could be chance."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ..base.values import Value, axes, cells
from ..catalogue.declaration import Kind
from ..compare.sides import Comparison
from ..model.findings import QuantityReport

# Evidence is in digits: a change that brings a number 100 times nearer has 2, since about one
# arbitrary change in 100 would do as well. A vector's cells move together, so count as two numbers.
_FOR_A_KNOWN_CONVENTION = 1.4
_FOR_ONE_OF_MANY_TRIES = 4.0
_NEAR_GAIN, _NEAR_DIGITS = 1.5, 2.0
"""What is left when the right convention meets an optimiser that stopped early."""
_LARGEST_DENOMINATOR = 10**6
_WIDEST = 15.0
_NEXT_TO_ONE = 1e-6
ITERATED = (Kind.OPTIMISED, Kind.LIKELIHOOD)


@dataclass(frozen=True)
class Closure:
    """The quantities that a change brings into agreement, or nearly."""

    names: frozenset[str] = frozenset()
    whole: bool = False
    """No quantity is left as it was."""

    def __len__(self) -> int:
        return len(self.names)


def closure(
    before: Comparison, after: Comparison, *, one_of_many: bool, other_data: bool
) -> Closure:
    """Return what a change closes, or nothing if chance could have done as much."""
    if not after.differing <= before.differing or {*after.quantities} != {*before.quantities}:
        return Closure()
    gains = {}
    for name in before.differing:
        was, now = before.quantities[name], after.quantities[name]
        if now.verdict == "inconclusive" and _is_excused(before, name, now):
            continue
        gain = _gain(was, now)
        if now.verdict != "differ" or (gain >= _NEAR_GAIN and _is_near(now)):
            gains[name] = min(gain, _steps_apart(was)) if one_of_many and other_data else gain
    weights = {
        name: gain * min(np.size(after.quantities[name].r), 2) for name, gain in gains.items()
    }
    if one_of_many:
        weights = {k: x for k, x in weights.items() if not _is_saturated(after.quantities[k])}
    if one_of_many and other_data and "statistic" in weights:
        weights.pop("p", None)  # It would hide how few values a statistic of counts can take.
    counts = {name for name in weights if before.quantities[name].quantity.bookkeeping}
    evidence = max((weights[name] for name in weights.keys() - counts), default=0.0)
    # Dropping any row mends n, and adding any term mends df: alone, that proves nothing.
    if (evidence and one_of_many and other_data) or not (evidence or after.differing):
        evidence += max((weights[name] for name in counts), default=0.0)
    if evidence < (_FOR_ONE_OF_MANY_TRIES if one_of_many else _FOR_A_KNOWN_CONVENTION):
        return Closure()
    return Closure(frozenset(gains), after.differing <= gains.keys())


def moved(before: Comparison, after: Comparison) -> frozenset[str]:
    """Return the compared quantities in which two answers from R differ beyond rounding."""
    return frozenset(
        name
        for name in after.quantities
        if not _is_same(before.answer.values.get(name, ""), after.answer.values.get(name, ""))
    )


def is_slight(comparison: Comparison) -> bool:
    """Say whether all that differs is as near as an optimiser that stopped early might leave it."""
    left = [comparison.quantities[name] for name in comparison.differing]
    return all(_is_near(each) and not each.problem for each in left)


def progress(before: Comparison, after: Comparison) -> float:
    """Return the digits gained over all quantities, whether or not any then agrees."""
    shared = before.quantities.keys() & after.quantities.keys()
    return sum(
        max(_gap(before.quantities[name]), 0) - max(_gap(after.quantities[name]), 0)
        for name in shared
    )


def _gain(was: QuantityReport, now: QuantityReport) -> float:
    """Return the digits by which a quantity came nearer."""
    if now.digits is None:
        return _WIDEST if now.verdict != "differ" else 0.0
    if now.verdict == "differ" and not _has_same_labels(now.python, now.r):
        return 0.0
    is_sampled = now.quantity.rule.kind is Kind.MONTE_CARLO
    if is_sampled and now.verdict != "differ" and not _has_same_labels(was.python, was.r):
        return _WIDEST
    return now.digits - ((was.digits or 0.0) if _has_same_labels(was.python, was.r) else 0.0)


def _is_saturated(now: QuantityReport) -> bool:
    """Many wrong questions drive a value to the end of its range, as with D = 1 and p = 0."""
    if now.quantity.bookkeeping:
        return False
    for side in (now.python, now.r):
        size = np.abs(cells(side)[0]).ravel() if side is not None else np.array([])
        ends = (size == 0) | np.isinf(size) | (np.abs(size - 1) < _NEXT_TO_ONE)
        # A long pattern of zeros and ones is no end of a range.
        if size.size and ends.all() and (size.size <= 2 or np.unique(size.round()).size == 1):
            return True
    return False


def _steps_apart(was: QuantityReport) -> float:
    """Bound the evidence of a ratio of counts, which other data can hit exactly by chance."""
    cell = was.worst
    if not (cell and isinstance(cell.python, float) and isinstance(cell.r, float)):
        return _WIDEST
    if not np.isfinite(cell.python - cell.r) or not _has_same_labels(was.python, was.r):
        return _WIDEST
    ratio = Fraction(cell.python).limit_denominator(_LARGEST_DENOMINATOR)
    if abs(float(ratio) - cell.python) > 1e-15 * abs(cell.python):
        return _WIDEST
    return float(np.log10(max(abs(cell.python - cell.r) * ratio.denominator, 1.0)))


def _has_same_labels(one: Value, other: Value) -> bool:
    if one is None or other is None or len(axes(one)) != len(axes(other)):
        return False
    return all({*ours} == {*theirs} for ours, theirs in zip(axes(one), axes(other), strict=True))


def _is_same(one: Value, other: Value) -> bool:
    (ours, our_texts), (theirs, their_texts) = cells(one), cells(other)
    return (
        _has_same_labels(one, other)
        and np.array_equal(np.asarray(our_texts), np.asarray(their_texts))
        and ours.shape == theirs.shape
        and np.allclose(ours, theirs, rtol=1e-10, atol=0, equal_nan=True)
    )


def _is_excused(before: Comparison, name: str, now: QuantityReport) -> bool:
    """A change that only leaves the failing cells undetermined shows nothing."""
    was = before.quantities[name]
    if was.problem or was.failing is None:
        return not (now.digits or before.answer.undetermined)
    if now.excess is None:
        return True
    return now.excess.shape == was.failing.shape and bool((now.excess[was.failing] < 0).all())


def _gap(judged: QuantityReport) -> float:
    """The worst error, in powers of ten of its tolerance."""
    if judged.excess is None or (judged.problem and judged.verdict == "differ"):
        return _WIDEST if judged.verdict == "differ" else 0.0
    return float(np.log10(np.clip(judged.excess.max(initial=0.0), 1e-6, 10**_WIDEST)))


def _is_near(judged: QuantityReport) -> bool:
    return judged.quantity.rule.kind in ITERATED and (judged.digits or 0) >= _NEAR_DIGITS
