"""Principal components and partitions, which several libraries give in the same form."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from ..methods.core.arrays import Floats
from ..methods.core.errors import InputError
from ..methods.core.matrices import distance_matrix
from .adapter import Given, Question, Reading, Unsupported
from .arrays import table

_MOST_LEAVES, _MOST_BY_DISTANCES = 25_000, 3_000


def component_reading(
    given: Given, variances: Floats, vectors: pd.DataFrame, others: Mapping[str, Any], *said: str
) -> Reading:
    """Read components from their variances and unit eigenvectors, which are in columns."""
    kept = min(given.options.get("nfactors", 1), len(variances))
    loadings = vectors.iloc[:, :kept].set_axis(pd.RangeIndex(kept), axis=1)
    values = {
        "values": pd.Series(variances, [str(j + 1) for j in range(len(variances))]),
        "loadings": loadings * np.sqrt(variances[:kept]),
    }
    scaled = "Unit eigenvectors were multiplied by their components' SDs, to give loadings."
    return Reading({**values, **others}, conversions=(*said, scaled))


def prcomp_values(
    given: Given, n: int, variance: Any, proportion: Any, rotation: pd.DataFrame, scores: Any
) -> dict[str, Any]:
    """Return the quantities of as many components as the case keeps. ``scores`` may be None."""
    kept = slice(given.options.get("rank"))
    variance = np.array(variance)[kept]
    values = {
        "n": n,
        "sdev": np.sqrt(variance),
        "variance": variance,
        "proportion": np.array(proportion)[kept],
        "rotation": rotation.iloc[:, kept].set_axis(pd.RangeIndex(len(variance)), axis=1).copy(),
    }
    if scores is not None:
        index = scores.index if isinstance(scores, pd.DataFrame) else None
        values["scores"] = pd.DataFrame(np.array(scores)[:, kept], index)
    return values


def ward_question(points: Any, linkage: str, k: int | None = None) -> Question:
    """Return the question of a hierarchical clustering."""
    if linkage != "ward":
        raise Unsupported(f"rparity has Ward's linkage only, and this is {linkage!r}.")
    if len(points) > (_MOST_LEAVES if np.ndim(points) == 2 else math.comb(_MOST_BY_DISTANCES, 2)):
        raise Unsupported(
            f"R is asked for a tree of up to {_MOST_LEAVES:,} rows, or of {_MOST_BY_DISTANCES:,} "
            "by their distances."
        )
    if np.ndim(points) == 1:
        from scipy.spatial.distance import squareform

        points = squareform(points)
    data = table(points)
    # Nobody means the rows of a distance matrix as points, though the libraries take them so.
    with suppress(InputError):
        data = found.frame if (found := distance_matrix(data)) else data
    return Question("ward", data, {"k": k})


def factor_question(
    data: pd.DataFrame, nfactors: int, fm: str, rotation: str | None, **fields: Any
) -> Question:
    """Return the question of a factor analysis whose rotation has no Kaiser normalisation."""
    rotations = {None: "none", "varimax": "Varimax", "quartimax": "quartimax", "oblimin": "oblimin"}
    if rotation not in rotations:
        raise Unsupported(f"rparity has no rotation in R that is defined as its {rotation!r}.")
    if (data.shape[1] - nfactors) ** 2 < data.shape[1] + nfactors or nfactors > data.shape[1]:
        raise Unsupported(f"{data.shape[1]} columns do not determine {nfactors} factors.")
    options = {"nfactors": int(nfactors), "rotate": rotations[rotation]}
    plain = {"rotate": "varimax"} if rotation == "varimax" else {}
    return Question("efa", data, options, {"fm": fm}, plain=plain, **fields)


def partition(labels: Any, given: Given) -> dict[str, Any]:
    """Return a partition's quantities."""
    index = None if given.features is None else given.features.index
    sizes = np.unique(labels, return_counts=True)[1]
    return {"n": len(labels), "cluster": pd.Series(labels, index), "size": sizes}
