"""A generalised linear model's data, and the fit of any subset of its terms."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import gammaln, xlogy

from ..core.arrays import Flags, Floats, Ints
from ..core.errors import InputError
from ..core.formula import ModelFrame, aliased_columns, model_frame
from ..core.likelihood.fit import LikelihoodFit, fit_likelihood
from ..core.likelihood.links import Link, probability
from ..core.likelihood.problem import BINARY, COUNT
from ..core.numerics.span import Span, whiten
from ..core.outcome import read_binomial, read_cases, single_response
from ..core.rtypes.columns import numeric_columns

Family = Literal["gaussian", "binomial", "poisson"]
ConcaveLink = Literal["logit", "probit", "cloglog"]
"""The links whose likelihood has one maximum, which methods that refit many times rely on."""


@dataclass(frozen=True, eq=False)
class Glm:
    """A response and its candidate columns. Only the binomial family has a choice of link."""

    frame: ModelFrame
    family: Family
    link: Link
    matrix: Floats
    y: Floats
    weights: Floats
    """Prior weights; for a binomial response, times its trials."""
    offset: Floats
    trials: Floats | None = None
    notes: tuple[str, ...] = ()
    diagnoses: tuple[str, ...] = ()

    def take(self, rows: Flags | Ints) -> Glm:
        """Return the model on some of its rows."""
        trials = None if self.trials is None else self.trials[rows]
        picked = {name: getattr(self, name)[rows] for name in ("matrix", "y", "weights", "offset")}
        return replace(self, trials=trials, **picked)

    def columns(self, terms: Collection[int] | None = None) -> Ints:
        """Return the columns of some terms, counted from 0, less those that are aliased."""
        assign = self.frame.design.assign
        wanted = np.full(len(self.frame.design.terms) + 1, terms is None)
        wanted[[0, *(term + 1 for term in terms or ())]] = True
        chosen = np.flatnonzero(wanted[assign])
        if not self._has_aliases:
            return chosen
        return chosen[~aliased_columns(self.matrix[:, chosen], self.weights)]

    def fit(self, terms: Collection[int] | None = None) -> GlmEstimate:
        """Fit the intercept, if there is one, and some terms: by default all."""
        columns = self.columns(terms)
        matrix = self.matrix[:, columns]
        if self.family == "gaussian":
            return GlmEstimate(self, columns, LeastSquares.of(matrix, self))
        family = BINARY if self.family == "binomial" else COUNT
        fit = fit_likelihood(
            family, self.y, [matrix], weights=self.weights, offsets=[self.offset], link=self.link
        )
        return GlmEstimate(self, columns, fit)

    def mean(self, eta: Floats) -> Floats:
        """Return the mean response at a linear predictor."""
        if self.family == "binomial":
            return probability(self.link, eta)
        return np.exp(eta) if self.family == "poisson" else eta

    @cached_property
    def sizes(self) -> Floats:
        """The binomial's number of trials in each row, as R's log-likelihood takes it."""
        return self.trials if self.trials is not None and self.trials.max() > 1 else self.weights

    @cached_property
    def fractional(self) -> bool:
        """Whether a binomial response has successes or trials that are not whole numbers."""
        counts = np.array([self.sizes, self.sizes * self.y])
        return self.family == "binomial" and bool((np.abs(counts - counts.round()) > 1e-9).any())

    @cached_property
    def saturated(self) -> float:
        """The compiled fitter's log-likelihood when every row is fitted exactly."""
        y = self.y
        rest = xlogy(1 - y, 1 - y) if self.family == "binomial" else -y - gammaln(y + 1)
        return float(self.weights @ (xlogy(y, y) + rest))

    @cached_property
    def _has_aliases(self) -> bool:
        return bool(aliased_columns(self.matrix, self.weights).any())


@dataclass(frozen=True, eq=False)
class LeastSquares:
    """A weighted least squares fit, with the part of ``LikelihoodFit``'s interface that is used."""

    span: Span
    coef: Floats
    squares: float
    residual_df: int
    separated = at_bound = False
    converged = True

    @classmethod
    def of(cls, matrix: Floats, model: Glm) -> LeastSquares:
        """Fit a matrix of full rank."""
        root = np.sqrt(model.weights)
        span, residuals = whiten(matrix * root[:, None]), (model.y - model.offset) * root
        coordinates = np.zeros(span.columns.shape[1])
        # A second pass removes the error of columns that are not quite orthogonal.
        for _ in range(2):
            change = span.coordinates(residuals)
            coordinates, residuals = coordinates + change, residuals - span.columns @ change
        df = int(np.count_nonzero(root)) - len(coordinates)
        return cls(span, span.transform @ coordinates, float(residuals @ residuals), df)

    def linear(self, matrix: Floats, offset: Floats | None = None) -> Floats:
        """Return the fitted values of any rows."""
        return np.asarray(matrix @ self.coef + (0.0 if offset is None else offset))

    def covariance(self, *, expected: bool = True) -> Floats:
        """Return the coefficients' covariance."""
        transform = self.span.transform
        return transform @ transform.T * (self.squares / self.residual_df / len(self.span.columns))


@dataclass(frozen=True, eq=False)
class GlmEstimate:
    """The fit of some of a model's columns."""

    model: Glm
    columns: Ints
    fit: LikelihoodFit | LeastSquares

    @cached_property
    def eta(self) -> Floats:
        """The linear predictor, infinite in rows that are separated."""
        return self.fit.linear(self.model.matrix[:, self.columns], self.model.offset)

    @property
    def df(self) -> int:
        """The number of parameters, a normal model's variance included."""
        return len(self.columns) + (self.model.family == "gaussian")

    @property
    def deviance(self) -> float:
        """Twice the log-likelihood's shortfall, or the residual sum of squares."""
        if isinstance(self.fit, LeastSquares):
            return self.fit.squares
        return max(2 * (self.model.saturated - self.fit.loglik), 0.0)

    @cached_property
    def loglik(self) -> float:
        """The log-likelihood as ``logLik`` gives it, which rounds fractional binomial counts."""
        model = self.model
        if isinstance(self.fit, LeastSquares):
            n = len(model.y)
            variance = 2 * math.pi * self.fit.squares / n
            return float(np.log(model.weights).sum() - n * (math.log(variance) + 1)) / 2
        if model.family == "poisson" or (not model.fractional and not model.saturated):
            return self.fit.loglik
        used = model.weights > 0
        size, eta = model.sizes[used], self.eta[used]
        trials, hits = size.round(), (size * model.y[used]).round()
        ways = gammaln(trials + 1) - gammaln(hits + 1) - gammaln(trials - hits + 1)
        chance = xlogy(hits, probability(model.link, eta))
        chance += xlogy(trials - hits, probability(model.link, eta, complement=True))
        return float(model.weights[used] / size @ (ways + chance))


def read_glm(
    formula: str,
    data: pd.DataFrame,
    family: Family = "binomial",
    link: Link | None = None,
    weights: str | None = None,
    subset: str | Ints | None = None,
) -> Glm:
    """Evaluate a formula, and check its response against the family."""
    if link is not None and family != "binomial":
        raise InputError(f"option 'link' is for the binomial family, but the family is {family!r}.")
    frame = model_frame(formula, data, weights=weights, subset=subset)
    n, design = len(frame.rows), frame.design
    if not design.names:
        raise InputError(f"{formula!r} has no coefficient to estimate. Keep the intercept.")
    prior = np.ones(n) if frame.weights is None else frame.weights
    offset = np.zeros(n) if design.offset is None else design.offset
    model = Glm(frame, family, link or "logit", design.matrix, prior, prior, offset)
    if family != "binomial":
        return replace(model, y=_numeric_response(frame, family), notes=frame.notes)
    response = read_binomial(frame)
    if response.trials is not None and not (prior := prior * response.trials).any():
        raise InputError(f"no usable rows: {frame.response_name} has no trials.")
    notes, diagnoses = frame.notes + response.notes, response.diagnoses
    return replace(
        model,
        y=response.proportion,
        weights=prior,
        trials=response.trials,
        notes=notes,
        diagnoses=diagnoses,
    )


def read_classifier(
    formula: str, data: pd.DataFrame, link: Link = "logit", subset: str | None = None
) -> Glm:
    """Read a model in which every row is one subject, and both classes occur."""
    model = read_glm(formula, data, link=link, subset=subset)
    read_cases(model.frame)
    if model.fractional:
        raise InputError(f"{model.frame.response_name!r} must be 0 or 1 in every row.")
    return model


def on_complete_rows(model: Glm, data: pd.DataFrame) -> pd.DataFrame:
    """Return the rows that the whole formula can use, which every smaller model must share."""
    return data.iloc[model.frame.rows] if model.frame.dropped else data


def _numeric_response(frame: ModelFrame, family: Family) -> Floats:
    response, name = single_response(frame), frame.response_name
    if isinstance(response.dtype, pd.CategoricalDtype):
        raise InputError(
            f"the response {name!r} holds categories, but the family is {family!r}. For two "
            'classes, set family to "binomial".'
        )
    y = numeric_columns(response.to_frame()).to_numpy()[:, 0]
    if family == "poisson" and (wrong := np.flatnonzero((y < 0) | (y % 1 > 0))).size:
        raise InputError(
            frame.where(wrong[0]) + f": {name!r} is {y[wrong[0]]:g}, but a Poisson model needs "
            "whole counts.",
            column=name,
        )
    return np.asarray(y)
