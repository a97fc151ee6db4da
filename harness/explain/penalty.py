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
    context = search.context(trial)
    is_regression = "formula" in context.options and "se" in r
    if ruled_out or "coef" not in trial.comparison.differing or not is_regression:
        return None
    assert coef is not None
    ours, theirs, se = (np.asarray(each, dtype=float) for each in (coef, r["coef"], r["se"]))
    if not can_be_probed(search, trial) or not np.isfinite(ours + theirs + se).all():
        return None
    is_slope = np.broadcast_to(~coef.axes[-1].str.endswith("(Intercept)"), ours.shape)
    shrunk = np.sum((ours / se)[is_slope] ** 2) < np.sum((theirs / se)[is_slope] ** 2)
    if not (shrunk or python.penalised) or (ours.size < 2 and not python.penalised):
        return None
    # A library that is known to penalise may stop well short. Few cells can fit by chance.
    allowed = 0.25 if python.penalised else 0.02 if ours.size > 2 else 0.002
    shapes = {
        kind: (shape, (ours == 0) & ("lasso" in kind))
        for kind, shape in _shapes(coef, is_slope, context)
    }
    gradient = np.full(ours.shape, np.nan)
    # The cells that a penalty would pull hardest are the soonest to show that there is none.
    pull = np.max([_shares(shape * se * ~free) for shape, free in shapes.values()], axis=0)
    for at in sorted(np.ndindex(ours.shape), key=lambda at: -pull[at]):
        gradient[at] = slope_at(search, trial, start, at)
        if np.isnan(gradient[at]) or not any(
            _could_fit(gradient * se, shape * se, free, allowed) for shape, free in shapes.values()
        ):
            return None
    fits = [
        (*_proportion(gradient, shape, se, free), kind) for kind, (shape, free) in shapes.items()
    ]
    misfit, weight, kind = min(fits, key=lambda fit: round(fit[0], 3))
    # One slope fits some weight whatever shrank it, so the weight must be a library's default.
    is_usual = np.isclose(weight, [1, r.get("n", 1)], rtol=0.01).any()
    if misfit > allowed or not (python.penalised or is_slope.sum() > 1 or is_usual):
        return None
    text = (
        f"The slope of R's likelihood at Python's estimates is that of {kind}, with a weight of "
        f"{weight:.2g}. R's fit has no penalty."
    )
    return Cause("penalty", text, "turn the penalty off.")


def slope_at(search: Search, trial: Trial, start: Values, at: tuple[int, ...]) -> float:
    """Return the slope of R's objective in one of Python's coefficients, or NaN if R has none."""
    se = np.asarray(trial.comparison.answer.values.get("se", np.nan), dtype=float)
    if not (can_be_probed(search, trial) and np.isfinite(se).all()):
        return np.nan
    move, slope = np.zeros(se.shape), 0.0
    move[at] = _STEP * se[at]
    for sign in (1, -1):
        answer = search.rerun(trial, {**start, "coef": start["coef"] + sign * move})
        if not (answer and answer.objective and answer.objective.at_start is not None):
            return np.nan
        slope += sign * answer.objective.at_start / (2 * move[at])
    return slope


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


def _shares(shape: Floats) -> Floats:
    return np.asarray(np.abs(shape) / (np.linalg.norm(shape) or np.inf))


def _could_fit(gradient: Floats, shape: Floats, free: Flags, allowed: float) -> bool:
    """Say whether any values for the gradient's NaN cells could leave as little as is allowed.

    If the shape fits, the known cells bound the whole gradient's length, and so what may be left.
    """
    known = ~np.isnan(gradient) & ~free
    ours, theirs = gradient[known], shape[known]
    room = np.linalg.norm(_shares(shape * ~free)[known]) * np.sqrt(1 - allowed**2) - allowed
    weight = max(float(ours @ theirs / (theirs @ theirs or np.inf)), 0.0)
    return bool(room * np.linalg.norm(ours - weight * theirs) <= allowed * np.linalg.norm(ours))
