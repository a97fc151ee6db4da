"""The data on which several families are timed."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import pandas as pd

from rparity.cases import simulate
from rparity.cases.datasets.diet import FOODS
from rparity.cases.datasets.diet import simulate as simulate_diet
from rparity.cases.datasets.periodontitis import FATTY_ACIDS
from rparity.cases.datasets.periodontitis import simulate as simulate_periodontitis
from rparity.harness import find_cases

from .benchmark import Workload

WINDOW_MEANS = """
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


def like_case(name: str) -> Callable[[int, int], Workload]:
    def workload(seed: int, multiple: int) -> Workload:
        (case,) = find_cases([f"builtin:beverages/{name}"])
        data = simulate(case.data.removeprefix("builtin:"), n=396 * multiple, seed=seed)
        return data, dict(case.options)

    return workload


# At 100 times the rows R's distances take 12 GB. Its time grows with their square, so scaling up in
# proportion flatters it.
CLUSTERED = 9_900

HALF = 19_839


@lru_cache(maxsize=2)
def percentages(seed: int, multiple: int) -> pd.DataFrame:
    """Return the food groups as percentages of energy."""
    cohort = simulate_diet(HALF * multiple, seed)
    return 100 * cohort[list(FOODS)].div(cohort["energy"], axis=0)


def on_percentages(**options: Any) -> Any:
    """Return a workload with these options."""

    def workload(seed: int, multiple: int) -> Workload:
        return percentages(seed, multiple), options

    return workload


FULL = f"periodontitis ~ {' + '.join(FATTY_ACIDS)}"


def workload(**options: Any) -> Callable[[int, int], Workload]:
    def build(seed: int, multiple: int) -> Workload:
        data = simulate_periodontitis(56 * multiple, seed)
        data["low_dha"] = (data["dha"] < data["dha"].median()).astype(int)
        return data, options

    return build


FOLDS = """
  frame <- model.frame(as.formula(formula), data)
  x <- model.matrix(terms(frame), frame)
  y <- frame[[1]]
  family <- binomial()
  held_out <- function(x, rows) vapply(rows, function(i) {
    fit <- suppressWarnings(glm.fit(x[-i, , drop = FALSE], y[-i], family = family))
    sum(x[i, ] * fit$coefficients)
  }, 0)
"""
