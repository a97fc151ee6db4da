"""Fit any count model to arrays. Single fits, the search and the bootstrap all come here."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from typing import Literal, get_args

import numpy as np
from scipy.linalg import block_diag

from ..core.arrays import Flags, Floats, Ints
from ..core.likelihood.fit import LikelihoodFit, fit_likelihood
from ..core.likelihood.limits import log_zero_probability
from ..core.likelihood.links import Link, probability
from ..core.likelihood.problem import BINARY, CENSORED, COUNT, INFLATED, NEGBIN, POISSON, TRUNCATED
from ..core.numerics.span import whiten
from .distribution import CountDistribution
from .starts import explore_inflated

CountDist = Literal["poisson", "negbin", "geometric"]
ZeroDist = Literal["binomial", "poisson", "negbin", "geometric"]
Boundary = Literal[
    "separation", "no-inflation", "theta-infinite", "theta-zero", "probability-one", "unidentified"
]

# A Poisson count is positive with the cloglog link's probability, a geometric one with the logit's.
_CENSORED_LINKS: dict[str, Link] = {"poisson": "cloglog", "geometric": "logit"}


@dataclass(frozen=True)
class CountModel:
    """A kind of count model. ``link`` and ``zero_dist`` describe the zero part, as in pscl."""

    kind: Literal["glm", "zeroinfl", "hurdle"] = "glm"
    dist: CountDist = "poisson"
    link: Link = "logit"
    zero_dist: ZeroDist = "binomial"

    @property
    def zero_link(self) -> Link:
        """The link that the zero part amounts to, unless it is negative binomial."""
        return _CENSORED_LINKS.get(self.zero_dist, self.link)


@dataclass(frozen=True, eq=False)
class CountData:
    """Counts, and the model matrices of the count part and of the zero part."""

    y: Floats
    count: Floats
    zero: Floats | None = None
    weights: Floats | None = None
    count_offset: Floats | None = None
    zero_offset: Floats | None = None

    def take(self, rows: Ints | Flags) -> CountData:
        """Return some rows."""
        arrays = (getattr(self, each.name) for each in fields(self))
        y, count, *others = arrays
        return CountData(y[rows], count[rows], *(a if a is None else a[rows] for a in others))

    @property
    def case_weights(self) -> Floats:
        """How many cases each row stands for."""
        return np.ones(len(self.y)) if self.weights is None else self.weights

    def incomplete(self) -> Flags:
        """Mark the rows of new data that lack a predictor or an offset."""
        arrays = (self.count, self.zero, self.count_offset, self.zero_offset)
        return np.asarray(np.isnan(np.column_stack([a for a in arrays if a is not None])).any(1))

    def reweighted(self, times: Floats | Ints | Flags) -> CountData:
        """Return the data with each row counted so many times, as in a resample."""
        weights = np.asarray(times, dtype=np.float64)
        return replace(self, weights=weights if self.weights is None else weights * self.weights)


@dataclass(frozen=True, eq=False)
class CountEstimate:
    """A fitted count model. A hurdle's two parts are separate likelihoods."""

    model: CountModel
    count: LikelihoodFit
    hurdle: LikelihoodFit | None = None

    @property
    def fits(self) -> tuple[LikelihoodFit, ...]:
        """The likelihoods that make up the model."""
        return (self.count,) if self.hurdle is None else (self.count, self.hurdle)

    @property
    def loglik(self) -> float:
        """The log-likelihood; at a boundary, its supremum."""
        return sum(fit.loglik for fit in self.fits)

    @property
    def converged(self) -> bool:
        """Whether the likelihood settled, at a maximum or at a limit."""
        return all(fit.converged or fit.theta_vanishes for fit in self.fits)

    @property
    def coef(self) -> Floats:
        """The count part's coefficients, then the zero part's."""
        return np.concatenate([fit.coef for fit in self.fits])

    def covariance(self) -> Floats:
        """Return the coefficients' covariance. For a GLM it is from the expected information."""
        blocks = [fit.covariance(expected=self.model.kind == "glm") for fit in self.fits]
        return np.asarray(block_diag(*blocks)) if self.hurdle else blocks[0]

    @property
    def theta(self) -> float | None:
        """The count's theta, if it is estimated."""
        return self.count.theta if self.count.estimates_theta else None

    @property
    def theta_zero(self) -> float | None:
        """The theta of a hurdle's zero part, if it has one."""
        return self.hurdle.theta if self.hurdle and self.hurdle.estimates_theta else None

    @property
    def no_inflation(self) -> bool:
        """Whether the chance of an extra zero has gone to 0 in every row."""
        likelihood = self.count.optimum.likelihood
        if likelihood.family != INFLATED or likelihood.predictors[1].separation is None:
            return False
        return bool((likelihood.predictors[1].sides[likelihood.depends_on(1)] < 0).all())

    @cached_property
    def boundary(self) -> tuple[Boundary, ...]:
        """The ways in which this is not an ordinary maximum."""
        fits = self.fits
        parts = self.count.parts[:1] if self.no_inflation else [p for f in fits for p in f.parts]
        found = (
            any(part.separation for part in parts),
            self.no_inflation,
            any(fit.estimates_theta and np.isinf(fit.optimum.theta) for fit in fits),
            any(fit.theta_vanishes for fit in fits),
            any(fit.at_bound for fit in fits),
            any(fit.unidentified for fit in fits),
        )
        return tuple(name for name, is_so in zip(get_args(Boundary), found, strict=True) if is_so)

    def unseen(self, fitted: CountData, data: CountData) -> Flags:
        """Mark the rows of ``data`` for which a hurdle's count part has no forecast.

        That part learns only from the positive counts in ``fitted``, which may lack some level.
        """
        if self.hurdle is None or "unidentified" not in self.boundary:
            return np.zeros(len(data.y), dtype=bool)
        span = whiten(fitted.count)
        free = span.split((fitted.case_weights > 0) & (fitted.y > 0))[1]
        return np.asarray(np.linalg.norm(data.count @ span.transform @ free, axis=1) > 1e-7)

    def distribution(self, data: CountData) -> CountDistribution:
        """Return the distribution of the count in each row of any data with the same columns."""
        eta, theta = self.count.linear(data.count, data.count_offset), self.count.optimum.theta
        if self.model.kind == "glm" or data.zero is None:
            return CountDistribution(eta, theta)
        link = self.model.zero_link
        if self.hurdle is None:
            zeta = self.count.linear(data.zero, data.zero_offset, part=1)
            gate = probability(link, zeta), probability(link, zeta, complement=True)
            return CountDistribution(eta, theta, gate)
        zeta = self.hurdle.linear(data.zero, data.zero_offset)
        if self.model.zero_dist == "negbin":
            log_zero = log_zero_probability(zeta, self.hurdle.optimum.theta)
            gate = np.exp(log_zero), -np.expm1(log_zero)
        else:
            gate = probability(link, zeta, complement=True), probability(link, zeta)
        return CountDistribution(eta, theta, gate, hurdle=True)


def fit_counts(
    model: CountModel,
    data: CountData,
    start: CountEstimate | None = None,
    also_from: Floats | None = None,
) -> CountEstimate:
    """Fit a model to data that have a positive count, and for a two-part model also a zero.

    ``start`` is the same model fitted to other rows. A zero-inflated likelihood can have several
    maxima, so other starts are tried. ``also_from`` adds one: both parts' coefficients, then any
    log theta.
    """
    dist, y, weights = get_args(CountDist).index(model.dist), data.y, data.weights
    earlier = start.count if start else None
    if model.kind == "zeroinfl" and data.zero is not None:
        mixture = fit_likelihood(
            INFLATED,
            y,
            [data.count, data.zero],
            weights=weights,
            offsets=[data.count_offset, data.zero_offset],
            link=model.link,
            dist=dist,
            start=earlier,
            explore=partial(explore_inflated, also_from=also_from),
        )
        return CountEstimate(model, mixture)

    family = COUNT if model.kind == "glm" else TRUNCATED
    count = fit_likelihood(
        family,
        y,
        [data.count],
        weights=weights,
        offsets=[data.count_offset],
        dist=dist,
        start=earlier,
    )
    if model.kind == "glm" or data.zero is None:
        return CountEstimate(model, count)
    censored = model.zero_dist == "negbin"
    hurdle = fit_likelihood(
        CENSORED if censored else BINARY,
        (y > 0).astype(float),
        [data.zero],
        weights=weights,
        offsets=[data.zero_offset],
        link=model.zero_link,
        dist=NEGBIN if censored else POISSON,
        start=start.hurdle if start else None,
    )
    return CountEstimate(model, count, hurdle)
