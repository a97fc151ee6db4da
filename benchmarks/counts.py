"""Benchmarks of count models."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from rparity.cases import simulate

from .benchmark import Benchmark, Workload

# The whole loop takes most of a day, so R fits all ten kinds of model to a few random subsets.
R_LOOP = """
function(data, formula, strategy) {
  terms <- setdiff(names(data), "dmft")
  subsets <- if (nrow(data) > 5000) 1 else 25
  set.seed(1)
  for (subset in seq_len(subsets)) {
    model <- paste("dmft ~", paste(c("1", terms[runif(length(terms)) < 0.5]), collapse = " + "))
    score <- function(fit) try(suppressWarnings(c(AIC(fit), BIC(fit))), silent = TRUE)
    score(glm(as.formula(model), poisson, data))
    score(MASS::glm.nb(as.formula(model), data))
    for (fitter in c(pscl::zeroinfl, pscl::hurdle)) for (dist in c("poisson", "negbin")) {
      for (zero in c("", "| 1")) score(fitter(as.formula(paste(model, zero)), data, dist = dist))
    }
  }
  list(share = subsets / 2^length(terms))
}
"""


def searched(
    seed: int, multiple: int, *, strategy: str = "bound", factors: int = 18, signal: bool = True
) -> Workload:
    """Simulate the paper's sample. Further factors are shuffled copies of its own."""
    data, rng = simulate("caries", n=459 * multiple, seed=seed), np.random.default_rng(seed)
    for name in data.columns.drop("dmft")[: factors - 18]:
        data[f"shuffled_{name}"] = rng.permutation(data[name].to_numpy())
    if not signal:
        data["dmft"] = rng.permutation(data["dmft"].to_numpy())
    return data, {"formula": "dmft ~ .", "strategy": strategy}


FORMULA = (
    "dmft ~ age + motivation + snacks + oral_breathing + salivary_glands + saliva_consistency"
    " + buffering_capacity + premature_delivery"
)

BEST = {"method": "hurdle", "formula": FORMULA, "dist": "negbin"}


def _children(**options: Any) -> Callable[[int, int], Workload]:
    return lambda seed, multiple: (simulate("caries", n=459 * multiple, seed=seed), options)


def _glm(data: pd.DataFrame, formula: str) -> Any:
    import statsmodels.api as sm

    return sm.GLM.from_formula(formula, data, family=sm.families.Poisson()).fit().bse


def _negative_binomial(data: pd.DataFrame, formula: str) -> Any:
    import statsmodels.api as sm

    return sm.NegativeBinomial.from_formula(formula, data).fit(maxiter=500, disp=0).bse


def _zero_inflated(data: pd.DataFrame, formula: str, dist: str) -> Any:
    import statsmodels.api as sm

    plain = sm.Poisson.from_formula(formula, data)
    kind = sm.ZeroInflatedPoisson if dist == "poisson" else sm.ZeroInflatedNegativeBinomialP
    return kind(plain.endog, plain.exog, plain.exog).fit(maxiter=500, disp=0).bse


def _hurdle(data: pd.DataFrame, formula: str, dist: str) -> Any:
    """statsmodels' own hurdle has no logit, so the same answer takes two models."""
    import statsmodels.api as sm
    from statsmodels.discrete import truncated_model as truncated

    plain = sm.Poisson.from_formula(formula, data)
    kind = truncated.TruncatedLFPoisson
    kind = kind if dist == "poisson" else truncated.TruncatedLFNegativeBinomialP
    crossing = sm.Logit(plain.endog > 0, plain.exog).fit(disp=0)
    return crossing.bse, kind(plain.endog, plain.exog).fit(maxiter=500, disp=0).bse


_FIT = """
    fit <- function(model, data) {
      getExportedValue("pscl", model$method)(as.formula(model$formula), data, dist = model$dist)
    }"""

# The probabilities stop at 40, which flatters R: that tail is not always negligible.
_SCORE = """
    score <- function(fitted, data) {
      y <- data$dmft
      p <- predict(fitted, data, type = "prob", at = 0:40)
      hit <- p[cbind(seq_along(y), y + 1)]
      squares <- rowSums(p^2)
      below <- p %*% upper.tri(diag(41), diag = TRUE)
      mean <- drop(p %*% 0:40)
      variance <- drop(p %*% (0:40)^2) - mean^2
      c(colMeans(cbind(-log(hit), squares - 2 * hit, -hit / sqrt(squares),
                       rowSums((below - outer(y, 0:40, "<="))^2),
                       (y - mean)^2 / variance + log(variance), (y - mean)^2)), colSums(p))
    }"""

_VALIDATE = f"""function(data, model, bootstraps = 500, repeats = 100) {{ {_FIT} {_SCORE}
    loadNamespace("pscl")
    n <- nrow(data)
    share <- 0.05
    for (b in seq_len(share * bootstraps)) {{
      rows <- sample(n, replace = TRUE)
      fitted <- fit(model, data[rows, ])
      score(fitted, data[rows, ]) - score(fitted, data)
    }}
    for (r in seq_len(share * repeats)) {{
      fold <- sample(rep_len(1:5, n))
      for (k in 1:5) score(fit(model, data[fold != k, ]), data[fold == k, ])
    }}
    list(share = share)
}}"""

BENCHMARKS = [
    Benchmark("count_search", searched, R_LOOP, target=10_000, variant="bound"),
    # At 100 times the rows, each of these takes up to hours.
    *(
        Benchmark("count_search", workload, R_LOOP, target=target, multiples=(1,), variant=variant)
        for variant, workload, target in (
            ("enumerate", partial(searched, strategy="enumerate"), 500),
            ("bound, 25 factors", partial(searched, factors=25), 10_000),
            ("bound, 30 factors", partial(searched, factors=30), 10_000),
            ("bound, no signal", partial(searched, signal=False), 500),
        )
    ),
    Benchmark(
        "poisson",
        _children(formula=FORMULA),
        "function(data, formula) summary(glm(as.formula(formula), poisson, data))",
        {"statsmodels": _glm},
    ),
    Benchmark(
        "negbin",
        _children(formula=FORMULA),
        "function(data, formula) summary(MASS::glm.nb(as.formula(formula), data))",
        {"statsmodels": _negative_binomial},
    ),
    *(
        Benchmark(
            method,
            _children(formula=FORMULA, dist=dist),
            f"function(data, formula, dist) pscl::{method}(as.formula(formula), data, dist = dist)",
            {"statsmodels": peer},
            target=3,
            variant=dist,
        )
        for method, peer in (("zeroinfl", _zero_inflated), ("hurdle", _hurdle))
        for dist in ("poisson", "negbin")
    ),
    Benchmark(
        "vuong",
        _children(models={"hurdle": BEST, "zinb": BEST | {"method": "zeroinfl"}}),
        f"""function(data, models) {{ {_FIT}
            capture.output(pscl::vuong(fit(models[[1]], data), fit(models[[2]], data)))
        }}""",
    ),
    Benchmark(
        "count_scores",
        _children(model=BEST),
        f"""function(data, model) {{ {_SCORE}
            score(pscl::hurdle(as.formula(model$formula), data, dist = model$dist), data)
        }}""",
    ),
    Benchmark(
        "count_validation",
        _children(model=BEST),
        _VALIDATE,
        target=30,
        when_larger={"bootstraps": 100, "repeats": 20},
    ),
    Benchmark(
        "count_validation",
        _children(model=BEST | {"method": "zeroinfl"}),
        _VALIDATE,
        target=30,
        multiples=(1,),
        variant="zero-inflated",
    ),
]
