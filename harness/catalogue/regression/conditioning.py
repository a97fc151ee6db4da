"""The digits that least squares loses to an ill-conditioned model matrix."""

import numpy as np

from ..declaration import Context, Convention, Values
from ..inputs import frame_of


def _within_rounding(context: Context) -> Values | None:
    """Take Python's values where the design's condition number accounts for their error.

    A pseudo-inverse loses the digits of that number, and an inverse of X'X twice those that it
    has for columns of equal length.
    """
    matrix = frame_of(context.data, context.options).design.matrix
    even = matrix / np.linalg.norm(matrix, axis=0)
    lost = np.finfo(float).eps * max(np.linalg.cond(matrix), np.linalg.cond(even) ** 2)
    if not 1e-10 < lost < 1:
        return None
    values = {}
    for name in context.python.keys() & context.r.keys():
        ours, theirs = context.python[name], context.r[name]
        size = np.fmax(abs(theirs), np.nanmedian(abs(theirs)))
        if np.all(abs(ours - theirs) <= min(10 * lost, 1e-4) * size):
            values[name] = ours
    return values


ILL_CONDITIONED = Convention(
    "rounding",
    "but for the digits that a matrix inverse loses when columns are nearly collinear, or "
    "in very different units",
    "centre and scale the predictors.",
    transform=_within_rounding,
    rounding=True,
    last_resort=True,
)
