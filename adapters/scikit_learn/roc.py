"""ROC analysis in scikit-learn."""

from ...methods.roc.scores import read_scores
from ..adapter import Entry
from ..formulas import Formula
from ..script import Script, column
from .scripts import write_estimator


def _write_loocv(script: Script, formula: str) -> None:
    model, estimator = write_estimator(script, "LogisticRegression", formula, None)
    script.add(
        "from sklearn import metrics",
        "from sklearn.model_selection import LeaveOneOut, cross_val_predict",
        f"y = {column(model.events())}",
        f"p = cross_val_predict({estimator}, X, y, cv=LeaveOneOut(), method='predict_proba')[:, 1]",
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


ENTRIES = (
    Entry("loocv", write=_write_loocv),
    Entry("roc", write=_write_roc),
)
