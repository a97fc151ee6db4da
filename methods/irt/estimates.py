"""Carry a maximum of the likelihood to the scale that is reported, with its errors and limits."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from ..core.errors import listed
from ..core.na import NA, with_na
from .fit import item_labels, item_parameters
from .likelihood import evaluate, natural_scale
from .mode import STEEPEST, Maximum
from .model import EXACT, Model, starting_point
from .occasion import Occasion
from .responses import orientation

# A value moves along a flat direction if that takes this proportion of its gradient.
_MOVES = 1e-4


@dataclass(frozen=True, eq=False)
class Estimates:
    """Discriminations, thresholds and coefficients in the model's order, with their errors."""

    values: Floats
    errors: Floats
    covariance: pd.DataFrame
    intercepts: Floats
    scores: Floats
    score_errors: Floats
    loglik: float
    converged: bool
    diagnoses: list[str]


def reported_estimates(occasion: Occasion, optimum: Maximum) -> Estimates:
    """Apply the delta method, which is exact at a maximum, and mark what the data leave open."""
    model, covariates = occasion.model, occasion.covariates
    loglik, _, ((means, variances),) = evaluate(model, EXACT, optimum.estimate)
    sign = orientation(optimum.estimate[model.slopes])
    natural = natural_scale(model, optimum.estimate[None])
    natural[:, model.slopes] *= sign
    coef = sign * natural[:, model.coefs] @ covariates.to_effects.T
    values = np.append(item_parameters(model, natural, coef @ covariates.centre), coef)
    jacobian = _jacobian(occasion, optimum.estimate, values, sign)
    covariance = jacobian @ optimum.covariance @ jacobian.T
    scores = sign * means + values[model.coefs] @ covariates.centre
    score_errors = np.sqrt(variances)

    along = jacobian @ optimum.flat
    is_open = np.linalg.norm(along, axis=1) > _MOVES * np.linalg.norm(jacobian, axis=1)
    travel = optimum.flat.T @ (optimum.estimate - starting_point(model))
    limits = np.full(len(values), NA)
    if escaping := _escaping(model, optimum.flat @ travel):
        limits = np.copysign(np.inf, along @ travel)
        _mark_escaped(occasion, sign * (optimum.flat @ travel)[model.coefs], scores, score_errors)
    elif is_open.any():
        scores[:], score_errors[:] = NA, NA
    values = np.where(
        optimum.unbounded, np.copysign(np.inf, values), np.where(is_open, limits, values)
    )
    with np.errstate(invalid="ignore"):
        intercepts = with_na(-values[model.owner] * values[model.cuts])
    unknown = is_open | optimum.unbounded
    errors = np.where(unknown, NA, np.sqrt(np.abs(np.diag(covariance))))
    covariance[unknown], covariance[:, unknown] = NA, NA

    labels = pd.Index(
        item_labels(model, list(occasion.categories))
        + [f"coef[{name}]" for name in covariates.kept_names]
    )
    diagnoses = [
        f"The likelihood still rises at a discrimination of {STEEPEST:g}, so "
        f"{listed(labels[optimum.unbounded])} is infinite: the answers follow the "
        "trait without error, as when an item is repeated. The other estimates are approximate. "
        "Drop the item, or use grm_bayes."
    ] * bool(optimum.unbounded.any())
    cause = (
        "everyone in some group gave only the lowest answers, or only the highest. Merge the group"
        if escaping
        else "many values fit equally well. Add items or people"
    )
    diagnoses += [
        f"The data do not determine {listed(labels[is_open])}: {cause}, or use grm_bayes."
    ] * bool(is_open.any())
    diagnoses += ["The fit did not converge, so its estimates are not a maximum."] * (
        not optimum.converged
    )
    table = pd.DataFrame(covariance, labels, labels)
    return Estimates(
        values,
        errors,
        table,
        intercepts,
        scores,
        score_errors,
        loglik,
        optimum.converged,
        diagnoses,
    )


def _jacobian(occasion: Occasion, free: Floats, values: Floats, sign: float) -> Floats:
    """Differentiate the reported values by the unconstrained parameters."""
    model, covariates = occasion.model, occasion.covariates
    slopes, cuts = values[model.owner], natural_scale(model, free)[model.cuts]
    growth = np.exp(free[model.cuts])
    growth[model.first[:-1]] = 1.0
    jacobian = np.zeros((len(free), len(free)))
    jacobian[model.slopes, model.slopes] = sign * np.eye(model.slopes.stop)
    thresholds = jacobian[model.cuts]
    thresholds[np.arange(len(cuts)), model.owner] = -sign * cuts / slopes**2
    same_item = model.owner[:, None] == model.owner
    thresholds[:, model.cuts] = np.tril(same_item) * growth / slopes[:, None]
    thresholds[:, model.coefs] = sign * covariates.centre @ covariates.to_effects
    jacobian[model.coefs, model.coefs] = sign * covariates.to_effects
    return jacobian


def _escaping(model: Model, travelled: Floats) -> bool:
    """Say whether the search took some people's mean trait far out along a flat direction."""
    return bool(np.ptp(model.x @ travelled[model.coefs]) > 1.5)


def _mark_escaped(occasion: Occasion, direction: Floats, scores: Floats, errors: Floats) -> None:
    covariates = occasion.covariates
    speed = covariates.matrix[:, covariates.kept] @ (covariates.to_effects @ direction)
    moved = np.abs(speed) > _MOVES * np.abs(speed).max()
    scores[moved], errors[moved] = np.copysign(np.inf, speed[moved]), NA
