"""Thresholds and polychoric, polyserial and Pearson correlations, with their sampling covariance.

Each variable's own parameters are estimated first, and each correlation with those held (Olsson
1979; Olsson, Drasgow and Dorans 1982). The covariance is Muthén's (1984): the sum of products of
each row's influence, with every information matrix taken as a sum of products of scores.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri, owens_t

from ..core.arrays import Flags, Floats, Ints
from ..core.numerics.rows import row_blocks
from .samples import CELLS_AT_ONCE

LARGEST_CORRELATION = 0.999
# As good as infinite for a normal deviate, but safe in arithmetic.
_FAR = 40.0
# A cell's probability is a difference of values near 1, so a smaller one is rounding error.
_LEAST_PROBABILITY = 1e-15

_Scores = tuple[Floats, Floats, Floats, float]
"""Each row's slope in the correlation, in z and in the parameters of y; the least probability."""


@dataclass(frozen=True, eq=False)
class Margin:
    """One variable: its thresholds, or its mean and variance."""

    values: Floats
    """Categories numbered from 0, or standardised values. NaN where missing."""
    estimate: Floats
    influence: Floats
    """Of each row, or of each category and then of a missing value, on the estimate."""
    codes: Ints | None = None
    """For an ordinal variable, each row's place in ``influence``."""

    @classmethod
    def ordinal(cls, values: Floats, categories: int) -> "Margin":
        """Estimate thresholds. No category may be empty."""
        codes = np.where(np.isnan(values), categories, values).astype(np.int64)
        counts = np.bincount(codes, minlength=categories)[:categories]
        below = np.cumsum(counts)[:-1] / counts.sum()
        thresholds = ndtri(below)
        excess = (np.arange(categories)[:, None] <= np.arange(categories - 1)) - below
        influence = excess / (counts.sum() * _density(thresholds))
        return cls(values, thresholds, np.vstack([influence, 0 * below]), codes)

    @classmethod
    def continuous(cls, values: Floats) -> "Margin":
        """Estimate the mean and variance. Influence is on those of the standardised values."""
        mean, variance = np.nanmean(values), np.nanvar(values)
        z = (values - mean) / np.sqrt(variance)
        scores = np.nan_to_num(np.column_stack([z, (z * z - 1) / 2]))
        return cls(z, np.array([mean, variance]), scores @ np.linalg.pinv(scores.T @ scores))

    def by_row(self, rows: slice = slice(None)) -> Floats:
        """Return the influence of these rows."""
        return self.influence[rows if self.codes is None else self.codes[rows]]


@dataclass(frozen=True, eq=False)
class Correlations:
    """The first two stages of estimation. Pairs are in the order of ``np.triu_indices``."""

    margins: Sequence[Margin]
    pairs: Floats
    covariance: Floats
    """Of every margin's estimates, and then the pairs. Continuous variables are standardised."""
    adjusted: Flags
    """The pairs whose two-by-two table had one empty cell."""
    perfect: Flags
    """The others in whose table no two rows are ranked oppositely, or none alike."""
    least: Floats
    """For each pair, the least probability of any row's categories."""


def correlations(margins: Sequence[Margin]) -> Correlations:
    """Estimate the correlation of each pair of variables from the rows that have both."""
    first, second = np.triu_indices(len(margins), 1)
    is_ordinal = np.array([each.codes is not None for each in margins])
    tabled = is_ordinal[first] & is_ordinal[second]
    tables = _Tables([each for each in margins if each.codes is not None])
    pairs, least = np.empty((2, len(first)))
    adjusted, perfect = np.zeros((2, len(first)), dtype=bool)
    pairs[tabled], least[tabled] = tables.correlations, tables.least
    adjusted[tabled], perfect[tabled] = tables.adjusted, tables.perfect
    by_row = {}
    for at in np.flatnonzero(~tabled):
        one, other = margins[first[at]], margins[second[at]]
        one, other = (one, other) if one.codes is None else (other, one)
        pairs[at], by_row[at], least[at] = _untabled(one, other)
    own = sum(len(each.estimate) for each in margins)
    covariance = np.zeros((own + len(pairs),) * 2)
    for rows in row_blocks(len(margins[0].values), len(covariance), CELLS_AT_ONCE):
        of_pairs = tables.by_row(rows)
        if by_row:
            of_tables, of_pairs = of_pairs, np.empty((len(pairs), of_pairs.shape[1]))
            of_pairs[tabled], of_pairs[~tabled] = of_tables, [x[rows] for x in by_row.values()]
        influence = np.vstack([*(each.by_row(rows).T for each in margins), of_pairs])
        covariance += influence @ influence.T
    return Correlations(margins, pairs, covariance, adjusted, perfect, least)


class _Tables:
    """All pairs of ordinal variables at once, padded to the most categories."""

    def __init__(self, margins: Sequence[Margin]) -> None:
        sizes = np.array([len(each.estimate) + 1 for each in margins])
        self.width = width = sizes.max() + 1
        self.first, self.second = i, j = np.triu_indices(len(margins), 1)
        # The last category of each variable is for its missing values.
        self.codes = np.array([np.nan_to_num(x.values, nan=width - 1) for x in margins], np.intp)
        cuts = np.full((len(margins), width), _FAR)
        own = np.zeros((len(margins), width, width - 2))
        for at, (margin, size) in enumerate(zip(margins, sizes, strict=True)):
            cuts[at, :size] = np.r_[-_FAR, margin.estimate]
            own[at, :size, : size - 1] = margin.influence[:-1]
        self.h, self.k = cuts[i, :, None], cuts[j, None, :]
        counts = self._counts()
        fitted, self.adjusted = _without_empty_cell(counts, (sizes[i] == 2) & (sizes[j] == 2))

        def score(rho: Floats) -> tuple[Floats, Floats]:
            scores = self._cells(rho)[1]
            return (fitted * scores).sum(axis=(1, 2)), (fitted * scores**2).sum(axis=(1, 2))

        self.correlations = rho = _root(score, _of_categories(fitted))
        probability, scores = self._cells(rho)
        self.least = np.where(counts > 0, probability, 1).min(axis=(1, 2))
        self.perfect = _is_monotone(fitted) | _is_monotone(fitted[:, ::-1])
        weighted = counts * scores / probability
        influence = np.pad(scores, ((0, 0), (0, 1), (0, 1)))
        influence -= own[i] @ _crossed(weighted, cuts[i], cuts[j], rho)[:, :, None]
        influence -= _crossed(weighted.swapaxes(1, 2), cuts[j], cuts[i], rho)[:, None] @ own[
            j
        ].swapaxes(1, 2)
        self.influence = influence / (counts * scores**2).sum(axis=(1, 2), keepdims=True)

    def by_row(self, rows: slice) -> Floats:
        """Return the influence of these rows, with a row for each pair."""
        cells = self._cell_numbers(rows)
        return self.influence.ravel().take(cells)

    def _cell_numbers(self, rows: slice) -> Ints:
        codes = self.codes[:, rows]
        cells = (codes * self.width)[self.first]
        cells += codes[self.second]
        cells += np.arange(len(cells))[:, None] * self.width**2
        return np.asarray(cells)

    def _counts(self) -> Floats:
        counts = np.zeros((len(self.first), self.width, self.width))
        for rows in row_blocks(self.codes.shape[1], len(counts) + 1, CELLS_AT_ONCE):
            cells = self._cell_numbers(rows).ravel()
            counts += np.bincount(cells, minlength=counts.size).reshape(counts.shape)
        return counts[:, :-1, :-1]

    def _cells(self, correlation: Floats) -> tuple[Floats, Floats]:
        """Return each cell's probability, and the slope of its logarithm in the correlation."""
        h, k, rho = self.h, self.k, correlation[:, None, None]
        root = np.sqrt(1 - rho**2)
        below = ndtr(h) * ndtr(k)
        below[:, 1:-1, 1:-1] = bivariate_normal(h[:, 1:-1], k[:, :, 1:-1], rho)
        density = _density(h) * _density((k - rho * h) / root) / root
        probability, slope = (np.diff(np.diff(x, axis=1), axis=2) for x in (below, density))
        probability = np.maximum(probability, _LEAST_PROBABILITY)
        return probability, slope / probability


def bivariate_normal(h: Floats, k: Floats, rho: Floats) -> Floats:
    """Return P(X < h, Y < k) for standard normals of correlation ``rho``, by Owen's (1956) T."""
    h, k = (np.where(x == 0, 1e-100, x) for x in (h, k))
    root = np.sqrt(1 - rho**2)
    wedges = owens_t(h, (k / h - rho) / root) + owens_t(k, (h / k - rho) / root)
    return np.asarray((ndtr(h) + ndtr(k) - (h * k < 0)) / 2 - wedges)


def _density(z: Floats) -> Floats:
    return np.asarray(np.exp(-z * z / 2) / np.sqrt(2 * np.pi))


def _crossed(weighted: Floats, own: Floats, other: Floats, correlation: Floats) -> Floats:
    """Return the sum over rows of the correlation's score times each own threshold's."""
    cuts, rho = own[:, 1:-1, None], correlation[:, None, None]
    edge = _density(cuts) * np.diff(ndtr((other[:, None] - rho * cuts) / np.sqrt(1 - rho**2)))
    return np.asarray(-(np.diff(weighted, axis=1) * edge).sum(axis=2))


def _without_empty_cell(counts: Floats, binary: Flags) -> tuple[Floats, Flags]:
    """Put half a row in a two-by-two table's one empty cell, keeping the margins, as lavaan does.

    Otherwise the correlation would be 1 or -1, however few the rows.
    """
    empty = counts[:, :2, :2] == 0
    adjusted = binary & (empty.sum(axis=(1, 2)) == 1)
    pattern = np.array([[0.5, -0.5], [-0.5, 0.5]])
    direction = adjusted * np.sign((empty * pattern).sum(axis=(1, 2)))
    counts = counts.copy()
    counts[:, :2, :2] += direction[:, None, None] * pattern
    return counts, adjusted


def _is_monotone(counts: Floats) -> Flags:
    """Mark the tables in which no two rows are ranked oppositely by the two variables."""
    above_and_below = counts[:, ::-1].cumsum(axis=1)[:, ::-1].cumsum(axis=2)
    return np.asarray(~(counts[:, :-1, 1:] * above_and_below[:, 1:, :-1]).any(axis=(1, 2)))


def _of_categories(counts: Floats) -> Floats:
    """Return the Pearson correlation of the categories' numbers in each table."""
    weights, numbers = counts / counts.sum(axis=(1, 2), keepdims=True), np.arange(counts.shape[1])
    x, y = (
        each - (weights * each).sum(axis=(1, 2), keepdims=True)
        for each in (numbers[:, None], numbers)
    )
    xy, xx, yy = ((weights * each).sum(axis=(1, 2)) for each in (x * y, x * x, y * y))
    return np.asarray(np.nan_to_num(xy / np.sqrt(xx * yy)))


def _untabled(continuous: Margin, other: Margin) -> tuple[float, Floats, float]:
    """Return a polyserial or Pearson correlation, each row's influence, and the least chance."""
    both = ~np.isnan(continuous.values + other.values)
    z, y = continuous.values[both], other.values[both]

    def scores(rho: Floats) -> _Scores:
        return (
            _pearson(z, y, rho) if other.codes is None else _polyserial(z, y, other.estimate, rho)
        )

    def score(rho: Floats) -> tuple[Floats, Floats]:
        own = scores(rho)[0]
        return own.sum(keepdims=True), (own**2).sum(keepdims=True)

    rho = _root(score, np.nan_to_num(np.corrcoef(z, y)[0, 1:]))
    own, in_z, of_other, least = scores(rho)
    influence = -continuous.by_row() @ (own @ _in_moments(z, in_z))
    influence -= other.by_row() @ (own @ of_other)
    influence[both] += own
    return float(rho[0]), influence / (own @ own), least


def _in_moments(z: Floats, slope: Floats) -> Floats:
    """Turn the slope of a log density in z into scores for the mean and the variance."""
    return np.column_stack([-slope, -(1 + z * slope) / 2])


def _pearson(z: Floats, y: Floats, rho: Floats) -> _Scores:
    in_z, in_y = (rho * y - z) / (1 - rho**2), (rho * z - y) / (1 - rho**2)
    return in_z * in_y + rho / (1 - rho**2), in_z, _in_moments(y, in_y), 1.0


def _polyserial(z: Floats, y: Floats, cuts: Floats, rho: Floats) -> _Scores:
    root, codes = np.sqrt(1 - rho**2), y.astype(np.intp)
    ends = np.r_[-1e3, cuts, 1e3][[codes, codes + 1]]
    deviates = (ends - rho * z) / root
    # In the upper tail the probability is taken from the other side, which keeps its digits.
    side = np.where(deviates[0] > 0, -1, 1)
    probability = np.maximum(side * np.diff(ndtr(side * deviates), axis=0)[0], 1e-300)
    in_ends = _density(deviates) / (root * probability) * [[-1], [1]]
    in_cuts = np.zeros((len(z), len(cuts) + 2))
    in_cuts[np.arange(len(z)), [codes, codes + 1]] = in_ends
    own = (in_ends * (rho * ends - z)).sum(axis=0) / root**2
    return own, -z - rho * in_ends.sum(axis=0), in_cuts[:, 1:-1], probability.min()


def _root(score: Callable[[Floats], tuple[Floats, Floats]], start: Floats) -> Floats:
    """Solve for many correlations at once, by secants inside a shrinking bracket."""
    rho = start.clip(-0.9, 0.9)
    high = np.full(len(rho), LARGEST_CORRELATION)
    low, (slope, curvature) = -high, score(rho)
    for _ in range(100):
        low, high = np.where(slope > 0, rho, low), np.where(slope < 0, rho, high)
        trial = rho + slope / curvature
        step = np.where((low <= trial) & (trial <= high), trial, (low + high) / 2) - rho
        # On the way to a perfect correlation the slope, and with it the information, dies away.
        step *= np.abs(slope) > 1e-10
        rho = rho + step
        if np.abs(step).max(initial=0) < 1e-11:
            break
        before, slope = slope, score(rho)[0]
        secant = (before - slope) / step
        curvature = np.where((np.abs(step) > 1e-10) & (secant > 0), secant, curvature)
    return rho
