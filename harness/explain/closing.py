"""Say how much of a gap a change to R's side closes, and whether that could be chance."""

from dataclasses import dataclass

import numpy as np

from ..catalogue.declaration import Kind
from ..compare.sides import Comparison
from ..report.model import QuantityReport

_CLOSING_GAIN = 0.7
"""In digits. Any small change can tip a quantity that only just failed."""
_NEAR_GAIN, _NEAR_DIGITS = 1.5, 2.0
"""What is left when the right convention meets an optimiser that stopped early."""
_WIDEST = 15.0
ITERATED = (Kind.OPTIMISED, Kind.LIKELIHOOD)


@dataclass(frozen=True)
class Closure:
    """The quantities that a change brings into agreement, and those that it nearly does."""

    closed: frozenset[str] = frozenset()
    nearly: frozenset[str] = frozenset()
    whole: bool = False
    """No quantity is left as it was."""

    def __bool__(self) -> bool:
        return bool(self.closed or self.nearly)

    def __len__(self) -> int:
        return len(self.closed | self.nearly)


def closure(before: Comparison, after: Comparison, *, one_of_many: bool) -> Closure:
    """Return what a change closes, or nothing if that would prove nothing.

    ``one_of_many`` marks a blind try, of which one will sometimes mend a count by chance.
    """
    if not after.differing <= before.differing or {*after.quantities} != {*before.quantities}:
        return Closure()
    closed, nearly = set(), set()
    for name in before.differing:
        now = after.quantities[name]
        gain = _gap(before.quantities[name]) - _gap(now)
        if now.verdict == "inconclusive" and _is_excused(before, name, now):
            continue
        if now.verdict != "differ" and gain >= _CLOSING_GAIN:
            closed.add(name)
        elif now.verdict == "differ" and gain >= _NEAR_GAIN and _is_near(now):
            nearly.add(name)
    moved = [before.quantities[name] for name in closed | nearly]
    whole = after.differing <= nearly
    if closed and not after.differing:
        proved = True
    elif one_of_many:
        proved = any(_is_telling(each) and each.quantity.rule.kind in ITERATED for each in moved)
        proved = proved or any(_is_telling(each) and np.size(each.r) > 2 for each in moved)
    else:
        # Dropping any row mends n, and adding any term mends df.
        proved = any(not each.quantity.bookkeeping for each in moved)
    if not closed:
        proved = proved and (whole or any(np.size(each.r) > 1 for each in moved))
    return Closure(frozenset(closed), frozenset(nearly), whole) if proved else Closure()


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


def _is_excused(before: Comparison, name: str, now: QuantityReport) -> bool:
    """A change that only leaves the failing cells undetermined shows nothing."""
    was = before.quantities[name]
    if was.problem or was.failing is None:
        return not (now.digits or before.answer.undetermined)
    if now.severity is None:
        return True
    return now.severity.shape == was.failing.shape and bool((now.severity[was.failing] < 0).all())


def _gap(judged: QuantityReport) -> float:
    """The worst error, in powers of ten of its tolerance."""
    if judged.severity is None or (judged.problem and judged.verdict == "differ"):
        return _WIDEST if judged.verdict == "differ" else 0.0
    return float(np.log10(np.clip(judged.severity.max(initial=0.0), 1e-6, 10**_WIDEST)))


def _is_near(judged: QuantityReport) -> bool:
    return judged.quantity.rule.kind in ITERATED and (judged.digits or 0) >= _NEAR_DIGITS


def _is_telling(judged: QuantityReport) -> bool:
    return not judged.quantity.bookkeeping and judged.quantity.rule.kind is not Kind.EXACT
