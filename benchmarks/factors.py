"""Components, factors and retention on one half of the dietary cohort."""

from functools import lru_cache
from typing import Any

import pandas as pd

from rparity.cases.datasets.diet import FOODS, simulate

from .benchmark import Benchmark, Workload

HALF = 19_839


@lru_cache(maxsize=2)
def percentages(seed: int, multiple: int) -> pd.DataFrame:
    """Return the food groups as percentages of energy."""
    cohort = simulate(HALF * multiple, seed)
    return 100 * cohort[list(FOODS)].div(cohort["energy"], axis=0)


def on_percentages(**options: Any) -> Any:
    """Return a workload with these options."""

    def workload(seed: int, multiple: int) -> Workload:
        return percentages(seed, multiple), options

    return workload


_EFA = "function(data, nfactors, fm) { psych::fa(data, nfactors, fm = fm); NULL }"

BENCHMARKS = [
    Benchmark(
        "pca",
        on_percentages(nfactors=4),
        "function(data, nfactors) { psych::principal(data, nfactors); NULL }",
    ),
    *(
        Benchmark("efa", on_percentages(nfactors=4, fm=fm), _EFA, r_rows=10 * HALF, variant=fm)
        for fm in ("minres", "ml", "pa")
    ),
    Benchmark(
        "retention",
        on_percentages(iterations=100),
        # Horn's analysis as R's packages do it, by simulating every row.
        """function(data, iterations) {
          eigenvalues <- function(x) eigen(cor(x), TRUE, TRUE)$values
          eigenvalues(data)
          replicate(4, eigenvalues(matrix(rnorm(prod(dim(data))), nrow(data))))
          list(share = 5 / (iterations + 1))
        }""",
    ),
]
