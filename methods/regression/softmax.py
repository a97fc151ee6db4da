"""The maximum of a multinomial logit likelihood, also where it lies at infinity."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Flags, Floats, Ints
from ..core.na import NA
from ..core.numerics.optimise import Derivatives, maximise
from ..core.numerics.rows import row_blocks
from ..core.numerics.separation import Separation, find_separation
from ..core.numerics.span import whiten


@dataclass(frozen=True, eq=False)
class Choices:
    """Each row's class, counted from 0 with 0 as the reference, and its predictors."""

    matrix: Floats
    chosen: Ints
    classes: int
    weights: Floats
    offset: Floats | None


@dataclass(frozen=True, eq=False)
class Softmax:
    """A fit. Its coefficients run class by class, without the reference class."""

    finite: Floats
    """Under separation, only what the data determine; ``separation`` holds the rest."""
    covariance: Floats
    loglik: float
    converged: bool
    separation: Separation | None = None

    @property
    def coef(self) -> Floats:
        return self.separation.limits(self.finite) if self.separation else self.finite

    def probabilities(self, matrix: Floats, offset: Floats | None) -> Floats:
        """Return a column for each class."""
        rivals = len(self.finite) // matrix.shape[1]
        predictors = _predictors(self.finite, rivals, matrix.T, offset)
        if self.separation:
            push = _predictors(self.separation.direction, rivals, matrix.T, None)
            noise = 1e-9 * _predictors(
                np.abs(self.separation.direction), rivals, np.abs(matrix.T), None
            )
            predictors[push < push.max(axis=0) - noise.max(axis=0)] = -np.inf
        return _normalised(predictors)[0].T


def fit_softmax(choices: Choices) -> Softmax:
    """Fit by Newton's method, in coordinates where no predictor's scale or origin matters."""
    span = whiten(choices.matrix)
    rivals = choices.classes - 1
    to_coef = np.kron(np.eye(rivals), span.transform).astype(float)
    likelihood = _Likelihood(choices, np.ascontiguousarray(span.columns.T))
    # The model without predictors, or what comes closest, is a step nearer than zeros.
    totals = np.bincount(choices.chosen, choices.weights)
    begin = np.outer(np.log(totals[1:] / totals[0]), span.columns.mean(axis=0)).ravel()
    optimum = maximise(likelihood.derivatives, begin, tolerance=1e-6)
    # Only a direction with next to no curvature can lead off to infinity.
    flat = (
        optimum.estimate.size
        and np.linalg.eigvalsh(optimum.information)[0] < 1e-6 * choices.weights.mean()
    )
    basis, separation = np.eye(len(begin)), None
    if flat:
        separation, likelihood = _separate(choices, likelihood, optimum.estimate, to_coef)
    if separation:
        basis = np.linalg.qr(np.linalg.lstsq(to_coef, separation.determined_basis)[0])[0]

    def along_basis(point: Floats) -> Derivatives:
        value, gradient, information = likelihood.derivatives(basis @ point)
        return value, gradient @ basis, basis.T @ information @ basis

    optimum = maximise(along_basis, np.zeros(basis.shape[1]) if separation else optimum.estimate)
    to_coef = to_coef @ basis
    covariance = (
        to_coef @ np.linalg.pinv(optimum.information, rcond=1e-15, hermitian=True) @ to_coef.T
    )
    if separation:
        covariance[separation.undetermined] = covariance[:, separation.undetermined] = NA
    return Softmax(
        to_coef @ optimum.estimate, covariance, optimum.value, optimum.converged, separation
    )


@dataclass(frozen=True, eq=False)
class _Likelihood:
    choices: Choices
    columns: Floats
    """One row for each predictor, so that sums over the data's rows run along memory."""
    excluded: Flags | None = None
    """For each class and row: its probability has gone to zero."""

    def probabilities(self, coef: Floats, rows: slice = slice(None)) -> tuple[Floats, Floats]:
        """Return each class's probabilities, and the log-probability of the chosen ones."""
        choices, chosen = self.choices, self.choices.chosen[rows]
        offset = None if choices.offset is None else choices.offset[rows]
        predictors = _predictors(coef, choices.classes - 1, self.columns[:, rows], offset)
        if self.excluded is not None:
            predictors[self.excluded[:, rows]] = -np.inf
        own = predictors.take(chosen * len(chosen) + np.arange(len(chosen)))
        probs, log_total = _normalised(predictors)
        return probs, own - log_total

    def derivatives(self, coef: Floats) -> Derivatives:
        choices, rivals, width = self.choices, self.choices.classes - 1, len(self.columns)
        value, gradient = 0.0, np.zeros((rivals, width))
        information = np.zeros((rivals, width, rivals, width))
        # Blocks keep the temporary arrays in the cache.
        for rows in row_blocks(len(choices.chosen), 4 * (width + rivals)):
            columns, weights = self.columns[:, rows], choices.weights[rows]
            probs, pointwise = self.probabilities(coef, rows)
            observed = choices.chosen[rows] == np.arange(1, choices.classes)[:, None]
            value += float(pointwise @ weights)
            gradient += ((observed - probs[1:]) * weights) @ columns.T
            for a, own in enumerate(probs[1:] * weights):
                for b in range(a + 1):
                    block = (columns * (own * ((a == b) - probs[b + 1]))) @ columns.T
                    information[a, :, b] += block
                    information[b, :, a] = information[a, :, b]
        return value, gradient.ravel(), information.reshape(gradient.size, gradient.size)


def _separate(
    choices: Choices, likelihood: _Likelihood, estimate: Floats, to_coef: Floats
) -> tuple[Separation | None, _Likelihood]:
    """Find the classes that can be ruled out for some rows, and the likelihood without them."""
    rival, row = np.nonzero(choices.chosen != np.arange(choices.classes)[:, None])
    unit = np.eye(choices.classes)[:, 1:]
    contrast = unit[choices.chosen[row]] - unit[rival]
    margins = (contrast[:, :, None] * choices.matrix[row, None, :]).reshape(len(row), -1)
    far = likelihood.probabilities(estimate)[0][rival, row] < 1e-5
    separation = find_separation(margins, far, to_coef @ estimate)
    if separation is None:
        return None, likelihood
    excluded = np.zeros((choices.classes, len(choices.chosen)), dtype=bool)
    excluded[rival, row] = separation.rows
    return separation, _Likelihood(choices, likelihood.columns, excluded)


def _predictors(coef: Floats, rivals: int, columns: Floats, offset: Floats | None) -> Floats:
    predictors = np.zeros((rivals + 1, columns.shape[1]))
    np.matmul(coef.reshape(rivals, len(columns)), columns, out=predictors[1:])
    if offset is not None:
        predictors[1:] += offset
    return predictors


def _normalised(predictors: Floats) -> tuple[Floats, Floats]:
    highest = predictors.max(axis=0)
    probs = np.exp(predictors - highest)
    total = probs.sum(axis=0)
    probs /= total
    return probs, highest + np.log(total)
