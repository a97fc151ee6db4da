"""Well-posed comparisons of correct code: rparity's own, and converged fits by other libraries."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from scipy.cluster.hierarchy import linkage
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression, PoissonRegressor
from statsmodels.discrete.truncated_model import HurdleCountModel

from .data import MODEL, answers, cohort, incomplete, measures
from .inference_faults import GROUPS, PAIRS, arms
from .multivariate_faults import STARTS, UNROTATED, in_three_groups, standardised
from .regression_faults import COUNT, COX, ILL, MODELS


@dataclass(frozen=True)
class Correct:
    """One kind of comparison, repeated on the data of so many seeds."""

    times: int
    method: str
    simulate: Callable[[int], pd.DataFrame]
    options: dict[str, Any] = field(default_factory=dict)
    python: Any = "native"


def _negbin(data, formula):
    """Its standard errors are from another information matrix, which is a known difference."""
    model = smf.negativebinomial(formula, data)
    fit = model.fit(model.fit(disp=0).params, method="newton", disp=0)
    return {"coef": fit.params[:-1], "theta": 1 / fit.params["alpha"], "loglik": fit.llf}


def _hurdle(data, **options):
    model = HurdleCountModel(data.inflated, sm.add_constant(data[["x"]]))
    return model.fit(gtol=1e-8, maxiter=500, disp=0)


def _factors(data, **options):
    return sm.Factor(data, 2).fit(maxiter=20_000, tol=1e-11)


def _semopy(data, model):
    """Its AIC and BIC are defined otherwise, and it rounds small p-values to 0."""
    import semopy

    from rparity.adapters import adapter_for

    fit = semopy.Model(model)
    fit.fit(data, options={"ftol": 1e-15, "maxiter": 1000})
    values = adapter_for(fit).read(fit, "cfa", data, {}).values
    return {name: values[name] for name in ("coef", "se", "std_all")}


def _estimator(estimator, response):
    return lambda data, formula: estimator.fit(data[["x", "z"]], data[response])


_UNPENALISED = LogisticRegression(C=np.inf, tol=1e-10, max_iter=1000)
_RATINGS, _BINARY = {"x": "rater", "y": "other"}, {"x": "first", "y": "second"}

NATIVE = [
    Correct(
        35, "poisson", incomplete, {"formula": f"{COUNT} + offset(log(years))", "weights": "w"}
    ),
    Correct(25, "negbin", cohort, {"formula": "spread ~ x + z"}),
    Correct(10, "zeroinfl", cohort, {"formula": "inflated ~ x"}),
    Correct(15, "hurdle", cohort, {"formula": "inflated ~ x"}),
    Correct(20, "logistic", incomplete, {"formula": ILL}),
    Correct(15, "multinom", cohort, {"formula": "kind ~ x + z"}),
    Correct(10, "aic_table", cohort, {"models": MODELS}),
    Correct(30, "coxph", cohort, {"formula": "Surv(month, status) ~ x + z + strata(g)"}),
    Correct(35, "ttest", cohort, GROUPS),
    Correct(35, "wilcox", incomplete, PAIRS),
    Correct(25, "shapiro", cohort, {"x": "before"}),
    Correct(30, "chisq", cohort, {"x": "g", "y": "ill"}),
    Correct(25, "mcnemar", cohort, _BINARY),
    Correct(25, "kappa", cohort, _RATINGS),
    Correct(30, "roc", cohort, {"formula": "ill ~ x"}),
    Correct(10, "roc_test", cohort, {"formula": "ill ~ x + before"}),
    Correct(30, "pca", measures, {"nfactors": 2}),
    Correct(10, "efa", measures, {"nfactors": 2, "rotate": "varimax"}),
    Correct(8, "cfa", measures, {"model": MODEL}),
    Correct(30, "kmeans", measures, {"centers": 3, "nstart": 2}),
    Correct(25, "ward", measures, {"k": 3}),
    Correct(20, "cluster_indices", in_three_groups, {"cluster": "group"}),
    Correct(2, "grm", answers),
]
OTHER_LIBRARIES = [
    Correct(40, "poisson", incomplete, {"formula": COUNT, "weights": "w"}, "statsmodels"),
    Correct(
        25, "poisson", cohort, {"formula": "count ~ x + z"},
        _estimator(PoissonRegressor(alpha=0, solver="newton-cholesky", tol=1e-10), "count"),
    ),
    Correct(25, "negbin", cohort, {"formula": "spread ~ x + z"}, _negbin),
    Correct(15, "hurdle", cohort, {"formula": "inflated ~ x", "zero_dist": "poisson"}, _hurdle),
    Correct(30, "logistic", incomplete, {"formula": f"{ILL} + g"}, "statsmodels"),
    Correct(20, "logistic", cohort, {"formula": ILL}, _estimator(_UNPENALISED, "ill")),
    Correct(15, "multinom", cohort, {"formula": "kind ~ x + z"}, "statsmodels"),
    Correct(15, "multinom", cohort, {"formula": "kind ~ x + z"}, _estimator(_UNPENALISED, "kind")),
    Correct(30, "coxph", cohort, {"formula": f"{COX} + strata(g)", "ties": "efron"}, "statsmodels"),
    Correct(
        25, "ttest", cohort, GROUPS,
        lambda data, formula: stats.ttest_ind(*arms(data), equal_var=False),
    ),
    Correct(20, "ttest", cohort, PAIRS, "statsmodels"),
    Correct(25, "wilcox", cohort, {"formula": "count ~ arm"}, "scipy"),
    Correct(25, "chisq", cohort, {"x": "first", "y": "ill"}, "scipy"),
    # With the correction it is not R's test where the discordant counts are equal.
    Correct(20, "mcnemar", cohort, _BINARY | {"exact": False, "correct": False}, "statsmodels"),
    Correct(15, "kappa", cohort, _RATINGS, "statsmodels"),
    Correct(15, "kappa", cohort, _RATINGS, "scikit-learn"),
    Correct(20, "roc", cohort, {"formula": "ill ~ x", "direction": "<"}, "scikit-learn"),
    Correct(20, "pca", measures, UNROTATED, lambda data, **_: PCA().fit(standardised(data))),
    Correct(15, "pca", measures, UNROTATED, "statsmodels"),
    Correct(10, "efa", measures, UNROTATED | {"fm": "pa"}, _factors),
    Correct(10, "cfa", measures, {"model": MODEL}, _semopy),
    Correct(
        25, "kmeans", measures, {"centers": STARTS, "algorithm": "Lloyd", "iter_max": 300},
        lambda data, centers, **_: KMeans(3, init=np.array(centers), n_init=1, tol=0).fit(data),
    ),
    Correct(25, "ward", measures, {"k": 3}, lambda data, k: linkage(data, "ward")),
    Correct(15, "cluster_indices", in_three_groups, {"cluster": "group"}, "scikit-learn"),
]  # fmt: skip
