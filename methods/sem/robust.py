"""Standard errors and scaling factors for data that are not normal, or not complete."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..core.arrays import Flags, Floats
from ..core.na import NA
from .estimate import Inverse, Solution
from .moments import Directions, free_moments
from .samples import CompleteSample
from .structure import Group


@dataclass(frozen=True)
class Traces:
    """The mean of the test statistic under the model and under independence.

    Each, divided by its degrees of freedom, is a scaling factor.
    """

    model: float
    baseline: float


def covariance_and_traces(
    solution: Solution, estimator: str, *, fiml: bool, usable: bool
) -> tuple[Floats, Traces | None]:
    """Return the covariance of the estimates, and for a robust estimator what scales its tests.

    MLM is Satorra and Bentler's (1994). MLR has Huber and White's errors and the form of Yuan and
    Bentler's (2000) statistic that Mplus uses, which needs a ``usable`` saturated model.
    """
    if not solution.converged:
        traces = None if estimator == "ML" else Traces(NA, NA)
        return np.zeros_like(solution.expected.matrix), traces
    bread = (solution.observed() if fiml or estimator == "MLR" else solution.expected).matrix
    if estimator == "ML":
        return bread, None
    meat, model, baseline = np.zeros_like(bread), 0.0, 0.0
    for group, implied in zip(solution.groups, solution.implied, strict=True):
        sample, at, means = group.sample, implied.moments, group.has_means
        exogenous, given = group.variables.exogenous_at, group.variables.given_at
        directions, independent = (
            implied.directions(group.free_cells),
            sample.independent(exogenous),
        )
        if estimator == "MLM":
            products = partial(sample.moment_products, given=given)
            model += sample.moment_trace(at, means, given)
            baseline += sample.moment_trace(independent, means, given)
        else:
            products = sample.score_products
            model += (saturated := sample.saturated_trace(means) if usable else NA)
            baseline += saturated
        group.add_block(meat, products(at, directions))
        # What the baseline model estimates is no part of its statistic, nor are given moments.
        of_baseline, of_given = (
            np.sum(
                Inverse.of(sample.information(independent, moves, observed=True)).matrix
                * products(independent, moves)
            )
            for moves in (
                free_moments(len(at.mean), exogenous, means=means),
                free_moments(len(at.mean), given, means=means, others=False),
            )
        )
        baseline, model = baseline - of_baseline, model - of_given
    return bread @ meat @ bread, Traces(model - float(np.sum(bread * meat)), baseline)


def complete_data_traces(solution: Solution, *, robust: bool) -> Traces:
    """Return the mean of the statistics that complete data with these moments would give.

    This is Zhang and Savalei's (2023) correction of fit indices for missing data, FIML-C, with
    everything evaluated at the saturated estimates. Unless ``robust``, it assumes normality.
    """
    variables = solution.groups[0].variables
    size, selection = len(variables.observed), np.eye(len(solution.estimate))
    weights = [_MomentWeights.of(group, robust=robust) for group in solution.groups]
    of_model = [
        _coordinates(implied.directions(group.free_cells)) @ selection[group.free]
        for group, implied in zip(solution.groups, solution.implied, strict=True)
    ]
    variances = _coordinates(free_moments(size, variables.exogenous_at, means=True))
    baseline = sum(_corrected_trace([each], [variances]) for each in weights)
    return Traces(_corrected_trace(weights, of_model), baseline)


@dataclass(frozen=True, eq=False)
class _MomentWeights:
    """Matrices over all of one group's moments."""

    incomplete: Floats
    complete: Floats
    variance: Floats
    """That of the saturated estimates."""

    @classmethod
    def of(cls, group: Group, *, robust: bool) -> "_MomentWeights":
        sample, variables = group.sample, group.variables
        at, size = sample.saturated, len(variables.observed)
        every = free_moments(size, range(size), means=True)

        def without(chosen: Sequence[int]) -> Flags:
            own = _coordinates(free_moments(size, chosen, means=True, others=False)).any(axis=1)
            return np.outer(~own, ~own)

        incomplete = sample.information(at, every, observed=True) * without(variables.given_at)
        inverse = Inverse.of(incomplete).matrix
        complete = CompleteSample.like(sample).information(at, every, observed=False)
        # lavaan gives the exogenous variables' moments no weight here, even where they are free.
        complete *= without(variables.exogenous_at)
        variance = inverse @ sample.score_products(at, every) @ inverse if robust else inverse
        return cls(incomplete, complete, variance)


def _coordinates(directions: Directions) -> Floats:
    return np.vstack([directions.triangle(), directions.mean])


def _corrected_trace(weights: Sequence[_MomentWeights], jacobians: Sequence[Floats]) -> float:
    """Return tr(R' Wc R V), where R = I - D (D' Wm D)^-1 D' Wm leaves the residual moments."""
    pairs = [(w, d, w.incomplete @ d) for w, d in zip(weights, jacobians, strict=True)]
    inverse = Inverse.of(np.sum([d.T @ wd for _, d, wd in pairs], axis=0)).matrix
    whole = sum(np.sum(w.complete * w.variance) for w in weights)
    crossed = sum(wd.T @ w.variance @ w.complete @ d for w, d, wd in pairs)
    variance = inverse @ sum(wd.T @ w.variance @ wd for w, _, wd in pairs) @ inverse
    weight = sum(d.T @ w.complete @ d for w, d, _ in pairs)
    return float(whole - 2 * np.sum(inverse * crossed) + np.sum(variance * weight))
