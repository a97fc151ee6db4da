"""Hypothesis tests in scipy."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ....methods.core.rtypes.columns import as_factor, numeric_columns
from ...adapter import Entry, Given, Reading, is_a
from ...samples import write_samples, write_table
from ...script import Script, call, column, keyword, literal

_STATS = "from scipy import stats"


def _write_ttest(
    script: Script,
    formula: str | None = None,
    x: str | None = None,
    y: str | None = None,
    paired: bool = False,
    alternative: str | None = None,
    mu: float = 0,
    var_equal: bool | None = None,
    conf_level: float | None = None,
) -> None:
    two = write_samples(script, formula, x, y, paired)
    side = alternative and alternative.replace(".", "-")
    if not two:
        test = call("ttest_1samp", "x", popmean=mu, alternative=side)
    elif paired and not mu:
        test = call("ttest_rel", "x", "y", alternative=side)
    elif paired:
        test = call("ttest_1samp", "x - y", popmean=mu, alternative=side)
    else:
        test = call("ttest_ind", _shifted(script, mu), "y", equal_var=var_equal, alternative=side)
    script.add(_STATS, f"result = stats.{test}")


def _write_wilcox(
    script: Script,
    formula: str | None = None,
    x: str | None = None,
    y: str | None = None,
    paired: bool = False,
    alternative: str | None = None,
    mu: float = 0,
    exact: bool | None = None,
    correct: bool | None = None,
    digits_rank: float | None = None,
) -> None:
    two = write_samples(script, formula, x, y, paired)
    first = _shifted(script, mu)
    samples = [f"{first} - y"] if paired else [first, "y"] if two else [first]
    if digits_rank is not None and np.isfinite(digits_rank):
        samples = [f"[float(f'{{v:.{int(digits_rank)}g}}') for v in {each}]" for each in samples]
    common = {
        "alternative": alternative and alternative.replace(".", "-"),
        "method": {None: None, True: "exact", False: "asymptotic"}[exact],
    }
    if len(samples) == 2:
        test = call("mannwhitneyu", *samples, use_continuity=correct, **common)
    else:
        test = call("wilcoxon", *samples, correction=correct, **common)
    script.add(_STATS, f"result = stats.{test}")


def _shifted(script: Script, mu: float) -> str:
    if mu:
        script.conversions.append("mu was subtracted from the first sample.")
    return f"x - {literal(mu)}" if mu else "x"


def _write_shapiro(script: Script, x: str) -> None:
    numeric_columns(script.data, [x])
    script.add(_STATS, f"result = stats.shapiro({column(x)}.dropna())")


def _write_chisq(
    script: Script,
    x: str,
    y: str | None = None,
    correct: bool | None = None,
    p: Sequence[float] | Mapping[str, float] | None = None,
    weights: str | None = None,
) -> None:
    write_table(script, x, y, weights)
    if y is not None:
        script.add(
            _STATS, f"result = {call('stats.chi2_contingency', 'table', correction=correct)}"
        )
        return
    expected = None
    if p is not None:
        levels = as_factor(script.data[x])
        given = p if isinstance(p, Mapping) else dict(zip(levels.cat.categories, p, strict=False))
        shares = {
            value: given[level]
            for value, level in zip(script.data[x], levels, strict=True)
            if level in given
        }
        expected = f"table.sum() * table.index.map({literal(shares)}).to_numpy(dtype=float)"
    script.add(_STATS, f"result = {call('stats.chisquare', 'table', keyword('f_exp', expected))}")


def _test(result: Any, given: Given, *kinds: str) -> dict[str, Any]:
    given.require(result, *kinds)
    return {"statistic": result.statistic, "p": result.pvalue}


def _read_ttest(result: Any, given: Given) -> Reading:
    values = _test(result, given, "TtestResult", "Ttest_indResult")
    if is_a(result, "TtestResult"):
        values["df"] = result.df
        # Where mu was subtracted beforehand, scipy's interval is of another difference.
        if not given.options.get("mu"):
            level = given.options.get("conf_level", 0.95)
            values["conf_int"] = list(result.confidence_interval(level))
    return Reading(values)


def _read_wilcox(result: Any, given: Given) -> Reading:
    return Reading(_test(result, given, "MannwhitneyuResult", "WilcoxonResult", "RanksumsResult"))


def _read_shapiro(result: Any, given: Given) -> Reading:
    return Reading(_test(result, given, "ShapiroResult"))


def _read_chisq(result: Any, given: Given) -> Reading:
    values = _test(result, given, "Chi2ContingencyResult", "Power_divergenceResult")
    # Its expected counts have no labels, and pandas and R may order the categories differently.
    return Reading(values | ({"df": result.dof} if hasattr(result, "dof") else {}))


def _write_fisher(
    script: Script, x: str, y: str, alternative: str | None = None, weights: str | None = None
) -> None:
    write_table(script, x, y, weights)
    test = call("fisher_exact", "table", alternative=alternative and alternative.replace(".", "-"))
    script.add(_STATS, f"result = stats.{test}")


ENTRIES = (
    Entry("fisher", write=_write_fisher, read=lambda result, given: Reading({"p": result.pvalue})),
    Entry("ttest", write=_write_ttest, read=_read_ttest),
    Entry("wilcox", write=_write_wilcox, read=_read_wilcox),
    Entry("shapiro", write=_write_shapiro, read=_read_shapiro),
    Entry("chisq", write=_write_chisq, read=_read_chisq),
)
