"""The result of ``select_by_roc``."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import pandas as pd

from ...core.result import Result
from ...regression.fit import GlmFit
from ...roc.curve import Curve
from .subsets import Ranking

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class RocSelection(Result):
    """A composite score, how it was chosen, and how well it can be expected to predict.

    Report ``nested_auc``. In the other areas every row helped to choose the terms, so they are high
    even for pure noise.

    Attributes:
        n: The number of complete rows.
        univariate: For each candidate: its mean, SD, CV and normality by class, the
            ``relative_difference`` in per cent of the cases' mean, its ``auc``, ``test`` and ``p``.
        screened, selected: The candidates that passed the screen, and those then selected, in the
            order of their entry.
        formula, fit: The selected model's formula, and its result as from ``logistic``.
        coef, se, p, odds_ratio, odds_ratio_ci: Those of that fit.
        score: Its linear predictor, which is the composite score.
        auc, auc_ci: The score's apparent area, and DeLong's 95% interval.
        threshold, sensitivity, specificity, ppv, npv, accuracy: Youden's threshold, and its
            apparent rates.
        loocv_auc, full_loocv_auc: The area of the selected terms, and of all, refitted without each
            row.
        nested_auc: The area with the whole procedure repeated without each row.
        selection_frequency: The proportion of those repeats that selected each candidate.
        performance: The leave-one-out area, counts and rates of the ``selected`` terms, of those
            ``significant`` at 0.05, of the ``full`` model, and of the ``nested`` procedure.
        comparison: p-values of the selected against the full model: McNemar's for the two rates,
            and DeLong's for the area.
        hosmer_lemeshow, vif: The full model's calibration test and variance inflation factors.
        best_subsets: The subsets with the highest leave-one-out area. Those that show separation
            are not ranked.
        subsets_considered, max_size: How many subsets were tried, and the most terms in one.
    """

    _internal = "curves ranking"

    n: int
    univariate: pd.DataFrame
    screened: tuple[str, ...]
    selected: tuple[str, ...]
    formula: str
    fit: GlmFit
    coef: pd.Series
    se: pd.Series
    p: pd.Series
    odds_ratio: pd.Series | None
    odds_ratio_ci: pd.DataFrame | None
    score: pd.Series
    auc: float
    auc_ci: pd.Series
    threshold: float
    sensitivity: float
    specificity: float
    ppv: float
    npv: float
    accuracy: float
    loocv_auc: float
    full_loocv_auc: float
    nested_auc: float | None
    performance: pd.DataFrame
    comparison: pd.Series
    selection_frequency: pd.Series | None
    hosmer_lemeshow: pd.Series
    vif: pd.Series | None
    subsets_considered: int
    max_size: int
    best_subsets: pd.DataFrame | None
    ranking: Ranking
    curves: dict[str, Curve]

    @cached_property
    def subset_auc(self) -> pd.Series | None:
        """The leave-one-out area of every subset that was considered."""
        return self.ranking.by_subset() if self.subsets_considered else None

    def predict(self, new: pd.DataFrame) -> pd.DataFrame:
        """Return the score of new rows, their probability, and whether they are called cases."""
        score = self.fit.predict(new, "link")
        known = score.notna() & pd.notna(self.threshold)
        case = (score > self.threshold).astype("boolean").where(known)
        columns = {"score": score, "probability": self.fit.predict(new), "case": case}
        return pd.DataFrame({name: each.array for name, each in columns.items()}, score.index)

    def heading(self) -> str:
        return f"select_by_roc: {self.formula}"

    def tables(self) -> dict[str, pd.DataFrame]:
        areas = {
            "apparent (optimistic)": self.auc,
            "leave-one-out of the selected terms (optimistic)": self.loocv_auc,
            "leave-one-out of the full model": self.full_loocv_auc,
            "nested leave-one-out (honest)": self.nested_auc,
        }
        describing = self.univariate.filter(regex="^(mean|sd|cv)_")
        testing = self.univariate.drop(columns=describing.columns)
        rates = super().tables()["Summary"].loc[:, "threshold":"accuracy"]
        model = {"coef": self.coef, "se": self.se, "p": self.p, "odds_ratio": self.odds_ratio}
        tables = {
            "Candidates by class": describing,
            "Screen": testing.assign(vif=self.vif, selected_in_folds=self.selection_frequency),
            "Hosmer-Lemeshow test of the full model": self.hosmer_lemeshow.to_frame("").T,
            "Selected model": pd.concat([pd.DataFrame(model), self.odds_ratio_ci], axis=1),
            "Composite score at its best threshold": rates,
            "Area under the ROC curve": pd.Series(areas, dtype=float).to_frame("auc"),
            "Leave-one-out classification": self.performance,
            "Selected against full model": self.comparison.to_frame("p"),
            "Best subsets by leave-one-out area (optimistic)": self.best_subsets,
        }
        if self.nested_auc is None:
            tables["Area under the ROC curve"] = tables["Area under the ROC curve"].iloc[:-1]
            tables["Screen"] = tables["Screen"].drop(columns="selected_in_folds")
        return {title: table for title, table in tables.items() if table is not None}

    def figures(self) -> dict[str, Figure]:
        """Return the ROC curves, the odds ratios and the relative differences, by title."""
        from ...roc.plots import compared_curves
        from .plots import relative_differences

        figures = {"ROC curves": compared_curves(self.curves), **self.fit.figures()}
        if len(differences := self.univariate["relative_difference"].dropna()):
            figures["Relative differences"] = relative_differences(differences, self.selected)
        return figures
