"""The result of the dietary-patterns workflow, and the paper's tables."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ...core.result import Result
from ...multivariate.retention import Retention
from .intakes import pattern_names

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Patterns(Result):
    """Every solution's patterns, labelled 2A, 2B, 3A and so on, with the evidence for each.

    A deviation is the mean of 100 |derived - replicated| / |derived|, over a pattern's included
    loadings or a cluster's mean intakes. Without ``time``, the Cox models' attributes are None.

    Attributes:
        n: The number of rows with every food group and energy.
        retained: The number of patterns that each criterion chooses.
        derivation: Whether each row is in the derivation half.
        retention, values, simulated: That half's result from ``retention``, its eigenvalues, and
            those of parallel analysis.
        loadings: Those of the derivation half.
        cfa_loadings: Standardised, from the replication half; missing where a food group was not
            included.
        confirmation: For each pattern, the food groups ``included`` and ``not_confirmed``, and its
            ``deviation``.
        mean_deviation: That deviation's mean in each solution.
        congruence: Tucker's, of each pattern with its match in the replication half and the whole.
        scores, cluster: Each row's score on each pattern, and its cluster in each solution, with 1
            for A.
        cluster_means, cluster_size, jaccard: Each cluster's mean intakes, size and bootstrap
            stability.
        cluster_deviation, mean_cluster_deviation: Each cluster's deviation in the replication half
            and the whole, and each solution's mean of the first.
        calinski_harabasz, davies_bouldin: Each cluster solution's indices.
        n_followed, n_events: The numbers of rows and of events in the Cox models.
        coef, se, p, hazard_ratio, hazard_ratio_ci: Of quartiles of score and of clusters, labelled
            ``3A Q4`` and ``cluster 3B``.
    """

    _internal = "confirm include"

    n: int
    derivation: pd.Series
    retention: Retention
    values: pd.Series
    simulated: pd.Series
    retained: pd.Series

    loadings: pd.DataFrame
    cfa_loadings: pd.DataFrame
    confirmation: pd.DataFrame
    mean_deviation: pd.Series
    congruence: pd.DataFrame
    scores: pd.DataFrame
    include: float
    confirm: float

    cluster_means: pd.DataFrame
    cluster_size: pd.Series
    jaccard: pd.Series
    cluster_deviation: pd.DataFrame
    mean_cluster_deviation: pd.Series
    calinski_harabasz: pd.Series
    davies_bouldin: pd.Series
    cluster: pd.DataFrame

    n_followed: int | None = None
    n_events: int | None = None
    coef: pd.Series | None = None
    se: pd.Series | None = None
    p: pd.Series | None = None
    hazard_ratio: pd.Series | None = None
    hazard_ratio_ci: pd.DataFrame | None = None

    def heading(self) -> str:
        followed = (
            f", {self.n_followed:,} followed, {self.n_events:,} events" if self.n_events else ""
        )
        return f"retain_patterns: {self.n:,} people, {len(self.loadings)} food groups{followed}"

    def tables(self) -> dict[str, pd.DataFrame]:
        indices = {
            "Calinski-Harabasz": self.calinski_harabasz,
            "Davies-Bouldin": self.davies_bouldin,
        }
        followed = self.hazard_ratio is not None
        tables = {
            "Patterns to retain": self.retained.to_frame("patterns"),
            "Table 1. Confirmation of the components": self._confirmation_table(),
            "Table 2. Food groups of the components (* not confirmed)": self._composition_table(),
            "Table 3. Hazard ratios by quartile of score": self._quartile_table()
            if followed
            else None,
            "Table 4. Clusters, their stability and reproducibility": self._cluster_table(),
            "Table 5. Cluster validity indices": pd.DataFrame(indices),
            "Table 6. Hazard ratios by cluster": self._cluster_hazard_table() if followed else None,
            "Scree": self.retention.scree(),
        }
        return {title: table for title, table in tables.items() if table is not None}

    def figures(self) -> dict[str, Figure]:
        """Return the scree plot, a heat map of the loadings, and any hazard ratios, by title."""
        from ...core.figures.forest import forest
        from ...multivariate.factors.plots import loadings_map

        figures = self.retention.figures()
        figures["Loadings"] = loadings_map(self.loadings, self.include)
        if self.hazard_ratio is not None and self.hazard_ratio_ci is not None:
            picks = {
                "Top against bottom quartile": self.hazard_ratio.index.str.endswith("Q4"),
                "Clusters against their reference": self.hazard_ratio.index.str.startswith(
                    "cluster"
                ),
            }
            for title, rows in picks.items():
                ratios, ends = self.hazard_ratio[rows], self.hazard_ratio_ci[rows]
                figures[title] = forest(ratios, ends, label="Hazard ratio (95% interval)")
        return figures

    def _confirmation_table(self) -> pd.DataFrame:
        table = self.confirmation
        failed = table["not_confirmed"].map("{:.0f}".format).replace("nan", "?")
        return pd.DataFrame(
            {
                "not confirmed": failed + "/" + table["included"].astype(str),
                "deviation %": table["deviation"],
                "mean deviation %": _by_pattern(self.mean_deviation),
                "congruence, replication": self.congruence["replication"],
                "congruence, whole": self.congruence["whole"],
            }
        )

    def _composition_table(self) -> pd.DataFrame:
        def foods(pattern: str, sign: int) -> str:
            strength = (sign * self.loadings[pattern]).sort_values(ascending=False, kind="stable")
            failed = self.cfa_loadings[pattern].abs() < self.confirm
            salient = strength.index[strength >= self.include]
            return ", ".join(f"{food}{'*' if failed[food] else ''}" for food in salient)

        rows = [(foods(pattern, 1), foods(pattern, -1)) for pattern in self.loadings.columns]
        return pd.DataFrame(rows, self.loadings.columns, ["positive", "negative"])

    def _cluster_table(self) -> pd.DataFrame:
        highest = {}
        for k in self.calinski_harabasz.index:
            owner = self.cluster_means[pattern_names(k)].idxmax(axis=1)
            for name in pattern_names(k):
                highest[name] = ", ".join(map(str, owner.index[owner == name]))
        return pd.DataFrame(
            {
                "size": self.cluster_size,
                "stability": self.jaccard,
                "deviation %": self.cluster_deviation["replication"],
                "mean deviation %": _by_pattern(self.mean_cluster_deviation),
                "deviation from whole %": self.cluster_deviation["whole"],
                "highest mean intake": pd.Series(highest),
            }
        )

    def _quartile_table(self) -> pd.DataFrame:
        patterns = self.loadings.columns
        return pd.DataFrame(
            {f"Q{q}": [self._hazard(f"{name} Q{q}") for name in patterns] for q in range(1, 5)},
            patterns,
        )

    def _cluster_hazard_table(self) -> pd.DataFrame:
        rows = {
            k: {name[-1]: self._hazard(f"cluster {name}") for name in pattern_names(k)}
            for k in self.calinski_harabasz.index
        }
        return pd.DataFrame.from_dict(rows, orient="index").fillna("")

    def _hazard(self, label: str) -> str:
        assert self.hazard_ratio is not None
        assert self.hazard_ratio_ci is not None
        if label not in self.hazard_ratio.index:
            return "Reference"
        lower, upper = self.hazard_ratio_ci.loc[label]
        if np.isnan(lower):
            return "not determined"
        return f"{self.hazard_ratio[label]:.2f} ({lower:.2f}, {upper:.2f})"


def _by_pattern(by_solution: pd.Series) -> pd.Series:
    return pd.concat([pd.Series(value, pattern_names(k)) for k, value in by_solution.items()])
