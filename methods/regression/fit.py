"""The result of a generalised linear model."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from ..core.errors import InputError, quoted
from ..core.na import NA, with_na
from ..core.regression import RegressionFit, exponential, interval_labels, spread_aliased
from ..core.rtypes.frame import as_frame
from .glm_estimate import GlmEstimate
from .profile_likelihood import profile_intervals

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class GlmFit(RegressionFit[pd.Series]):
    """Estimates and intervals. Profile intervals are computed when first asked for.

    Attributes:
        deviance: The residual deviance.
        robust: The errors are a sandwich's, so all intervals are Wald's.
    """

    _internal = "estimate"

    estimate: GlmEstimate
    deviance: float
    robust: bool = False

    @property
    def bic_count(self) -> float:
        # R's BIC counts the rows of zero weight too.
        return len(self.fitted)

    @cached_property
    def p(self) -> pd.Series:
        if self.estimate.model.family != "gaussian":
            return super().p
        tails = 2 * stdtr(self._residual_df, -np.abs(self.z.to_numpy()))
        return self._like_coef(self._keeping_na(tails))

    @cached_property
    def wald_ci(self) -> pd.DataFrame:
        """The 95% Wald intervals."""
        return self.confint(method="wald")

    @cached_property
    def profile_ci(self) -> pd.DataFrame | None:
        """The 95% profile-likelihood intervals of a binomial model."""
        profiled = self.estimate.model.family == "binomial" and not self.robust
        return self.confint() if profiled else None

    @property
    def conf_int(self) -> pd.DataFrame:
        return self.wald_ci if self.profile_ci is None else self.profile_ci

    @cached_property
    def odds_ratio(self) -> pd.Series | None:
        """The exponentials of the coefficients, where the link makes them odds ratios."""
        return exponential(self.coef) if self._is_logit else None

    @cached_property
    def odds_ratio_ci(self) -> pd.DataFrame | None:
        """The odds ratios' 95% intervals, from ``conf_int``."""
        return exponential(self.conf_int) if self._is_logit else None

    def confint(
        self, level: float = 0.95, method: Literal["profile", "wald"] = "profile"
    ) -> pd.DataFrame:
        """Return intervals. As in R, a binomial model's are profiled, unless ``method="wald"``."""
        if method not in ("profile", "wald"):
            raise InputError(f"method is {method!r}, but must be 'profile' or 'wald'.")
        family, labels = self.estimate.model.family, interval_labels(level)
        ends, kept = np.full((len(self.coef), 2), NA), self.estimate.columns
        coef, se = self.coef.to_numpy()[kept], self.se.to_numpy()[kept]
        if family == "gaussian":
            reach = stdtrit(self._residual_df, (1 + level) / 2) * se
            ends[kept] = np.column_stack([coef - reach, coef + reach])
        elif family == "binomial" and method == "profile" and not self.robust:
            ends[kept] = profile_intervals(self.estimate, se, level)
        else:
            return super().confint(level)
        return pd.DataFrame(ends, self.coef.index, labels)

    def predict(
        self, new: pd.DataFrame | None = None, type: Literal["response", "link"] = "response"
    ) -> pd.Series:
        """Return the mean response of new rows or of those fitted.

        ``type="link"`` gives the linear predictor.
        """
        if type not in ("response", "link"):
            raise InputError(f"type is {type!r}, but must be 'response' or 'link'.")
        model, eta, index = self.estimate.model, self.estimate.eta, self.fitted.index
        if new is not None:
            new = as_frame(new)
            matrix, offset = model.frame.design.for_data(new)
            eta, index = (
                self.estimate.fit.linear(matrix[:, self.estimate.columns], offset),
                new.index,
            )
        return pd.Series(with_na(model.mean(eta) if type == "response" else eta), index)

    def coefficient_table(self) -> pd.DataFrame:
        table = super().coefficient_table()
        if self.estimate.model.family != "gaussian":
            return table
        return table.rename(columns={"z value": "t value", "Pr(>|z|)": "Pr(>|t|)"})

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = super().tables()
        tables["Fit"] = tables["Fit"].assign(deviance=self.deviance)
        if self.odds_ratio is not None:
            ratios = self.odds_ratio.to_frame("Odds ratio")
            kind = "robust" if self.robust else "profile"
            tables[f"Odds ratios, with {kind} intervals"] = pd.concat(
                [ratios, self.odds_ratio_ci], axis=1
            )
        return tables

    def figures(self) -> dict[str, Figure]:
        """Return a forest plot of the odds ratios or coefficients, by title."""
        from ..core.figures.forest import forest

        slopes = self.estimate.model.frame.design.assign > 0
        if not slopes.any():
            return {}
        if self.odds_ratio is None or self.odds_ratio_ci is None:
            estimates, ends, title = self.coef, self.confint(), "Coefficient"
        else:
            estimates, ends, title = self.odds_ratio, self.odds_ratio_ci, "Odds ratio"
        label = f"{title} (95% interval)"
        return {
            f"{title}s": forest(estimates[slopes], ends[slopes], label=label, ratio=self._is_logit)
        }

    @property
    def _is_logit(self) -> bool:
        return (self.estimate.model.family, self.estimate.model.link) == ("binomial", "logit")

    @property
    def _residual_df(self) -> int:
        return self.n - len(self.estimate.columns)


def fit_fields(estimate: GlmEstimate, notes: Sequence[str] | None = None) -> dict[str, Any]:
    """Return the fields of a ``GlmFit`` of all a model's terms."""
    model, fit = estimate.model, estimate.fit
    names = model.frame.design.names
    aliased = np.ones(len(names), dtype=bool)
    aliased[estimate.columns] = False
    coef, vcov = spread_aliased(fit.coef, fit.covariance(expected=True), names, aliased)
    notes = list(model.notes if notes is None else notes)
    if aliased.any():
        notes.append(f"Aliased with earlier columns, and so NA: {quoted(coef.index[aliased])}.")
    rounded = (
        "Some successes or trials are not whole numbers. The estimates use them as they are, but "
        "the log-likelihood, AIC and BIC round them, as R's do: compare models by deviance."
    )
    return {
        "n": int(np.count_nonzero(model.weights)),
        "coef": coef,
        "vcov": vcov,
        "loglik": estimate.loglik,
        "df": estimate.df,
        "fitted": pd.Series(model.mean(estimate.eta), model.frame.index),
        "estimate": estimate,
        "deviance": estimate.deviance,
        "notes": tuple(notes),
        "diagnoses": (*model.diagnoses, *diagnose(estimate), *[rounded] * model.fractional),
    }


def diagnose(estimate: GlmEstimate) -> tuple[str, ...]:
    """Say why a fit has no ordinary maximum, if it has none."""
    model, fit = estimate.model, estimate.fit
    if fit.at_bound:
        return (
            "The log link has pushed a probability to 1, where standard errors do not apply and "
            "the fit may stop short of its maximum.",
        )
    if not fit.separated:
        return () if fit.converged else ("The fit did not converge, so its numbers are not final.",)
    used = model.weights > 0
    if not np.ptp(model.y[used]):
        return (
            f"{model.frame.response_name!r} has a single class in the rows used, so no coefficient "
            "can be estimated.",
        )
    exact = int(np.isinf(estimate.eta[used]).sum())
    names = np.array(model.frame.design.names)[estimate.columns][~np.isfinite(fit.coef)]
    kind = "Complete" if exact == used.sum() else "Quasi-complete"
    return (
        f"{kind} separation: the model predicts {exact:,} of {int(used.sum()):,} rows perfectly, "
        f"so there is no finite estimate of {quoted(names)}. Merge sparse categories, or use "
        "fewer terms.",
    )
