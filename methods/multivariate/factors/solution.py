"""What principal components and common factors share: loadings, scores and their tables."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ...core.arrays import Floats
from ...core.na import NA, with_na
from ...core.numerics.rows import numeric_view, row_blocks
from ...core.result import Result
from ...core.rtypes.frame import as_frame
from .correlation import Correlations
from .rotation import OBLIQUE, Rotated, Rotation, explained_variance

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class FactorSolution(Result):
    """Rotated loadings, under psych's names for the factors."""

    n: int
    loadings: pd.DataFrame
    communality: pd.Series
    uniquenesses: pd.Series
    ss_loadings: pd.Series
    """The variance that each factor explains."""
    phi: pd.DataFrame | None
    """The factors' correlations, after an oblique rotation."""
    structure: pd.DataFrame | None
    """The correlations of variables with factors, after an oblique rotation."""
    weights: pd.DataFrame
    """The regression of the factors on the standardised variables."""
    scores: pd.DataFrame
    eigenvalues: pd.Series
    """Those of the correlation matrix, for the scree plot."""
    means: pd.Series
    sds: pd.Series
    rotation: Rotation

    def predict(self, data: Any) -> pd.DataFrame:
        """Score new rows, standardised by the means and SDs of the fitted data."""
        frame = numeric_view(as_frame(data), list(self.means.index))
        return _scores(frame.to_numpy(), frame.index, self.means, self.sds, self.weights)

    def heading(self) -> str:
        return f"{super().heading()}: {self.n:,} rows, rotation {self.rotation}"

    def tables(self) -> dict[str, pd.DataFrame]:
        proportion = self.ss_loadings / len(self.loadings)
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
        from .plots import loadings_map, scree_plot

        retained = {"retained": self.loadings.shape[1]}
        return {
            "Scree plot": scree_plot(self.eigenvalues, retained),
            "Loadings": loadings_map(self.loadings),
        }


def solution_fields(
    sample: Correlations, rotated: Rotated, rotation: Rotation, prefix: str
) -> dict[str, Any]:
    """Label a rotated solution and score the rows."""
    factors = pd.Index([f"{prefix}{place + 1}" for place in rotated.order])
    oblique = rotation in OBLIQUE and len(factors) > 1
    structure = rotated.loadings @ rotated.phi
    communality = (structure * rotated.loadings).sum(axis=1)
    weights = pd.DataFrame(with_na(sample.inverse() @ structure), sample.names, factors)
    return {
        "n": sample.n,
        "loadings": pd.DataFrame(with_na(rotated.loadings), sample.names, factors),
        "communality": pd.Series(with_na(communality), sample.names),
        "uniquenesses": pd.Series(with_na(1 - communality), sample.names),
        "ss_loadings": pd.Series(
            with_na(explained_variance(rotated.loadings, rotated.phi)), factors
        ),
        "phi": pd.DataFrame(with_na(rotated.phi), factors, factors) if oblique else None,
        "structure": pd.DataFrame(with_na(structure), sample.names, factors) if oblique else None,
        "weights": weights,
        "scores": _scores(sample.rows, sample.index, sample.means, sample.sds, weights),
        "eigenvalues": pd.Series(sample.values, pd.RangeIndex(1, len(sample.values) + 1)),
        "means": sample.means,
        "sds": sample.sds,
        "rotation": rotation,
        "notes": sample.notes,
    }


def undetermined_solution(variables: int, factors: int) -> Rotated:
    """Return a solution whose every number is missing."""
    unknown = np.full((variables, factors), NA)
    return Rotated(unknown, unknown[:factors], np.arange(factors), True)


def rotation_diagnoses(rotated: Rotated, rotation: Rotation) -> tuple[str, ...]:
    """Say if the rotation stopped short of its optimum."""
    text = f"The {rotation} rotation did not converge. Try fewer factors, or another rotation."
    return () if rotated.converged else (text,)


def _scores(
    x: Floats, index: pd.Index, means: pd.Series, sds: pd.Series, weights: pd.DataFrame
) -> pd.DataFrame:
    centre, per_unit = means.to_numpy(), weights.to_numpy() / sds.to_numpy()[:, None]
    scores = np.empty((len(x), weights.shape[1]))
    for rows in row_blocks(*x.shape):
        scores[rows] = with_na((x[rows] - centre) @ per_unit)
    return pd.DataFrame(scores, index, weights.columns, copy=False)
