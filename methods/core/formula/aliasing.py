"""Find the columns that earlier columns already determine."""

import numpy as np

from ..arrays import Flags, Floats

GLM_TOLERANCE = 1e-11
_BLOCK_CELLS = 4_000_000


def aliased_columns(
    matrix: Floats, weights: Floats | None = None, tolerance: float = GLM_TOLERANCE
) -> Flags:
    """Mark the columns that R's pivoted QR moves to the end, and whose coefficients are NA.

    Going from left to right, a column is aliased when the kept columns leave less than
    ``tolerance`` of its length unexplained. Rows of zero weight do not count.
    """
    if weights is not None and not weights.all():
        matrix = matrix[weights > 0]
    size = matrix.shape[1]
    aliased = np.zeros(size, dtype=bool)
    if not size or _clearly_independent(matrix):
        return aliased
    triangle = _triangle(matrix)
    basis, rank = np.empty((min(triangle.shape), len(triangle))), 0
    for position, column in enumerate(triangle.T):
        residual = column
        for _ in range(2):
            residual = residual - (basis[:rank] @ residual) @ basis[:rank]
        length = np.linalg.norm(residual)
        aliased[position] = rank == len(basis) or length <= tolerance * np.linalg.norm(column)
        if not aliased[position]:
            basis[rank], rank = residual / length, rank + 1
    return aliased


def _clearly_independent(matrix: Floats) -> bool:
    # Cross-products lose half the digits, so they can only rule aliasing out.
    with np.errstate(all="ignore"):
        products = matrix.T @ matrix
    squares = products.diagonal()
    if not 1e-200 < squares.min() <= squares.max() < 1e200:
        return False
    try:
        np.linalg.cholesky(products - np.diag(1e-10 * squares))
    except np.linalg.LinAlgError:
        return False
    return True


def _triangle(matrix: Floats) -> Floats:
    """Return R of a QR decomposition of the scaled columns, a block of rows at a time."""
    largest = np.maximum(matrix.max(axis=0, initial=0), -matrix.min(axis=0, initial=0))
    scale = np.ldexp(1.0, np.frexp(largest)[1] - 1)
    size = matrix.shape[1]
    step = max(_BLOCK_CELLS // size, 2 * size)
    triangle = np.empty((0, size))
    for first in range(0, len(matrix), step):
        block = np.vstack([triangle, matrix[first : first + step] / scale])
        triangle = np.asarray(np.linalg.qr(block, mode="r"))
    return triangle
