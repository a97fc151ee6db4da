"""Cox's proportional hazards regression."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from ..core.arrays import Floats, Ints
from ..core.method import method
from ..core.model_options import ANY_MODEL, CONVERGED
from ..core.na import NA, with_na
from ..core.options import OWN_FUNCTIONS, also_takes, lacks
from ..core.regression import spread_aliased
from .estimate import Estimate, Problem, estimate_coefficients
from .exact import check_exact_size
from .inputs import standardised, survival_data
from .intervals import sum_by
from .likelihood import Ties
from .proportionality import Transform
from .result import CoxFit, Predictor
from .risk_sets import RiskSets

_UNFINISHED = f"A fit that stops short is not supported. {OWN_FUNCTIONS}"
_MULTI_STATE = (
    "For robust errors by subject, name that column as cluster. Multi-state models are not "
    f"supported. {OWN_FUNCTIONS}"
)


@method
@also_takes({"method": "ties"})
@lacks(
    **ANY_MODEL,
    **dict.fromkeys(("init", "iter", "iter_max", "eps"), f"{CONVERGED} {_UNFINISHED}"),
    **dict.fromkeys(("id", "istate"), _MULTI_STATE),
    tt=f"Covariates that are transformed with time are not supported. {OWN_FUNCTIONS}",
)
def coxph(
    formula: str,
    data: pd.DataFrame,
    *,
    ties: Ties = "efron",
    robust: bool | None = None,
    weights: str | None = None,
    subset: str | None = None,
    cluster: str | None = None,
    transform: Transform = "km",
    basehaz_centered: bool = True,
) -> CoxFit:
    """Fit a Cox model, as ``survival::coxph`` does, with what ``cox.zph`` and ``basehaz`` give.

    Args:
        formula: The response is ``Surv(time, event)``, or ``Surv(start, stop, event)`` for late
            entry and covariates that change. It may have ``strata()``, ``cluster()`` and
            ``offset()`` terms.
        ties: How tied times are treated; statsmodels' default is Breslow's. ``"exact"`` takes no
            weights or robust errors.
        robust: Whether the errors are a sandwich's. By default they are if rows are clustered, or
            some weight is not a whole number.
        weights: A column of positive weights.
        subset: A condition that chooses rows, as in R: ``"age > 50"``. A level without rows stays,
            as an NA.
        cluster: A column that marks correlated rows, as ``cluster()`` does.
        transform: The scale of time in the test of proportional hazards.
        basehaz_centered: ``baseline_hazard`` is at the reference, and not at zero.

    Example:
        >>> import rparity.cases
        >>> cohort = rparity.cases.simulate("diet", n=2000)
        >>> fit = rparity.methods.coxph("Surv(time, chd) ~ age + strata(sex)", cohort)
        >>> fit.n_events, fit.hazard_ratio.round(2).to_dict()
        (96, {'age': 1.07})
    """
    given = survival_data(formula, data, weights, cluster, subset)
    design, sets = given.frame.design, RiskSets(given.follow_up)
    robust = given.needs_robust(robust, ties)
    x, scale, reference = standardised(design.matrix[:, 1:], given.reference_weights)
    if ties == "exact":
        check_exact_size(sets, len(scale))
    problem = Problem(sets, x, np.zeros(len(x)) if design.offset is None else design.offset, ties)

    with np.errstate(all="ignore"):
        estimate = estimate_coefficients(problem)
        naive = covariance = np.linalg.inv(estimate.information).astype(np.float64)
        if robust:
            covariance = (
                naive @ _score_products(estimate.problem, estimate.coef, given.cluster) @ naive
            )
        tests = _global_tests(problem, estimate, covariance, given.cluster, robust=robust)
    coef, vcov = _on_original_scale(estimate, covariance, scale, design.names[1:])
    naive_variance = np.diag(_on_original_scale(estimate, naive, scale, design.names[1:])[1])
    predictor = Predictor(design, np.where(estimate.aliased, 0.0, coef), reference)
    return CoxFit(
        n=len(x),
        n_events=len(sets.events),
        coef=coef,
        vcov=vcov,
        se_naive=pd.Series(np.sqrt(naive_variance), coef.index) if robust else None,
        loglik=estimate.loglik,
        loglik_null=estimate.null[0],
        df=int((~estimate.aliased).sum()),
        fitted=pd.Series(predictor(design.matrix, design.offset), given.frame.index),
        tests=tests,
        notes=(*given.notes(robust=robust), *_aliasing_note(coef.index[estimate.aliased])),
        diagnoses=tuple(_diagnoses(estimate, coef)),
        _estimate=estimate,
        _predictor=predictor,
        _strata=given.strata,
        _stratum=given.follow_up.stratum,
        _cluster=given.cluster,
        _transform=transform,
        _centered=basehaz_centered,
    )


def _score_products(problem: Problem, coef: Floats, cluster: Ints | None) -> Floats:
    scores = problem.hazards(coef).score_residuals()
    if cluster is not None:
        scores = sum_by(cluster, cluster.max() + 1, np.ones(len(scores)), scores)
    return scores.T @ scores


def _global_tests(
    problem: Problem, estimate: Estimate, covariance: Floats, cluster: Ints | None, *, robust: bool
) -> pd.DataFrame | None:
    loglik, gradient, information = estimate.null
    if not (df := len(gradient)):
        return None
    statistics = {
        "likelihood ratio": np.maximum(2 * (estimate.loglik - loglik), 0),
        "wald": NA if estimate.limits else _quadratic_form(estimate.coef, covariance),
        "score": _quadratic_form(gradient, information),
    }
    if robust:
        products = _score_products(problem, np.zeros(problem.x.shape[1]), cluster)
        kept = np.ix_(~estimate.aliased, ~estimate.aliased)
        statistics["robust score"] = _quadratic_form(gradient, products[kept])
    rows = np.array([(chisq, df, chdtrc(df, chisq)) for chisq in statistics.values()])
    return pd.DataFrame(with_na(rows), list(statistics), ["chisq", "df", "p"])


def _quadratic_form(vector: Floats, variance: Floats) -> float:
    """Return NA if the variance is singular, as a robust one is with too few clusters."""
    sd = np.sqrt(np.diag(variance))
    if not (sd > 0).all() or np.linalg.eigvalsh(variance / np.outer(sd, sd))[0] < 1e-12:
        return NA
    return float(vector @ np.linalg.solve(variance, vector))


def _on_original_scale(
    estimate: Estimate, covariance: Floats, scale: Floats, names: list[str]
) -> tuple[pd.Series, pd.DataFrame]:
    finite = ~np.isin(estimate.kept, list(estimate.limits))
    absent = ~np.isin(np.arange(len(names)), estimate.kept[finite])
    covariance = covariance[np.ix_(finite, finite)] / np.outer(scale[~absent], scale[~absent])
    coef, vcov = spread_aliased(estimate.coef[finite] / scale[~absent], covariance, names, absent)
    values = [estimate.limits.get(j, value) for j, value in enumerate(coef.to_numpy())]
    return pd.Series(np.array(values), coef.index), vcov


def _aliasing_note(names: pd.Index) -> Iterator[str]:
    if len(names):
        yield (
            f"No coefficient exists for {', '.join(names)}: among the rows at risk of an event, "
            "it is constant or follows from earlier columns."
        )


def _diagnoses(estimate: Estimate, coef: pd.Series) -> Iterator[str]:
    if not estimate.converged:
        yield (
            "The partial likelihood is monotone, or nearly: it was still rising where the risks "
            "outgrew floating point, so no estimate is given. Some combination of the covariates "
            "orders the events almost perfectly. Use fewer of them."
        )
    elif estimate.limits:
        names = ", ".join(coef.index[sorted(estimate.limits)])
        yield (
            f"The partial likelihood is monotone: it rises without end, so {names} has no finite "
            "estimate. This happens when a level has no events, or a covariate orders the events "
            "perfectly. The other estimates and the likelihood ratio test are those of the limit. "
            "Merge sparse levels, or drop the covariate."
        )
