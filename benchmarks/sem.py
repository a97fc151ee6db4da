"""Benchmarks of structural equation models."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from rparity.cases.datasets.diet import FOODS
from rparity.harness import find_cases, load_data
from rparity.harness.catalogue.problem import with_missing

from .benchmark import Benchmark, Workload
from .workloads import on_percentages, percentages

MODEL = """
western =~ french_fries + fast_food + soft_drinks + low_fibre_bread + high_fibre_bread + fruit +
           low_fat_dairy + cheese + boiled_vegetables + low_fibre_cereals + other_soft_drinks
fish    =~ shellfish + high_fat_fish + low_fat_fish + raw_vegetables + wine + chicken + eggs
meat    =~ potatoes + red_meat + fat_butter + processed_meat + high_fibre_cereals + nuts +
           low_fibre_cereals + boiled_vegetables
sweets  =~ sugar_sweets + cakes_cookies + high_fat_dairy + other_alcohol + wine
"""


def _semopy(data: pd.DataFrame, model: str) -> Any:
    import semopy

    fit = semopy.Model(model.replace("+\n", "+"))
    # Estimates alone: semopy's standard errors take many times as long as its fit.
    return fit.fit(data)


def _incomplete(seed: int, multiple: int) -> Workload:
    data = percentages(seed, multiple)[list(FOODS)].head(2000 * multiple)
    options = {"model": MODEL, "missing": "fiml"}
    return with_missing(data, np.random.default_rng(seed), share=0.002), options


def _semopy_in_full(data: pd.DataFrame, model: str) -> Any:
    """With the errors, standardised estimates and measures of fit that the other sides give."""
    import semopy

    fit = semopy.Model(model.replace("+\n", "+"))
    fit.fit(data)
    return fit.inspect(std_est=True), semopy.calc_stats(fit)


def _likert(rows: int, items: int, factors: int) -> Callable[[int, int], Workload]:
    """Simulate five-point items, whose small common residuals make the model a little wrong."""

    def workload(seed: int, multiple: int) -> Workload:
        rng, n, own = np.random.default_rng(seed), rows * multiple, np.arange(items) % factors
        latent = 0.8 * rng.normal(size=(n, factors)) + 0.6 * rng.normal(size=(n, 1))
        residuals = rng.normal(size=(n, items)) @ rng.normal(np.eye(items), 0.04)
        values = latent[:, own] * rng.uniform(0.5, 0.9, items) + 0.7 * residuals
        answers = 1 + np.digitize(values + rng.uniform(-0.3, 0.3, items), [-1.2, -0.4, 0.4, 1.2])
        data = pd.DataFrame(answers).add_prefix("x")
        lines = [f"f{j} =~ {' + '.join(data.columns[own == j])}" for j in range(factors)]
        return data, {"model": "\n".join(lines), "ordered": True}

    return workload


def _democracy(seed: int, multiple: int) -> Workload:
    (case,) = find_cases(["builtin:textbook/political-democracy-sem"])
    return pd.concat([load_data(case.data)] * multiple, ignore_index=True), dict(case.options)


_STRUCTURAL = f"{MODEL}meat ~ a*western\nsweets ~ b*meat + western + fish\n"

# lavaan's cfa and sem are one function under two names.
_LAVAAN = """function(data, model, ...) {
  fit <- lavaan::cfa(model, data, ...)
  lavaan::fitMeasures(fit)
  lavaan::standardizedSolution(fit)
  NULL
}"""

BENCHMARKS = [
    Benchmark("cfa", on_percentages(model=MODEL), _LAVAAN, peers={"semopy": _semopy}),
    # lavaan takes minutes over these at 100 times the rows, and over FIML at the paper's size.
    Benchmark(
        "cfa", on_percentages(model=MODEL, estimator="MLM"), _LAVAAN, multiples=(1,), variant="MLM"
    ),
    Benchmark("cfa", _incomplete, _LAVAAN, multiples=(1,), variant="FIML, 2,000 rows"),
    Benchmark(
        "cfa", _likert(500, 14, 2), _LAVAAN, target=10, multiples=(1,), variant="ordinal, 14"
    ),
    Benchmark(
        "cfa", _likert(20_000, 31, 4), _LAVAAN, target=10, multiples=(1,), variant="ordinal, 31"
    ),
    *(
        Benchmark("sem", workload, _LAVAAN, {"semopy": _semopy_in_full}, 3, (1,), variant=name)
        for name, workload in [("democracy", _democracy), ("", on_percentages(model=_STRUCTURAL))]
    ),
]
