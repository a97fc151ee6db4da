"""The grid on which traits are integrated out, and each item's probabilities on it.

The grid is evenly spaced, so the error of the sum falls exponentially with the step. The step
follows the parameters: sharper items and a higher correlation get a finer one.
"""

import math

from ..core.arrays import Floats, Ints
from ..core.likelihood.elementary import exp, log
from ..core.likelihood.lanes import WIDTH, at_most, load, routine, splat, store, total, where

MOST_NODES = 4096


@routine
def information_bound(slopes: Floats, items: Ints) -> float:
    """Bound the curvature of anyone's log-likelihood, with a margin for one very sharp item."""
    bound, sharpest = 0.0, 0.0
    for item in items:
        bound += 0.5 * slopes[item] ** 2
        sharpest = max(sharpest, slopes[item] ** 2)
    return bound + 1.5 * sharpest


@routine
def narrowest_sd(first: float, second: float, correlation: float) -> float:
    """Return the least posterior SD of either standardised trait, or of their difference."""
    coupling = correlation / (1 - correlation**2)
    first += 1 / (1 + correlation)
    second += 1 / (1 + correlation)
    determinant = first * second + coupling * (first + second)
    # The bound on the difference is nearly attained, and by everyone at once, so it has a margin.
    difference = 0.5 * (first + second) if coupling else math.inf
    return math.sqrt(min(min(first, second) + coupling, difference) / determinant)


@routine
def tabulate(
    slopes: Floats,
    cuts: Floats,
    first: Ints,
    items: Ints,
    traits: Floats,
    table: Floats,
    curves: Floats,
) -> None:
    """Fill in each category's log-probability, and each cut point's P(Y >= k), at ``traits``.

    A difference of two logistic curves is the upper one, times one minus the lower, times a factor
    that depends only on their gap. So nothing cancels, even far out.
    """
    for item in items:
        for cut in range(first[item], first[item + 1]):
            row, lowest = cut + item, cut == first[item]
            gap = 0.0 if lowest else math.log(-math.expm1(cuts[cut - 1] - cuts[cut]))
            for node in range(0, traits.shape[1], WIDTH):
                logit = slopes[item] * load(traits, 0, node) - cuts[cut]
                odds = exp(at_most(logit, -logit))[0]
                normaliser = log(1.0 + odds, odds)
                from_below = splat(0.0) if lowest else load(table, row, node) + gap
                store(table, row, node, from_below + at_most(-logit, 0.0) - normaliser)
                store(table, row + 1, node, at_most(logit, 0.0) - normaliser)
                store(curves, cut, node, where(logit > 0.0, 1.0, odds) / (1.0 + odds))


@routine
def add_item_gradient(
    cuts: Floats,
    first: Ints,
    items: Ints,
    traits: Floats,
    counts: Floats,
    curves: Floats,
    gradient: Floats,
) -> None:
    """Add the derivatives in slopes and cut points, from the expected answers at each node."""
    offset = len(first) - 1
    for item in items:
        for cut in range(first[item], first[item + 1]):
            row = cut + item
            residual, moment, chosen = splat(0.0), splat(0.0), splat(0.0)
            for node in range(0, traits.shape[1], WIDTH):
                below, above = load(counts, row, node), load(counts, row + 1, node)
                excess = above - (above + below) * load(curves, cut, node)
                residual += excess
                moment += excess * load(traits, 0, node)
                chosen += below
            gradient[item] += total(moment)
            gradient[offset + cut] -= total(residual)
            if cut > first[item]:
                widening = total(chosen) / math.expm1(cuts[cut] - cuts[cut - 1])
                gradient[offset + cut] += widening
                gradient[offset + cut - 1] -= widening
