"""Recognise a penalised fit of any model from the slope of R's objective.

At a penalised optimum the likelihood still rises, exactly as steeply as the penalty does. So its
gradient at Python's estimates is a multiple of the coefficients for a ridge, and of their signs
for a lasso.
"""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pandas as pd

from ...adapters import Reading
from ...methods.core.arrays import Flags, Floats
from ...methods.core.errors import InputError
from ...methods.core.formula import model_frame
from ..catalogue.declaration import Context, Values
from ..model.findings import Cause
from .search import Search, Trial

_MOST_COEFFICIENTS = 30
_STEP = 0.01
"""In standard errors."""


def can_be_probed(search: Search, trial: Trial) -> bool:
    """Say whether the gradient, which takes two reruns for each coefficient, is affordable."""
    size = np.size(trial.comparison.answer.values.get("coef", 0.0))
    return size <= _MOST_COEFFICIENTS and 2 * size <= search.most_reruns


def find_penalty(search: Search, trial: Trial, python: Reading, start: Values) -> Cause | None:
    """Return the penalty under which Python's estimates are an optimum, if there is one."""
    r, coef = trial.comparison.answer.values, start.get("coef")
    ruled_out = python.penalised is False or (python.converged is False and not python.penalised)
    if ruled_out or "coef" not in trial.comparison.differing or "se" not in r:
        return None
    assert coef is not None
    ours, theirs, se = (np.asarray(each, dtype=float) for each in (coef, r["coef"], r["se"]))
    if not can_be_probed(search, trial) or not np.isfinite(ours + theirs + se).all():
        return None
    is_slope = np.broadcast_to(~coef.axes[-1].str.endswith("(Intercept)"), ours.shape)
    shrunk = np.sum((ours / se)[is_slope] ** 2) < np.sum((theirs / se)[is_slope] ** 2)
    if not (shrunk or python.penalised) or (ours.size < 2 and not python.penalised):
        return None
    gradient = gradient_at(search, trial, start)
    if gradient is None:
        return None
    # A library that is known to penalise may stop well short. Few cells can fit by chance.
    allowed = 0.25 if python.penalised else 0.02 if ours.size > 2 else 0.002
    fits = [
        (*_proportion(gradient, shape, se, (ours == 0) & ("lasso" in kind)), kind)
        for kind, shape in _shapes(coef, is_slope, search.context(trial))
    ]
    misfit, weight, kind = min(fits, key=lambda fit: round(fit[0], 3))
    if misfit > allowed:
        return None
    text = (
        f"The slope of R's likelihood at Python's estimates is that of {kind}, with a weight of "
        f"{weight:.2g}. R's fit has no penalty."
    )
    return Cause("penalty", text, "turn the penalty off.")


def gradient_at(search: Search, trial: Trial, start: Values) -> Floats | None:
    """Return the slope of R's objective in each of Python's coefficients, if R can give it."""
    steps = _STEP * np.asarray(trial.comparison.answer.values.get("se", np.nan), dtype=float)
    if not (can_be_probed(search, trial) and np.isfinite(steps).all()):
        return None
    gradient = np.zeros(steps.shape)
    for at in np.ndindex(steps.shape):
        for sign in (1, -1):
            move = np.zeros(steps.shape)
            move[at] = sign * steps[at]
            answer = search.rerun(trial, {**start, "coef": start["coef"] + move})
            if not (answer and answer.objective and answer.objective.at_start is not None):
                return None
            gradient[at] += sign * answer.objective.at_start / (2 * steps[at])
    return gradient


def _shapes(
    coef: pd.Series | pd.DataFrame, is_slope: Flags, context: Context
) -> Iterator[tuple[str, Floats]]:
    values = coef.to_numpy(dtype=float)
    scales = {"the slopes": is_slope * 1.0, "every coefficient": np.ones(values.shape)}
    with suppress(InputError, KeyError):
        specials = ("strata", "cluster")
        design = model_frame(context.options["formula"], context.data, specials=specials).design
        sds = pd.Series(design.matrix.std(axis=0), design.names)[coef.axes[-1]].to_numpy()
        scales["the standardised slopes"] = is_slope * sds
    for part, scale in scales.items():
        yield f"a ridge penalty on {part}", values * scale**2
        yield f"a lasso penalty on {part}", np.sign(values) * scale
        if values.ndim == 2:
            centred = values - values.sum(axis=0) / (len(values) + 1)
            yield f"a ridge penalty on {part} of every class", centred * scale**2


def _proportion(gradient: Floats, shape: Floats, se: Floats, free: Flags) -> tuple[float, float]:
    """Fit a multiple of the shape, and return the share of the gradient that is left, and it.

    A lasso holds a coefficient at zero against any slope below its weight, so those are ``free``.
    """
    ours, theirs = (gradient * se)[~free], (shape * se)[~free]
    weight = float(ours @ theirs / (theirs @ theirs or np.inf))
    if weight <= 0 or (np.abs(gradient[free]) > 2 * weight).any():
        return np.inf, weight
    return float(np.linalg.norm(ours - weight * theirs) / np.linalg.norm(ours)), weight
