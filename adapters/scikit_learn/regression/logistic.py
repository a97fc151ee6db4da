"""Regression models in scikit-learn."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ....methods.core.rtypes.columns import as_factor
from ...adapter import Entry, Given, Question, Reading, Unsupported
from ..calls import fit_data, refuse_named_penalty, with_predictions
from ..fits import is_penalised, read_regression, unpack
from ..scripts import regression_writer


def _read_logistic(fitted: Any, given: Given) -> Reading:
    fit = unpack(fitted, given, "LogisticRegression")
    if len(fit.estimator.classes_) != 2:
        given.refuse("a model of more than two classes", "it as multinom")
    reading = read_regression(fit, given, "LogisticRegression")
    values = {"coef": reading.values["coef"].iloc[0]}
    if fit.inputs is not None:
        values["fitted"] = pd.Series(fit.whole.predict_proba(fit.inputs)[:, 1], fit.inputs.index)
    return replace(reading, values=values)


def _read_multinom(fitted: Any, given: Given) -> Reading:
    fit = unpack(fitted, given, "LogisticRegression")
    reading = read_regression(fit, given, "LogisticRegression")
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


def _describe(result: Any, X: Any, y: Any, sample_weight: Any = None) -> Question:
    from sklearn.utils.class_weight import compute_class_weight

    if is_penalised(result):
        refuse_named_penalty(result, "C", "penalty", "l1_ratio")
    classes, y = result.classes_, np.ravel(y)
    codes = pd.Index(classes).get_indexer(y)
    if result.class_weight is not None:
        each = compute_class_weight(
            result.class_weight, classes=classes, y=y, sample_weight=sample_weight
        )
        sample_weight = each[codes] * (1 if sample_weight is None else np.asarray(sample_weight))
    if len(classes) == 2:
        found, options = fit_data(result, X, codes, sample_weight)
        return with_predictions(found.question("logistic", options), _read_logistic, result, X)
    if result.solver == "liblinear" or getattr(result, "multi_class", None) == "ovr":
        raise Unsupported("it fits each class against the rest, which multinom does not.")
    response = pd.Categorical.from_codes(codes, as_factor(pd.Series(classes)).astype(str))
    found, options = fit_data(result, X, response, sample_weight)
    return with_predictions(found.question("multinom", options), _read_multinom, result, X)


ENTRIES = (
    Entry(
        "logistic",
        regression_writer("LogisticRegression", binary=True),
        _read_logistic,
        classes=("LogisticRegression",),
        calls={"sklearn.linear_model:LogisticRegression.fit": _describe},
    ),
    Entry("multinom", write=regression_writer("LogisticRegression"), read=_read_multinom),
)
