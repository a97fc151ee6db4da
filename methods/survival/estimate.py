"""Maximise the partial likelihood, or find its supremum where it is monotone."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..core.arrays import Flags, Floats, Ints
from ..core.na import NA
from ..core.numerics.optimise import Derivatives, ascent_step, maximise
from .exact import exact_derivatives
from .intervals import least_over_runs
from .likelihood import Hazards, Ties
from .risk_sets import RiskSets

# survival's toler.chol: a column with less than this fraction of its information left is aliased.
_ALIASED = float(np.finfo(float).eps ** 0.75)


@dataclass(frozen=True, eq=False)
class Problem:
    """A partial likelihood. The columns of ``x`` are centred, and of moderate size."""

    sets: RiskSets
    x: Floats
    offset: Floats
    ties: Ties

    def hazards(self, coef: Floats) -> Hazards:
        """Return the model at some coefficients. As in R, exact ties are then Breslow's."""
        return Hazards(self.sets, self.x, self.x @ coef + self.offset, efron=self.ties == "efron")

    def derivatives(self, coef: Floats) -> Derivatives:
        """Return the log-likelihood, its gradient and the information."""
        if self.ties == "exact":
            return exact_derivatives(self.sets, self.x, self.x @ coef + self.offset)
        return self.hazards(coef).derivatives()


@dataclass(frozen=True, eq=False)
class Estimate:
    """The greatest partial likelihood."""

    problem: Problem
    """Without the aliased columns. At a supremum it is the limit: more strata, fewer columns."""
    kept: Ints
    """The original columns that ``problem`` has."""
    coef: Floats
    information: Floats
    loglik: float
    null: Derivatives
    """At zero, in the columns that are not aliased."""
    aliased: Flags
    limits: dict[int, float]
    """The columns whose coefficients are infinite, or NA because nothing then determines them."""
    converged: bool

    def hazard_fractions(self, stratum: Ints) -> Floats | float:
        """Return the multiple of each event's hazard that remains, given the original strata.

        In a limit, exact ties can join events of several levels. The highest takes all the hazard.
        """
        if not self.limits or self.problem.ties != "exact":
            return 1.0
        follow_up, events = self.problem.sets.follow_up, self.problem.sets.events
        level = pd.Series(follow_up.stratum[events])
        together = [stratum[events], follow_up.stop[events]]
        highest = level == level.groupby(together).transform("max")
        return np.asarray(highest / highest.groupby(together).transform("mean"))


def estimate_coefficients(problem: Problem) -> Estimate:
    """Maximise from zero. If that has no end, pass to the limit and fit what remains."""
    size = problem.x.shape[1]
    loglik, gradient, information = problem.derivatives(np.zeros(size))
    aliased, _ = _aliased(information, problem.sets.event_weight.sum())
    kept = np.flatnonzero(~aliased)
    if aliased.any():
        problem = replace(problem, x=np.ascontiguousarray(problem.x[:, kept]))
    null = loglik, gradient[kept], information[np.ix_(kept, kept)]
    optimum = maximise(
        lambda coef: problem.derivatives(coef) if coef.any() else null,
        np.zeros(len(kept)),
        tolerance=1e-6 * np.sqrt(problem.sets.weights.mean()),
        max_iterations=60,
    )
    step = ascent_step(optimum.gradient, optimum.information)
    # Towards infinity each step moves the linear predictor by one or more, however small its gain.
    if optimum.converged and np.ptp(problem.x @ step) < 0.01:
        coef = optimum.estimate + step
        loglik, _, information = problem.derivatives(coef)
        return Estimate(problem, kept, coef, information, loglik, null, aliased, {}, True)
    # Where one column orders the events, the others' finite parts would blur its ties.
    alone = np.diag(np.sign(optimum.estimate))[np.argsort(-np.abs(optimum.estimate))[:5]]
    for direction in step, *alone, optimum.estimate:
        level = _monotone_levels(problem, direction)
        if level is None:
            continue
        # In the limit, an event competes only with the rows that are level with it.
        limit = replace(problem, sets=RiskSets(problem.sets.follow_up.split(level)))
        lost, moved = _aliased(limit.derivatives(0 * step)[2], limit.sets.event_weight.sum())
        if lost.any():
            rest = estimate_coefficients(limit)
            leading = np.abs(direction) > 1e-5 * np.abs(direction).max()
            limits = dict.fromkeys(np.flatnonzero(moved).tolist(), NA) | rest.limits
            limits |= {
                j: np.copysign(np.inf, direction[j])
                for j in np.flatnonzero(leading & moved).tolist()
            }
            limits = {int(kept[j]): value for j, value in limits.items()}
            return replace(rest, kept=kept[rest.kept], null=null, aliased=aliased, limits=limits)
    limits = dict.fromkeys(kept.tolist(), NA)
    return Estimate(problem, kept, 0 * step, null[2], NA, null, aliased, limits, False)


def _aliased(information: Floats, events: float) -> tuple[Flags, Flags]:
    """Mark the columns that earlier ones determine in every risk set, and all that are involved."""
    size = len(information)
    left, basis = information.copy(), np.eye(size)
    aliased = np.zeros(size, dtype=bool)
    for j in range(size):
        aliased[j] = left[j, j] <= _ALIASED * max(events, information[j, j])
        if not aliased[j]:
            ratio = left[j, j + 1 :] / left[j, j]
            left[j + 1 :, j + 1 :] -= np.outer(ratio, left[j, j + 1 :])
            basis[: j + 1, j + 1 :] -= np.outer(basis[: j + 1, j], ratio)
    return aliased, np.asarray((np.abs(basis[:, aliased]) > 1e-6).any(axis=1))


def _monotone_levels(problem: Problem, direction: Floats) -> Ints | None:
    """Rank the rows along a direction, if no row at risk is ever above one that has the event."""
    sets, height = problem.sets, problem.x @ direction
    order = np.argsort(height)
    level = np.empty(len(height), dtype=np.int64)
    level[order] = np.r_[0, np.cumsum(np.diff(height[order]) > 1e-7 * np.ptp(height))]
    lowest = np.minimum.reduceat(level[sets.events], np.cumsum(sets.tied) - sets.tied)
    # The exact likelihood does not set tied events against each other.
    last = sets.survived if problem.ties == "exact" else sets.last
    ordered = (level <= least_over_runs(sets.first, last, lowest.astype(float))).all()
    return level if ordered and level.any() else None
