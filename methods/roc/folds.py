"""Compiled leave-one-out refits of binary models."""

import math

from ..core.arrays import Flags, Floats, Ints
from ..core.likelihood.lanes import kernel, routine
from ..core.likelihood.newton import EXACT, maximise
from ..core.likelihood.problem import (
    BINARY,
    POISSON,
    RESPONSE,
    WEIGHT,
    ZERO_OFFSET,
    Model,
    Rows,
    Workspace,
)

SETTLED, DOUBTFUL, SEPARATED = range(3)
"""What became of the fit to all rows."""

_STILL_MOVING = 1e-3
"""At a maximum, the last Newton step moves a linear predictor by about 1e-6; at a limit, by 1."""
_PERFECT = -1e-8
"""A log-likelihood above this puts every row on its own side, which is complete separation."""


@kernel
def refit_without_each(
    source: Floats,
    chosen: Flags,
    left_out: Ints,
    link: int,
    rows: Rows,
    work: Workspace,
    places: Ints,
    estimates: Floats,
    eta: Floats,
    outcome: Ints,
) -> None:
    """Predict each row in ``left_out`` from the others, for each set of columns in ``chosen``.

    ``source`` is p x n, and ``places`` counts from 0 to p. ``eta`` gets NaN where a fold needs a
    closer look. ``rows``, ``work`` and the 2 x p ``estimates`` are working memory.
    """
    n = source.shape[1]
    for subset in range(len(chosen)):
        size = _orthonormalise(source, chosen[subset], rows.columns)
        model = Model(BINARY, link, POISSON, places[:size], places[:0])
        whole, fold = estimates[0, :size], estimates[1, :size]
        for j in range(size):
            whole[j] = 0.0
        value, converged = maximise(rows, model, work, whole, EXACT)
        for i in range(n):
            converged &= abs(_predictor(rows, work.step, size, i)) < _STILL_MOVING
        outcome[subset] = SEPARATED if value > _PERFECT else SETTLED if converged else DOUBTFUL
        for k in range(len(left_out) if outcome[subset] == SETTLED else 0):
            i = left_out[k]
            for j in range(size):
                fold[j] = whole[j]
            rows.fields[WEIGHT, i] = 0.0
            value, converged = maximise(rows, model, work, fold, EXACT)
            rows.fields[WEIGHT, i] = 1.0
            if value > _PERFECT:
                eta[subset, k] = -math.inf if rows.fields[RESPONSE, i] else math.inf
            elif converged and abs(_predictor(rows, work.step, size, i)) < _STILL_MOVING:
                eta[subset, k] = _predictor(rows, fold, size, i) + rows.fields[ZERO_OFFSET, i]


@routine
def _predictor(rows: Rows, coefficients: Floats, size: int, i: int) -> float:
    total = 0.0
    for j in range(size):
        total += rows.columns[j, i] * coefficients[j]
    return total


@routine
def _orthonormalise(source: Floats, chosen: Flags, target: Floats) -> int:
    """Write a basis of the chosen columns, each with a mean square of 1, and return its size."""
    n, size = source.shape[1], 0
    for j in range(len(chosen)):
        if not chosen[j]:
            continue
        before = after = 0.0
        for i in range(n):
            target[size, i] = source[j, i]
            before += source[j, i] ** 2
        # Gram and Schmidt's method needs a second pass to be accurate.
        for k in range(2 * size):
            overlap, earlier = 0.0, k % size
            for i in range(n):
                overlap += target[earlier, i] * target[size, i]
            overlap /= n
            for i in range(n):
                target[size, i] -= overlap * target[earlier, i]
        for i in range(n):
            after += target[size, i] ** 2
        # glm's test for an aliased column.
        if after > 1e-22 * before:
            for i in range(n):
                target[size, i] *= math.sqrt(n / after)
            size += 1
    return size
