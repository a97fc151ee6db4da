"""Ward's clusters, multinomial models, and their comparison by AIC."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from ..properties import kinds
from . import scales
from .alignment import cluster_alignment
from .declaration import Context, Convention, Kind, Method, Quantity, Rule, Values
from .scales import EXACT, LIKELIHOOD, OPTIMISED_P, N


def _of_mean_or_sd(value: Any, r: Values) -> Any:
    """A mean of zero keeps some rounding error of its SD, and an SD of zero some of its mean."""
    return 1e-4 * np.fmax(r["sds"].to_numpy(), r["means"].abs().to_numpy())


def _flat_se(value: Any, r: Values) -> Any:
    """For the ends of an odds ratio's interval, which has a row for each cell of ``se``."""
    return 3 * r["se"].to_numpy().reshape(-1, 1) if r["se"].size == len(value) else 0.0


def _row_for_every_class(context: Context) -> Values | None:
    coef = context.r["coef"]
    if np.shape(context.python.get("coef", 0.0)) != (len(coef) + 1, coef.shape[1]):
        return None
    reference = pd.DataFrame(0.0, context.r["fitted"].columns[:1], coef.columns)
    every = pd.concat([reference, coef])
    return {"coef": every - every.mean()}


def _transposed(context: Context) -> Values | None:
    names = [name for name in ("coef", "se", "p", "odds_ratio") if name in context.python]
    return {name: context.r[name].T for name in names} or None


def _bic_by_rows(context: Context) -> Values:
    return {"bic": np.log(context.r["n"]) * context.r["df"] - 2 * context.r["loglik"]}


def _other_parameter_counts(context: Context) -> Values | None:
    ours, r = context.python.get("aic", 0.0), context.r
    if np.shape(ours) != r["aic"].shape:
        return None
    extra = np.round((ours - r["aic"]) / 2)
    size = (r["bic"] + 2 * r["loglik"]) / r["df"]
    changed = {"df": r["df"] + extra, "aic": r["aic"] + 2 * extra, "bic": r["bic"] + size * extra}
    return changed if extra.any() and extra.notna().all() else None


def _of_likelihood_ratio(value: Any, r: Values) -> Any:
    """Near zero p moves with the statistic's square root, so a likelihood's rounding shows."""
    tests = r["lr"].reindex(index=value.index, columns=["statistic", "df"])
    statistic, df = tests.to_numpy(dtype=float).T
    rounding = 3e-13 * abs(r.get("loglik", 0.0))
    moved = chdtrc(df, np.fmax(statistic - rounding, 0)) - chdtrc(df, statistic + rounding)
    return scales.p_value(value, r) + np.nan_to_num(moved) * 1e6


_LR_P = Rule(Kind.OPTIMISED, _of_likelihood_ratio, conclusion="p")
_ODDS = (
    Quantity(
        "odds_ratio",
        Rule(Kind.OPTIMISED, scales.exponential(scales.quantity("se")), conclusion="ratio"),
    ),
    Quantity(
        "odds_ratio_ci", Rule(Kind.OPTIMISED, scales.exponential(_flat_se), conclusion="ratio")
    ),
    # The statistic is a square, so it moves twice as far as the estimates and errors behind it.
    Quantity(
        "wald",
        Rule(Kind.OPTIMISED, lambda v, r: 4 * np.fmax(np.asarray(v), 1)),
        {"df": EXACT, "p": OPTIMISED_P},
        separable=True,
    ),
)
_RANKING = (
    N,
    Quantity("df", EXACT, bookkeeping=True),
    *(Quantity(name, LIKELIHOOD) for name in ("loglik", "aic", "aicc", "bic", "delta")),
    Quantity("weight", Rule(Kind.OPTIMISED, scales.one)),
    Quantity("support", EXACT),
    Quantity("best", replace(EXACT, conclusion="best")),
)
_PARAMETER_COUNT = Convention(
    "parameterisation",
    "when it counts other numbers of parameters",
    "count every estimated parameter, with each class's intercept and any dispersion.",
    transform=_other_parameter_counts,
)

METHODS = (
    Method(
        "ward",
        "clusters",
        "Ward's hierarchical clusters",
        "stats::hclust",
        (
            N,
            Quantity("height", Rule(Kind.CLOSED_FORM, scales.small_cell)),
            Quantity("cluster", EXACT, row_level=True),
            Quantity("size", EXACT),
            Quantity("centers", Rule(Kind.CLOSED_FORM, scales.column_means)),
        ),
        align=cluster_alignment("cluster", ("centers", "size")),
        conventions=(
            Convention(
                "ties",
                "when it meets tied distances in the order of a nearest-neighbour chain, as scipy "
                "does. R merges the first tied pair in row order",
                "use rparity.methods.ward, or report that ties decide these clusters.",
                options=lambda case: {"ties": "chain"} if len(case.data) <= 3000 else None,
            ),
            Convention(
                "default-option",
                'with method = "ward.D", which does not square the distances',
                "apply Ward's update to squared distances, and report their roots.",
                options={"linkage": "ward.D"},
            ),
            *(
                Convention(
                    "default-option",
                    f'with method = "{linkage}"',
                    "ask for Ward's method. scipy's linkage is single by default.",
                    options={"linkage": linkage},
                )
                for linkage in ("single", "complete", "average")
            ),
        ),
        properties=(kinds.common_rescaling("cluster", "size"),),
        strategy="rparity.harness.strategies.comparison:ward",
    ),
    Method(
        "multinom",
        "comparison",
        "Multinomial logistic regression",
        "nnet::multinom",
        (
            *(each for each in scales.FIT_QUANTITIES if each.name != "fitted"),
            Quantity("fitted", Rule(Kind.OPTIMISED, scales.one), row_level=True),
            *_ODDS,
            Quantity("lr", LIKELIHOOD, {"df": EXACT, "p": _LR_P}, separable=True),
        ),
        conventions=(
            Convention(
                "parameterisation",
                "with a row for every class, and the rows summing to zero",
                "subtract the first class's row from the others.",
                transform=_row_for_every_class,
            ),
            Convention(
                "parameterisation",
                "with terms as rows and classes as columns",
                "transpose the coefficients.",
                transform=_transposed,
            ),
            Convention(
                "divisor",
                "when BIC counts rows. nnet counts summed weights",
                "use the sum of the weights in BIC's penalty.",
                transform=_bic_by_rows,
            ),
            Convention(
                "penalty",
                "with a ridge penalty of C = 1, which is scikit-learn's default",
                "pass C=np.inf to LogisticRegression.",
                options={"ridge": 1},
            ),
        ),
        properties=(*kinds.REGRESSION, kinds.sums_to_one("fitted")),
        restarts=True,
    ),
    Method(
        "window_means",
        "comparison",
        "Each subject's means in windows of time",
        "base::tapply",
        (
            N,
            Quantity("excluded", EXACT, bookkeeping=True),
            Quantity(
                "means", Rule(Kind.CLOSED_FORM, scales.column_means), row_level=True, separable=True
            ),
        ),
        r_is_package=False,
        properties=(kinds.row_order(),),
    ),
    Method(
        "aic_table",
        "comparison",
        "Models ranked by AIC, AICc or BIC, with Akaike weights",
        "MuMIn::model.sel",
        _RANKING,
        conventions=(_PARAMETER_COUNT,),
        properties=(kinds.row_order(), kinds.sums_to_one("weight")),
        restarts=True,
    ),
    Method(
        "select_representation",
        "comparison",
        "The summary of repeated measurements that best predicts a class",
        "stats::hclust, nnet::multinom, MuMIn::model.sel",
        (
            *_RANKING,
            Quantity("n_eligible", EXACT, bookkeeping=True),
            Quantity("cluster", EXACT, row_level=True),
            Quantity("size", EXACT),
            Quantity("means", Rule(Kind.CLOSED_FORM, _of_mean_or_sd)),
            Quantity("sds", Rule(Kind.CLOSED_FORM, _of_mean_or_sd)),
            Quantity("coef", scales.ESTIMATE),
            Quantity("se", scales.OPTIMISED),
            *_ODDS,
        ),
        conventions=(_PARAMETER_COUNT,),
        reruns=12,
        properties=(kinds.sums_to_one("weight"),),
    ),
)
