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
    """A composite score, how it was chosen, and how well it can be expected to predict."""

    n: int
    univariate: pd.DataFrame
    screened: tuple[str, ...]
    selected: tuple[str, ...]
    """In the order of their entry."""
    formula: str
    fit: GlmFit
    coef: pd.Series
    se: pd.Series
    p: pd.Series
    odds_ratio: pd.Series | None
    odds_ratio_ci: pd.DataFrame | None
    score: pd.Series
    """The selected model's linear predictor."""
    auc: float
    """Apparent: on the rows that chose and fitted the model, as are the rates that follow."""
    auc_ci: pd.Series
    threshold: float
    sensitivity: float
    specificity: float
    ppv: float
    npv: float
    accuracy: float
    loocv_auc: float
    """The selected terms refitted without each row. Optimistic: every row helped to choose them."""
    full_loocv_auc: float
    nested_auc: float | None
    """The whole procedure repeated without each row. This is the estimate to report."""
    performance: pd.DataFrame
    comparison: pd.Series
    """p-values of the selected against the full model."""
    selection_frequency: pd.Series | None
    hosmer_lemeshow: pd.Series
    """Of the full model, as is ``vif``."""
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
        from ...roc.plots import compared_curves
        from .plots import relative_differences

        figures = {"ROC curves": compared_curves(self.curves), **self.fit.figures()}
        if len(differences := self.univariate["relative_difference"].dropna()):
            figures["Relative differences"] = relative_differences(differences, self.selected)
        return figures
