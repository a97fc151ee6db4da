"""scipy's tests of counts."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ....methods.core.rtypes.columns import as_factor
from ....methods.htests.tables import count_table
from ...adapter import Entry, Given, Question, Reading, Unsupported, is_a
from ...htest_data import answered, dashed, number, numbers, of_table, sample, side
from ...samples import write_table
from ...script import Script, call, keyword, literal
from .results import STATS, read_test, statistic_and_p


def _write_chisq(
    script: Script,
    x: str,
    y: str | None = None,
    correct: bool | None = None,
    p: Sequence[float] | Mapping[str, float] | None = None,
    rescale_p: bool = False,
    weights: str | None = None,
) -> None:
    write_table(script, x, y, weights)
    if y is not None:
        script.add(STATS, f"result = {call('stats.chi2_contingency', 'table', correction=correct)}")
        return
    expected = None
    if p is not None:
        levels = as_factor(script.data[x])
        given = p if isinstance(p, Mapping) else dict(zip(levels.cat.categories, p, strict=False))
        total = sum(given.values()) if rescale_p else 1
        shares = {
            value: given[level] / total
            for value, level in zip(script.data[x], levels, strict=True)
            if level in given
        }
        expected = f"table.sum() * table.index.map({literal(shares)}).to_numpy(dtype=float)"
    script.add(STATS, f"result = {call('stats.chisquare', 'table', keyword('f_exp', expected))}")


def _read_chisq(result: Any, given: Given) -> Reading:
    values = read_test(result, given, "Chi2ContingencyResult", "Power_divergenceResult")
    # Its expected counts have no labels, and pandas and R may order the categories differently.
    return Reading(values | ({"df": result.dof} if hasattr(result, "dof") else {}))


def _chi2_contingency(result: Any, observed: Any, correction: bool = True) -> Question:
    question = of_table("chisq", observed, correct=None if correction else False)
    values = {"df": result.dof, "expected": np.array(result.expected_freq)}
    return answered(question, statistic_and_p(result) | values)


def _chisquare(result: Any, f_obs: Any, f_exp: Any = None, axis: int | None = 0) -> Question:
    number(result.pvalue)  # Several rows of f_exp make several tests.
    counts, p = sample(f_obs, axis), None
    if f_exp is not None:
        expected = np.broadcast_to(sample(f_exp, None), len(counts))
        p = (expected / expected.sum()).tolist()
    return answered(of_table("chisq", counts, 1, p=p), statistic_and_p(result))


def _write_fisher(
    script: Script,
    x: str,
    y: str,
    alternative: str | None = None,
    conf_level: float | None = None,
    estimator: str | None = None,
    weights: str | None = None,
) -> None:
    if count_table(script.data, [x, y], weights)[0].shape != (2, 2):
        script.refuse(
            "a table that is not 2 by 2",
            "Its p-value there is simulated, not exact. Give your own function as python.",
        )
    write_table(script, x, y, weights, ordered=True)
    tail = dashed(alternative)
    ends = call("ratio.confidence_interval", confidence_level=conf_level, alternative=tail)
    script.add(
        STATS,
        f"test = {call('stats.fisher_exact', 'table', alternative=tail)}",
        f"ratio = {call('stats.contingency.odds_ratio', 'table.astype(int)', kind=estimator)}",
        f"ends = list({ends})",
        "result = {'p': test.pvalue, 'odds_ratio': ratio.statistic, 'odds_ratio_ci': ends}",
    )


def _read_fisher(result: Any, given: Given) -> Reading:
    given.require(result, "SignificanceResult", "OddsRatioResult")
    options = given.options
    if is_a(result, "OddsRatioResult"):
        tail = dashed(options.get("alternative", "two.sided"))
        ends = result.confidence_interval(options.get("conf_level", 0.95), tail)
        return Reading({"odds_ratio": result.statistic, "odds_ratio_ci": list(ends)})
    # For a larger table, its statistic is the table's probability.
    names = [options[name] for name in "xy" if name in options]
    larger = any(given.data[name].nunique() > 2 for name in names)
    return Reading({"p": result.pvalue} | ({} if larger else {"odds_ratio": result.statistic}))


def _fisher_exact(result: Any, table: Any, alternative: str | None = None) -> Question:
    if numbers(table).shape != (2, 2):
        raise Unsupported("beyond 2 by 2 its p-value is simulated, where fisher.test's is exact.")
    question = of_table("fisher", table, alternative=side(alternative))
    values = {"odds_ratio": result.statistic, "p": result.pvalue}
    return answered(question, values, defaults={"estimator": "sample"})


def _odds_ratio(result: Any, table: Any, kind: str = "conditional") -> Question:
    return of_table("fisher", table, estimator=kind)


ENTRIES = (
    Entry(
        "chisq",
        _write_chisq,
        _read_chisq,
        ("Chi2ContingencyResult", "Power_divergenceResult"),
        calls={
            "scipy.stats:chi2_contingency": _chi2_contingency,
            "scipy.stats:chisquare": _chisquare,
        },
    ),
    Entry(
        "fisher",
        _write_fisher,
        _read_fisher,
        ("OddsRatioResult",),
        calls={
            "scipy.stats:fisher_exact": _fisher_exact,
            "scipy.stats.contingency:odds_ratio": _odds_ratio,
        },
    ),
)
