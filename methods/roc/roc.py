"""The ROC curve of a score, with its area and best threshold."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from ..core.errors import listed
from ..core.method import method
from ..core.outcome import Level
from ..core.result import Result
from ..htests.inference import check_proportion
from .curve import BestMethod, Curve, Direction, auc_interval
from .scores import read_scores

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Roc(Result):
    """How well one score tells cases from controls."""

    score_name: str
    n: int
    n_cases: int
    direction: str
    auc: float
    auc_se: float
    auc_ci: pd.Series
    curve: pd.DataFrame
    threshold: float
    sensitivity: float
    specificity: float
    ppv: float
    npv: float
    accuracy: float

    def heading(self) -> str:
        return f"ROC curve of {self.score_name}: controls {self.direction} cases"

    def tables(self) -> dict[str, pd.DataFrame]:
        summary = super().tables()["Summary"]
        return {
            "Area under the curve": summary.loc[:, :"auc_se"].assign(**self.auc_ci),
            "Best threshold": summary.loc[:, "threshold":],
        }

    def figures(self) -> dict[str, Figure]:
        from .plots import roc_curves

        best = self.specificity, self.sensitivity, self.threshold
        return {"ROC curve": roc_curves({self.score_name: (self.curve, self.auc)}, best)}


@method
def roc(
    formula: str,
    data: pd.DataFrame,
    *,
    direction: Direction = "auto",
    levels: Sequence[Level] | None = None,
    conf_level: float = 0.95,
    best_method: BestMethod = "youden",
) -> Roc:
    """Trace the ROC curve of ``class ~ score``, as pROC's ``roc``, ``ci.auc`` and ``coords`` do."""
    check_proportion("conf_level", conf_level)
    scores = read_scores(formula, data, levels, count=1)
    ((name, values),) = scores.values.items()
    curve = Curve.of(scores.cases, values, direction)
    best, *as_good = curve.best(best_method)
    se, ends = auc_interval(curve, conf_level)
    notes, diagnoses = list(scores.notes), list(scores.diagnoses)
    if direction == "auto" and curve.direction == ">":
        notes.append("The cases' median is the lower, so low scores count as positive.")
    if as_good:
        others = listed((f"{each:.6g}" for each in curve.thresholds[as_good]), 5)
        notes.append(f"Other thresholds are as good: {others}.")
    if len(curve.levels) == 1:
        diagnoses.append(f"{name!r} is constant, so no threshold tells the classes apart.")
    elif curve.auc in (0, 1):
        diagnoses.append(
            f"{name!r} separates the classes completely, so DeLong's interval has no width and "
            "says nothing of the uncertainty."
        )
    return Roc(
        score_name=name,
        n=len(values),
        n_cases=int(scores.cases.sum()),
        direction=curve.direction,
        auc=curve.auc,
        auc_se=se,
        auc_ci=ends,
        curve=curve.to_frame(),
        threshold=float(curve.thresholds[best]),
        **curve.confusion(best).rates(),
        notes=tuple(notes),
        diagnoses=tuple(diagnoses),
    )
