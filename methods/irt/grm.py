"""The graded response model by marginal maximum likelihood."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ...documentation import documented
from ..core.arrays import Floats
from ..core.errors import InputError
from ..core.method import formula_may_lead, method
from ..core.na import NA
from ..core.numerics.wald import wald_margin, wald_p
from ..core.options import OWN_FUNCTIONS, also_takes, lacks
from ..core.regression import interval_labels
from .estimates import reported_estimates
from .fit import ItemFit, by_item, item_table
from .mode import maximise_likelihood
from .occasion import one_occasion
from .responses import Merge, slope_diagnoses

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class GrmFit(ItemFit):
    """Estimates, with standard errors from the Hessian of the marginal likelihood.

    Attributes:
        se_discrimination, se_thresholds: The item parameters' standard errors.
        intercepts: mirt's ``d``: minus the discrimination times the threshold.
        coef, se, p: The covariates' effects on the trait, with Wald tests. None without a formula.
        vcov: The covariance of the discriminations, thresholds and coefficients.
        loglik, df, aic, bic: Of the marginal likelihood.
    """

    se_discrimination: pd.Series
    se_thresholds: pd.DataFrame
    intercepts: pd.DataFrame
    coef: pd.Series | None
    se: pd.Series | None
    p: pd.Series | None
    vcov: pd.DataFrame
    loglik: float
    df: int
    aic: float
    bic: float

    def confint(self, level: float = 0.95) -> pd.DataFrame:
        """Return Wald intervals for the coefficients."""
        if self.coef is None or self.se is None:
            raise InputError("the fit has no coefficients. Give grm a formula, such as '~ age'.")
        labels, half = interval_labels(level), wald_margin(self.se, level)
        return pd.DataFrame(dict(zip(labels, (self.coef - half, self.coef + half), strict=True)))

    def heading(self) -> str:
        return f"Graded response model: {self.n:,} people, {len(self.categories)} items"

    def tables(self) -> dict[str, pd.DataFrame]:
        items = item_table(self.discrimination, self.thresholds)
        errors = item_table(self.se_discrimination, self.se_thresholds)
        tables = {"Item parameters": items, "Standard errors of item parameters": errors}
        if self.coef is not None:
            effects = pd.DataFrame({"coef": self.coef, "se": self.se, "p": self.p})
            tables["Effects on the trait"] = effects.join(self.confint())
        fit = {"n": self.n, "loglik": self.loglik, "df": self.df, "aic": self.aic, "bic": self.bic}
        return tables | {"Fit": pd.DataFrame([fit], index=[""])}

    def figures(self) -> dict[str, Figure]:
        """Return the item curves, and a forest plot of any effects, by title."""
        from .plots import effects_forest

        if self.coef is None:
            return super().figures()
        return super().figures() | effects_forest(self.coef, self.confint(), "95% interval")


@formula_may_lead
@method
@also_takes(itemtype="graded", model=1)
@lacks(
    itemtype=f"Only graded items are supported, not gpcm or other types. {OWN_FUNCTIONS}",
    model=f"Only one factor is supported. {OWN_FUNCTIONS}",
    survey_weights=f"Repeat each row for a whole-number weight. {OWN_FUNCTIONS}",
)
@documented(one_occasion)
def grm(
    data: pd.DataFrame,
    *,
    items: Sequence[str] | None = None,
    formula: str | None = None,
    merge: Merge = None,
) -> GrmFit:
    """Fit a graded response model, as ``mirt::mirt(itemtype = "graded")`` does.

    The trait is the covariates' effects, with no intercept, plus a standard normal residual.

    Example:
        >>> import rparity
        >>> answers = rparity.load_data("builtin:quality-of-life")
        >>> items = ["q3_12", "q5_12", "q6_12", "g1_12"]
        >>> fit = rparity.methods.grm("~ dmft_12", answers, items=items)
        >>> fit.discrimination.round(1).to_dict()
        {'q3_12': 1.4, 'q5_12': 2.0, 'q6_12': 2.1, 'g1_12': 1.4}
        >>> fit.coef.round(2).to_dict()
        {'dmft_12': 0.19}
    """
    occasion = one_occasion(data, items, formula, merge, None)
    model, covariates, names = occasion.model, occasion.covariates, list(occasion.categories)
    found = reported_estimates(occasion, maximise_likelihood(model))

    def per_item(cells: Floats) -> pd.Series:
        return _with_absent(pd.Series(cells[model.slopes], names), occasion.items)

    def per_cut(cells: Floats, prefix: str = "b") -> pd.DataFrame:
        return _with_absent(by_item(model, cells, names, prefix), occasion.items)

    def per_covariate(cells: Floats) -> pd.Series | None:
        kept = pd.Series(cells[model.coefs], covariates.kept_names)
        return _with_absent(kept, covariates.names) if covariates.names else None

    n, df = len(occasion.index), len(found.values)
    slopes = dict(zip(names, found.values[model.slopes], strict=True))
    return GrmFit(
        n=n,
        discrimination=per_item(found.values),
        se_discrimination=per_item(found.errors),
        thresholds=per_cut(found.values[model.cuts]),
        se_thresholds=per_cut(found.errors[model.cuts]),
        intercepts=per_cut(found.intercepts, "d"),
        categories=occasion.categories,
        coef=per_covariate(found.values),
        se=per_covariate(found.errors),
        p=per_covariate(wald_p(found.values, found.errors)),
        vcov=found.covariance,
        scores=pd.Series(found.scores, occasion.index, name="score"),
        se_scores=pd.Series(found.score_errors, occasion.index, name="se"),
        loglik=found.loglik,
        df=df,
        aic=2 * df - 2 * found.loglik,
        bic=float(np.log(n)) * df - 2 * found.loglik,
        converged=found.converged,
        notes=tuple(occasion.notes),
        diagnoses=(*occasion.diagnoses, *found.diagnoses, *slope_diagnoses(slopes)),
    )


def _with_absent(values: Any, labels: Sequence[str]) -> Any:
    """Add NA for the labels that the model left out. ``reindex`` alone would give NaN."""
    whole = values.reindex(labels)
    cells = whole.to_numpy(dtype=float, copy=True)
    cells[~whole.index.isin(values.index)] = NA
    return type(whole)(cells, *whole.axes)
