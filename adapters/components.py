"""Principal components and partitions, which several libraries give in the same form."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..methods.core.arrays import Floats
from .adapter import Given, Reading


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


def partition(labels: Any, given: Given) -> dict[str, Any]:
    """Return a partition's quantities."""
    index = None if given.features is None else given.features.index
    sizes = np.unique(labels, return_counts=True)[1]
    return {"n": len(labels), "cluster": pd.Series(labels, index), "size": sizes}
