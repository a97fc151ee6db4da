"""The result of a structural equation model."""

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
from .modification import modification_indices

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_HEADLINE = (
    "chisq df pvalue cfi tli rmsea rmsea.ci.lower rmsea.ci.upper srmr logl npar aic bic".split()  # noqa: SIM905
)
_SHOWN_INDICES = 10


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class SemFit(Result):
    """A fitted factor model or structural equation model.

    Parameters are labelled ``f=~x2``, ``y~x``, ``x1~~x1``, ``x1~1`` and ``x1|t1``, with ``.g2`` in
    the second group. One that ``:=`` defines has its own name. What a model lacks is None.

    Attributes:
        n: The number of rows used.
        estimator: "ML", "MLM", "MLR" or "WLSMV".
        coef, se, p: The free parameters, their standard errors and their Wald tests.
        defined, se_defined, p_defined: The same for the defined parameters, by the delta method.
        std_all, se_std_all, std_lv: Every parameter, standardised.
        parameters: Every parameter, with its error, test, interval and standardised values.
        vcov: The covariance of ``coef``.
        loadings: The standardised loadings, as a matrix.
        loglik: The log-likelihood, given any fixed predictors. WLSMV has none.
        fit: The measures of fit, under lavaan's names.
        scores: The factor scores, for rows of continuous variables.
        mi, epc: The modification indices, and the changes that they expect.
        converged: Whether an optimum was found. If not, the estimates are NA.
        groups: The groups' labels, in the order in which they are numbered.
    """

    n: int
    estimator: str
    loglik: float | None
    fit: pd.Series
    parameters: pd.DataFrame
    vcov: pd.DataFrame | None
    converged: bool
    groups: tuple[str, ...]
    _solution: Solution
    _rows: Rows

    @property
    def coef(self) -> pd.Series:
        """The free parameters."""
        return self.parameters.loc[self.parameters["free"], "est"]

    @property
    def se(self) -> pd.Series | None:
        return self._column("se", self.parameters["free"])

    @property
    def p(self) -> pd.Series | None:
        return self._column("pvalue", self.parameters["free"])

    @property
    def defined(self) -> pd.Series | None:
        """The parameters that ``:=`` defines."""
        return self._column("est", self.parameters["op"] == ":=")

    @property
    def se_defined(self) -> pd.Series | None:
        return self._column("se", self.parameters["op"] == ":=")

    @property
    def p_defined(self) -> pd.Series | None:
        return self._column("pvalue", self.parameters["op"] == ":=")

    @property
    def std_all(self) -> pd.Series:
        """Every parameter, with factors and observed variables standardised."""
        return self.parameters["std_all"]

    @property
    def se_std_all(self) -> pd.Series | None:
        return self.parameters.get("se_std_all")

    @property
    def std_lv(self) -> pd.Series:
        """Every parameter, with only the factors standardised."""
        return self.parameters["std_lv"]

    @property
    def loadings(self) -> pd.DataFrame:
        """The standardised loadings, with a column for each factor in each group."""
        rows = self.parameters[self.parameters["op"] == "=~"]
        factors = rows["lhs"].where(
            rows["group"] < 2, rows["lhs"] + ".g" + rows["group"].astype(str)
        )
        table = pd.DataFrame(0.0, rows["rhs"].unique(), factors.unique())
        for indicator, factor, value in zip(rows["rhs"], factors, rows["std_all"], strict=True):
            table.loc[indicator, factor] = value
        return table

    @cached_property
    def _score_tests(self) -> pd.DataFrame:
        with np.errstate(all="ignore"):
            return modification_indices(self._solution)

    @property
    def all_modification_indices(self) -> pd.DataFrame:
        """``modification_indices``, with those that lavaan leaves out, as in large units."""
        return self._score_tests[["mi", "epc"]]

    @cached_property
    def modification_indices(self) -> pd.DataFrame:
        """For each parameter that ``modindices`` lists: ``mi``, and its expected change ``epc``."""
        return self.all_modification_indices[self._score_tests["listed"]]

    @property
    def mi(self) -> pd.Series | None:
        return self.modification_indices["mi"] if len(self.modification_indices) else None

    @property
    def epc(self) -> pd.Series | None:
        return self.modification_indices["epc"] if len(self.modification_indices) else None

    @cached_property
    def scores(self) -> pd.DataFrame | None:
        """Regression factor scores, as ``lavPredict`` gives them."""
        solution = self._solution
        variables = solution.groups[0].variables
        if not variables.latent or variables.categories or self._rows.index is None:
            return None
        size, scores = len(variables.observed), np.full((self.n, len(variables.latent)), NA)
        parts = zip(solution.groups, solution.implied, self._rows.members, strict=True)
        for group, implied, members in parts if self.converged else ():
            solved = group.sample.solved(implied.moments)
            mean, effects = implied.mean[size:], implied.effects[:, :size]
            if not group.has_means:
                # Observed variables that predict a factor pass their means on to it.
                mean = effects[size:] @ np.linalg.solve(effects[:size], implied.moments.mean)
            scores[members] = mean + solved @ implied.cov[:size, size:]
        return pd.DataFrame(
            np.where(self._unscored(), NA, scores), self._rows.index, variables.latent
        )

    def heading(self) -> str:
        name = self.call.method if self.call else "sem"
        groups = ", ".join(f"{i} is {label!r}" for i, label in enumerate(self.groups, start=1))
        return f"{name}: {self.estimator}, n = {self.n}" + (f"; group {groups}" if groups else "")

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
        fit = fit.dropna(axis=1, how="all").dropna(how="all")
        tables = {"Fit": fit, "Parameters": self.parameters.filter(shown)}
        if len(self.all_modification_indices):
            largest = self.all_modification_indices.nlargest(_SHOWN_INDICES, "mi")
            tables["Largest modification indices"] = largest
        return tables

    def figures(self) -> dict[str, Figure]:
        from ..multivariate.factors.plots import loadings_map

        if self.loadings.empty:
            return {}
        return {"Standardised loadings": loadings_map(self.loadings, salient=1e-12)}

    def _column(self, name: str, rows: pd.Series) -> pd.Series | None:
        return self.parameters.loc[rows, name] if name in self.parameters and rows.any() else None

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
