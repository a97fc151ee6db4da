"""scipy's one-way analysis of variance, and Tukey's test."""

from copy import copy
from typing import Any

import numpy as np
import pandas as pd

from ...adapter import Entry, Given, Question, Reading, Unsupported
from ...htest_data import answered, sample
from ...layouts import GAMES_HOWELL, from_samples, group_levels, pair_labels, write_factors
from ...script import Script, call, literal
from ..htests.results import read_test, statistic_and_p


def _write_samples(script: Script, formula: str) -> None:
    response, (group,) = write_factors(script, formula)
    groups = f"data.groupby({literal(group)}, observed=True)[{literal(response)}]"
    script.add("from scipy import stats", f"samples = [sample for _, sample in {groups}]")


def _write_anova(script: Script, formula: str, var_equal: bool | None = None) -> None:
    _write_samples(script, formula)
    script.add(f"result = {call('stats.f_oneway', '*samples', equal_var=var_equal)}")


def _read_anova(result: Any, given: Given) -> Reading:
    return Reading(read_test(result, given, "F_onewayResult"))


def _describe_anova(
    result: Any, samples: Any, equal_var: bool = True, axis: Any = 0, nan_policy: Any = None
) -> Question:
    groups = [sample(each, axis) for each in samples]
    question = from_samples("anova", groups, var_equal=None if equal_var else False)
    return answered(question, statistic_and_p(result))


def _write_tukey(
    script: Script, formula: str, which: str | None = None, conf_level: float | None = None
) -> None:
    _write_samples(script, formula)
    script.add("result = stats.tukey_hsd(*samples)")


def _read_tukey(result: Any, given: Given) -> Reading:
    given.require(result, "TukeyHSDResult")
    levels = np.array(group_levels(given), dtype=object)
    if len(levels) != len(result.pvalue):
        given.refuse(f"a test of {len(result.pvalue)} groups", f"one of {len(levels)}")
    pairs = np.tril_indices(len(levels), -1)
    labels = pair_labels(levels[pairs[0]], levels[pairs[1]])
    # The result remembers the last level that it was asked for.
    ends = copy(result).confidence_interval(given.options.get("conf_level", 0.95))
    values = {
        "estimate": pd.Series(result.statistic[pairs], labels),
        "p": pd.Series(result.pvalue[pairs], labels),
        "conf_int": pd.DataFrame({"lower": ends.low[pairs], "upper": ends.high[pairs]}, labels),
    }
    return Reading(values, conversions=("The samples were taken to be in groupby's order.",))


def _describe_tukey(result: Any, args: Any, equal_var: bool = True) -> Question:
    if not equal_var:
        raise Unsupported(GAMES_HOWELL)
    return from_samples("tukey", args)


ENTRIES = (
    Entry(
        "anova",
        _write_anova,
        _read_anova,
        ("F_onewayResult",),
        calls={"scipy.stats:f_oneway": _describe_anova},
    ),
    Entry(
        "tukey",
        _write_tukey,
        _read_tukey,
        ("TukeyHSDResult",),
        calls={"scipy.stats:tukey_hsd": _describe_tukey},
    ),
)
