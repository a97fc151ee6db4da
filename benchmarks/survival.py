"""Cox regression on the dietary cohort."""

from rparity.cases.datasets.diet import CONFOUNDERS, FOODS, simulate

from .benchmark import Benchmark, Workload

# Nine food groups and the confounders make 20 columns.
_TERMS = [*FOODS[:9], *CONFOUNDERS]


def _cohort(seed: int, multiple: int) -> Workload:
    data = simulate(39_678 * multiple, seed)[["time", "chd", *_TERMS]]
    return data, {"formula": f"Surv(time, chd) ~ {' + '.join(_TERMS)}"}


# statsmodels' PHReg loops over the event times in Python, and is far slower than R.
BENCHMARKS = [
    Benchmark(
        "coxph",
        _cohort,
        """function(data, formula) {
          Surv <- survival::Surv
          survival::coxph(as.formula(formula), data)
          NULL
        }""",
    )
]
