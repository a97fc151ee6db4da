"""What principal components and common factors share: loadings, scores and their tables."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ...core.arrays import Floats
from ...core.errors import InputError
from ...core.na import NA, with_na
from ...core.numerics.rows import numeric_view, row_blocks
from ...core.result import Result
from ...core.rtypes.frame import as_data
from .correlation import Correlations
from .rotation import OBLIQUE, Rotated, Rotation, explained_variance
from .weights import Scores, score_weights

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class FactorSolution(Result):
    """Rotated loadings, under psych's names for the factors.

    Attributes:
        n: The number of observations; None for a matrix without ``n_obs``.
        loadings: Variables by factors, which are sorted by explained variance and have psych's
            names. After an oblique rotation it is the pattern matrix.
        communality, uniquenesses: The variance of each variable that the factors explain, and the
            rest.
        ss_loadings: The variance that each factor explains.
        phi, structure: After an oblique rotation, the factors' correlations with each other, and
            with the variables.
        weights: They give the scores from the standardised variables, or with ``covar`` the centred
            ones.
        scores: Each row's; None if the data were a matrix.
        eigenvalues: Those of the matrix that was analysed, for the scree plot.
    """

    _internal = "covar means rotation sds"

    n: int | None
    loadings: pd.DataFrame
    communality: pd.Series
    uniquenesses: pd.Series
    ss_loadings: pd.Series
    phi: pd.DataFrame | None
    structure: pd.DataFrame | None
    weights: pd.DataFrame
    scores: pd.DataFrame | None
    eigenvalues: pd.Series
    means: pd.Series
    sds: pd.Series
    rotation: Rotation
    covar: bool

    def predict(self, data: Any) -> pd.DataFrame:
        """Score new rows, standardised by the means and SDs of the fitted data."""
        if self.scores is None:
            raise InputError(
                "this was fitted to a matrix, which has no means. Standardise the new rows, or "
                "with covar centre them, and multiply them by the weights."
            )
        frame = numeric_view(as_data(data), list(self.means.index))
        per_unit = self.weights if self.covar else self.weights.div(self.sds, axis=0)
        return _scores(frame.to_numpy(), frame.index, self.means, per_unit)

    def heading(self) -> str:
        size = "a matrix" if self.n is None else f"{self.n:,} rows"
        return f"{super().heading()}: {size}, rotation {self.rotation}"

    def tables(self) -> dict[str, pd.DataFrame]:
        proportion = self.ss_loadings / self.eigenvalues.sum()
        variance = {
            "SS loadings": self.ss_loadings,
            "proportion": proportion,
            "cumulative": proportion.cumsum(),
        }
        tables = {
            "Loadings": self.loadings.assign(h2=self.communality, u2=self.uniquenesses),
            "Variance explained": pd.DataFrame(variance).T,
        }
        return tables if self.phi is None else {**tables, "Factor correlations": self.phi}

    def figures(self) -> dict[str, Figure]:
        """Return the scree plot and a heat map of the loadings, by title."""
        from .plots import loadings_map, scree_plot

        retained = {"retained": self.loadings.shape[1]}
        return {
            "Scree plot": scree_plot(self.eigenvalues, retained),
            "Loadings": loadings_map(self.loadings),
        }


def solution_fields(
    sample: Correlations,
    rotated: Rotated,
    rotation: Rotation,
    prefix: str,
    scores: Scores = "regression",
    inverse: Floats | None = None,
) -> dict[str, Any]:
    """Label a solution that is in the sample's working unit, and score the rows.

    ``inverse`` stands in for that of the correlations.
    """
    factors = pd.Index([f"{prefix}{place + 1}" for place in rotated.order])
    oblique = rotation in OBLIQUE and len(factors) > 1
    loadings, scales = rotated.loadings * sample.unit, sample.scales[:, None]
    structure = loadings @ rotated.phi
    communality = (structure * loadings).sum(axis=1)
    standard = score_weights(
        scores,
        loadings / scales,
        rotated.phi,
        sample.matrix,
        sample.inverse() if inverse is None else inverse,
    )
    per_unit = pd.DataFrame(standard / sample.sds.to_numpy()[:, None], columns=factors)
    values = sample.spectrum[0] * sample.unit**2
    return {
        "n": sample.n or None,
        "loadings": pd.DataFrame(with_na(loadings), sample.names, factors),
        "communality": pd.Series(with_na(communality), sample.names),
        "uniquenesses": pd.Series(with_na(sample.scales**2 - communality), sample.names),
        "ss_loadings": pd.Series(with_na(explained_variance(loadings, rotated.phi)), factors),
        "phi": pd.DataFrame(with_na(rotated.phi), factors, factors) if oblique else None,
        "structure": pd.DataFrame(with_na(structure), sample.names, factors) if oblique else None,
        "weights": pd.DataFrame(with_na(standard / scales), sample.names, factors),
        "scores": _scores(sample.rows, sample.index, sample.means, per_unit)
        if len(sample.rows)
        else None,
        "eigenvalues": pd.Series(values, pd.RangeIndex(1, len(values) + 1)),
        "means": sample.means,
        "sds": sample.sds,
        "rotation": rotation,
        "covar": sample.covar,
        "notes": sample.notes,
    }


def undetermined_solution(variables: int, factors: int) -> Rotated:
    """Return a solution whose every number is missing."""
    unknown = np.full((variables, factors), NA)
    return Rotated(unknown, unknown[:factors], np.arange(factors), True)


def rotation_diagnoses(rotated: Rotated, rotation: Rotation) -> tuple[str, ...]:
    """Say if the rotation stopped short of its optimum."""
    text = f"The {rotation} rotation did not converge. Try fewer factors, or another rotation."
    if rotation in ("varimax", "promax"):
        text += ' R stops at the same loadings, and gives no warning. "Varimax" converges.'
    return () if rotated.converged else (text,)


def _scores(x: Floats, index: pd.Index, means: pd.Series, weights: pd.DataFrame) -> pd.DataFrame:
    centre, per_unit = means.to_numpy(), weights.to_numpy()
    scores = np.empty((len(x), weights.shape[1]))
    for rows in row_blocks(*x.shape):
        scores[rows] = with_na((x[rows] - centre) @ per_unit)
    return pd.DataFrame(scores, index, weights.columns, copy=False)
