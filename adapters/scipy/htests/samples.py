"""scipy's tests of one sample, two, or pairs."""

from typing import Any

import numpy as np

from ....methods.core.rtypes.columns import numeric_columns
from ...adapter import Entry, Given, Question, Reading, Unsupported, is_a
from ...htest_data import answered, dashed, number, of_columns, of_groups, of_samples, sample, side
from ...rank_tests import rank_sum_question, signed_rank_question
from ...samples import write_samples
from ...script import Script, call, column, literal
from .results import STATS, read_test, statistic_and_p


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
    tail = dashed(alternative)
    if not two:
        test = call("ttest_1samp", "x", popmean=mu, alternative=tail)
    elif paired and not mu:
        test = call("ttest_rel", "x", "y", alternative=tail)
    elif paired:
        test = call("ttest_1samp", "x - y", popmean=mu, alternative=tail)
    else:
        test = call("ttest_ind", _shifted(script, mu), "y", equal_var=var_equal, alternative=tail)
    script.add(STATS, f"result = stats.{test}")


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
        "alternative": dashed(alternative),
        "method": {None: None, True: "exact", False: "asymptotic"}[exact],
    }
    if len(samples) == 2:
        test = call("mannwhitneyu", *samples, use_continuity=correct, **common)
    else:
        test = call("wilcoxon", *samples, correction=correct, **common)
    script.add(STATS, f"result = stats.{test}")


def _shifted(script: Script, mu: float) -> str:
    if mu:
        script.conversions.append("mu was subtracted from the first sample.")
    return f"x - {literal(mu)}" if mu else "x"


def _write_shapiro(script: Script, x: str) -> None:
    numeric_columns(script.data, [x])
    script.add(STATS, f"result = stats.shapiro({column(x)}.dropna())")


def _read_ttest(result: Any, given: Given) -> Reading:
    values = read_test(result, given, "TtestResult", "Ttest_indResult")
    if is_a(result, "TtestResult"):
        values["df"] = result.df
        ends = np.array(result.confidence_interval(given.options.get("conf_level", 0.95)))
        # Where mu was subtracted beforehand, scipy's interval is of the difference less mu.
        if mu := given.options.get("mu"):
            null = result._estimate - result.statistic * result._standard_error
            if abs(null) < abs(null - mu):
                values["conf_int"] = list(ends + mu)
                return Reading(values, conversions=("mu was added back to the interval.",))
        values["conf_int"] = list(ends)
    return Reading(values)


def _read_wilcox(result: Any, given: Given) -> Reading:
    return Reading(
        read_test(result, given, "MannwhitneyuResult", "WilcoxonResult", "RanksumsResult")
    )


def _read_shapiro(result: Any, given: Given) -> Reading:
    return Reading(read_test(result, given, "ShapiroResult"))


def _t_answered(question: Question, result: Any, **more: Any) -> Question:
    ends = list(map(number, result.confidence_interval()))
    return answered(question, statistic_and_p(result) | {"df": result.df, "conf_int": ends}, **more)


# R drops missing values, so the NaN that scipy gives without nan_policy="omit" differs.
def _ttest_ind(
    result: Any,
    a: Any,
    b: Any,
    axis: int | None = 0,
    equal_var: bool | None = None,
    alternative: str | None = None,
    nan_policy: str = "",
) -> Question:
    pooled = None if equal_var is None else bool(equal_var)
    samples = [sample(a, axis), sample(b, axis)]
    question = of_groups("ttest", samples, var_equal=pooled, alternative=side(alternative))
    return _t_answered(question, result, defaults={"var_equal": True})


def _ttest_rel(
    result: Any,
    a: Any,
    b: Any,
    axis: int | None = 0,
    alternative: str | None = None,
    nan_policy: str = "",
) -> Question:
    samples = [sample(a, axis), sample(b, axis)]
    return _t_answered(of_samples("ttest", samples, True, alternative=side(alternative)), result)


def _ttest_1samp(
    result: Any,
    a: Any,
    popmean: Any,
    axis: int | None = 0,
    alternative: str | None = None,
    nan_policy: str = "",
) -> Question:
    options = {"mu": number(popmean) or None, "alternative": side(alternative)}
    return _t_answered(of_columns("ttest", [sample(a, axis)], **options), result)


def _mannwhitneyu(
    result: Any,
    x: Any,
    y: Any,
    use_continuity: bool = True,
    alternative: str | None = None,
    axis: int | None = 0,
    method: Any = "auto",
    nan_policy: str = "",
) -> Question:
    samples = [sample(x, axis), sample(y, axis)]
    question = rank_sum_question(samples, use_continuity, alternative, method)
    return answered(question, statistic_and_p(result))


def _wilcoxon(
    result: Any,
    x: Any,
    y: Any = None,
    correction: bool | None = None,
    alternative: str | None = None,
    method: Any = "auto",
    axis: int | None = 0,
    nan_policy: str = "",
) -> Question:
    samples = [sample(each, axis) for each in (x, y) if each is not None]
    question = signed_rank_question(samples, correction, alternative, method)
    return answered(question, statistic_and_p(result))


def _ranksums(
    result: Any,
    x: Any,
    y: Any,
    alternative: str | None = None,
    axis: int | None = 0,
    nan_policy: str = "",
) -> Question:
    samples = [sample(x, axis), sample(y, axis)]
    question = of_groups("wilcox", samples, alternative=side(alternative))
    return answered(question, statistic_and_p(result), definitions=["normal_deviate"])


def _shapiro(result: Any, x: Any, axis: int | None = None, nan_policy: str = "") -> Question:
    values = sample(x, axis)
    if values.count() > 5000:
        raise Unsupported("shapiro.test takes at most 5,000 values.")
    return answered(of_columns("shapiro", [values]), statistic_and_p(result))


ENTRIES = (
    Entry(
        "ttest",
        _write_ttest,
        _read_ttest,
        ("TtestResult",),
        calls={
            "scipy.stats:ttest_ind": _ttest_ind,
            "scipy.stats:ttest_rel": _ttest_rel,
            "scipy.stats:ttest_1samp": _ttest_1samp,
        },
    ),
    Entry(
        "wilcox",
        _write_wilcox,
        _read_wilcox,
        ("MannwhitneyuResult", "WilcoxonResult", "RanksumsResult"),
        calls={
            "scipy.stats:mannwhitneyu": _mannwhitneyu,
            "scipy.stats:wilcoxon": _wilcoxon,
            "scipy.stats:ranksums": _ranksums,
        },
    ),
    Entry(
        "shapiro",
        _write_shapiro,
        _read_shapiro,
        ("ShapiroResult",),
        calls={"scipy.stats:shapiro": _shapiro},
    ),
)
