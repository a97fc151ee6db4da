"""statsmodels' Tukey test."""

from typing import Any

import numpy as np
import pandas as pd

from ...adapter import Entry, Given, Question, Reading, Unsupported
from ...layouts import GAMES_HOWELL, as_levels, pair_labels, write_factors
from ...script import Script, call, column


def _write(
    script: Script, formula: str, which: str | None = None, conf_level: float | None = None
) -> None:
    response, (group,) = write_factors(script, formula)
    alpha = conf_level and round(1 - conf_level, 15)
    script.add(
        "from statsmodels.stats.multicomp import pairwise_tukeyhsd",
        f"result = {call('pairwise_tukeyhsd', column(response), column(group), alpha=alpha)}",
    )


def _read(result: Any, given: Given) -> Reading:
    given.require(result, "TukeyHSDResults")
    earlier, later = result.groupsunique[np.stack(np.triu_indices(len(result.groupsunique), 1))]
    labels = pair_labels(later, earlier)
    return Reading(
        {
            "n": len(result.data),
            "estimate": pd.Series(result.meandiffs, labels),
            "p": pd.Series(result.pvalues, labels),
            "conf_int": pd.DataFrame(result.confint, labels, ["lower", "upper"]),
        }
    )


def _describe(result: Any) -> Question:
    if np.ndim(result.variance):
        raise Unsupported(GAMES_HOWELL)
    if getattr(result, "alpha", None) is None:
        raise Unsupported("this version of statsmodels does not record the test's alpha.")
    groups = as_levels(result.groups, result.groupsunique)
    data = pd.DataFrame({"y": np.array(result.data, dtype=float), "group": groups})
    level = None if result.alpha == 0.05 else round(1 - result.alpha, 15)
    return Question("tukey", data, {"formula": "y ~ group", "conf_level": level})


def _describe_call(
    result: Any, endog: Any = None, groups: Any = None, alpha: Any = None, use_var: Any = None
) -> Question:
    return _describe(result)


def _describe_method(result: Any, self: Any, alpha: Any = None, use_var: Any = None) -> Question:
    return _describe(result)


_CALLS: dict[str, Any] = {
    "statsmodels.stats.multicomp:pairwise_tukeyhsd": _describe_call,
    "statsmodels.stats.multicomp:MultiComparison.tukeyhsd": _describe_method,
}
ENTRIES = (Entry("tukey", _write, _read, ("TukeyHSDResults",), _describe, _CALLS),)
