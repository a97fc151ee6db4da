"""ROC analysis in scikit-learn."""

from typing import Any

import numpy as np
import pandas as pd

from ...methods.roc.scores import read_scores
from ..adapter import Entry, Question, Reading, Unsupported
from ..arrays import numbers
from ..formulas import Formula
from ..script import Script, column
from .scripts import write_estimator


def _write_loocv(script: Script, formula: str) -> None:
    model, estimator = write_estimator(script, "LogisticRegression", formula, None)
    # No single objective could show that the folds stopped early, which would hide any cause.
    script.conversions.append("Each fold was fitted with tol=1e-8, not scikit-learn's 1e-4.")
    script.add(
        "from sklearn import metrics",
        "from sklearn.model_selection import LeaveOneOut, cross_val_predict",
        f"y = {column(model.events())}",
        f"model = {estimator}.set_params(tol=1e-8)",
        "p = cross_val_predict(model, X, y, cv=LeaveOneOut(), method='predict_proba')[:, 1]",
        "result = {'predictions': p, 'auc': metrics.roc_auc_score(y, p), "
        "'brier': metrics.brier_score_loss(y, p)}",
    )


def _write_roc(script: Script, formula: str, direction: str = "auto") -> None:
    read_scores(formula, script.data, None, 1)
    model = Formula(script, formula)
    score = model.value(model.parts[0].variables[model.parts[0].terms[0][0]])
    if direction == ">":
        script.conversions.append("The score was negated, since cases score lower.")
        score = f"-({score})"
    script.add(
        "from sklearn.metrics import roc_auc_score",
        f"result = {{'auc': roc_auc_score({column(model.events())}, {score})}}",
    )


def _area(
    result: Any,
    y_true: Any,
    y_score: Any,
    average: Any = None,
    multi_class: Any = None,
    labels: Any = None,
) -> Question:
    """The greater class is the cases. The other arguments concern more than two classes."""
    classes, codes = np.unique(np.ravel(y_true), return_inverse=True)
    score = numbers(y_score).ravel()
    if len(classes) != 2 or not len(score) == len(codes) == len(y_true):
        raise Unsupported("R is asked for the curve of one score, in exactly two classes.")
    data = pd.DataFrame({"case": codes, "score": score})
    reading = Reading({"auc": float(result)})
    return Question("roc", data, {"formula": "case ~ score"}, {"direction": "<"}, reading=reading)


ENTRIES = (
    Entry("loocv", write=_write_loocv),
    Entry("roc", write=_write_roc, calls={"sklearn.metrics:roc_auc_score": _area}),
)
