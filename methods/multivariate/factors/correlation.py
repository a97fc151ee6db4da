"""The correlation matrix from which components and factors are drawn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
import pandas as pd

from ...core.arrays import Floats
from ...core.errors import InputError, quoted
from ...core.limits import CORRELATED_COLUMNS, check_limit
from ...core.matrices import moment_matrix
from ...core.numerics.rows import numeric_view, product_blocks
from ...core.options import Spellings

Use = Annotated[
    Literal["pairwise", "complete"],
    Spellings({"pairwise.complete.obs": "pairwise", "complete.obs": "complete"}),
]

SINGULAR = 1e-6
"""An eigenvalue of a correlation matrix below this counts as zero."""


@dataclass(frozen=True, eq=False)
class Correlations:
    """The rows used, their correlations, and the eigenvalues of those, largest first."""

    rows: Floats
    """These may share the memory of the data. There are none if the data were a matrix."""
    index: pd.Index
    means: pd.Series
    sds: pd.Series
    matrix: Floats
    values: Floats
    vectors: Floats
    notes: tuple[str, ...]
    n_obs: int | None = None
    covar: bool = False
    """The covariances are to be analysed."""

    @property
    def names(self) -> pd.Index:
        """The variables."""
        return self.means.index

    @property
    def n(self) -> int:
        """The number of observations, or 0 if it is unknown."""
        return self.n_obs or len(self.index)

    @property
    def scales(self) -> Floats:
        """The variables' SDs in the analysis."""
        return np.asarray(self.sds.to_numpy() if self.covar else np.ones(len(self.sds)))

    @property
    def unit(self) -> float:
        """The largest of those. Working in this unit lets every tolerance be a plain number."""
        return float(self.scales.max())

    @property
    def analysed(self) -> Floats:
        """The correlations, or the covariances in that unit."""
        return np.asarray(self.matrix * np.outer(self.scales / self.unit, self.scales / self.unit))

    @cached_property
    def spectrum(self) -> tuple[Floats, Floats]:
        """The eigenvalues and eigenvectors of that matrix."""
        if not self.covar:
            return self.values, self.vectors
        # With the largest variances first, LAPACK keeps the digits of the small eigenvalues.
        order = np.argsort(-self.scales)
        values, vectors = _spectrum(self.analysed[np.ix_(order, order)])
        return values, vectors[np.argsort(order)]

    @property
    def singular(self) -> bool:
        """Whether the matrix fails to be positive definite."""
        return bool(self.values[-1] < SINGULAR)

    def inverse(self) -> Floats:
        """Return the inverse, or the pseudo-inverse of a singular matrix."""
        kept = np.abs(self.values) >= SINGULAR
        return np.asarray(self.vectors[:, kept] / self.values[kept] @ self.vectors[:, kept].T)

    def diagnoses(self) -> tuple[str, ...]:
        """Say why the matrix is singular, if it is."""
        sds = self.sds.to_numpy() / self.sds.max()
        # Rounded percentages sum to nearly, but not exactly, 100.
        closed = abs(sds @ self.matrix @ sds) < 4e-4 * (sds @ sds)
        if self.values[-1] < -SINGULAR and not len(self.rows):
            return (
                "The matrix is not positive definite: no complete data could give it. Look for a "
                "mistyped cell, or give more decimals.",
            )
        if self.values[-1] < -SINGULAR:
            return (
                "The pairwise correlation matrix is not positive definite: no complete data could "
                'give it. Pass use="complete", or impute the missing values.',
            )
        if not (self.singular or closed):
            return ()
        if 0 < self.n <= len(self.names):
            cause = f"{self.n} rows are too few for {len(self.names)} columns"
        elif closed:
            cause = "the columns sum to a constant, as percentages of a total do. Leave one out"
        else:
            involved = np.abs(self.vectors[:, self.values < SINGULAR]).max(axis=1) > 1e-3
            cause = f"{quoted(self.names[involved])} are linearly dependent. Leave one out"
        degree = "singular" if self.singular else "singular but for rounding"
        return (f"The correlation matrix is {degree}: {cause}.",)


def rows_or_matrix(
    data: pd.DataFrame, columns: Sequence[str] | None, use: Use, n_obs: int | None, covar: bool
) -> Correlations:
    """Take the correlations from a matrix, if the data are one, and else from their rows.

    Args:
        data: A row for each observation, or a correlation or covariance matrix.
        use: ``"pairwise"`` correlates each pair of columns on the rows that have both, and gives
            incomplete rows no scores. ``"complete"`` drops those rows.
        n_obs: The number of observations behind a matrix, which a test of fit needs.
        covar: Analyse the covariances, in the data's units, and not the correlations.
    """
    found = moment_matrix(data, columns, n_obs)
    if found is None:
        return correlations(data, columns, use, covar=covar)
    names, given = found.frame.columns, found.frame.to_numpy()
    check_limit(len(names), CORRELATED_COLUMNS, "there are {} columns", "Name fewer columns.")
    sds = np.sqrt(np.diag(given))
    _refuse_extreme(sds, names)
    matrix = given / sds / sds[:, None]
    np.fill_diagonal(matrix, 1.0)
    moments = pd.Series(np.nan, names), pd.Series(sds, names), matrix
    return Correlations(
        given[:0], pd.RangeIndex(0), *moments, *_spectrum(matrix), found.notes, n_obs, covar
    )


def correlations(
    data: pd.DataFrame, columns: Sequence[str] | None, use: Use, *, covar: bool = False
) -> Correlations:
    """Correlate each pair of columns on the rows that have both, or on the complete rows."""
    frame = numeric_view(data, columns)
    if frame.shape[1] < 2:
        raise InputError("correlations need at least 2 columns, but there is 1.")
    check_limit(frame.shape[1], CORRELATED_COLUMNS, "there are {} columns", "Name fewer columns.")
    x, index = frame.to_numpy(), frame.index
    lacking = np.isnan(x.max(axis=1))
    incomplete = np.count_nonzero(lacking)
    notes: tuple[str, ...] = ()
    if incomplete and use == "complete":
        x, index = x[~lacking], index[~lacking]
        notes = (f"{incomplete} incomplete rows were dropped.",)
    elif incomplete:
        notes = (f"{incomplete} rows are incomplete. Correlations are pairwise, as in psych.",)
    if len(x) < 3:
        raise InputError(f"correlations need at least 3 rows, but only {len(x)} can be used.")
    _refuse_constant(x, frame.columns)
    moments = _pairwise_moments if incomplete and use == "pairwise" else _complete_moments
    with np.errstate(over="ignore", invalid="ignore"):
        means, sds, matrix = moments(x, frame.columns)
    if covar and moments is _pairwise_moments:
        # A pair's correlation has the SDs of that pair's rows, so is not its covariance rescaled.
        matrix = frame.cov().to_numpy() / sds / sds[:, None]
    np.fill_diagonal(matrix, 1.0)
    centre, spread = pd.Series(means, frame.columns), pd.Series(sds, frame.columns)
    return Correlations(x, index, centre, spread, matrix, *_spectrum(matrix), notes, covar=covar)


def _spectrum(matrix: Floats) -> tuple[Floats, Floats]:
    values, vectors = np.linalg.eigh(matrix)
    return values[::-1], vectors[:, ::-1]


def _refuse_constant(x: Floats, names: pd.Index) -> None:
    # Nearly every column shows that it varies in its first few rows.
    for j in np.flatnonzero(~(np.fmax.reduce(x[:32]) > np.fmin.reduce(x[:32]))):
        if not np.fmax.reduce(x[:, j]) > np.fmin.reduce(x[:, j]):
            state = "has no values" if np.isnan(x[:, j]).all() else "is constant"
            raise InputError(
                f"column {names[j]!r} {state}, so it has no correlations. "
                "Leave it out of 'columns'."
            )


def _refuse_extreme(sds: Floats, names: pd.Index) -> None:
    if (extreme := ~((sds > 1e-150) & (sds < 1e150))).any():
        raise InputError(f"{quoted(names[extreme])} is too large or small. Rescale it.")


def _blocks(x: Floats) -> Iterator[Floats]:
    return (x[rows] for rows in product_blocks(*x.shape))


def _complete_moments(x: Floats, names: pd.Index) -> tuple[Floats, Floats, Floats]:
    """Return the means, SDs and correlations."""
    means, products = x.mean(axis=0), np.zeros((len(names), len(names)))
    for block in _blocks(x):
        centred = block - means
        products += centred.T @ centred
    lengths = np.sqrt(np.diag(products))
    sds = lengths / np.sqrt(len(x) - 1)
    _refuse_extreme(sds, names)
    return means, sds, products / lengths / lengths[:, None]


def _pairwise_moments(x: Floats, names: pd.Index) -> tuple[Floats, Floats, Floats]:
    """Return each column's mean and SD, and each pair's correlation on the rows that have both."""
    means, sds = np.array([(np.nanmean(each), np.nanstd(each, ddof=1)) for each in x.T]).T
    _refuse_extreme(sds, names)
    counts, sums, squares, products = np.zeros((4, len(names), len(names)))
    for block in _blocks(x):
        seen, filled = (~np.isnan(block)).astype(float), np.nan_to_num((block - means) / sds)
        counts += seen.T @ seen
        sums += filled.T @ seen
        squares += (filled**2).T @ seen
        products += filled.T @ filled
    counts = np.maximum(counts, 1)
    variation = squares - sums**2 / counts
    if len(lacking := np.argwhere(variation <= 1e-12 * squares)):
        one, other = names[lacking[0]]
        raise InputError(
            f"{one!r} does not vary in the rows that also have {other!r}, so the two have no "
            "correlation. Leave one out of 'columns'."
        )
    return means, sds, (products - sums * sums.T / counts) / np.sqrt(variation * variation.T)
