"""scipy's correlations."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...adapter import Entry, Given, Question, Reading, Unsupported
from ...htest_data import answered, dashed, number, numbers, sample
from ...rank_tests import correlation_question
from ...script import Script, call, column
from .results import STATS

_FUNCTIONS = {"pearson": "pearsonr", "spearman": "spearmanr", "kendall": "kendalltau"}


def _write(
    script: Script,
    x: str | None = None,
    y: str | None = None,
    method: str = "pearson",
    alternative: str | None = None,
    exact: bool | None = None,
    conf_level: float | None = None,
    columns: Sequence[str] | None = None,
    use: str | None = None,
) -> None:
    if columns is not None:
        script.complete_rows(columns if use == "complete.obs" else [])
        statistic = f"lambda x, y: stats.{_FUNCTIONS[method]}(x, y).statistic"
        matrix = f"{call('data.filter', items=columns)}.corr({statistic})"
        script.add(STATS, f"result = {{'correlations': {matrix}}}")
        return
    if exact and method == "spearman":
        script.refuse("exact = True", "Its spearmanr always takes p from the t distribution.")
    how = {None: None, True: "exact", False: "asymptotic"}[exact] if method == "kendall" else None
    script.complete_rows([x, y])
    test = call(
        _FUNCTIONS[method], column(x), column(y), alternative=dashed(alternative), method=how
    )
    script.add(STATS, f"result = stats.{test}")


def _read(result: Any, given: Given) -> Reading:
    given.require(result, "PearsonRResult", "SignificanceResult")
    return Reading(_values(result, given.options.get("conf_level", 0.95)))


def _values(result: Any, level: float = 0.95) -> dict[str, Any]:
    values = {"estimate": result.statistic, "p": result.pvalue}
    # With three pairs, R has no interval and scipy's is the whole range.
    ends = (
        list(map(number, result.confidence_interval(level)))
        if hasattr(result, "confidence_interval")
        else [-1, 1]
    )
    return values | ({} if ends == [-1, 1] else {"conf_int": ends})


def _pearsonr(
    result: Any,
    x: Any,
    y: Any,
    alternative: str | None = None,
    axis: int | None = 0,
    nan_policy: str = "",
) -> Question:
    question = correlation_question([sample(x, axis), sample(y, axis)], "pearson", alternative)
    return answered(question, _values(result))


def _spearmanr(
    result: Any,
    a: Any,
    b: Any = None,
    axis: int | None = 0,
    alternative: str | None = None,
    nan_policy: str = "",
) -> Question:
    parts = [
        np.ravel(x) if axis is None else x.T if axis else x
        for x in map(numbers, (a,) if b is None else (a, b))
    ]
    table = pd.DataFrame(np.column_stack(parts))
    if table.shape[1] != 2:
        raise Unsupported(
            "it makes a test for each pair of columns. Check its matrix by cor's option columns."
        )
    samples = (
        [sample(a, None), sample(b, None)] if b is not None else [sample(table[j]) for j in table]
    )
    return answered(correlation_question(samples, "spearman", alternative), _values(result))


def _kendalltau(
    result: Any,
    x: Any,
    y: Any,
    method: str = "auto",
    alternative: str | None = None,
    axis: int | None = None,
    nan_policy: str = "",
) -> Question:
    question = correlation_question(
        [sample(x, axis), sample(y, axis)], "kendall", alternative, method
    )
    return answered(question, _values(result))


ENTRIES = (
    Entry(
        "cor",
        _write,
        _read,
        ("PearsonRResult",),
        calls={
            "scipy.stats:pearsonr": _pearsonr,
            "scipy.stats:pointbiserialr": _pearsonr,
            "scipy.stats:spearmanr": _spearmanr,
            "scipy.stats:kendalltau": _kendalltau,
        },
    ),
)
