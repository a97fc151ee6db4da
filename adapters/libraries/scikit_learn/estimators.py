"""Read scikit-learn's fitted estimators, alone or at the end of a pipeline."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ...adapter import Reading
from ...columns import INTERCEPT, column_labels
from ...components import component_reading, partition
from ...library import Given, Reader, is_a

_TIGHTER = {"python-stopped-early": "pass a smaller tol, such as 1e-10, and a larger max_iter."}
_UNPENALISED = {"LogisticRegression": "C=np.inf", "PoissonRegressor": "alpha=0"}


@dataclass(frozen=True)
class _Fit:
    estimator: Any
    whole: Any
    names: list[str] | None
    """Of the columns that reach the estimator."""
    inputs: pd.DataFrame | None
    """Rows to predict. A lone estimator may have been fitted to changed columns, so has none."""


def _unpack(fitted: Any, given: Given, kind: str) -> _Fit:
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


def _regression(fit: _Fit, given: Given, kind: str) -> Reading:
    """Read the coefficients as a table, with a row for each of the estimator's own."""
    model = fit.estimator
    labels, said = column_labels(given, fit.names or [None] * model.n_features_in_)
    coef = pd.DataFrame(np.atleast_2d(model.coef_), columns=labels)
    if model.fit_intercept:
        coef.insert(0, INTERCEPT, model.intercept_, allow_duplicates=True)
    unpenalised = getattr(model, "penalty", "") is None or getattr(model, "C", 1) == np.inf
    # L-BFGS stops when the mean log-likelihood's gradient is within tol.
    by_gradient = getattr(model, "solver", "") == "lbfgs"
    unpenalised_call = f"{kind}({_UNPENALISED[kind]}, tol=1e-10, max_iter=1000)"
    return Reading(
        {"coef": coef},
        conversions=said,
        converged=bool(np.max(model.n_iter_) < model.max_iter),
        penalised=not (unpenalised or getattr(model, "alpha", 1) == 0),
        fixes={**_TIGHTER, "penalty": f"turn the penalty off, and converge: {unpenalised_call}."},
        gradient_tolerance=model.tol if by_gradient else None,
    )


def _poisson(fitted: Any, given: Given) -> Reading:
    fit = _unpack(fitted, given, "PoissonRegressor")
    reading = _regression(fit, given, "PoissonRegressor")
    values = {"coef": reading.values["coef"].iloc[0]}
    if fit.inputs is not None:
        values["fitted"] = pd.Series(fit.whole.predict(fit.inputs), fit.inputs.index)
    return replace(reading, values=values)


def _logistic(fitted: Any, given: Given) -> Reading:
    fit = _unpack(fitted, given, "LogisticRegression")
    if len(fit.estimator.classes_) != 2:
        given.refuse("a model of more than two classes", "it as multinom")
    reading = _regression(fit, given, "LogisticRegression")
    values = {"coef": reading.values["coef"].iloc[0]}
    if fit.inputs is not None:
        values["fitted"] = pd.Series(fit.whole.predict_proba(fit.inputs)[:, 1], fit.inputs.index)
    return replace(reading, values=values)


def _multinom(fitted: Any, given: Given) -> Reading:
    fit = _unpack(fitted, given, "LogisticRegression")
    reading = _regression(fit, given, "LogisticRegression")
    classes, coef = pd.Index(fit.estimator.classes_.tolist(), dtype=object), reading.values["coef"]
    said = reading.conversions
    if len(coef) > 1:
        coef = coef.iloc[1:] - coef.iloc[0]
        said += (f"The coefficients of class {classes[0]} were subtracted from the others'.",)
    values = {"coef": coef.set_axis(classes[1:])}
    if fit.inputs is not None and len(classes) > 2:
        probabilities = fit.whole.predict_proba(fit.inputs)
        values["fitted"] = pd.DataFrame(probabilities, fit.inputs.index, classes)
    return replace(reading, values=values, conversions=said)


def _pca(fitted: Any, given: Given) -> Reading:
    fit = _unpack(fitted, given, "PCA")
    model = fit.estimator
    variances, others, said = model.explained_variance_, {"n": model.n_samples_}, []
    if fit.inputs is not None:
        scores = np.asarray(fit.whole.transform(fit.inputs))
        if not model.whiten:
            scores = scores / np.sqrt(variances)
            said.append("Scores were divided by their components' SDs.")
        kept = given.options.get("nfactors", 1)
        others["scores"] = pd.DataFrame(scores[:, :kept], fit.inputs.index)
    vectors = pd.DataFrame(model.components_.T, fit.names)
    return component_reading(given, variances, vectors, others, *said)


def _efa(fitted: Any, given: Given) -> Reading:
    fit = _unpack(fitted, given, "FactorAnalysis")
    model = fit.estimator
    values = {
        "loadings": pd.DataFrame(model.components_.T, fit.names),
        "uniquenesses": pd.Series(model.noise_variance_, fit.names),
    }
    # Its default tol stops it while its own record of the log-likelihood is still rising.
    converged = bool(np.ptp(model.loglike_[-2:]) < 1e-6)
    return Reading(values, converged=converged, penalised=False, fixes=_TIGHTER)


def _kmeans(fitted: Any, given: Given) -> Reading:
    fit = _unpack(fitted, given, "KMeans")
    model = fit.estimator
    centres = pd.DataFrame(model.cluster_centers_, columns=fit.names)
    values = partition(model.labels_, given) | {"centers": centres, "tot_withinss": model.inertia_}
    return Reading(values, converged=model.n_iter_ < model.max_iter)


def _ward(fitted: Any, given: Given) -> Reading:
    model = _unpack(fitted, given, "AgglomerativeClustering").estimator
    if model.linkage != "ward":
        given.refuse(f"a tree of {model.linkage} linkage", 'one with linkage="ward"')
    values = partition(model.labels_, given) if "k" in given.options else {"n": model.n_leaves_}
    if len(getattr(model, "distances_", ())) == model.n_leaves_ - 1:
        values["height"] = model.distances_
    return Reading(values)


READERS: dict[str, Reader] = {
    "poisson": _poisson,
    "logistic": _logistic,
    "multinom": _multinom,
    "pca": _pca,
    "efa": _efa,
    "kmeans": _kmeans,
    "ward": _ward,
}
