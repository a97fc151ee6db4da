"""Ranks, and the ties that rounding error would otherwise break."""

import numpy as np

from ..core.arrays import Floats, Ints

PREDICTOR_NOISE = 1e-8
"""Linear predictors this close are tied. A converged fit's are good to about 1e-11."""


def merge_ties(values: Floats, noise: Floats | float = PREDICTOR_NOISE) -> Floats:
    """Give one value, their smallest, to neighbours that differ by no more than their noise."""
    order = np.argsort(values)
    ordered, reach = values[order], np.broadcast_to(noise, values.shape)[order]
    starts = np.ones(len(values), dtype=bool)
    starts[1:] = ~(ordered[1:] <= ordered[:-1] + np.maximum(reach[1:], reach[:-1]))
    merged = np.empty(len(values))
    merged[order] = ordered[starts][starts.cumsum() - 1]
    return merged


def midranks(values: Floats) -> tuple[Floats, Ints]:
    """Return the ranks, with tied values sharing their mean rank, and the size of each tie."""
    _, group, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return (sizes.cumsum() - (sizes - 1) / 2)[group], sizes
