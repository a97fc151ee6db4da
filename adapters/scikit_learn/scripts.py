"""What the scripts for scikit-learn share."""

from ..adapter import Writer
from ..formulas import Formula
from ..script import Script, call, column, keyword


def write_estimator(
    script: Script, kind: str, formula: str, weights: str | None
) -> tuple[Formula, str]:
    """Leave the predictors in ``X``, and return the code that makes the estimator."""
    model = Formula(script, formula, also=[weights])
    model.no_offset()
    if model.response.calls("cbind"):
        script.refuse(model.response.label, "Give a row for each trial.")
    intercept = model.parts[0].intercept
    dropped = ".drop(columns='Intercept')" if intercept else ""
    script.add(f"from sklearn.linear_model import {kind}", f"X = {model.matrix()}{dropped}")
    return model, call(kind, fit_intercept=None if intercept else False)


def regression_writer(kind: str, *, binary: bool = False) -> Writer:
    def write(script: Script, formula: str, weights: str | None = None) -> None:
        model, estimator = write_estimator(script, kind, formula, weights)
        y = column(model.events()) if binary else model.value(model.response)
        fit = call("fit", "X", y, keyword("sample_weight", column(weights)))
        script.add(f"result = {estimator}.{fit}")

    return write
