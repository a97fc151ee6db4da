"""What the readers of scikit-learn's fits share."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..adapter import Given, Reading, is_a
from ..columns import INTERCEPT, column_labels

TIGHTER = {"python-stopped-early": "pass a smaller tol, such as 1e-10, and a larger max_iter."}
_UNPENALISED = {"LogisticRegression": "C=np.inf", "PoissonRegressor": "alpha=0"}


@dataclass(frozen=True)
class _Fit:
    estimator: Any
    whole: Any
    names: list[str] | None
    """Of the columns that reach the estimator."""
    inputs: pd.DataFrame | None
    """Rows to predict. A lone estimator may have been fitted to changed columns, so has none."""


def unpack(fitted: Any, given: Given, kind: str) -> _Fit:
    whole = getattr(fitted, "best_estimator_", fitted)
    piped = is_a(whole, "Pipeline")
    estimator = whole[-1] if piped else whole
    given.require(estimator, kind, f"{kind}CV")
    if not hasattr(estimator, "n_features_in_"):
        given.refuse(f"a {kind} that is not fitted", "what its .fit() returns")
    names, inputs = getattr(estimator, "feature_names_in_", None), given.features
    if piped and hasattr(whole, "feature_names_in_"):
        with suppress(AttributeError):
            made = whole[:-1].get_feature_names_out()
            # A ColumnTransformer puts its step's name in front.
            names = [x if x in given.data else x.split("__", 1)[-1] for x in made]
        if inputs is None and set(whole.feature_names_in_) <= set(given.data):
            inputs = given.data[list(whole.feature_names_in_)]
            inputs = None if given.data.isna().any(axis=None) else inputs
    return _Fit(estimator, whole, None if names is None else list(names), inputs)


def is_penalised(model: Any) -> bool:
    unpenalised = getattr(model, "penalty", "") is None or getattr(model, "C", 1) == np.inf
    return not (unpenalised or getattr(model, "alpha", 1) == 0)


def read_one_response(fitted: Any, given: Given, kind: str) -> Reading:
    """Read the coefficients and the predictions of a regressor."""
    fit = unpack(fitted, given, kind)
    reading = read_regression(fit, given, kind)
    if len(reading.values["coef"]) > 1:
        given.refuse("a model of several responses", "a model of one")
    values = {"coef": reading.values["coef"].iloc[0]}
    if fit.inputs is not None:
        values["fitted"] = pd.Series(np.ravel(fit.whole.predict(fit.inputs)), fit.inputs.index)
    return replace(reading, values=values)


def read_regression(fit: _Fit, given: Given, kind: str) -> Reading:
    """Read the coefficients as a table, with a row for each of the estimator's own."""
    model = fit.estimator
    labels, said = column_labels(given, fit.names or [None] * model.n_features_in_)
    coef = pd.DataFrame(np.atleast_2d(model.coef_), columns=labels)
    if model.fit_intercept:
        coef.insert(0, INTERCEPT, model.intercept_, allow_duplicates=True)
    if kind == "LinearRegression":
        return Reading({"coef": coef}, conversions=said)
    # L-BFGS stops when the mean log-likelihood's gradient is within tol.
    by_gradient = getattr(model, "solver", "") == "lbfgs"
    unpenalised_call = f"{kind}({_UNPENALISED[kind]}, tol=1e-10, max_iter=1000)"
    # On many rows, stopping early can move the estimates further than the penalty, and hide it.
    codes = ("penalty", "unexplained") if is_penalised(model) else ("penalty",)
    fixes = dict.fromkeys(codes, f"turn the penalty off, and converge: {unpenalised_call}.")
    return Reading(
        {"coef": coef},
        conversions=said,
        converged=bool(np.max(model.n_iter_) < model.max_iter),
        penalised=is_penalised(model),
        fixes={**TIGHTER, **fixes},
        gradient_tolerance=model.tol if by_gradient else None,
    )
