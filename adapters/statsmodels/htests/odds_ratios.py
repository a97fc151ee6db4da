"""statsmodels' 2 by 2 tables, alone or in strata."""

from dataclasses import replace
from typing import Any

from ....methods.htests.tables import count_table
from ...adapter import Entry, Given, Question, Reading
from ...htest_data import answered, of_table
from ...samples import levels_in_order, write_table
from ...script import Script, call, literal
from .results import MODULE, TABLES, of_shifted, read_test


def _require_2_by_2(script: Script, x: str, y: str, weights: str | None) -> None:
    if count_table(script.data, [x, y], weights)[0].shape != (2, 2):
        script.refuse("a table that is not 2 by 2", "Give your own function as python.")


def _write_2x2(
    script: Script,
    x: str,
    y: str,
    conf_level: float | None = None,
    estimator: str = "conditional",
    weights: str | None = None,
) -> None:
    if estimator != "sample":
        script.refuse("the conditional odds ratio", 'Set estimator = "sample", or use scipy.')
    _require_2_by_2(script, x, y, weights)
    write_table(script, x, y, weights, ordered=True)
    script.add(TABLES, "result = contingency_tables.Table2x2(table.to_numpy())")


def _alpha(given: Given) -> float:
    return round(float(1 - given.options.get("conf_level", 0.95)), 15)


def _read_2x2(table: Any, given: Given) -> Reading:
    given.require(table, "Table2x2")
    values = {
        "odds_ratio": table.oddsratio,
        "odds_ratio_ci": list(table.oddsratio_confint(_alpha(given))),
        "wald_p": table.oddsratio_pvalue(),
        "risk_ratio": table.riskratio,
        "risk_ratio_ci": list(table.riskratio_confint(_alpha(given))),
    }
    return Reading(values)


def _describe_2x2(result: Any, table: Any = None, shift_zeros: bool = True) -> Question:
    # Only the sample's ratios have a Wald test and a risk ratio beside them, so it is no default.
    return of_shifted("fisher", result, {}, estimator="sample")


def _write_cmh(
    script: Script,
    x: str,
    y: str,
    strata: str,
    correct: bool | None = None,
    conf_level: float | None = None,
    weights: str | None = None,
) -> None:
    _require_2_by_2(script, x, y, weights)
    script.complete_rows([x, y, strata, weights])
    levels = literal([levels_in_order(script, name, [x, y, strata, weights]) for name in (x, y)])
    counts = f"[{literal(weights)}].sum()" if weights else ".size()"
    ends = call("tables.oddsratio_pooled_confint", alpha=conf_level and round(1 - conf_level, 15))
    script.add(
        TABLES,
        "import pandas as pd",
        f"counts = data.groupby({literal([x, y, strata])}, observed=True){counts}",
        "counts = counts.unstack(fill_value=0)",
        f"counts = counts.reindex(pd.MultiIndex.from_product({levels}), fill_value=0)",
        "tables = contingency_tables.StratifiedTable(counts.to_numpy().reshape(2, 2, -1))",
        f"test, ends = {call('tables.test_null_odds', correction=correct)}, list({ends})",
        "result = {'statistic': test.statistic, 'p': test.pvalue}",
        "result |= {'odds_ratio': tables.oddsratio_pooled, 'odds_ratio_ci': ends}",
    )


def _read_cmh(result: Any, given: Given) -> Reading:
    if not hasattr(result, "oddsratio_pooled"):
        return read_test(result, given)
    ends = list(result.oddsratio_pooled_confint(_alpha(given)))
    return Reading({"odds_ratio": result.oddsratio_pooled, "odds_ratio_ci": ends})


def _describe_strata(result: Any, tables: Any = None, shift_zeros: bool = False) -> Question:
    return of_table("cmh", result.table, 3)


def _test_null_odds(result: Any, self: Any, correction: bool | None = None) -> Question:
    question = of_table(
        "cmh", self.table, 3, correct=None if correction is None else bool(correction)
    )
    definitions = ["corrected_past_zero"] * bool(correction)
    return replace(question, defaults={"correct": False}, definitions=definitions)


def _pooled_interval(result: Any, self: Any, alpha: float = 0.05) -> Question:
    question = of_table("cmh", self.table, 3, conf_level=1 - alpha)
    return answered(question, {"odds_ratio_ci": list(result)})


ENTRIES = (
    Entry(
        "fisher",
        _write_2x2,
        _read_2x2,
        ("Table2x2",),
        _describe_2x2,
        {f"{MODULE}:Table2x2": _describe_2x2},
    ),
    Entry(
        "cmh",
        _write_cmh,
        _read_cmh,
        ("StratifiedTable",),
        _describe_strata,
        {
            f"{MODULE}:StratifiedTable": _describe_strata,
            f"{MODULE}:StratifiedTable.test_null_odds": _test_null_odds,
            f"{MODULE}:StratifiedTable.oddsratio_pooled_confint": _pooled_interval,
        },
    ),
)
