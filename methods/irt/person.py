"""One person's traits, integrated over the grid.

Let z1 and z2 be the standardised traits, with correlation r >= 0. Their density is proportional to
exp(-z1² / 2(1 + r)) exp(-z2² / 2(1 + r)) exp(-r (z1 - z2)² / 2(1 - r²)). On an even grid the last
factor depends only on the distance between two nodes, so the double sum is a convolution.
"""

import math
from typing import Any

from ..core.arrays import Floats
from ..core.likelihood.elementary import exp
from ..core.likelihood.lanes import (
    WIDTH,
    any_lane,
    at_least,
    inlined,
    load,
    routine,
    splat,
    store,
    total,
)

# The rows of the scratch array. The first four have one row for each occasion.
DEVIATE, LOG_WEIGHT, WEIGHT, POSTERIOR, COUPLING, STEPS, SCRATCH_ROWS = 0, 2, 4, 6, 8, 9, 10


@routine
def log_weights(
    table: Floats, rows: Any, start: float, precision: float, scratch: Floats, time: int
) -> float:
    """Work out one occasion's own factor at each node, as a log. Return its largest value."""
    highest = splat(-math.inf)
    for node in range(0, table.shape[1], WIDTH):
        deviate = start + load(scratch, STEPS, node)
        weight, other = -0.5 * precision * deviate * deviate, splat(0.0)
        # Two sums in turn, so that an addition need not wait for the one before.
        for row in rows:
            weight, other = other, weight + load(table, row, node)
        weight += other
        store(scratch, DEVIATE + time, node, deviate)
        store(scratch, LOG_WEIGHT + time, node, weight)
        highest = at_least(highest, weight)
    store(scratch, WEIGHT + time, 0, highest)
    maximum = -math.inf
    for lane in range(WIDTH):
        maximum = max(maximum, scratch[WEIGHT + time, lane])
    return maximum


@routine
def weights(
    scratch: Floats, time: int, nodes: int, maximum: float, depth: float
) -> tuple[int, int]:
    """Exponentiate the log-weights within ``depth`` of the highest, and return where they lie."""
    low, high = nodes, 0
    for node in range(0, nodes, WIDTH):
        if any_lane(load(scratch, LOG_WEIGHT + time, node) > maximum - depth):
            low, high = min(low, node), node + WIDTH
    for node in range(low, high, WIDTH):
        weight = exp(load(scratch, LOG_WEIGHT + time, node) - maximum)[0]
        store(scratch, WEIGHT + time, node, weight)
        store(scratch, POSTERIOR + time, node, weight)
    return low, high


@routine
def couple(
    scratch: Floats,
    time: int,
    own: tuple[int, int],
    other: tuple[int, int],
    coupling: float,
    depth: float,
) -> float:
    """Sum out the other occasion. Return the sum of the joint weights times z1 z2."""
    step = scratch[STEPS, 1]
    offset = scratch[DEVIATE + time, 0] - scratch[DEVIATE + 1 - time, 0]
    band = min(math.sqrt(2 * depth / max(coupling, 1e-9)) / step, 1e6)
    nearest, farthest = int(-offset / step - band) - 1, int(-offset / step + band) + 1
    least = max(own[0] - other[1] + 1, nearest - WIDTH)
    for at in range(0, min(own[1] - other[0], farthest + WIDTH) - least, WIDTH):
        apart = offset + least * step + load(scratch, STEPS, at)
        store(scratch, COUPLING, at, exp(-0.5 * coupling * apart * apart)[0])
    product = splat(0.0)
    for node in range(own[0], own[1], WIDTH):
        mass, moment = splat(0.0), splat(0.0)
        for source in range(
            max(other[0], node - farthest + 1), min(other[1], node + WIDTH - nearest)
        ):
            term = scratch[WEIGHT + 1 - time, source] * load(
                scratch, COUPLING, node - source - least
            )
            mass += term
            moment += term * scratch[DEVIATE + 1 - time, source]
        weight = load(scratch, WEIGHT + time, node)
        store(scratch, POSTERIOR + time, node, weight * mass)
        product += weight * moment * load(scratch, DEVIATE + time, node)
    return float(total(product))


@inlined
def posterior_mass(scratch: Floats, time: int, span: tuple[int, int]) -> float:
    mass = splat(0.0)
    for node in range(span[0], span[1], WIDTH):
        mass += load(scratch, POSTERIOR + time, node)
    return float(total(mass))


@routine
def add_expected_counts(
    counts: Floats, rows: Any, scratch: Floats, time: int, span: tuple[int, int], mass: float
) -> tuple[float, float]:
    """Spread the person's answers over the nodes. Return the posterior means of z and z²."""
    mean, square, per_mass = splat(0.0), splat(0.0), 1 / mass
    for node in range(span[0], span[1], WIDTH):
        weight = load(scratch, POSTERIOR + time, node) * per_mass
        deviate = load(scratch, DEVIATE + time, node)
        mean += weight * deviate
        square += weight * deviate * deviate
        for row in rows:
            store(counts, row, node, load(counts, row, node) + weight)
    return total(mean), total(square)
