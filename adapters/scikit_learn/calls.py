"""The question that a call of an estimator's ``fit`` asks."""

import inspect
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...methods.core.rtypes.columns import quote_name
from ..adapter import Given, Question, Reader, Unsupported
from ..model_data import ModelData, from_matrix, require_full_rank


def fit_data(
    estimator: Any, X: Any, y: Any, sample_weight: Any
) -> tuple[ModelData, dict[str, Any]]:
    """Return the data of a fit, and its weights as an option."""
    if np.size(y) != len(y):
        raise Unsupported("it has several responses, and R is asked for one at a time.")
    found = from_matrix(X, intercept=bool(estimator.fit_intercept))
    ones = np.ones((len(y), int(found.intercept)))
    require_full_rank(np.column_stack([ones, found.data.to_numpy()]))
    values = y if isinstance(y, pd.Categorical) else np.ravel(y).astype(float)
    found.response = quote_name(found.add(str(getattr(y, "name", None) or "y"), values))
    if sample_weight is None:
        return found, {}
    weights = np.broadcast_to(np.asarray(sample_weight, dtype=float), len(y))
    return found, {"weights": found.add("weight", weights)}


def refuse_named_penalty(estimator: Any, *parameters: str) -> None:
    """A penalty that was asked for is meant, and R has none. One that was not named differs."""
    defaults = inspect.signature(type(estimator)).parameters
    for name in parameters:
        # Identity tells C=1.0, as it was typed, from the default that nobody chose.
        if name in defaults and (value := getattr(estimator, name)) is not defaults[name].default:
            raise Unsupported(f"R's regressions have no penalty, and it has {name}={value!r}.")


def with_predictions(question: Question, read: Reader, estimator: Any, X: Any) -> Question:
    """Read the estimator, with what it predicts for the rows that it was fitted to."""
    names = getattr(estimator, "feature_names_in_", None)
    rows = pd.DataFrame(X.toarray() if hasattr(X, "toarray") else np.asarray(X), columns=names)
    given = Given(question.method, question.data, question.asked, rows, question.labels)
    return replace(question, reading=read(estimator, given))
