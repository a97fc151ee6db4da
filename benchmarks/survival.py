"""Benchmarks of survival models."""

from rparity.cases.datasets.diet import CONFOUNDERS, FOODS
from rparity.cases.datasets.diet import simulate as simulate_diet

from .benchmark import Benchmark, Workload

# Nine food groups and the confounders make 20 columns.
_TERMS = [*FOODS[:9], *CONFOUNDERS]


def _cohort(seed: int, multiple: int) -> Workload:
    data = simulate_diet(39_678 * multiple, seed)[["time", "chd", *_TERMS]]
    return data, {"formula": f"Surv(time, chd) ~ {' + '.join(_TERMS)}"}


BENCHMARKS = [
    Benchmark(
        "coxph",
        _cohort,
        """function(data, formula) {
          Surv <- survival::Surv
          survival::coxph(as.formula(formula), data)
          NULL
        }""",
    ),
]
