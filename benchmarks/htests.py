"""Benchmarks of hypothesis tests."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from rparity.cases.datasets.periodontitis import simulate as simulate_periodontitis

from .benchmark import Benchmark, Workload
from .workloads import workload

_RATINGS = {"x": "periodontitis", "y": "low_dha"}


def _one_class(seed: int, multiple: int) -> Workload:
    # The test is defined up to 5,000 values, and the workflow applies it to each class.
    return simulate_periodontitis(56 * multiple, seed).query("periodontitis == 1"), {"x": "dha"}


def _scipy(name: str, **settings: Any) -> Callable[..., Any]:
    def run(data: pd.DataFrame, formula: str) -> Any:
        from scipy import stats

        response, group = formula.split(" ~ ")
        return getattr(stats, name)(
            *(each for _, each in data.groupby(group)[response]), **settings
        )

    return run


def _scipy_shapiro(data: pd.DataFrame, x: str) -> Any:
    from scipy.stats import shapiro

    return shapiro(data[x])


def _scipy_chisq(data: pd.DataFrame, x: str, y: str) -> Any:
    from scipy.stats import chi2_contingency

    return chi2_contingency(pd.crosstab(data[x], data[y]))


def _statsmodels_mcnemar(data: pd.DataFrame, x: str, y: str) -> Any:
    from statsmodels.stats.contingency_tables import mcnemar

    return mcnemar(pd.crosstab(data[x], data[y]), exact=False)


def _statsmodels_kappa(data: pd.DataFrame, x: str, y: str) -> Any:
    from statsmodels.stats.inter_rater import cohens_kappa

    table = pd.crosstab(data[x], data[y])
    return cohens_kappa(table), cohens_kappa(table, wt="quadratic")


BENCHMARKS = [
    Benchmark(
        "ttest",
        workload(formula="dha ~ periodontitis"),
        "function(data, formula) t.test(as.formula(formula), data)",
        {"scipy": _scipy("ttest_ind", equal_var=False)},
    ),
    Benchmark(
        "wilcox",
        workload(formula="palmitic ~ periodontitis"),
        "function(data, formula) suppressWarnings(wilcox.test(as.formula(formula), data))",
        {"scipy": _scipy("mannwhitneyu")},
    ),
    Benchmark(
        "shapiro",
        _one_class,
        "function(data, x) shapiro.test(data[[x]])",
        {"scipy": _scipy_shapiro},
    ),
    Benchmark(
        "chisq",
        workload(**_RATINGS),
        "function(data, x, y) chisq.test(data[[x]], data[[y]])",
        {"scipy": _scipy_chisq},
    ),
    Benchmark(
        "mcnemar",
        workload(**_RATINGS),
        "function(data, x, y) mcnemar.test(data[[x]], data[[y]])",
        {"statsmodels": _statsmodels_mcnemar},
    ),
    Benchmark(
        "kappa",
        workload(**_RATINGS),
        "function(data, x, y) psych::cohen.kappa(table(data[[x]], data[[y]]))",
        {"statsmodels": _statsmodels_kappa},
    ),
]
