"""Orthogonal polynomials, for ``poly`` and for the contrasts of ordered factors."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats


@dataclass(frozen=True, eq=False)
class Polynomials:
    """Polynomials of degree 1 and up that are orthonormal over some points."""

    centre: float
    constant: float
    recurrence: Floats
    """Column k gives x times polynomial k as a sum of the polynomials up to k + 1."""

    @classmethod
    def over(cls, points: Floats, degree: int) -> "Polynomials":
        """Run Arnoldi's process, which stays accurate where powers of x would not."""
        centre, constant = float(points.mean()), len(points) ** -0.5
        basis = np.full((degree + 1, len(points)), constant)
        recurrence = np.zeros((degree + 1, degree))
        for k in range(degree):
            raised = (points - centre) * basis[k]
            for _ in range(2):
                projections = basis[: k + 1] @ raised
                raised -= projections @ basis[: k + 1]
                recurrence[: k + 1, k] += projections
            recurrence[k + 1, k] = np.linalg.norm(raised)
            basis[k + 1] = raised / recurrence[k + 1, k]
        return cls(centre, constant, recurrence)

    def at(self, points: Floats) -> Floats:
        """Return one row for each point and one column for each degree."""
        basis = np.full((len(self.recurrence), len(points)), self.constant)
        for k, projections in enumerate(self.recurrence.T):
            raised = (points - self.centre) * basis[k] - projections[: k + 1] @ basis[: k + 1]
            basis[k + 1] = raised / projections[k + 1]
        return basis[1:].T
