"""The result of a Cox regression."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

from ..core.arrays import Floats, Ints
from ..core.errors import InputError
from ..core.formula import Design
from ..core.na import NA, with_na
from ..core.regression import RegressionFit, exponential
from .concordance import concordance
from .estimate import Estimate
from .likelihood import Hazards
from .proportionality import Transform, proportionality_test

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False)
class Predictor:
    """The linear predictor, about R's reference: column means, but zero for an indicator."""

    design: Design
    coef: Floats
    """Zero where aliased."""
    reference: Floats

    def __call__(self, matrix: Floats, offset: Floats | None) -> Floats:
        # Column by column, so that equal rows get equal values, on which concordance's ties rest.
        linear = np.zeros(len(matrix)) if offset is None else offset.copy()
        with np.errstate(invalid="ignore"):
            for values, coef, centre in zip(matrix.T[1:], self.coef, self.reference, strict=True):
                moved = values - centre
                linear += moved * coef if np.isfinite(coef) else np.where(moved, moved * coef, 0)
        return with_na(linear)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class CoxFit(RegressionFit[pd.Series]):
    """Estimates from the partial likelihood. BIC counts events.

    Attributes:
        fitted: The linear predictor, about R's reference: each column's mean, but 0 for a column
            that holds only -1, 0 and 1.
        n_events: The number of events.
        loglik_null: The log-likelihood with every coefficient at zero.
        se_naive: The model-based errors, where ``se`` and ``vcov`` are robust.
        tests: The likelihood ratio, Wald, score and any robust score test that every coefficient is
            zero.
        hazard_ratio, hazard_ratio_ci: The exponentials of the coefficients, and their 95% Wald
            intervals.
        concordance, se_concordance: Harrell's C within strata, and its standard error.
    """

    n_events: int
    loglik_null: float
    se_naive: pd.Series | None
    tests: pd.DataFrame | None
    _estimate: Estimate
    _predictor: Predictor
    _strata: list[str] | None
    _stratum: Ints
    _cluster: Ints | None
    _transform: Transform
    _centered: bool

    @property
    def bic_count(self) -> float:
        return self.n_events

    @property
    def hazard_ratio(self) -> pd.Series | None:
        return exponential(self.coef) if len(self.coef) else None

    @property
    def hazard_ratio_ci(self) -> pd.DataFrame | None:
        """The 95% Wald intervals."""
        return exponential(self.confint()) if len(self.coef) else None

    @property
    def concordance(self) -> float:
        return self._concordance[0]

    @property
    def se_concordance(self) -> float:
        return self._concordance[1]

    @cached_property
    def residuals(self) -> pd.Series:
        """The martingale residuals."""
        if not self._estimate.converged:
            return pd.Series(NA, self.fitted.index)
        fractions = self._estimate.hazard_fractions(self._stratum)
        return pd.Series(self._hazards.martingale_residuals(fractions), self.fitted.index)

    @cached_property
    def zph(self) -> pd.DataFrame | None:
        """The test of proportional hazards, by term. It needs finite coefficients."""
        design, kept = self._predictor.design, self._estimate.kept
        if self._estimate.limits or not len(kept):
            return None
        assign = design.assign[1:][kept]
        terms = {design.terms[i - 1]: np.flatnonzero(assign == i) for i in np.unique(assign)}
        with np.errstate(invalid="ignore", divide="ignore"):
            return proportionality_test(self._hazards, terms, self._transform)

    @cached_property
    def baseline_hazard(self) -> pd.DataFrame | None:
        """The cumulative hazard, as ``basehaz`` gives it, by the option ``basehaz_centered``.

        As in R there is none where strata are crossed, since no one row belongs to them all.
        """
        variables = (name for term in self._predictor.design.term_variables for name in term)
        if any(name.startswith("strata(") for name in variables):
            return None
        return self.basehaz(centered=self._centered)

    def basehaz(self, centered: bool = True) -> pd.DataFrame | None:
        """Return the cumulative hazard at each time at which a row ends, in each stratum.

        It is that of a row at the reference, or with ``centered=False`` of one whose covariates
        are all zero. Either has the mean offset. It needs finite coefficients.
        """
        if self._estimate.limits:
            return None
        sets, predictor = self._estimate.problem.sets, self._predictor
        follow_up, offset = sets.follow_up, predictor.design.offset
        at = 0.0 if offset is None else np.average(offset, weights=sets.weights)
        at -= 0.0 if centered else float(predictor.reference @ predictor.coef)
        hazards = Hazards(sets, self._estimate.problem.x, self.fitted.to_numpy(), efron=self._efron)
        keys = np.unique(follow_up.stratum * len(follow_up.times) + follow_up.stop)
        jumps = np.zeros(len(keys))
        jumps[np.searchsorted(keys, sets.keys)] = sets.among_events(hazards.hazard)
        stratum, time = np.divmod(keys, len(follow_up.times))
        with np.errstate(over="ignore", invalid="ignore"):
            hazard = pd.Series(jumps).groupby(stratum).cumsum() * np.exp(at - hazards.shift)
        table = pd.DataFrame({"hazard": hazard, "time": follow_up.times[time]})
        if self._strata is not None:
            table["strata"] = np.array(self._strata, dtype=object)[stratum]
        return table.set_axis(table.index + 1)

    def predict(
        self, new: pd.DataFrame | None = None, type: Literal["lp", "risk"] = "lp"
    ) -> pd.Series:
        """Return the linear predictor of new or fitted rows, or its exponential, ``"risk"``.

        It is measured from the one reference, as R's is with ``reference = "sample"``.
        """
        if type not in ("lp", "risk"):
            raise InputError(f"type is {type!r}, but must be 'lp' or 'risk'.")
        linear = self.fitted
        if new is not None:
            values = self._predictor(*self._predictor.design.for_data(new))
            linear = pd.Series(values, new.index if isinstance(new, pd.DataFrame) else None)
        return linear if type == "lp" else exponential(linear)

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = super().tables()
        ratios = pd.concat([self.coef.rename("Hazard ratio"), self.confint()], axis=1)
        tables["Coefficients"] = tables["Coefficients"].join(exponential(ratios))
        tables["Fit"].insert(1, "events", self.n_events)
        tables["Fit"][["concordance", "its error"]] = self._concordance
        tests = {"Tests of the model": self.tests, "Proportional hazards": self.zph}
        return tables | {title: table for title, table in tests.items() if table is not None}

    def figures(self) -> dict[str, Figure]:
        """Return a forest plot of the hazard ratios, by title."""
        from ..core.figures.forest import forest

        label = "Hazard ratio (95% interval)"
        if self.coef.empty:
            return {}
        return {"Hazard ratios": forest(self.hazard_ratio, self.hazard_ratio_ci, label=label)}

    @property
    def _efron(self) -> bool:
        return self._estimate.problem.ties == "efron"

    @cached_property
    def _hazards(self) -> Hazards:
        return self._estimate.problem.hazards(self._estimate.coef)

    @cached_property
    def _concordance(self) -> tuple[float, float]:
        if self._estimate.limits:
            return NA, NA
        return concordance(self._estimate.problem.sets, self.fitted.to_numpy(), self._cluster)
