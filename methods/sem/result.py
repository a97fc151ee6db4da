"""The result of a confirmatory factor analysis."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..core.na import NA
from ..core.result import Result
from .estimate import Solution
from .inputs import Rows
from .modification import LISTED_INFORMATION, modification_indices

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_HEADLINE = (
    "chisq df pvalue cfi tli rmsea rmsea.ci.lower rmsea.ci.upper srmr logl npar aic bic".split()  # noqa: SIM905
)
_SHOWN_INDICES = 10


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class CfaFit(Result):
    """Parameters are labelled ``f=~x2``, ``x1~~x1`` and ``x1~1``, with ``.g2`` in group 2."""

    n: int
    loglik: float
    fit: pd.Series
    """The measures of fit, under lavaan's names."""
    parameters: pd.DataFrame
    """Every parameter, free or fixed, with its error, test, interval and standardised values."""
    vcov: pd.DataFrame
    converged: bool
    groups: tuple[str, ...]
    """The groups' labels, in the order in which they are numbered."""
    _solution: Solution
    _rows: Rows

    @property
    def coef(self) -> pd.Series:
        """The free parameters."""
        return self._free("est")

    @property
    def se(self) -> pd.Series:
        return self._free("se")

    @property
    def p(self) -> pd.Series:
        return self._free("pvalue")

    @property
    def std_all(self) -> pd.Series:
        """Every parameter, with factors and observed variables standardised."""
        return self.parameters["std_all"]

    @property
    def se_std_all(self) -> pd.Series:
        return self.parameters["se_std_all"]

    @property
    def std_lv(self) -> pd.Series:
        """Every parameter, with only the factors standardised."""
        return self.parameters["std_lv"]

    @property
    def loadings(self) -> pd.DataFrame:
        """The standardised loadings, with a column for each factor in each group."""
        rows = self.parameters[self.parameters["op"] == "=~"]
        factors = rows["lhs"] + [f".g{group}" if group > 1 else "" for group in rows["group"]]
        table = pd.DataFrame(0.0, rows["rhs"].unique(), factors.unique())
        for indicator, factor, value in zip(rows["rhs"], factors, rows["std_all"], strict=True):
            table.loc[indicator, factor] = value
        return table

    @cached_property
    def _score_tests(self) -> pd.DataFrame:
        return modification_indices(self._solution)

    @property
    def all_modification_indices(self) -> pd.DataFrame:
        """``modification_indices``, with those that lavaan leaves out when variances are large."""
        return self._score_tests[["mi", "epc"]]

    @cached_property
    def modification_indices(self) -> pd.DataFrame:
        """For each parameter that ``modindices`` lists: ``mi``, and its expected change ``epc``."""
        listed = self._score_tests["information"] >= LISTED_INFORMATION * self.n
        return self.all_modification_indices[listed]

    @property
    def mi(self) -> pd.Series | None:
        return self.modification_indices["mi"] if len(self.modification_indices) else None

    @property
    def epc(self) -> pd.Series | None:
        return self.modification_indices["epc"] if len(self.modification_indices) else None

    @cached_property
    def scores(self) -> pd.DataFrame:
        """Regression factor scores, as ``lavPredict`` gives them."""
        solution = self._solution
        variables = solution.groups[0].variables
        size, scores = len(variables.observed), np.full((self.n, len(variables.latent)), NA)
        parts = zip(solution.groups, solution.implied, self._rows.members, strict=True)
        for group, implied, members in parts if self.converged else ():
            solved = group.sample.solved(implied.moments)
            scores[members] = implied.mean[size:] + solved @ implied.cov[:size, size:]
        return pd.DataFrame(
            np.where(self._unscored(), NA, scores), self._rows.index, variables.latent
        )

    def heading(self) -> str:
        estimator = self.call.options.get("estimator", "ML") if self.call else "ML"
        groups = ", ".join(f"{i} is {label!r}" for i, label in enumerate(self.groups, start=1))
        return f"cfa: {estimator}, n = {self.n}" + (f"; group {groups}" if groups else "")

    def tables(self) -> dict[str, pd.DataFrame]:
        columns = {"standard": "", "scaled": ".scaled", "robust": ".robust"}
        fit = pd.DataFrame(
            {
                title: self.fit.reindex([name + end for name in _HEADLINE]).to_numpy()
                for title, end in columns.items()
            },
            _HEADLINE,
        )
        shown = ["est", "se", "z", "pvalue", "ci_lower", "ci_upper", "std_lv", "std_all"]
        tables = {"Fit": fit.dropna(axis=1, how="all"), "Parameters": self.parameters[shown]}
        if len(self.all_modification_indices):
            largest = self.all_modification_indices.nlargest(_SHOWN_INDICES, "mi")
            tables["Largest modification indices"] = largest
        return tables

    def figures(self) -> dict[str, Figure]:
        from ..multivariate.factors.plots import loadings_map

        return {"Standardised loadings": loadings_map(self.loadings, salient=1e-12)}

    def _free(self, name: str) -> pd.Series:
        return self.parameters.loc[self.parameters["free"], name]

    def _unscored(self) -> np.ndarray:
        """Mark the factors whose mean, or covariance with the data, a flat direction changes."""
        solution = self._solution
        variables = solution.groups[0].variables
        size = len(variables.observed)
        lost = np.zeros(len(variables.latent), dtype=bool)
        pairs = zip(solution.groups, solution.implied, strict=True)
        for group, implied in pairs if solution.expected.flat.size and self.converged else ():
            moves = implied.directions(group.free_cells, latent=True)
            selection = np.eye(len(solution.estimate))[group.free]
            for factor, at in enumerate(range(size, len(implied.mean))):
                of_cov = moves.u[:size] * moves.v[at] + moves.v[:size] * moves.u[at]
                jacobian = np.vstack([of_cov, moves.mean[at]]) @ selection
                lost[factor] |= solution.expected.undetermined(jacobian).any()
        return lost
