"""The methods of the beverage study, on its 396 children."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from rparity.cases import simulate
from rparity.harness import find_cases

from .benchmark import Benchmark, Workload

_WINDOW_MEANS = """
window_means <- function(data, id, time, values, windows, increments, periods, min_periods) {
  subject <- factor(data[[id]])
  during <- function(span) data[[time]] >= span[1] & data[[time]] <= span[2]
  means <- lapply(windows, function(span) {
    rows <- during(span)
    sapply(values, function(value) tapply(data[[value]][rows], subject[rows], mean, na.rm = TRUE))
  })
  means <- c(means, lapply(increments, function(pair) means[[pair[2]]] - means[[pair[1]]]))
  covered <- rowSums(sapply(periods, function(span) table(subject[during(span)]) > 0))
  lapply(means, function(cells) cells[covered >= min_periods, ])
}
"""
_WORKFLOW = """
function(data, id, outcomes, k, representations, ...) {
  means <- window_means(data, id, ...)
  children <- data[match(rownames(means[[1]]), data[[id]]), outcomes]
  class <- factor(cutree(hclust(dist(children), "ward.D2"), k))
  complete <- complete.cases(do.call(cbind, means))
  fits <- lapply(representations, function(names) {
    frame <- data.frame(class, do.call(cbind, means[names]))[complete, ]
    nnet::multinom(class ~ ., frame, trace = FALSE, Hess = TRUE)
  })
  summary(fits[[which.min(sapply(fits, AIC))]])
  MuMIn::model.sel(fits, rank = "AIC")
  NULL
}
"""


def _like_case(name: str) -> Callable[[int, int], Workload]:
    def workload(seed: int, multiple: int) -> Workload:
        (case,) = find_cases([f"builtin:beverages/{name}"])
        data = simulate(case.data.removeprefix("builtin:"), n=396 * multiple, seed=seed)
        return data, dict(case.options)

    return workload


def _untied(seed: int, multiple: int) -> Workload:
    points = np.random.default_rng(seed).normal(size=(396 * multiple, 4))
    return pd.DataFrame(points, columns=list("abcd")), {"columns": list("abcd"), "k": 3}


def _scipy_ward(data: pd.DataFrame, columns: list[str], k: int) -> Any:
    from scipy.cluster.hierarchy import fcluster, linkage

    return fcluster(linkage(data[columns].to_numpy(), "ward"), k, "maxclust")


def _statsmodels_multinom(data: pd.DataFrame, formula: str) -> Any:
    from statsmodels.formula.api import mnlogit

    fit = mnlogit(formula, data.assign(caries=data["caries"].cat.codes)).fit(disp=0)
    return fit.bse, fit.aic


def _statsmodels_aic(data: pd.DataFrame, models: dict[str, Any]) -> Any:
    return [_statsmodels_multinom(data, model["formula"]) for model in models.values()]


_WARD = 'function(data, columns, k) { cutree(hclust(dist(data[columns]), "ward.D2"), k); NULL }'
# At 100 times the rows R's distances take 12 GB. Its time grows with their square, so scaling up in
# proportion flatters it.
_CLUSTERED = 9_900

BENCHMARKS = [
    # On tied data scipy gives another partition, so there R is the only peer.
    Benchmark("ward", _like_case("clusters"), _WARD, r_rows=_CLUSTERED, variant="tied counts"),
    # Without ties every side needs all the distances.
    Benchmark("ward", _untied, _WARD, {"scipy": _scipy_ward}, multiples=(1, 25), variant="no ties"),
    Benchmark(
        "multinom",
        _like_case("multinomial"),
        "function(data, formula) { summary(nnet::multinom(as.formula(formula), data, "
        "trace = FALSE, Hess = TRUE)); NULL }",
        {"statsmodels": _statsmodels_multinom},
    ),
    Benchmark(
        "window_means",
        _like_case("windows"),
        f"{_WINDOW_MEANS}\nfunction(...) {{ window_means(...); NULL }}",
    ),
    Benchmark(
        "aic_table",
        _like_case("aic"),
        """function(data, models) {
          fit <- function(model) {
            nnet::multinom(as.formula(model$formula), data, trace = FALSE, Hess = TRUE)
          }
          MuMIn::model.sel(lapply(models, fit), rank = "AIC")
          NULL
        }""",
        {"statsmodels": _statsmodels_aic},
    ),
    Benchmark(
        "select_representation",
        _like_case("representations"),
        _WINDOW_MEANS + _WORKFLOW,
        # A child has about 15 rows, one for each questionnaire.
        r_rows=15 * _CLUSTERED,
    ),
]
