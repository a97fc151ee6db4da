"""Principal components of a correlation matrix."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..core.errors import InputError
from ..core.method import method
from ..core.na import NA
from .factors.correlation import SINGULAR, Correlations, Use, correlations
from .factors.rotation import Rotation, rotate_loadings
from .factors.solution import (
    FactorSolution,
    rotation_diagnoses,
    solution_fields,
    undetermined_solution,
)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Components(FactorSolution):
    """Principal components, scaled to unit variance."""

    values: pd.Series
    """Every eigenvalue of the correlation matrix."""


@method
def pca(
    data: pd.DataFrame,
    *,
    columns: Sequence[str] | None = None,
    nfactors: int = 1,
    rotate: Rotation = "varimax",
    use: Use = "pairwise",
) -> Components:
    """Extract and rotate principal components, as ``psych::principal`` does."""
    return components_of(correlations(data, columns, use), nfactors, rotate)


def components_of(sample: Correlations, nfactors: int, rotate: Rotation) -> Components:
    """Extract components from correlations that are already computed."""
    p, rank = len(sample.names), int((sample.values >= SINGULAR).sum())
    if not 1 <= nfactors <= rank:
        limit = f"the {p} columns" if rank == p else "the rank of the singular correlation matrix"
        raise InputError(f"nfactors is {nfactors}, but must be from 1 to {rank}, {limit}.")
    unrotated = sample.vectors[:, :nfactors] * np.sqrt(sample.values[:nfactors])
    is_rotated = rotate != "none" and nfactors > 1
    # Components of equal variance can be turned at will, and so can what is rotated from them.
    ties = -np.diff(sample.values, prepend=np.inf, append=-np.inf)[: nfactors + 1] < SINGULAR
    tied = ties[:-1] | ties[1:]
    if tied.any() and is_rotated:
        rotated = undetermined_solution(p, nfactors)
    else:
        rotated = rotate_loadings(unrotated, rotate, kaiser_promax=False)
    prefix = "PC" if not is_rotated else "TC" if rotate == "oblimin" else "RC"
    fields = solution_fields(sample, rotated, rotate, prefix)
    diagnoses = (*sample.diagnoses(), *rotation_diagnoses(rotated, rotate))
    result = Components(**fields, values=fields["eigenvalues"], diagnoses=diagnoses)
    if not tied.any():
        return result
    blanked: dict[str, Any] = {
        name: pd.DataFrame(np.where(tied, NA, fields[name]), *fields[name].axes)
        for name in ("loadings", "weights", "scores")
    }
    explained = pd.Series(NA if ties[-1] else (unrotated**2).sum(axis=1), sample.names)
    tie = (
        f"Eigenvalue {tied.argmax() + 1} equals the next, so the data do not determine the "
        "directions of their components. These are left missing."
    )
    return replace(
        result,
        **blanked,
        communality=explained,
        uniquenesses=1 - explained,
        diagnoses=(*diagnoses, tie),
    )
