"""The correlation matrix from which components and factors are drawn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from ...core.arrays import Floats
from ...core.errors import InputError, quoted
from ...core.limits import CORRELATED_COLUMNS, check_limit
from ...core.numerics.rows import numeric_view, product_blocks

Use = Literal["pairwise", "complete"]

SINGULAR = 1e-6
"""An eigenvalue of a correlation matrix below this counts as zero."""


@dataclass(frozen=True, eq=False)
class Correlations:
    """The rows used, their correlations, and the eigenvalues of those, largest first."""

    rows: Floats
    """These may share the memory of the data."""
    index: pd.Index
    means: pd.Series
    sds: pd.Series
    matrix: Floats
    values: Floats
    vectors: Floats
    notes: tuple[str, ...]

    @property
    def names(self) -> pd.Index:
        """The variables."""
        return self.means.index

    @property
    def n(self) -> int:
        """The number of rows used."""
        return len(self.index)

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
        if self.values[-1] < -SINGULAR:
            return (
                "The pairwise correlation matrix is not positive definite: no complete data could "
                'give it. Pass use="complete", or impute the missing values.',
            )
        if not (self.singular or closed):
            return ()
        if self.n <= len(self.names):
            cause = f"{self.n} rows are too few for {len(self.names)} columns"
        elif closed:
            cause = "the columns sum to a constant, as percentages of a total do. Leave one out"
        else:
            involved = np.abs(self.vectors[:, self.values < SINGULAR]).max(axis=1) > 1e-3
            cause = f"{quoted(self.names[involved])} are linearly dependent. Leave one out"
        degree = "singular" if self.singular else "singular but for rounding"
        return (f"The correlation matrix is {degree}: {cause}.",)


def correlations(data: pd.DataFrame, columns: Sequence[str] | None, use: Use) -> Correlations:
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
    np.fill_diagonal(matrix, 1.0)
    values, vectors = np.linalg.eigh(matrix)
    centre, spread = pd.Series(means, frame.columns), pd.Series(sds, frame.columns)
    return Correlations(x, index, centre, spread, matrix, values[::-1], vectors[:, ::-1], notes)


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
