"""Fit a model to one resample, and score it there and on the test rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.linalg import lapack

from ...core.arrays import Ints
from ..engine import CountEstimate, fit_counts
from ..fit import CountFit
from ..scoring import Scored, score
from .resampling import Resample

Outcome = Literal["used", "lost_level", "degenerate", "failed"]


@dataclass(frozen=True, eq=False)
class Trial:
    """What one resample gave."""

    resample: str
    is_fold: bool
    outcome: Outcome
    scored: Scored | None = None
    """On the rows fitted and on the test rows, if the resample is used."""
    selected: str | None = None
    maximum: Mapping[str, float] | None = None
    """Where a zero-inflated likelihood is highest, for R to confirm."""


def run_trial(whole: CountFit, resample: Resample) -> Trial:
    """Refit the model of ``whole``, which is its fit to all the rows."""
    name, rows, is_fold = resample
    data, weights = whole.data, whole.data.case_weights
    times = np.bincount(rows, minlength=len(data.y))
    training, tested = weights * times, weights * (times == 0) if is_fold else weights
    counts = data.y[training > 0]
    if not counts.any() or (data.zero is not None and counts.all()) or not tested.any():
        return Trial(name, is_fold, "failed")
    estimate = _nearby_maximum(whole, times) or fit_counts(
        whole.model, data.reweighted(times), start=whole.estimate
    )
    if _ranks(estimate) != _ranks(whole.estimate):
        return Trial(name, is_fold, "lost_level")
    maximum = None
    if whole.model.kind == "zeroinfl":
        aliased = np.concatenate([design.aliased for design in whole.frame.designs])
        labels = [*whole.coef.index[~aliased], "log_theta"]
        maximum = dict(zip(labels, estimate.count.parameters.tolist(), strict=False))
    if not estimate.converged:
        return Trial(name, is_fold, "failed", maximum=maximum)
    scored = score(estimate.distribution(data), data.y, np.array([training, tested]))
    if not np.isfinite(scored.measures).all():
        return Trial(name, is_fold, "degenerate", maximum=maximum)
    return Trial(name, is_fold, "used", scored, maximum=maximum)


def _nearby_maximum(whole: CountFit, times: Ints) -> CountEstimate | None:
    """Reweight the whole fit's likelihoods and maximise, which spares setting them up again.

    Returns None unless each has a single maximum, and that is plainly an ordinary maximum.
    """
    model, fits = whole.model, []
    if model.kind == "zeroinfl" or model.zero_dist == "negbin" or model.link == "log":
        return None
    present = whole.data.case_weights > 0
    counted = present & (whole.data.y > 0) if model.kind == "hurdle" else present
    for fit, rows in zip(whole.estimate.fits, (counted, present), strict=False):
        if not fit.interior:
            return None
        likelihood, start = fit.optimum.likelihood, fit.optimum.estimate
        optimum = replace(likelihood, weights=likelihood.weights * times[rows]).maximise(start)
        # A lost level, separation and a theta at its limit all leave a direction without curvature.
        information = optimum.upper_information[: len(start), : len(start)]
        if not optimum.converged or lapack.dpotrf(information - 1e-2 * np.eye(len(start)))[1]:
            return None
        fits.append(replace(fit, optimum=optimum))
    return CountEstimate(model, *fits)


def _ranks(estimate: CountEstimate) -> list[int]:
    """Count the coefficients that each part could estimate from its rows."""
    predictors = (part for fit in estimate.fits for part in fit.optimum.likelihood.predictors)
    return [part.span.columns.shape[1] for part in predictors]
