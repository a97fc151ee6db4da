"""Benchmarks of regression models."""

from typing import Any

import pandas as pd

from .benchmark import Benchmark
from .workloads import FULL, like_case, workload


def _statsmodels_multinom(data: pd.DataFrame, formula: str) -> Any:
    from statsmodels.formula.api import mnlogit

    fit = mnlogit(formula, data.assign(caries=data["caries"].cat.codes)).fit(disp=0)
    return fit.bse, fit.aic


def _statsmodels_aic(data: pd.DataFrame, models: dict[str, Any]) -> Any:
    return [_statsmodels_multinom(data, model["formula"]) for model in models.values()]


def _statsmodels_logit(data: pd.DataFrame, formula: str) -> Any:
    from statsmodels.formula.api import logit

    return logit(formula, data).fit(disp=0).pvalues


BENCHMARKS = [
    Benchmark(
        "multinom",
        like_case("multinomial"),
        "function(data, formula) { summary(nnet::multinom(as.formula(formula), data, "
        "trace = FALSE, Hess = TRUE)); NULL }",
        {"statsmodels": _statsmodels_multinom},
    ),
    Benchmark(
        "aic_table",
        like_case("aic"),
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
        "logistic",
        workload(formula=FULL),
        # Profile intervals are computed on first use, so neither side is timed for them.
        "function(data, formula) summary(glm(as.formula(formula), binomial, data))",
        {"statsmodels": _statsmodels_logit},
    ),
    Benchmark(
        "vif",
        workload(formula=FULL, family="binomial"),
        "function(data, formula, family) car::vif(glm(as.formula(formula), family, data))",
    ),
    Benchmark(
        "hosmer_lemeshow",
        workload(formula=FULL),
        """function(data, formula) {
          performance::performance_hosmer(glm(as.formula(formula), binomial, data))
        }""",
    ),
    Benchmark(
        "step",
        workload(formula=FULL, family="binomial", direction="forward"),
        """function(data, formula, family, direction) {
          step(glm(periodontitis ~ 1, family, data), as.formula(formula), direction = direction,
               trace = 0)
        }""",
    ),
]
