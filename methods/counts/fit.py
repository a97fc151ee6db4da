"""The result of a count regression, and the steps that lead to it from a formula."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from ..core.errors import InputError, suggestion
from ..core.formula import ModelFrame, model_frame
from ..core.limits import MATRIX_CELLS, check_limit
from ..core.na import NA, is_na
from ..core.regression import RegressionFit, exponential, spread_aliased
from ..core.robust import Errors
from ..core.rtypes.frame import as_frame
from .diagnoses import diagnose
from .distribution import CountDistribution
from .engine import Boundary, CountData, CountEstimate, CountModel, fit_counts
from .inputs import checked_counts, count_data, new_count_data

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Prediction = Literal["response", "prob", "count", "zero", "link"]

_NAMES = {"zeroinfl": "a zero-inflated model", "hurdle": "a hurdle model"}
_DISTS = {"poisson": "Poisson", "negbin": "negative binomial", "geometric": "geometric"}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class CountFit(RegressionFit[pd.Series]):
    """A Poisson, negative binomial, zero-inflated or hurdle regression.

    A two-part model's coefficients are named ``count_x`` and ``zero_x``. Whatever concerns a theta
    is None unless that theta is estimated.

    Attributes:
        theta: The count's variance is mean + mean² / theta. At a limit it is 0 or inf.
        se_theta, se_log_theta: The standard errors of theta and of its logarithm.
        theta_zero, se_log_theta_zero: Of a hurdle's zero part, with ``zero_dist="negbin"``.
        converged: Whether the maximum, or its limit, was reached.
    """

    _internal = "data distribution estimate frame model restart"

    theta: float | None
    se_log_theta: float | None
    theta_zero: float | None
    se_log_theta_zero: float | None
    frame: ModelFrame
    data: CountData
    estimate: CountEstimate

    @property
    def model(self) -> CountModel:
        return self.estimate.model

    @property
    def boundary(self) -> tuple[Boundary, ...]:
        """The ways in which this is a limit, and not an ordinary maximum; usually none.

        They are ``separation``, ``theta-infinite``, ``theta-zero``, ``no-inflation``,
        ``unidentified`` and ``probability-one``.
        """
        return self.estimate.boundary

    @property
    def converged(self) -> bool:
        return self.estimate.converged

    @property
    def se_theta(self) -> float | None:
        if self.theta is None or self.se_log_theta is None:
            return None
        return NA if is_na(self.se_log_theta) else self.theta * self.se_log_theta

    @property
    def rate_ratio(self) -> pd.Series | None:
        """The exponentials of the coefficients of a model with one part."""
        return exponential(self.coef) if self.model.kind == "glm" else None

    @property
    def rate_ratio_ci(self) -> pd.DataFrame | None:
        """The rate ratios' 95% Wald intervals."""
        return exponential(self.conf_int) if self.model.kind == "glm" else None

    @property
    def bic_count(self) -> float:
        # R's logLik counts rows of zero weight for a glm, but not for pscl's models.
        return len(self.data.y) if self.model.kind == "glm" else self.n

    @cached_property
    def pointwise_loglik(self) -> pd.Series:
        """Each row's log probability, not multiplied by its weight."""
        return pd.Series(self.distribution().log_prob(self.data.y), self.frame.index)

    @property
    def restart(self) -> dict[str, Any]:
        """Return a finite point at the maximum, or on the way to its limit, for R to start from."""
        fits = self.estimate.fits
        aliased = np.concatenate([design.aliased for design in self.frame.designs])
        finite = np.concatenate([part.finite for fit in fits for part in fit.parts])
        return {"coef": pd.Series(finite, self.coef.index[~aliased])} | {
            name: float(np.exp(fit.parameters[-1]))
            for name, fit in zip(("theta", "theta_zero"), fits, strict=False)
            if fit.estimates_theta
        }

    def distribution(self, new: object = None) -> CountDistribution:
        """Return the distribution of the count in each fitted row, or in each row of new data."""
        data = self.data if new is None else new_count_data(self.frame, new)
        return self.estimate.distribution(data)

    def predict(
        self, new: object = None, type: Prediction = "response", at: Sequence[int] | None = None
    ) -> pd.Series | pd.DataFrame:
        """Predict for the fitted rows or for new data, as pscl does.

        ``response`` is the mean, and ``prob`` the probability of each count in ``at`` (by default
        0 to the largest observed). ``count`` is the count part's mean and ``link`` its logarithm.
        ``zero`` is the chance of an extra zero, or for a hurdle the ratio of the two parts'
        chances of a positive count. An incomplete row gives NA, and so does a hurdle's count part
        for a level that had no positive count.
        """
        kinds = {"response": "mean", "count": "count_mean", "link": "eta", "prob": "prob"}
        kinds |= {} if self.model.kind == "glm" else {"zero": "zero"}
        if type not in kinds:
            raise InputError(f"this model cannot predict {type!r}. {suggestion(type, kinds)}")
        data = self.data if new is None else new_count_data(self.frame, new)
        index = self.frame.index if new is None else as_frame(new).index
        incomplete, unseen = data.incomplete(), self.estimate.unseen(self.data, data)
        with np.errstate(invalid="ignore"):
            distribution = self.estimate.distribution(data)
            if type not in ("count", "link"):
                # Where the zero part makes a zero certain, the count part need not be known.
                unseen &= distribution.mean > 0
            if type != "prob":
                values = getattr(distribution, kinds[type])
                return pd.Series(np.where(incomplete | unseen, NA, values), index)
            counts = self._counts_wanted(at, len(index))
            unknown = incomplete[:, None] | np.outer(unseen, np.greater(counts, 0))
            table = np.where(unknown, NA, distribution.prob(counts))
        return pd.DataFrame(table, index, [str(count) for count in counts])

    def heading(self) -> str:
        model = self.model
        parts = [f"{_DISTS[model.dist]} counts"]
        if model.kind != "glm":
            binary = model.zero_dist == "binomial"
            zero = f"{model.link} link" if binary else f"censored {_DISTS[model.zero_dist]}"
            parts.append(f"zero part: {zero}")
        return f"{super().heading()}\n{'; '.join(parts)}"

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = super().tables()
        thetas = {
            name: {"Theta": theta, "Std. Error": theta * se, "Std. Error of log": se}
            for name, theta, se in (
                ("count", self.theta, self.se_log_theta),
                ("zero", self.theta_zero, self.se_log_theta_zero),
            )
            if theta is not None and se is not None
        }
        dispersion = {"Dispersion": pd.DataFrame(thetas).T} if thetas else {}
        return {"Coefficients": tables.pop("Coefficients"), **dispersion, **tables}

    def figures(self) -> dict[str, Figure]:
        """Return a hanging rootogram, by title."""
        from .plots import rootogram

        return {"Rootogram": rootogram(self)}

    def _counts_wanted(self, at: Sequence[int] | None, rows: int) -> Sequence[int]:
        counts: Sequence[int] = range(int(self.data.y.max()) + 1)
        if at is not None:
            given = np.atleast_1d(at)
            whole = given.dtype.kind in "iuf" and given.ndim == 1 and np.isfinite(given).all()
            if not whole or (given < 0).any() or (given % 1).any():
                raise InputError(f"at is {at!r}, but must list whole counts, as range(10) does.")
            counts = given.astype(np.int64).tolist()
        what = f"the probabilities of {len(counts):,} counts would fill {{}} cells"
        check_limit(rows * len(counts), MATRIX_CELLS // 4, what, "Name fewer counts with at.")
        return counts


def fit_formula(
    model: CountModel,
    formula: str,
    data: pd.DataFrame,
    weights: str | None,
    robust: Errors | None = None,
    subset: str | None = None,
) -> CountFit:
    """Fit any count model to a formula."""
    two_part = model.kind != "glm"
    frame = model_frame(formula, data, weights=weights, subset=subset, parts=1 + two_part)
    name = _NAMES.get(model.kind, f"a {_DISTS[model.dist]} model")
    arrays = count_data(frame, checked_counts(frame, name, needs_zeros=two_part))
    if robust:
        robust.check(frame, data)
    estimate = fit_counts(model, arrays)

    prefixes = ("count_", "zero_") if two_part else ("",)
    labels = [p + name for p, d in zip(prefixes, frame.designs, strict=True) for name in d.names]
    aliased = np.concatenate([design.aliased for design in frame.designs])
    coef, vcov = spread_aliased(estimate.coef, estimate.covariance(), labels, aliased)
    notes = frame.notes
    if aliased.any():
        notes += (f"Aliased with earlier columns, so NA: {', '.join(coef.index[aliased])}.",)
    # glm.nb holds the coefficients fixed for theta's error, as it holds theta fixed for theirs.
    errors = [
        fit.se_log_theta(conditional=not two_part) if fit and fit.estimates_theta else None
        for fit in (estimate.count, estimate.hurdle)
    ]
    mean = estimate.distribution(arrays).mean
    if robust and robust.vcov:
        factor = arrays.case_weights / (1 + mean / (estimate.theta or np.inf))
        vcov = robust.covariance(vcov, frame, data, factor * mean, factor * (arrays.y - mean))
    return CountFit(
        n=int(np.count_nonzero(arrays.case_weights)),
        coef=coef,
        vcov=vcov,
        loglik=estimate.loglik,
        df=int((~aliased).sum()) + sum(fit.estimates_theta for fit in estimate.fits),
        fitted=pd.Series(
            np.where(estimate.unseen(arrays, arrays) & (mean > 0), NA, mean), frame.index
        ),
        theta=estimate.theta,
        se_log_theta=errors[0],
        theta_zero=estimate.theta_zero,
        se_log_theta_zero=errors[1],
        frame=frame,
        data=arrays,
        estimate=estimate,
        notes=notes,
        diagnoses=tuple(diagnose(estimate, coef[~aliased] if aliased.any() else coef)),
    )
