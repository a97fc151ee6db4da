"""The search of count models, against the loop that a user of R would write."""

from functools import partial

import numpy as np

from rparity.cases import simulate

from .benchmark import Benchmark, Workload

# The whole loop takes most of a day, so R fits all ten kinds of model to a few random subsets.
_R_LOOP = """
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


def _children(
    seed: int, multiple: int, *, strategy: str = "bound", factors: int = 18, signal: bool = True
) -> Workload:
    """Simulate the paper's sample. Further factors are shuffled copies of its own."""
    data, rng = simulate("caries", n=459 * multiple, seed=seed), np.random.default_rng(seed)
    for name in data.columns.drop("dmft")[: factors - 18]:
        data[f"shuffled_{name}"] = rng.permutation(data[name].to_numpy())
    if not signal:
        data["dmft"] = rng.permutation(data["dmft"].to_numpy())
    return data, {"formula": "dmft ~ .", "strategy": strategy}


BENCHMARKS = [
    Benchmark("count_search", _children, _R_LOOP, target=10_000, variant="bound"),
    # At 100 times the rows, each of these takes up to hours.
    *(
        Benchmark("count_search", workload, _R_LOOP, target=target, multiples=(1,), variant=variant)
        for variant, workload, target in (
            ("enumerate", partial(_children, strategy="enumerate"), 500),
            ("bound, 25 factors", partial(_children, factors=25), 10_000),
            ("bound, 30 factors", partial(_children, factors=30), 10_000),
            ("bound, no signal", partial(_children, signal=False), 500),
        )
    ),
]
