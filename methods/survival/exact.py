"""The exact partial likelihood of tied events, as in conditional logistic regression."""

import numpy as np

from ..core import limits
from ..core.arrays import Floats, Ints
from ..core.compiled import compiled
from ..core.numerics.optimise import Derivatives
from .likelihood import Hazards
from .risk_sets import RiskSets


def check_exact_size(sets: RiskSets, columns: int) -> None:
    """Refuse ties so heavy that the recursion would run for minutes."""
    at_risk = sets.among_survivors(np.ones(len(sets.first))) + sets.tied
    steps = (at_risk * sets.tied)[sets.tied > 1].sum() * (columns + 2) ** 2
    limits.check_limit(
        int(steps),
        limits.COX_EXACT_STEPS,
        'ties="exact" would take {} steps an iteration',
        'Use ties="efron", which is close to it.',
    )


def exact_derivatives(sets: RiskSets, x: Floats, linear: Floats) -> Derivatives:
    """Return the log-likelihood, gradient and information. Lone events need no recursion."""
    hazards = Hazards(sets, x, linear, efron=False)
    tied = sets.tied[sets.event_time] > 1
    lone, events = (~tied).astype(float), sets.events[tied]
    loglik = np.sum((linear[sets.events] - hazards.shift - np.log(hazards.at_risk))[~tied])
    loglik += linear[events].sum()
    gradient, information = (
        hazards.gradient(lone) + x[events].sum(axis=0),
        hazards.information(lone),
    )
    # In order of entry, the rows of one stratum lie together, after those of earlier strata.
    order = np.argsort(sets.first, kind="stable")
    first, last = sets.first[order], sets.last[order]
    reach = np.maximum.accumulate(last)
    for time in np.flatnonzero(sets.tied > 1):
        near = slice(np.searchsorted(reach, time, "right"), np.searchsorted(first, time, "right"))
        total, mean, cov = _subsets(x, linear, order[near][last[near] > time], sets.tied[time])
        loglik, gradient, information = loglik - total, gradient - mean, information + cov
    return float(loglik) if np.isfinite(loglik) else -np.inf, gradient, information


@compiled()
def _subsets(x: Floats, linear: Floats, rows: Ints, size: int) -> tuple[float, Floats, Floats]:
    """Sum the risks of all subsets of a size, by the recursion of Gail and others (1981).

    Returns the sum's logarithm, and the mean and covariance of a subset's summed covariates.
    Subsets either hold the latest row or do not, so each step mixes two distributions.
    """
    width = x.shape[1]
    total, gap = np.full(size + 1, -np.inf), np.empty(width)
    mean, cov = np.zeros((size + 1, width)), np.zeros((size + 1, width, width))
    total[0] = 0.0
    for seen, row in enumerate(rows):
        for k in range(min(seen + 1, size), 0, -1):
            holding = total[k - 1] + linear[row]
            total[k] = np.logaddexp(total[k], holding)
            proportion = np.exp(holding - total[k])
            for a in range(width):
                gap[a] = mean[k - 1, a] + x[row, a] - mean[k, a]
                mean[k, a] += proportion * gap[a]
            for a in range(width):
                for b in range(width):
                    between = (1 - proportion) * gap[a] * gap[b]
                    cov[k, a, b] += proportion * (cov[k - 1, a, b] - cov[k, a, b] + between)
    return total[size], mean[size], cov[size]
