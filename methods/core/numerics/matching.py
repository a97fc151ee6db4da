"""Pair the factors or clusters of two solutions."""

import numpy as np

from ..arrays import Floats, Ints


def best_pairing(cost: Floats) -> Ints:
    """Return a different column for each row of a square matrix, at the least total cost."""
    cheapest = cost.argmin(axis=1)
    # This usual case spares the import of scipy.optimize.
    if len(set(cheapest.tolist())) == len(cost):
        return cheapest.astype(np.int64)
    from scipy.optimize import linear_sum_assignment

    return np.asarray(linear_sum_assignment(cost)[1], dtype=np.int64)
