"""Fit one likelihood to model matrices, and report it in their coefficients."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import block_diag

from ..arrays import Flags, Floats
from ..na import NA
from ..numerics.separation import Separation
from ..numerics.span import whiten
from .limits import Likelihood, Optimum, Predictor, reach_limit
from .links import LINKS, Link, probability
from .newton import STAY, flat_start
from .problem import BINARY, CENSORED, INFLATED, LOG, NEGBIN, POISSON, TRUNCATED


@dataclass(frozen=True, eq=False)
class Part:
    """One linear predictor of a fit."""

    finite: Floats
    """Coefficients that are right for every row that is not at a limit."""
    separation: Separation | None


@dataclass(frozen=True, eq=False)
class LikelihoodFit:
    """A likelihood at its maximum, or at the limit where it has its supremum."""

    optimum: Optimum
    unit: float
    """The mean weight, which the optimum's weights were divided by."""
    estimates_theta: bool

    @property
    def loglik(self) -> float:
        """The log-likelihood; for proportions, without their binomial coefficients."""
        return self.unit * self.optimum.value

    @property
    def converged(self) -> bool:
        """Whether the likelihood settled."""
        return self.optimum.converged

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        """The linear predictors."""
        likelihood = self.optimum.likelihood
        return tuple(
            Part(part.span.transform @ self.optimum.estimate[where], part.separation)
            for part, where in zip(likelihood.predictors, likelihood.slices, strict=True)
        )

    @property
    def parameters(self) -> Floats:
        """A finite point at or near the maximum: the coefficients, then any estimated log theta."""
        log_theta = [math.log(min(self.optimum.theta, 1e8))] if self.estimates_theta else []
        return np.concatenate([*(part.finite for part in self.parts), log_theta])

    @property
    def separated(self) -> bool:
        """Whether some rows' predictors are infinite."""
        return any(part.separation for part in self.parts)

    @cached_property
    def at_bound(self) -> bool:
        """Whether a log link has pushed a probability up to 1."""
        likelihood = self.optimum.likelihood
        gated = likelihood.family in (BINARY, INFLATED) and likelihood.link == LOG
        return gated and bool((self.optimum.eta(-1)[likelihood.depends_on(-1)] > -1e-7).any())

    @cached_property
    def theta_vanishes(self) -> bool:
        """Whether theta runs to 0, which takes the intercept with it."""
        family, theta = self.optimum.likelihood.family, self.optimum.theta
        if family == CENSORED:
            # This limit is approached so fast that the likelihood is flat long before it.
            return theta < 0.1 and (not self.converged or bool(self._directions[1].size))
        return family == TRUNCATED and theta < 1e-7

    @property
    def flat(self) -> bool:
        """Whether the likelihood is level along a ridge that no separation explains."""
        likelihood = self.optimum.likelihood
        curved = likelihood.dist == NEGBIN or likelihood.family == INFLATED
        return curved and not self.theta_vanishes and bool(self._directions[1].size)

    @property
    def unidentified(self) -> bool:
        """Whether the data leave some parameter open, apart from any limit."""
        predictors = self.optimum.likelihood.predictors
        return any(part.span.unidentified.any() for part in predictors) or self.flat

    @property
    def interior(self) -> bool:
        """Whether this is an ordinary maximum, and so a sound start for another fit."""
        limit = self.separated or self.theta_vanishes or self.at_bound
        return self.converged and not limit and not (self.estimates_theta and self.theta > 1e4)

    @property
    def theta(self) -> float:
        """Theta: 0 or inf at a limit, NA if it is left open, and inf for a Poisson count."""
        if self.theta_vanishes:
            return 0.0
        has_own = self.optimum.likelihood.dist == NEGBIN
        return NA if has_own and self._undetermined[-1] else self.optimum.theta

    @cached_property
    def coef(self) -> Floats:
        """The coefficients of all parts: ±inf where they diverge, NA where they are left open."""
        coef = np.concatenate([part.finite for part in self.parts])
        coef[self._undetermined[: len(coef)]] = NA
        signs = np.concatenate([self._signs(k) for k in range(len(self.parts))])
        return np.where(signs == 0, coef, np.copysign(np.inf, signs))

    def linear(self, matrix: Floats, offset: Floats | None = None, part: int = 0) -> Floats:
        """Return a linear predictor for any rows: ±inf in those that a separation reaches."""
        finite, separation = self.parts[part].finite, self.parts[part].separation
        eta = matrix @ finite + (0.0 if offset is None else offset)
        if separation is not None:
            sides = separation.sides(matrix)
            eta = np.where(np.abs(sides) == 1, np.copysign(np.inf, sides), eta)
        return eta

    def covariance(self, *, expected: bool = False) -> Floats:
        """Return the coefficients' covariance, with NA for those that are not determined.

        ``expected`` uses the expected information with theta held fixed, as ``glm`` does.
        """
        size = len(self.coef)
        return self._covariance(expected)[:size, :size]

    def se_log_theta(self, *, conditional: bool = False) -> float:
        """Return log theta's standard error; ``conditional`` holds the coefficients fixed."""
        if self.optimum.likelihood.dist != NEGBIN or self._undetermined[-1]:
            return NA
        if conditional:
            return 1 / math.sqrt(self.unit * _information(self.optimum)[-1, -1])
        return math.sqrt(self._covariance(False)[-1, -1])

    def _covariance(self, expected: bool) -> Floats:
        likelihood, basis = self.optimum.likelihood, self._directions[0]
        information = _information(self._at_its_mean() if expected else self.optimum)
        if expected and likelihood.dist == NEGBIN:
            information[-1], information[:, -1], information[-1, -1] = 0.0, 0.0, 1.0
        transforms = [part.span.transform for part in likelihood.predictors]
        transform = block_diag(*transforms, np.eye(int(likelihood.dist == NEGBIN))) @ basis
        inner = self.unit * basis.T @ information @ basis
        scale = 1 / np.sqrt(np.abs(inner.diagonal()) + 1e-300)
        inverse = np.linalg.pinv(inner * np.outer(scale, scale), rcond=1e-15, hermitian=True)
        covariance = (transform * scale) @ inverse @ (transform * scale).T
        unknown = self._undetermined | self.at_bound | (covariance.diagonal() <= 0)
        covariance[unknown], covariance[:, unknown] = NA, NA
        return covariance

    def _at_its_mean(self) -> Optimum:
        # The observed information is linear in y, so at y = E(y) it is the expected information.
        likelihood, eta = self.optimum.likelihood, self.optimum.eta(0)
        binary = likelihood.family == BINARY
        mean = probability(LINKS[likelihood.link], eta) if binary else np.exp(np.minimum(eta, 280))
        return replace(likelihood, y=mean).maximise(self.optimum.estimate, STAY)

    @cached_property
    def _splits(self) -> list[tuple[Floats, Floats]]:
        likelihood = self.optimum.likelihood
        return [
            part.span.split(likelihood.depends_on(k) & (part.sides == 0))
            for k, part in enumerate(likelihood.predictors)
        ]

    @cached_property
    def _directions(self) -> tuple[Floats, Floats]:
        """Bases for the directions with information, and for level ridges among the finite ones."""
        likelihood = self.optimum.likelihood
        basis = np.eye(len(self.optimum.estimate))
        if self.separated:
            own = np.eye(int(likelihood.dist == NEGBIN))
            basis = block_diag(*(moved for moved, _ in self._splits), own)
        if likelihood.family == TRUNCATED and self.theta_vanishes:
            return basis[:, :-1], basis[:, :0]
        if likelihood.dist != NEGBIN and likelihood.family != INFLATED:
            return basis, basis[:, :0]
        optimum = self.optimum
        curvature, directions = _principal_curvatures(optimum, basis)
        steep = curvature > 1e-4
        if optimum.converged and not (steep.all() or self.at_bound):
            # A fit ends just beside a bent ridge, and there the likelihood curves along it by an
            # amount that rounding decides. So step straight across, onto the ridge.
            across = directions[:, steep]
            step = across @ (optimum.gradient[: len(across)] @ across / curvature[steep])
            on_ridge = likelihood.maximise(optimum.estimate + step, STAY)
            curvature, directions = _principal_curvatures(on_ridge, basis)
        level = curvature < (-1.0 if self.at_bound else 1e-9)
        if not level.any():
            return basis, basis[:, :0]
        return directions[:, ~level], np.linalg.qr(directions[:, level])[0]

    @cached_property
    def _undetermined(self) -> Flags:
        """Marks the coefficients, and then log theta if there is one, that have no finite value."""
        likelihood, ridges = self.optimum.likelihood, self._directions[1]
        # A ridge is found from second derivatives, which are less exact than the model matrix.
        ridges = np.where(np.abs(ridges) > 1e-5, ridges, 0.0)
        marks = [
            part.span.unidentified
            | part.span.changed_by(free)
            | part.span.changed_by(1e-3 * ridges[where])
            | (self._signs(k) != 0)
            | (self.theta_vanishes and likelihood.family == CENSORED)
            for k, (part, (_, free), where) in enumerate(
                zip(likelihood.predictors, self._splits, likelihood.slices, strict=True)
            )
        ]
        if likelihood.dist == NEGBIN:
            marks.append(np.array([self.theta_vanishes or ridges[-1].any()]))
        return np.concatenate(marks)

    def _signs(self, part: int) -> Floats:
        likelihood = self.optimum.likelihood
        predictor = likelihood.predictors[part]
        signs = np.zeros(predictor.matrix.shape[1])
        if likelihood.family == TRUNCATED and self.theta_vanishes:
            # Every mean falls in step with theta.
            span = predictor.span
            fall = -span.coordinates(np.ones(len(likelihood.y)))
            signs = np.sign(span.transform @ fall) * span.changed_by(fall[:, None])
        if predictor.separation is not None:
            own = predictor.separation
            signs = np.where(own.undetermined, own.signs * (own.signs * signs >= 0), signs)
        return np.where(predictor.span.unidentified, 0.0, signs)


def fit_likelihood(
    family: int,
    y: Floats,
    matrices: Sequence[Floats],
    *,
    weights: Floats | None = None,
    offsets: Sequence[Floats | None] | None = None,
    link: Link = "logit",
    dist: int = POISSON,
    start: LikelihoodFit | None = None,
    explore: Callable[[Likelihood], Floats] | None = None,
) -> LikelihoodFit:
    """Maximise a likelihood of one of the families in ``problem``.

    There is one matrix, and for ``INFLATED`` a second for its zero part. ``start`` is a fit of the
    same columns to other rows; it is not used if it diverged. ``explore`` returns a start of the
    caller's own. Given both, the higher optimum wins.
    """
    y = np.asarray(y, dtype=np.float64)
    weights = np.ones(len(y)) if weights is None else np.asarray(weights, dtype=np.float64)
    used = np.flatnonzero((weights > 0) & (y > 0) if family == TRUNCATED else weights > 0)
    if family == INFLATED:
        used = used[np.argsort(y[used] > 0, kind="stable")]
    rows = slice(None) if len(used) == len(y) and family != INFLATED else used
    predictors = []
    for matrix, offset in zip(matrices, offsets or [None] * len(matrices), strict=True):
        chosen, nothing = np.asarray(matrix, dtype=np.float64)[rows], np.zeros(len(used))
        offset = nothing if offset is None else offset[rows]
        predictors.append(Predictor(chosen, whiten(chosen), offset, nothing))
    unit = float(weights[rows].mean())
    likelihood = Likelihood(
        family, LINKS.index(link), dist, y[rows], weights[rows] / unit, tuple(predictors)
    )

    starts = [] if explore is None else [explore(likelihood)]
    if start is not None and start.interior:
        starts.append(likelihood.coordinates(start.parameters))
    optima = [likelihood.maximise(each) for each in starts]
    if not any(optimum.converged for optimum in optima):
        flat = np.empty(likelihood.slices[-1].stop + (dist == NEGBIN))
        flat_start(likelihood.rows, likelihood.model, flat)
        optima.append(likelihood.maximise(flat))
    best = max(optima, key=lambda optimum: optimum.value)
    return LikelihoodFit(reach_limit(best), unit, dist == NEGBIN)


def _information(optimum: Optimum) -> Floats:
    size = len(optimum.estimate)
    upper = np.triu(optimum.upper_information[:size, :size])
    return upper + np.triu(upper, 1).T


def _principal_curvatures(optimum: Optimum, basis: Floats) -> tuple[Floats, Floats]:
    """Return the eigenvalues of the information scaled to a unit diagonal, and their directions."""
    information = basis.T @ _information(optimum) @ basis
    scale = 1 / np.sqrt(np.abs(information.diagonal()) + 1e-12)
    curvature, directions = np.linalg.eigh(information * np.outer(scale, scale))
    return curvature, basis @ (scale[:, None] * directions)
