"""Benchmarks of structural equation models."""

from typing import Any

import numpy as np
import pandas as pd

from rparity.cases.datasets.diet import FOODS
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
]
