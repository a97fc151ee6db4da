"""The correlation matrix from which components and factors are drawn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from ..core.arrays import Flags, Floats
from ..core.columns import numeric_columns
from ..core.errors import InputError
from ..core.limits import CORRELATED_COLUMNS, check_limit

Use = Literal["pairwise", "complete"]

SINGULAR = 1e-6
"""An eigenvalue of a correlation matrix below this counts as zero."""


@dataclass(frozen=True, eq=False)
class Correlations:
    """Standardised data, their correlations, and the eigenvalues of those, largest first."""

    standardised: Floats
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
            cause = f"{listed(self.names, involved)} are linearly dependent. Leave one out"
        degree = "singular" if self.singular else "singular but for rounding"
        return (f"The correlation matrix is {degree}: {cause}.",)


def correlations(data: pd.DataFrame, columns: Sequence[str] | None, use: Use) -> Correlations:
    """Correlate each pair of columns on the rows that have both, or on the complete rows."""
    frame = numeric_columns(data, columns)
    if frame.shape[1] < 2:
        raise InputError("correlations need at least 2 columns, but there is 1.")
    check_limit(frame.shape[1], CORRELATED_COLUMNS, "there are {} columns", "Name fewer columns.")
    x, index = frame.to_numpy(), frame.index
    missing = np.isnan(x)
    incomplete = int(missing.any(axis=1).sum()) if missing.any() else 0
    notes: tuple[str, ...] = ()
    if incomplete and use == "complete":
        kept = ~missing.any(axis=1)
        x, index, notes = x[kept], index[kept], (f"{incomplete} incomplete rows were dropped.",)
    elif incomplete:
        notes = (f"{incomplete} rows are incomplete. Correlations are pairwise, as in psych.",)
    if len(x) < 3:
        raise InputError(f"correlations need at least 3 rows, but only {len(x)} can be used.")
    pairwise = bool(incomplete) and use == "pairwise"
    _refuse_constant(x, frame.columns)
    means = np.nanmean(x, axis=0) if pairwise else x.mean(axis=0)
    z = x - means
    squares = np.nansum(z * z, axis=0) if pairwise else np.einsum("ij,ij->j", z, z)
    sds = np.sqrt(squares / ((~missing).sum(axis=0) - 1 if pairwise else len(z) - 1))
    if (extreme := ~((sds > 1e-150) & (sds < 1e150))).any():
        raise InputError(f"{listed(frame.columns, extreme)} is too large or small. Rescale it.")
    z /= sds
    matrix = _pairwise(z, frame.columns) if pairwise else z.T @ z / (len(z) - 1)
    np.fill_diagonal(matrix, 1.0)
    values, vectors = np.linalg.eigh(matrix)
    centre, spread = pd.Series(means, frame.columns), pd.Series(sds, frame.columns)
    return Correlations(z, index, centre, spread, matrix, values[::-1], vectors[:, ::-1], notes)


def listed(names: pd.Index, chosen: Flags) -> str:
    """Spell out the first few of the chosen names."""
    picked = names[chosen]
    more = f" and {len(picked) - 6} more" if len(picked) > 6 else ""
    return ", ".join(map(repr, picked[:6])) + more


def _refuse_constant(x: Floats, names: pd.Index) -> None:
    # Nearly every column shows that it varies in its first few rows.
    for j in np.flatnonzero(~(np.fmax.reduce(x[:32]) > np.fmin.reduce(x[:32]))):
        if not np.fmax.reduce(x[:, j]) > np.fmin.reduce(x[:, j]):
            state = "has no values" if np.isnan(x[:, j]).all() else "is constant"
            raise InputError(
                f"column {names[j]!r} {state}, so it has no correlations. "
                "Leave it out of 'columns'."
            )


def _pairwise(z: Floats, names: pd.Index) -> Floats:
    seen, filled = (~np.isnan(z)).astype(float), np.nan_to_num(z)
    counts, sums, squares = np.maximum(seen.T @ seen, 1), filled.T @ seen, (filled**2).T @ seen
    variation = squares - sums**2 / counts
    if len(lacking := np.argwhere(variation <= 1e-12 * squares)):
        one, other = names[lacking[0]]
        raise InputError(
            f"{one!r} does not vary in the rows that also have {other!r}, so the two have no "
            "correlation. Leave one out of 'columns'."
        )
    products = filled.T @ filled - sums * sums.T / counts
    return np.asarray(products / np.sqrt(variation * variation.T))
