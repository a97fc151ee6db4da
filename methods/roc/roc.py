"""The ROC curve of a score, with its area and best threshold."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..core.errors import InputError, listed
from ..core.method import method
from ..core.na import NA
from ..core.options import OWN_FUNCTIONS, lacks
from ..core.outcome import Level
from ..core.result import Result
from ..htests.inference import check_proportion, interval
from .curve import BestMethod, Curve, Direction, Focus, auc_interval
from .scores import read_scores

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Roc(Result):
    """How well one score tells cases from controls.

    Attributes:
        n, n_cases: The numbers of subjects, and of cases among them.
        direction: ``"<"`` if controls score lower, and else ``">"``.
        auc: The area under the curve.
        auc_se, auc_ci: DeLong's standard error and interval. None for a partial area.
        curve: Each ``threshold``, midway between two scores, with its ``specificity`` and
            ``sensitivity``.
        threshold, sensitivity, specificity, ppv, npv, accuracy: The best threshold and its rates.
            None if no threshold lies within the bounds of a partial area.
    """

    _internal = "score_name"

    score_name: str
    n: int
    n_cases: int
    direction: str
    auc: float
    auc_se: float | None
    auc_ci: pd.Series | None
    curve: pd.DataFrame
    threshold: float | None
    sensitivity: float | None
    specificity: float | None
    ppv: float | None
    npv: float | None
    accuracy: float | None

    def heading(self) -> str:
        return f"ROC curve of {self.score_name}: controls {self.direction} cases"

    def tables(self) -> dict[str, pd.DataFrame]:
        summary = super().tables()["Summary"]
        area = summary.filter(["n", "n_cases", "auc", "auc_se"])
        tables = {
            "Area under the curve": area if self.auc_ci is None else area.assign(**self.auc_ci),
            "Best threshold": summary.drop(columns=area.columns),
        }
        return {title: table for title, table in tables.items() if not table.empty}

    def figures(self) -> dict[str, Figure]:
        """Return the ROC curve, by title."""
        from .plots import roc_curves

        whole = self.curve["sensitivity"].max()
        best = np.array([self.specificity, self.sensitivity, self.threshold], dtype=float)
        points = {self.score_name: (self.curve / whole, self.auc)}
        return {"ROC curve": roc_curves(points, tuple(best / [whole, whole, 1]))}


@method
@lacks(smooth=f"Its curve is the empirical one. {OWN_FUNCTIONS}")
def roc(
    formula: str,
    data: pd.DataFrame,
    *,
    direction: Direction = "auto",
    levels: Sequence[Level] | None = None,
    subset: str | None = None,
    conf_level: float = 0.95,
    best_method: BestMethod = "youden",
    percent: bool = False,
    partial_auc: Sequence[float] | None = None,
    partial_auc_focus: Focus = "specificity",
    partial_auc_correct: bool = False,
) -> Roc:
    """Trace the ROC curve of a score, as pROC's ``roc``, ``ci.auc`` and ``coords`` do.

    Args:
        formula: ``class ~ score``, where the score is numeric or an ordered factor.
        direction: ``"<"`` says that controls score lower. ``"auto"`` compares the medians, which
            flatters a useless score, so set it when you know it.
        levels: The controls' class, then the cases'. By default, the two classes in order.
        conf_level: Of DeLong's interval.
        best_method: The best threshold has the highest sum of sensitivity and specificity, or lies
            closest to the top left corner.
        percent: Give areas and rates, and take ``partial_auc``, in per cent.
        partial_auc: Two bounds, such as ``[1, 0.8]``, between which the area and the best threshold
            are taken. By default, the whole curve.
        partial_auc_focus: The rate that they bound.
        partial_auc_correct: Scale a partial area so that chance has 0.5 and perfection 1.

    Example:
        >>> import rparity
        >>> acids = rparity.load_data("builtin:periodontitis")
        >>> found = rparity.methods.roc("periodontitis ~ dha", acids, direction=">")
        >>> round(found.auc, 2), round(found.threshold, 2)
        (0.7, 62.35)
    """
    check_proportion("conf_level", conf_level)
    scores = read_scores(formula, data, levels, count=1, subset=subset)
    ((name, values),) = scores.values.items()
    curve, whole = Curve.of(scores.cases, values, direction), 100 if percent else 1
    notes, diagnoses = list(scores.notes), list(scores.diagnoses)
    if partial_auc is None:
        se, ends = auc_interval(curve, conf_level)
        auc, within = curve.auc, np.ones(len(curve.thresholds), dtype=bool)
    else:
        low, high = _bounds(partial_auc, whole)
        auc = curve.partial_auc(partial_auc_focus, low / whole, high / whole)
        auc = _standardised(auc, low / whole, high / whole) if partial_auc_correct else auc
        rate = getattr(curve, partial_auc_focus) * whole
        within = (low <= rate) & (rate <= high)
        notes.append(
            f"The area and threshold are for a {partial_auc_focus} of {low:g} to {high:g}."
        )
    best, *as_good = curve.best(best_method, within)
    if direction == "auto" and curve.direction == ">":
        notes.append("The cases' median is the lower, so low scores count as positive.")
    if as_good and within.any():
        others = listed((f"{each:.6g}" for each in curve.thresholds[as_good]), 5)
        notes.append(f"Other thresholds are as good: {others}.")
    if np.isnan(auc):
        diagnoses.append("The curve is below the diagonal there, so its area cannot be corrected.")
    if len(curve.levels) == 1:
        diagnoses.append(f"{name!r} is constant, so no threshold tells the classes apart.")
    elif curve.auc in (0, 1) and partial_auc is None:
        diagnoses.append(
            f"{name!r} separates the classes completely, so DeLong's interval has no width and "
            "says nothing of the uncertainty."
        )

    def scaled(value: float) -> float:
        return NA if np.isnan(value) else value * whole

    point = {rate: scaled(value) for rate, value in curve.confusion(best).rates().items()}
    point["threshold"] = float(curve.thresholds[best])
    return Roc(
        score_name=name,
        n=len(values),
        n_cases=int(scores.cases.sum()),
        direction=curve.direction,
        auc=scaled(auc),
        auc_se=scaled(se) if partial_auc is None else None,
        auc_ci=interval(*map(scaled, ends)) if partial_auc is None else None,
        curve=curve.to_frame() * [1, 100, 100] if percent else curve.to_frame(),
        **{field: value if within.any() else None for field, value in point.items()},
        notes=tuple(notes),
        diagnoses=tuple(diagnoses),
    )


def _bounds(given: Sequence[float], whole: int) -> tuple[float, float]:
    if len(given) != 2 or given[0] == given[1] or not all(0 <= each <= whole for each in given):
        raise InputError(
            f"option 'partial_auc' must be two different bounds from 0 to {whole}, such as "
            f"[{whole}, {0.8 * whole:g}].",
            option="partial_auc",
        )
    return min(given), max(given)


def _standardised(area: float, low: float, high: float) -> float:
    """McClish's (1989) scale, which has no value below the diagonal."""
    most, least = high - low, (high - low) * (1 - (high + low) / 2)
    return NA if area < least - 1e-15 else (1 + (area - least) / (most - least)) / 2
