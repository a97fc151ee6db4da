"""Orthonormal coordinates for a model matrix, in which no scale or origin costs accuracy."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from ..arrays import Flags, Floats


@dataclass(frozen=True, eq=False)
class Span:
    """The space that a matrix's columns span."""

    columns: Floats
    """Orthogonal, each with a mean square of 1: the matrix times ``transform``."""
    transform: Floats
    """Turns coefficients of these columns into coefficients of the original ones."""
    unidentified: Flags
    """The original columns that take part in a linear dependence."""

    def coordinates(self, predictor: Floats) -> Floats:
        """Return the coefficients that come closest to a linear predictor."""
        return predictor @ self.columns / len(predictor)

    def split(self, rows: Flags) -> tuple[Floats, Floats]:
        """Return orthonormal bases for the directions that move some of these rows, and none."""
        if rows.all():
            identity = np.eye(self.columns.shape[1])
            return identity, identity[:, :0]
        chosen = self.columns[rows]
        variances, directions = np.linalg.eigh(chosen.T @ chosen / len(rows))
        moved = variances > 1e-13
        return directions[:, moved], directions[:, ~moved]

    def changed_by(self, directions: Floats) -> Flags:
        """Mark the original coefficients that change along some of these unit directions."""
        change = np.square(self.transform @ directions).sum(axis=1)
        return np.asarray(change > 1e-15 * np.square(self.transform).sum(axis=1))


def whiten(matrix: Floats) -> Span:
    """Return the span of an n x p matrix of any rank."""
    n, p = matrix.shape
    gram = matrix.T @ matrix / max(n, 1)
    scale = np.sqrt(gram.diagonal())
    if not p:
        return Span(matrix, gram, np.zeros(0, dtype=bool))
    # Cholesky is many times quicker than QR, but squares the condition number.
    factor, failed = lapack.dpotrf(gram)
    if not failed and (factor.diagonal() > 1e-3 * scale).all():
        transform = lapack.dtrtri(factor)[0]
        return Span(matrix @ transform, transform, np.zeros(p, dtype=bool))
    scale = np.where(scale > 0, scale, 1.0)
    triangle = np.linalg.qr(matrix / scale, mode="r") / np.sqrt(max(n, 1))
    _, lengths, directions = np.linalg.svd(triangle)
    rank = int((lengths > 1e-12).sum())
    transform = directions[:rank].T / lengths[:rank] / scale[:, None]
    unidentified = np.square(directions[rank:]).sum(axis=0) > 1e-16
    # Nearly dependent columns cancel enough digits to show in a log-likelihood.
    precision = np.longdouble if lengths[:rank].min(initial=1.0) < 1e-7 else np.float64
    columns = np.matmul(matrix, transform, dtype=precision).astype(np.float64, copy=False)
    return Span(columns, transform, unidentified)
