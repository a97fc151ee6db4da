"""What R's objective shows of Python's estimates, where no convention gives them."""

from dataclasses import dataclass

import numpy as np

from ...adapters import Reading
from ...methods.core.na import is_na
from ..catalogue.declaration import Kind, Values
from ..compare.sides import Comparison
from ..model.findings import Cause, QuantityReport
from ..sides.answer import Answer
from .closing import ITERATED
from .evidence import ESTIMATES
from .optimum import noise, starting_values
from .penalty import can_be_probed, find_penalty, slope_at
from .search import Search, Trial

_NEAR_THE_TOP = 0.005
"""A gap in log-likelihood that puts every estimate within a tenth of a standard error."""
_CONVERGED_DIGITS = 6.5
_DEFAULT_TOLERANCE_DIGITS = 3
_DIGITS_LOST = 1.5
"""How much less exact than the estimates a value that is derived from them can be."""


@dataclass(frozen=True)
class Showing:
    """A cause that the objective demonstrates, if any, and the quantities that it accounts for."""

    cause: Cause | None = None
    covers: frozenset[str] = frozenset()
    score: str = ""
    """Both sides' scores, for the reader of a difference that stays unexplained."""
    evidence: tuple[Answer, ...] = ()


def consult_objective(search: Search, trial: Trial, python: Reading) -> Showing:
    """Score Python's estimates under a trial's conventions."""
    left, method = trial.comparison, search.judge.method
    own, digits = left.answer.objective, _estimate_digits(left)
    if not (method and method.restarts and own) or digits is None or "coef" in trial.transformed:
        return Showing()
    if limit := _short_of_the_limit(left, own.value, digits):
        return limit
    start = starting_values(left, python)
    restarted = search.restarted if trial.is_same_fit else search.rerun(trial, start)
    if not (restarted and restarted.objective and restarted.objective.at_start is not None):
        return Showing()
    climbed, at_start = restarted.objective, restarted.objective.at_start
    best = own.value + 0.0  # Never minus zero.
    gap, slack = best - at_start, noise(best)
    if digits >= _CONVERGED_DIGITS and gap <= slack:
        return Showing()
    score = f"On R's objective, Python's estimates score {at_start:.10g} and R's {best:.10g}."
    everything = frozenset(name for name in left.differing if _could_follow(left.quantities[name]))
    if climbed.converged and climbed.value < own.value - slack and climbed.value - at_start < 1e-3:
        text = (
            f"Python is at a local optimum, {climbed.value:.10g} on R's objective. R's is higher, "
            f"at {own.value:.10g}, so R is right."
        )
        fix = "start the optimiser from several points, and keep the best."
        return Showing(Cause("other-optimum", text, fix), everything, score, (restarted,))
    has_penalty = any(each.cause == "penalty" for each in trial.conventions)
    if not has_penalty and (penalty := find_penalty(search, trial, python, start)):
        return Showing(penalty, everything, score)
    # A penalised fit is short of R's optimum too, so a penalty must have been ruled out.
    unprobed = python.penalised is None and not can_be_probed(search, trial)
    unknown_penalty = not has_penalty and (python.penalised or unprobed)
    if (
        gap >= -slack
        and not unknown_penalty
        and _was_climbing(search, trial, python, at_start, gap, digits)
    ):
        text = f"{score} R's optimum is the higher, so R is right."
        fix = "tighten the optimiser's tolerance, or allow it more iterations."
        covers = {name for name in everything if _follows(left.quantities[name], digits, gap)}
        if covers:
            cause = Cause("python-stopped-early", text, fix)
            return Showing(cause, frozenset(covers), score, (restarted,))
    return Showing(score=score)


def same_objective(search: Search, trial: Trial, python: Reading) -> tuple[Trial, Showing] | None:
    """Find the convention whose objective an optimiser that failed was climbing.

    Its estimates then match nothing, but R gives them the log-likelihood that Python reports.
    """
    claimed = trial.comparison.python.get("loglik")
    if python.converged is not False or not (isinstance(claimed, float) and np.isfinite(claimed)):
        return None
    for step in search.variants(trial):
        if step.conventions[-1].cause != "penalty" and "loglik" not in step.transformed:
            shown = consult_objective(search, step, python)
            if shown.cause and step.holds(shown.covers):
                return step, shown
    return None


def _short_of_the_limit(left: Comparison, highest: float, digits: float) -> Showing | None:
    """Where the supremum is at infinity every optimiser stops short, and its Hessian may fail."""
    claimed = left.python.get("loglik")
    if not (left.answer.undetermined and isinstance(claimed, float) and digits >= 3):
        return None
    if not noise(highest) < (gap := highest - claimed) <= _NEAR_THE_TOP:
        return None
    differing = [left.quantities[name] for name in left.differing]
    covers = {
        each.name
        for each in filter(_could_follow, differing)
        if _follows(each, min(digits, 4), gap) or np.isnan(np.asarray(each.python, float)).all()
    }
    text = (
        f"Python stops at a finite point, with a log-likelihood of {claimed:.10g}. R's limit is "
        f"{highest:.10g}."
    )
    fix = "fit the limiting model: a Poisson for an infinite theta, no term for a zero variance."
    return Showing(Cause("python-stopped-early", text, fix), frozenset(covers))


def _estimate_digits(comparison: Comparison) -> float | None:
    """Return the agreement of the parameters that the objective takes, if R can read them."""
    given = [each for name, each in comparison.quantities.items() if name in ESTIMATES]
    if any(each.problem for each in given):
        return None
    return min((each.digits for each in given if each.digits is not None), default=None)


def _was_climbing(
    search: Search, trial: Trial, python: Reading, at_start: float, gap: float, digits: float
) -> bool:
    """Python must have been climbing R's objective, and not another that peaks elsewhere."""
    values, r = trial.comparison.python, trial.comparison.answer.values
    estimates = np.concatenate([np.ravel(values[name]) for name in ESTIMATES if name in values])
    # No optimiser stops at round numbers, or far from the top at the top's height.
    if (estimates == estimates.round(5)).all() or (digits < 3 and gap <= 0):
        return False
    near = gap <= _NEAR_THE_TOP and ("loglik" in r or digits >= 2)
    claimed, is_run_here = values.get("loglik"), search.r.case.python_is(python.library)
    is_penalised = any(each.cause == "penalty" for each in trial.conventions)
    comparable = "loglik" not in trial.transformed and not is_penalised
    if isinstance(claimed, float) and np.isfinite(claimed) and comparable:
        same_objective = abs(claimed - at_start) <= noise(at_start) + 0.05 * min(gap, 1)
        # An optimiser can claim success far from the top, but so can a fit with constraints.
        has_failed = not python.converged or is_run_here or _has_no_errors(values)
        return same_objective and (near or (has_failed and bool(estimates.all())))
    if python.converged is False:
        return True
    if near and all("chisq" in getattr(x.get("fit"), "index", ()) for x in (values, r)):
        # A model's chi-square is twice what its likelihood lacks of the saturated one's.
        lacking = float(values["fit"]["chisq"] - r["fit"]["chisq"]) / 2
        if abs(lacking - gap) <= 0.05 * gap:
            return True
    if not near or not (python.penalised is False or trial.answers):
        return False
    # With no log-likelihood to go by, a small slip in the data would look like stopping early.
    if is_run_here:  # So on the case's own data.
        return True
    if python.gradient_tolerance is not None and "n" in r:
        start, most = starting_values(trial.comparison, python), 2 * python.gradient_tolerance
        cells = np.ndindex(np.shape(r.get("se", 0.0)))
        return all(abs(slope_at(search, trial, start, at)) <= most * r["n"] for at in cells)
    return digits >= _DEFAULT_TOLERANCE_DIGITS


def _has_no_errors(values: Values) -> bool:
    """A standard error is NaN where the Hessian is not that of a maximum."""
    errors = np.asarray(values.get("se", 0.0), float)
    return bool((np.isnan(errors) & ~is_na(errors)).any())


def _could_follow(judged: QuantityReport) -> bool:
    return judged.quantity.rule.kind in ITERATED and not judged.problem


def _follows(judged: QuantityReport, digits: float, gap: float) -> bool:
    """Say whether a quantity is no further off than stopping short would leave it."""
    # An optimiser that went astray leaves nothing that can be trusted, or even computed.
    if judged.quantity.rule.kind is Kind.LIKELIHOOD and digits > 0:
        error = np.abs(np.asarray(judged.python, float) - np.asarray(judged.r, float)).max()
        if error <= 2.2 * gap + 2 * noise(float(np.abs(np.asarray(judged.r)).max())):
            return True
        return (judged.digits or 0) >= digits + _DIGITS_LOST
    return (judged.digits or 0) >= digits - _DIGITS_LOST
