"""Leave-one-out cross-validation of a binary model."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from ..core.method import method
from ..core.na import NA, with_na
from ..core.result import Result
from ..htests.inference import check_proportion
from ..htests.ties import merge_ties
from ..regression.glm_estimate import ConcaveLink, Glm, read_classifier
from .curve import Confusion, Curve
from .held_out import check_work, held_out

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PROBABILITY_NOISE = 1e-9


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Validation(Result):
    """How well a model predicts rows that it was not fitted to.

    If the other rows leave some row's prediction open, it and the summaries are NA.

    Attributes:
        n: The number of complete rows.
        predictions: Each row's probability, from a model of the others.
        auc, brier: Their ROC area and Brier score. The area is pessimistic for a weak model, since
            leaving out a case lowers every prediction.
        apparent_auc: The area of the model fitted to all rows, on those same rows.
        confusion: Counts, with the predicted class in rows and the observed class in columns.
        sensitivity, specificity, ppv, npv, accuracy: The rates of that table.
    """

    _internal = "curves"

    n: int
    predictions: pd.Series
    auc: float
    apparent_auc: float
    brier: float
    confusion: pd.DataFrame
    sensitivity: float
    specificity: float
    ppv: float
    npv: float
    accuracy: float
    curves: dict[str, Curve]

    def tables(self) -> dict[str, pd.DataFrame]:
        return super().tables() | {"Confusion matrix": self.confusion}

    def figures(self) -> dict[str, Figure]:
        """Return the apparent and leave-one-out ROC curves, by title."""
        from .plots import compared_curves

        return {"ROC curves": compared_curves(self.curves)}


@method
def loocv(
    formula: str,
    data: pd.DataFrame,
    *,
    link: ConcaveLink = "logit",
    threshold: float = 0.5,
    subset: str | None = None,
    jobs: int | None = None,
) -> Validation:
    """Predict each row from a binomial model of the others.

    Args:
        formula: That of the model, whose response has two classes.
        link: Its link function.
        threshold: A prediction above this is called a case.

    Example:
        >>> import rparity
        >>> acids = rparity.load_data("builtin:periodontitis")
        >>> found = rparity.methods.loocv("periodontitis ~ arachidonic + linoleic + dha", acids)
        >>> round(found.apparent_auc, 2), round(found.auc, 2)
        (0.83, 0.77)
    """
    check_proportion("threshold", threshold)
    model = read_classifier(formula, data, link, subset)
    check_work(model, "Validate on a sample of the rows, or use fewer terms.")
    eta, cases = held_out(model, jobs=jobs), model.y > 0
    predictions = with_na(model.mean(eta))
    curves = {"apparent": Curve.of(cases, merge_ties(model.fit().eta))}
    counts, brier = Confusion(NA, NA, NA, NA), NA
    if not np.isnan(eta).any():
        curves["leave-one-out"] = Curve.of(cases, eta)
        # A balanced cell predicts the threshold itself, and rounding must not decide its class.
        counts = Confusion.of(cases, predictions > threshold + _PROBABILITY_NOISE)
        brier = float(np.square(predictions - model.y).mean())
    return Validation(
        n=len(eta),
        predictions=pd.Series(predictions, model.frame.index),
        auc=curves["leave-one-out"].auc if len(curves) > 1 else NA,
        apparent_auc=curves["apparent"].auc,
        brier=brier,
        confusion=pd.DataFrame(
            np.array([[counts.tn, counts.fn], [counts.fp, counts.tp]], dtype=float),
            pd.Index(["0", "1"], name="predicted"),
            pd.Index(["0", "1"], name="observed"),
        ),
        **counts.rates(),
        curves=curves,
        notes=model.notes,
        diagnoses=diagnose_folds(model, eta),
    )


def diagnose_folds(model: Glm, eta: Floats, subject: str = "the model") -> tuple[str, ...]:
    """Say which held-out predictions are limits, or are not determined at all."""
    if (unknown := np.flatnonzero(np.isnan(eta))).size:
        return (
            f"Separation, or a category with no other row, leaves {subject} without a held-out "
            f"prediction for {len(unknown):,} row(s), first "
            + model.frame.where(unknown[0])
            + ", so "
            "its performance is not determined. Merge sparse categories, or use fewer terms.",
        )
    if (certain := np.flatnonzero(np.isinf(eta))).size:
        return (
            f"Separation makes {subject} predict exactly 0 or 1 for {len(certain):,} held-out "
            f"row(s), first " + model.frame.where(certain[0]) + ".",
        )
    return ()
