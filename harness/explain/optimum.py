"""Restart R from Python's values, to learn which side is at the better optimum."""

from contextlib import suppress
from dataclasses import dataclass, replace

from ...adapters import Reading
from ..base.failure import SideFailure
from ..catalogue.declaration import Kind, Values
from ..compare.sides import Comparison, Judge
from ..model.findings import Cause
from ..model.tolerance import DEFAULTS
from ..sides.answer import Answer, Undetermined
from ..sides.r import RSide


@dataclass(frozen=True)
class Restart:
    """What R found when it climbed from Python's values."""

    comparison: Comparison
    """Against R's best answer, which is the restart's only if that is confirmed."""
    restarted: Answer | None = None


def restart_from_python(judge: Judge, r: RSide, comparison: Comparison, python: Reading) -> Restart:
    """Restart R from Python's values. Keep that answer if it is converged and no worse."""
    own, start = comparison.answer, starting_values(comparison, python)
    if not (judge.method and judge.method.restarts and own.objective and start):
        return Restart(comparison)
    try:
        restarted = r.answer(start=start, wanted=judge.python)
    except SideFailure:
        return Restart(comparison)
    if restarted.objective is None:
        return Restart(comparison)
    before, after = own.objective, restarted.objective
    gain, slack = after.value - before.value, noise(before.value)
    if after.converged and (gain > slack or (gain >= -slack and not before.converged)):
        with suppress(SideFailure):  # The reference is to have every quantity.
            restarted = r.answer(start=start)
        return Restart(judge.against(_confirmed(own, restarted, gain > slack)), restarted)
    again = judge.against(restarted)
    if after.converged and gain >= -slack and again.differing < comparison.differing:
        return Restart(judge.against(_tied(own, comparison, again)), restarted)
    return Restart(comparison, restarted)


def starting_values(comparison: Comparison, python: Reading) -> Values:
    """Return Python's values under R's labels, for R to climb from."""
    start = {
        name: each.python
        for name, each in comparison.quantities.items()
        if each.python is not None and not each.quantity.row_level
    }
    return {**start, **python.restart}


def noise(value: float) -> float:
    """Return the largest difference between two right values of an objective."""
    tolerance = DEFAULTS[Kind.LIKELIHOOD]
    return tolerance.atol + tolerance.rtol * abs(value)


def _confirmed(own: Answer, restarted: Answer, higher: bool) -> Answer:
    assert own.objective is not None
    assert restarted.objective is not None
    confirmed = replace(restarted, default=own.default or own.values, call=own.call)
    if not higher:
        return confirmed
    text = (
        f"From its own start R ends at {own.objective.value:.10g}. Restarted from Python's "
        f"estimates it converges at {restarted.objective.value:.10g}, which is higher, so R's "
        "default call misses the best optimum."
    )
    return replace(confirmed, findings=(Cause("other-optimum", text),))


def _tied(own: Answer, comparison: Comparison, again: Comparison) -> Answer:
    """R has converged to two solutions that fit equally well, so the data do not choose."""
    cells = {
        name: comparison.quantities[name].failing
        for name in comparison.differing - again.differing
        if not comparison.quantities[name].problem
    }
    reason = "R converges to two solutions with the same objective, one of them Python's."
    return replace(own, undetermined=(*own.undetermined, Undetermined(reason, cells)))
