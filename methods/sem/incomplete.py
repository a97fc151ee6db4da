"""The full-information likelihood of rows with missing values.

With K the precision of all variables and m the missing ones, the precision of what a row observed
is K - K[:, m] K[m, m]^-1 K[m, :]. So each pattern costs an inverse of its missing block alone.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.numerics.rows import row_blocks
from .moments import Directions, Moments, Slopes
from .samples import CELLS_AT_ONCE, Sample, row_scores

_MOST_EM_STEPS = 5000


@dataclass(frozen=True, eq=False)
class _Batch:
    """Rows that each miss the same number of values, sorted by pattern."""

    rows: Ints
    values: Floats
    """Centred, and zero where missing."""
    missing: Ints
    """For each pattern, its missing columns."""
    counts: Ints
    pattern: Ints
    """That of each row."""

    def block(self, precision: Floats) -> Floats:
        return precision[self.missing[:, :, None], self.missing[:, None, :]]

    def imputed(self, shift: Floats, precision: Floats, conditional: Floats) -> Floats:
        """Return the deviations from the mean, with their expectations where they are missing."""
        deviations, holes = self.values - shift, self.missing[self.pattern]
        if holes.size:
            np.put_along_axis(deviations, holes, 0.0, axis=1)
            pull = np.take_along_axis(deviations @ precision, holes, axis=1)
            guess = -np.einsum("nij,nj->ni", conditional[self.pattern], pull)
            np.put_along_axis(deviations, holes, guess, axis=1)
        return deviations


class IncompleteSample(Sample):
    """Rows that each have at least one value."""

    def __init__(self, values: Floats) -> None:
        absent = np.isnan(values)
        self.values, (self.n, self.size) = values, values.shape
        self.centre, self.variance = np.nanmean(values, axis=0), np.nanvar(values, axis=0)
        present = (~absent).astype(np.float64)
        self.together = present.T @ present
        """How many rows observe each pair of variables."""
        self.batches = list(_batches(np.where(absent, 0.0, values - self.centre), absent))
        self.saturated, self.settled = self._expectation_maximisation()

    def independent(self, exogenous: Sequence[int]) -> Moments:
        mean, cov = self.centre.copy(), np.diag(self.variance)
        if exogenous:
            values = self.values[:, exogenous]
            own = IncompleteSample(values[~np.isnan(values).all(axis=1)]).saturated
            mean[list(exogenous)], cov[np.ix_(exogenous, exogenous)] = own.mean, own.cov
        return Moments(mean, cov)

    def _expectation_maximisation(self) -> tuple[Moments, bool]:
        current = self.independent(())
        for _ in range(_MOST_EM_STEPS):
            gap, spread, _ = self._expected_moments(current)
            previous, current = current, Moments(current.mean + gap, spread - np.outer(gap, gap))
            change = np.abs(current.cov - previous.cov) / np.outer(current.sd, current.sd)
            if change.max() < 1e-13 or not current.regular:
                return current, True
        return current, bool(change.max() < 1e-10)

    def _expected_moments(self, at: Moments) -> tuple[Floats, Floats, float]:
        """Return the expected first and second moments about the mean, and the log-likelihood."""
        first, second = np.zeros(self.size), np.zeros((self.size, self.size))
        unseen, log_determinant = np.zeros_like(second), self.n * at.log_determinant
        for batch, conditional, deviations in self._completed(at):
            first += deviations.sum(axis=0)
            second += deviations.T @ deviations
            cells = batch.missing[:, :, None], batch.missing[:, None, :]
            np.add.at(unseen, cells, batch.counts[:, None, None] * conditional)
            log_determinant -= batch.counts @ np.linalg.slogdet(conditional)[1]
        constant = np.trace(self.together) * np.log(2 * np.pi)
        loglik = -(constant + log_determinant + np.sum(at.precision * second)) / 2
        return first / self.n, (second + unseen) / self.n, float(loglik)

    def _completed(self, at: Moments) -> Iterator[tuple[_Batch, Floats, Floats]]:
        for batch in self.batches:
            conditional = np.asarray(np.linalg.inv(batch.block(at.precision)), dtype=np.float64)
            yield (
                batch,
                conditional,
                batch.imputed(at.mean - self.centre, at.precision, conditional),
            )

    def _patterns(self, at: Moments) -> Iterator[tuple[_Batch, Floats, Floats]]:
        """Yield each batch with its patterns' precisions and its rows' solved deviations."""
        for batch, conditional, deviations in self._completed(at):
            edge = at.precision[batch.missing]
            precisions = at.precision - edge.transpose(0, 2, 1) @ conditional @ edge
            yield batch, precisions, deviations @ at.precision

    def slopes(self, at: Moments) -> Slopes:
        gap, spread, loglik = self._expected_moments(at)
        of_cov = self.n / 2 * at.precision @ (spread - at.cov) @ at.precision
        return Slopes(loglik, self.n * at.precision @ gap, of_cov)

    def solved(self, at: Moments) -> Floats:
        solved = np.empty((self.n, self.size))
        for batch, _, deviations in self._completed(at):
            solved[batch.rows] = deviations @ at.precision
        return solved

    def score_products(self, at: Moments, directions: Directions) -> Floats:
        total = np.zeros((directions.u.shape[1],) * 2)
        moves = directions.triangle()
        i, j = np.triu_indices(self.size)
        for batch, precisions, solved in self._patterns(at):
            scores = row_scores(solved, directions) - (precisions[:, i, j] @ moves)[batch.pattern]
            total += scores.T @ scores
        return total

    def information(self, at: Moments, directions: Directions, *, observed: bool) -> Floats:
        i, j = np.triu_indices(self.size)
        cell = np.zeros((self.size, self.size), dtype=np.int64)
        cell[i, j] = cell[j, i] = np.arange(len(i))
        # Sums over rows of a cell of the precision times a second, first or zeroth moment.
        second, first = np.zeros((len(i), len(i))), np.zeros((len(i), self.size))
        zeroth = np.zeros(len(i))
        for batch, precisions, solved in self._patterns(at):
            triangles = precisions[:, i, j]
            zeroth += batch.counts @ triangles
            spread = batch.counts[:, None] * triangles / 2
            if observed:
                starts = np.cumsum(batch.counts) - batch.counts
                spread = np.add.reduceat(solved[:, i] * solved[:, j], starts) - spread
                first += triangles.T @ np.add.reduceat(solved, starts)
            second += triangles.T @ spread
        of_cov = np.zeros_like(second)
        for a, b in (i, j), (j, i):
            for c, d in (i, j), (j, i):
                of_cov += second[cell[np.ix_(a, c)], cell[np.ix_(b, d)]]
        moves, mean = directions.triangle(), directions.mean
        crossed = mean.T @ (first[cell[:, i], j] + first[cell[:, j], i]) @ moves
        return np.asarray(
            moves.T @ of_cov @ moves + mean.T @ zeroth[cell] @ mean + crossed + crossed.T
        )


def _batches(values: Floats, absent: np.ndarray) -> Iterator[_Batch]:
    packed, holes = np.packbits(absent, axis=1), absent.sum(axis=1)
    order = np.lexsort((*packed.T, holes))
    for alike in np.split(order, np.flatnonzero(np.diff(holes[order])) + 1):
        for block in row_blocks(len(alike), values.shape[1] ** 2, CELLS_AT_ONCE):
            rows = alike[block]
            new = np.r_[True, (packed[rows[1:]] != packed[rows[:-1]]).any(axis=1)]
            missing = np.nonzero(absent[rows[new]])[1].reshape(
                new.sum(), -1 if holes[rows[0]] else 0
            )
            pattern = np.cumsum(new) - 1
            yield _Batch(rows, values[rows], missing, np.bincount(pattern), pattern)
