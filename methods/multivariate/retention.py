"""How many components to retain."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import gammaincinv

from ..core.arrays import Flags, Floats
from ..core.errors import InputError
from ..core.limits import PARALLEL_ANALYSIS_WORK
from ..core.method import method
from ..core.na import NA
from ..core.numerics.rng import RStream
from ..core.result import Result
from .factors.correlation import Correlations, Use, correlations

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TIE = 1e-10
"""Eigenvalues this close are equal, so that rounding decides no count."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Retention(Result):
    """The scree, and the number of components that each criterion keeps.

    Attributes:
        n: The number of rows.
        kaiser: The number of eigenvalues above 1.
        optimal_coordinates: The number of leading ones that are above 1 and reach ``predicted``.
        parallel: The number of leading ones above ``simulated``.
        values: The eigenvalues of the correlation matrix.
        predicted: Each eigenvalue as extrapolated from the next and the last.
        simulated, simulated_mean: The chosen quantile, and the mean, of each eigenvalue of
            uncorrelated normal variables.
    """

    n: int
    values: pd.Series
    predicted: pd.Series
    simulated: pd.Series
    simulated_mean: pd.Series
    kaiser: int
    optimal_coordinates: int
    parallel: int

    def counts(self) -> dict[str, int]:
        """Return each criterion's number of components."""
        return {
            "Kaiser": self.kaiser,
            "optimal coordinates": self.optimal_coordinates,
            "parallel analysis": self.parallel,
        }

    def scree(self) -> pd.DataFrame:
        """Return the data of the scree plot."""
        return pd.DataFrame(
            {
                "eigenvalue": self.values,
                "cumulative proportion": self.values.cumsum() / len(self.values),
                "predicted": self.predicted,
                "simulated": self.simulated,
            }
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        counts = pd.DataFrame(self.counts(), index=[""])
        return {"Components to retain": counts, "Scree": self.scree()}

    def figures(self) -> dict[str, Figure]:
        """Return the scree plot, by title."""
        from .factors.plots import scree_plot

        return {"Scree plot": scree_plot(self.values, self.counts(), self.simulated)}


@method
def retention(
    data: pd.DataFrame,
    *,
    columns: Sequence[str] | None = None,
    iterations: int = 100,
    quantile: float = 0.95,
    use: Use = "pairwise",
    seed: int = 1,
) -> Retention:
    """Count components by Kaiser's rule, the scree's optimal coordinates, and parallel analysis.

    Args:
        iterations: How many correlation matrices parallel analysis simulates.
        quantile: The quantile of their eigenvalues that one of the data's must pass.
        use: Correlate each pair of columns on the rows that have both, or on the complete rows.

    Example:
        >>> import rparity
        >>> acids = rparity.load_data("builtin:periodontitis")
        >>> rparity.methods.retention(acids.drop(columns="periodontitis")).counts()
        {'Kaiser': 3, 'optimal coordinates': 3, 'parallel analysis': 2}
    """
    return retention_of(correlations(data, columns, use), iterations, quantile, seed)


def retention_of(sample: Correlations, iterations: int, quantile: float, seed: int) -> Retention:
    """Apply the criteria to correlations that are already computed."""
    values, p = sample.values, len(sample.values)
    most = PARALLEL_ANALYSIS_WORK // max(p, 200) ** 3
    if not 1 <= iterations <= most:
        raise InputError(f"iterations is {iterations:,}, but {p} columns allow 1 to {most:,}.")
    if not 0 <= quantile <= 1:
        raise InputError(f"quantile is {quantile}, but must be from 0 to 1, such as 0.95.")
    stream = RStream(seed)
    null = np.array([_null_eigenvalues(sample.n, p, stream) for _ in range(iterations)])
    simulated = np.quantile(null, quantile, axis=0)
    predicted = np.full(p, NA)
    predicted[:-2] = values[1:-1] + (values[1:-1] - values[-1]) / np.arange(p - 2, 0, -1)
    above_one = values > 1 + _TIE
    numbers = pd.RangeIndex(1, p + 1)
    return Retention(
        n=sample.n,
        values=pd.Series(values, numbers),
        predicted=pd.Series(predicted, numbers),
        simulated=pd.Series(simulated, numbers),
        simulated_mean=pd.Series(null.mean(axis=0), numbers),
        kaiser=_leading(above_one),
        optimal_coordinates=_leading(above_one & (values >= predicted - _TIE)),
        parallel=_leading(values > simulated + _TIE),
        notes=sample.notes,
        diagnoses=sample.diagnoses(),
    )


def _null_eigenvalues(n: int, p: int, stream: RStream) -> Floats:
    """Draw the eigenvalues for n rows of p uncorrelated normal variables.

    Bartlett's decomposition gives the Cholesky factor of their cross-products without the rows.
    """
    rank = min(p, n - 1)
    root = np.triu(stream.rnorm(p * rank).reshape(rank, p), 1)
    chi_squares = 2 * gammaincinv((n - 1 - np.arange(rank)) / 2, stream.runif(rank))
    np.fill_diagonal(root, np.sqrt(chi_squares))
    root /= np.sqrt((root * root).sum(axis=0))
    return np.asarray(np.linalg.eigvalsh(root.T @ root)[::-1], dtype=float)


def _leading(passes: Flags) -> int:
    return int(np.cumprod(passes).sum())
