"""Score both sides' solutions on R's objective, to learn which is right."""

from dataclasses import dataclass, replace

from ...adapters import Reading
from ..catalogue.declaration import Kind
from ..compare.sides import Comparison, Judge
from ..compare.tolerance import DEFAULTS
from ..report.model import Cause
from ..sides.answer import Answer, Undetermined
from ..sides.failure import SideFailure
from ..sides.r import RSide

_NEAR_THE_TOP = 0.005
"""A gap in log-likelihood that puts every estimate within a tenth of a standard error."""


@dataclass(frozen=True)
class Restart:
    """What R found when it climbed from Python's values."""

    comparison: Comparison
    """Against R's best answer, which is the restart's only if that is confirmed."""
    restarted: Answer | None = None
    suspect: Cause | None = None
    """What the objective shows of Python's solution, should no convention explain it."""
    score: str = ""


def restart_from_python(judge: Judge, r: RSide, comparison: Comparison, python: Reading) -> Restart:
    """Restart R from Python's values. Keep that answer if it is converged and no worse."""
    own = comparison.answer
    start = {
        name: each.python
        for name, each in comparison.quantities.items()
        if each.python is not None and not each.quantity.row_level
    }
    if not (judge.method and judge.method.restarts and own.objective and start):
        return Restart(comparison)
    try:
        restarted = r.answer(start={**start, **python.restart})
    except SideFailure:
        return Restart(comparison)
    if restarted.objective is None:
        return Restart(comparison)
    before, after = own.objective, restarted.objective
    gain, noise = after.value - before.value, _noise(before.value)
    if after.converged and (gain > noise or (gain >= -noise and not before.converged)):
        return Restart(judge.against(_confirmed(own, restarted, gain > noise)), restarted)
    again = judge.against(restarted)
    if after.converged and gain >= -noise and again.differing < comparison.differing:
        return Restart(judge.against(_tied(own, comparison, again)), restarted)
    if after.converged and gain < -noise and not _estimates_differ(again):
        text = (
            f"Python is at a local optimum, {after.value:.10g} on R's objective. R's is higher, "
            f"at {before.value:.10g}, so R is right."
        )
        fix = "start the optimiser from several points, and keep the best."
        return Restart(comparison, restarted, Cause("other-optimum", text, fix))
    if after.at_start is None or not _estimates_differ(comparison):
        return Restart(comparison, restarted)
    score = (
        f"On R's objective, Python's estimates score {after.at_start:.10g} and R's "
        f"{before.value:.10g}."
    )
    gap = before.value - after.at_start
    if gain < -noise or not _stopped_early(comparison, after.at_start, gap, python.converged):
        return Restart(comparison, restarted, score=score)
    text = f"{score} From Python's estimates R climbs to its own, so R is right."
    fix = "tighten the optimiser's tolerance, or allow it more iterations."
    return Restart(comparison, restarted, Cause("python-stopped-early", text, fix))


def _noise(value: float) -> float:
    tolerance = DEFAULTS[Kind.LIKELIHOOD]
    return tolerance.atol + tolerance.rtol * abs(value)


def _estimates_differ(comparison: Comparison) -> bool:
    return any(
        each.verdict == "differ" and each.quantity.rule.conclusion == "sign"
        for each in comparison.quantities.values()
    )


def _stopped_early(
    comparison: Comparison, at_start: float, gap: float, converged: bool | None
) -> bool:
    """Python must have been climbing R's objective, and not another that peaks elsewhere."""
    claimed = comparison.python.get("loglik")
    if isinstance(claimed, float) and abs(claimed - at_start) > _noise(at_start):
        return False
    return gap >= 0 and (converged is False or gap <= _NEAR_THE_TOP)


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
