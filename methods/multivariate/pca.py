"""Principal components of a correlation or covariance matrix."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ...documentation import documented
from ..core.errors import InputError
from ..core.method import method, takes_summaries
from ..core.na import NA
from ..core.options import lacks
from .factors.correlation import SINGULAR, Correlations, Use, rows_or_matrix
from .factors.rotation import LACKING, Rotation, rotate_loadings
from .factors.solution import (
    FactorSolution,
    rotation_diagnoses,
    solution_fields,
    undetermined_solution,
)

WIDEST_SPECTRUM = 1e10
"""The most that the first eigenvalue may exceed a kept one, whose direction then has 6 digits."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Components(FactorSolution):
    """Principal components, scaled to unit variance.

    Attributes:
        values: ``eigenvalues``, under psych's name.
    """

    values: pd.Series


@method
@takes_summaries
@lacks(**LACKING)
@documented(rows_or_matrix)
def pca(
    data: pd.DataFrame,
    *,
    columns: Sequence[str] | None = None,
    nfactors: int = 1,
    rotate: Rotation = "varimax",
    use: Use = "pairwise",
    n_obs: int | None = None,
    covar: bool = False,
) -> Components:
    """Extract and rotate principal components, as ``psych::principal`` does.

    Args:
        nfactors: How many components to keep.
        rotate: ``"varimax"`` has Kaiser's normalisation, and ``"Varimax"`` and ``"quartimax"`` do
            not. ``"promax"`` and ``"oblimin"`` let the components correlate.

    Example:
        >>> import rparity
        >>> acids = rparity.load_data("builtin:periodontitis")
        >>> found = rparity.methods.pca(acids.drop(columns="periodontitis"), nfactors=3)
        >>> found.loadings.loc["dha"].round(2).to_dict()
        {'RC1': 0.18, 'RC3': -0.01, 'RC2': 0.71}
    """
    return components_of(rows_or_matrix(data, columns, use, n_obs, covar), nfactors, rotate)


def components_of(sample: Correlations, nfactors: int, rotate: Rotation) -> Components:
    """Extract components from correlations that are already computed."""
    p, rank = len(sample.names), int((sample.values >= SINGULAR).sum())
    if not 1 <= nfactors <= rank:
        limit = f"the {p} columns" if rank == p else "the rank of the singular correlation matrix"
        raise InputError(f"nfactors is {nfactors}, but must be from 1 to {rank}, {limit}.")
    values, vectors = sample.spectrum
    if values[0] > WIDEST_SPECTRUM * values[nfactors - 1]:
        raise InputError(
            f"the variables' scales differ so much that component {nfactors} is lost to rounding. "
            "Rescale them, ask for fewer components, or leave out covar."
        )
    unrotated = vectors[:, :nfactors] * np.sqrt(values[:nfactors])
    is_rotated = rotate != "none" and nfactors > 1
    # Components of equal variance can be turned at will, and so can what is rotated from them.
    gaps = -np.diff(values, prepend=np.inf, append=-np.inf)
    ties = (gaps < SINGULAR * (np.append(values, 0) if sample.covar else 1))[: nfactors + 1]
    tied = ties[:-1] | ties[1:]
    if tied.any() and is_rotated:
        rotated = undetermined_solution(p, nfactors)
    else:
        rotated = rotate_loadings(unrotated, rotate, kaiser_promax=False)
    prefix = "PC" if not is_rotated else "TC" if rotate == "oblimin" else "RC"
    # The inverse within the kept components, since the rest would only magnify rounding error.
    root = vectors[:, :nfactors] / np.sqrt(values[:nfactors]) * sample.scales[:, None] / sample.unit
    fields = solution_fields(sample, rotated, rotate, prefix, inverse=root @ root.T)
    diagnoses = (*sample.diagnoses(), *rotation_diagnoses(rotated, rotate))
    result = Components(**fields, values=fields["eigenvalues"], diagnoses=diagnoses)
    if not tied.any():
        return result
    blanked: dict[str, Any] = {
        name: pd.DataFrame(np.where(tied, NA, fields[name]), *fields[name].axes)
        for name in ("loadings", "weights", "scores")
        if fields[name] is not None
    }
    common = ((sample.unit * unrotated) ** 2).sum(axis=1)
    explained = pd.Series(NA if ties[-1] else common, sample.names)
    tie = (
        f"Eigenvalue {tied.argmax() + 1} equals the next, so the data do not determine the "
        "directions of their components. These are left missing."
    )
    return replace(
        result,
        **blanked,
        communality=explained,
        uniquenesses=sample.scales**2 - explained,
        diagnoses=(*diagnoses, tie),
    )
