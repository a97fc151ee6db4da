"""Regression models in scikit-learn."""

from dataclasses import replace
from typing import Any

import pandas as pd

from ...adapter import Entry, Given, Reading
from ..fits import read_regression, unpack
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


ENTRIES = (
    Entry(
        "logistic", write=regression_writer("LogisticRegression", binary=True), read=_read_logistic
    ),
    Entry("multinom", write=regression_writer("LogisticRegression"), read=_read_multinom),
)
