"""What statsmodels' tests share."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...adapter import Given, Question, Reading
from ...htest_data import numbers, of_table

ALTERNATIVES = {None: None, "two.sided": "two-sided", "less": "smaller", "greater": "larger"}
MODULE = "statsmodels.stats.contingency_tables"
TABLES = "from statsmodels.stats import contingency_tables"


def read_test(result: Any, given: Given) -> Reading:
    """Read a result that has a statistic and a p-value."""
    if not (hasattr(result, "statistic") and hasattr(result, "pvalue")):
        given.refuse(f"a {type(result).__name__}", "the test's result, with statistic and pvalue")
    values = {"statistic": result.statistic, "p": result.pvalue}
    return Reading(values | ({"df": result.df} if hasattr(result, "df") else {}))


def of_shifted(method: str, table: Any, defaults: dict[str, Any], **options: Any) -> Question:
    """Ask about a ``Table``'s counts as it uses them. A plain call has the counts it was given."""
    question = replace(of_table(method, table.table, **options), defaults=defaults)
    given = numbers(table.table_orig)
    if given.shape != table.table.shape or np.array_equal(given, table.table):
        return question
    return replace(
        question,
        data=question.data.assign(count=given.ravel(), shifted_count=question.data["count"]),
        options={**question.options, "weights": "shifted_count"},
        plain={"weights": "count"},
        notes=["statsmodels puts 0.5 in each empty cell, unless shift_zeros=False."],
    )
