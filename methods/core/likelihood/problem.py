"""The data, model and working memory that the compiled fitter takes."""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from ..arrays import Flags, Floats, Ints
from .lanes import PADDING

BINARY, CENSORED, COUNT, TRUNCATED, INFLATED = range(5)
"""Families: whether y > 0, by a link or by a count distribution; y; y given y > 0; extra zeros."""
POISSON, NEGBIN, GEOMETRIC = range(3)
LOGIT, PROBIT, CLOGLOG, CAUCHIT, LOG = range(5)

RESPONSE, LOG_RESPONSE, WEIGHT, COUNT_OFFSET, ZERO_OFFSET = range(5)
"""The rows of ``Rows.fields``."""

BLOCK = 512
"""Rows are taken this many at a time, so that their terms stay in the cache."""
SCRATCH_ROWS = 16
NO_COLUMNS: Ints = np.empty(0, dtype=np.int64)


class Rows(NamedTuple):
    """Data, padded with rows of no weight. Putting the zeros first saves time."""

    columns: Floats
    """One row for each column that a model may use. Each has a mean square of 1."""
    fields: Floats
    levels: Floats
    """The distinct counts, and their weights. Zero comes first, with minus the others' weight."""
    constant: Floats
    """The coefficients that give a predictor of 1, or come closest."""
    saturated: float
    """The Poisson log-likelihood when each mean is its own count."""
    log_rate: float
    """The intercept of a Poisson model that has nothing else."""
    usual_zero_offset: float
    highest_zero_offset: float
    positives_from: int
    zeros_until: int


class Model(NamedTuple):
    """A likelihood. Its parameters are those of ``first``, those of ``second``, then log theta."""

    family: int
    link: int
    dist: int
    first: Ints
    """The columns of the linear predictor."""
    second: Ints
    """The columns of the zero part of an ``INFLATED`` model."""


class Workspace(NamedTuple):
    """Memory for one thread. Matrices are filled on and above the diagonal."""

    scratch: Floats
    trial: Floats
    gradient: Floats
    information: Floats
    """Minus the Hessian at the last point for which it was asked."""
    kept_gradient: Floats
    kept_information: Floats
    factor: Floats
    step: Floats
    spare: Floats
    primed: Flags
    """One flag. If set, the next fit begins with ``kept_information`` and its ``factor``."""


def make_rows(
    family: int,
    columns: Floats,
    y: Floats,
    weights: Floats | None = None,
    offset: Floats | None = None,
    zero_offset: Floats | None = None,
) -> Rows:
    """Lay out data for the fitter. ``columns`` is n x p, from ``standardise`` or ``whiten``."""
    n, binary = len(y), family in (BINARY, CENSORED)
    if binary:
        offset, zero_offset = None, offset
    if zero_offset is not None and not zero_offset.any():
        zero_offset = None
    table, fields = padded(columns.shape[1], n), padded(5, n)
    table[:, :n] = columns.T
    fields[RESPONSE, :n], fields[RESPONSE, n:] = y, 1.0
    np.log(np.maximum(fields[RESPONSE], 1.0), out=fields[LOG_RESPONSE])
    fields[WEIGHT, :n] = 1.0 if weights is None else weights
    fields[COUNT_OFFSET, :n] = 0.0 if offset is None else offset
    fields[ZERO_OFFSET, :n] = 0.0 if zero_offset is None else zero_offset
    weight, positive = fields[WEIGHT, :n], y > 0

    levels, saturated, log_rate = padded(2, 0), 0.0, 0.0
    if not binary:
        levels, saturated = _levels(y[positive], weight[positive])
        highest = 0.0 if offset is None else offset.max()
        exposure = weight.sum() if offset is None else weight @ np.exp(offset - highest)
        log_rate = float(np.log((weight @ y + 1e-300) / (exposure + 1e-300)) - highest)
    return Rows(
        table,
        fields,
        levels,
        table.sum(axis=1) / n,
        saturated,
        log_rate,
        0.0 if zero_offset is None else float(np.median(zero_offset)),
        0.0 if zero_offset is None else float(zero_offset.max()),
        int(positive.argmax()) // PADDING * PADDING,
        _round_up(n - int(positive[::-1].argmin())),
    )


def make_workspace(size: int) -> Workspace:
    """Return memory for models of up to ``size`` coefficients."""
    size += 1
    trial, gradient, kept_gradient, step, spare = np.zeros((5, size))
    information, kept, factor = padded(3 * size, size).reshape(3, size, -1)
    scratch, primed = padded(SCRATCH_ROWS, BLOCK + PADDING), np.zeros(1, dtype=bool)
    return Workspace(
        scratch, trial, gradient, information, kept_gradient, kept, factor, step, spare, primed
    )


def standardise(matrix: Floats) -> tuple[Floats, Floats]:
    """Centre and scale all columns but the first, the intercept, so that subsets keep their span.

    Returns the new columns, and the matrix that turns their coefficients into the original ones.
    """
    centre = matrix.mean(axis=0)
    centre[0] = 0.0
    scale = np.sqrt(np.mean((matrix - centre) ** 2, axis=0))
    scale[scale <= 1e-14 * np.abs(centre)] = np.inf
    transform = np.diag(1 / scale)
    transform[0] -= centre / scale
    return (matrix - centre) / scale, transform


def padded(rows: int, length: int) -> Floats:
    """Return zeros whose rows are padded for lanes, and start on a cache line."""
    cells = rows * _round_up(length)
    memory = np.zeros(cells + PADDING)
    skip = -memory.__array_interface__["data"][0] // 8 % PADDING
    return memory[skip : skip + cells].reshape(rows, _round_up(length))


def _round_up(length: int) -> int:
    return -(-length // PADDING) * PADDING


def _levels(counts: Floats, weights: Floats) -> tuple[Floats, float]:
    if counts.max(initial=0) < 4096:
        tally = np.bincount(counts.astype(np.int64), weights)
        present = np.flatnonzero(tally[1:]) + 1
        values, tally = present.astype(np.float64), tally[present]
    else:
        values, position = np.unique(counts, return_inverse=True)
        tally = np.bincount(position, weights)
    levels = padded(2, len(values) + 1)
    levels[1, 0] = -tally.sum()
    levels[:, 1 : len(values) + 1] = values, tally
    return levels, float(tally @ poisson_at_its_mean(values))


def poisson_at_its_mean(y: Floats) -> Floats:
    """Return the log probability of a positive count y when the mean is y."""
    # For large y the direct form is a small difference between huge terms.
    series = -0.5 * np.log(2 * np.pi * y) - (1 - 1 / (30 * y * y)) / (12 * y)
    return np.where(y > 200, series, y * np.log(y) - y - gammaln(y + 1))
