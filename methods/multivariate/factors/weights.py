"""The weights that estimate factor scores from standardised variables (Grice 2001)."""

from typing import Annotated, Literal

import numpy as np

from ...core.arrays import Floats
from ...core.options import Spellings

Scores = Annotated[
    Literal["regression", "Bartlett", "tenBerge", "Anderson"],
    Spellings({"Thurstone": "regression"}, abbreviated=False),
]


def score_weights(
    scores: Scores, loadings: Floats, phi: Floats, matrix: Floats, inverse: Floats
) -> Floats:
    """Return the weights for a standardised pattern, given the correlations and their inverse."""
    structure = loadings @ phi
    # One factor has no correlations to preserve, and psych then leaves its scale as it is.
    is_regression = scores == "regression" or (scores == "tenBerge" and len(phi) == 1)
    if is_regression or np.isnan(loadings).any():
        return np.asarray(inverse @ structure)
    if scores == "tenBerge":
        root = _power(phi, 0.5)
        weighted = inverse @ loadings @ root
        return np.asarray(weighted @ _power((loadings @ root).T @ weighted, -0.5) @ root)
    weighted = loadings / (1 - (structure * loadings).sum(axis=1, keepdims=True))
    if scores == "Bartlett":
        return np.asarray(weighted @ np.linalg.inv(loadings.T @ weighted))
    return np.asarray(weighted @ _power(weighted.T @ matrix @ weighted, -0.5))


def _power(symmetric: Floats, exponent: float) -> Floats:
    values, vectors = np.linalg.eigh(symmetric)
    return np.asarray(vectors * np.where(values > 0, values, np.nan) ** exponent @ vectors.T)
