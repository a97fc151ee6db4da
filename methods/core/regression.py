"""What the result of every regression has."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np
import pandas as pd

from .arrays import Flags, Floats
from .errors import InputError
from .na import NA, is_na, with_na
from .numerics.wald import wald_margin, wald_p
from .result import Result

Table = TypeVar("Table", bound=pd.Series | pd.DataFrame)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class RegressionFit(Result, Generic[Table]):
    """Estimates and their covariance, from which errors, tests and criteria follow.

    ``coef`` is a Series, or a DataFrame whose cells ``vcov`` lists row by row. A coefficient that
    does not exist is NA, and all that follows from it, or from an infinite one, is NA too.

    Attributes:
        n: The number of rows used. As in R, incomplete rows are dropped.
        coef: The coefficients, under R's names. One is NA if its column is aliased, and infinite or
            NA if the likelihood has no maximum in it.
        se, z, p: Their standard errors and Wald tests.
        vcov: Their covariance.
        loglik, df, aic, bic: The log-likelihood, the number of parameters, and the criteria.
        fitted: The fitted mean of each row.
    """

    _internal = "bic_count"

    n: int
    coef: Table
    vcov: pd.DataFrame
    loglik: float
    df: int
    fitted: Table

    @cached_property
    def se(self) -> Table:
        variances = self.vcov.to_numpy().diagonal()
        with np.errstate(invalid="ignore"):
            return self._like_coef(np.where(is_na(variances), NA, np.sqrt(variances)))

    @cached_property
    def z(self) -> Table:
        with np.errstate(invalid="ignore", divide="ignore"):
            return self._like_coef(self._keeping_na(_flat(self.coef) / _flat(self.se)))

    @cached_property
    def p(self) -> Table:
        z = _flat(self.z)
        return self._like_coef(np.where(np.isnan(z), z, wald_p(z)))

    @property
    def bic_count(self) -> float:
        """Return the sample size in BIC's penalty. Some models count events, or weights."""
        return self.n

    @property
    def aic(self) -> float:
        return -2 * self.loglik + 2 * self.df

    @property
    def bic(self) -> float:
        return float(-2 * self.loglik + np.log(self.bic_count) * self.df)

    @property
    def conf_int(self) -> pd.DataFrame:
        """The 95% intervals of ``confint``."""
        return self.confint()

    def confint(self, level: float = 0.95) -> pd.DataFrame:
        """Return Wald intervals, with R's column names (``2.5 %`` and ``97.5 %``)."""
        labels = interval_labels(level)
        margin = wald_margin(_flat(self.se), level)
        with np.errstate(invalid="ignore"):
            ends = [self._keeping_na(_flat(self.coef) + sign * margin) for sign in (-1, 1)]
        return pd.DataFrame(np.column_stack(ends), self.vcov.index, labels)

    def coefficient_table(self) -> pd.DataFrame:
        """Return the table that R's ``summary`` prints."""
        columns = {"Estimate": self.coef, "Std. Error": self.se, "z value": self.z}
        columns["Pr(>|z|)"] = self.p
        return pd.DataFrame({name: _flat(each) for name, each in columns.items()}, self.vcov.index)

    def heading(self) -> str:
        formula = self.call.options.get("formula") if self.call else None
        return f"{super().heading()}: {formula}" if formula else super().heading()

    def tables(self) -> dict[str, pd.DataFrame]:
        fit = {"n": self.n, "loglik": self.loglik, "df": self.df, "AIC": self.aic, "BIC": self.bic}
        return {"Coefficients": self.coefficient_table(), "Fit": pd.DataFrame([fit], index=[""])}

    def _keeping_na(self, values: Floats) -> Floats:
        # Whether arithmetic carries NA's bits along is up to the processor and the library.
        return np.where(is_na(_flat(self.coef)) | is_na(_flat(self.se)), NA, values)

    def _like_coef(self, values: Floats) -> Table:
        if isinstance(self.coef, pd.DataFrame):
            return pd.DataFrame(values.reshape(self.coef.shape), self.coef.index, self.coef.columns)
        return pd.Series(values, self.coef.index)


def spread_aliased(
    estimate: Floats, covariance: Floats, names: Sequence[str], aliased: Flags
) -> tuple[pd.Series, pd.DataFrame]:
    """Return ``coef`` and ``vcov`` for all columns, given those of the columns not aliased."""
    kept, labels = np.flatnonzero(~aliased), pd.Index(names)
    coef, vcov = np.full(len(labels), NA), np.full((len(labels), len(labels)), NA)
    coef[kept], vcov[np.ix_(kept, kept)] = estimate, covariance
    return pd.Series(coef, labels), pd.DataFrame(vcov, labels, labels)


def exponential(values: Table) -> Table:
    """Return the ratios for a table of log ratios."""
    with np.errstate(over="ignore"):
        return type(values)(with_na(np.exp(values)), *values.axes)


def interval_labels(level: float) -> list[str]:
    """Name the ends of an interval as R's ``confint`` does."""
    if not 0 < level < 1:
        raise InputError(f"the level is {level!r}, but must lie between 0 and 1, as 0.95 does.")
    tail = float(f"{50 * (1 - level):.3g}")
    return [f"{tail:.10g} %", f"{100 - tail:.10g} %"]


def _flat(values: pd.Series | pd.DataFrame) -> Floats:
    return np.asarray(values.to_numpy(dtype=np.float64).ravel())
