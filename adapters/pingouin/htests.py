"""pingouin's tests. Each returns a table of one row."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..adapter import Entry, Given, Question, Reading, Unsupported
from ..formulas import Formula
from ..htest_data import answered, dashed, number, of_groups, of_samples, sample, side, side_by_side
from ..rank_tests import correlation_question, rank_sum_question, signed_rank_question
from ..samples import write_samples
from ..script import Script, call, column, literal

_IMPORT = "import pingouin as pg"
_QUANTITIES = {
    **dict.fromkeys(["T", "U_val", "W_val", "H", "Q"], "statistic"),
    **dict.fromkeys(["p_val", "p_unc"], "p"),
    **dict.fromkeys(["dof", "ddof1"], "df"),
    "n": "n",
    "r": "estimate",
    "W": "kendall_w",
}
_NOT_IN_R = ("cohen_d", "BF10", "power", "RBC", "CLES")


def _row(table: Any) -> dict[str, Any]:
    """Earlier releases write p-val and CI95%."""
    return {name.replace("-", "_").rstrip("%"): x for name, x in table.iloc[0].items()}


def _values(row: dict[str, Any]) -> dict[str, Any]:
    return {ours: row[name] for name, ours in _QUANTITIES.items() if name in row}


def _read(table: Any, given: Given) -> Reading:
    """Its 95% interval has two decimals, and is compared only where the call is captured."""
    return Reading(_values(_row(table)))


def _answered(question: Question, table: Any, *, interval: bool = False) -> Question:
    from pingouin import options

    row, definitions = _row(table), list(question.definitions)
    values = _values(row)
    digits = {name: options.get(f"round.column.{name}", options.get("round")) for name in table}
    for name in (name for name in table if interval and name.startswith("CI")):
        values["conf_int"] = list(table[name].iloc[0])
        if digits[name] == 2:
            definitions.append("rounded_interval")
    if options.get("round") is not None:
        raise Unsupported("pingouin.options['round'] has rounded its results.")
    left = [x for x in row if x in _NOT_IN_R or (x.startswith("CI") and not interval)]
    notes = [f"R's test has no {', '.join(left)}, so these were not checked."] if left else []
    return answered(question, values, definitions=definitions, notes=notes)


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
    if two and mu:
        script.refuse(f"mu = {mu!r}")
    test = call(
        "pg.ttest",
        "x",
        "y" if two else literal(mu),
        paired=paired or None,
        alternative=dashed(alternative),
        correction=None if var_equal is None else not var_equal,
        confidence=conf_level,
    )
    script.add(_IMPORT, f"result = {test}")


def _ttest(
    result: Any,
    x: Any,
    y: Any,
    paired: bool = False,
    alternative: str | None = None,
    correction: bool | str = "auto",
    r: float = 0,
    confidence: float | None = None,
) -> Question:
    samples, options = (
        [sample(x), sample(y)],
        {"alternative": side(alternative), "conf_level": confidence},
    )
    if np.size(y) == 1:
        question = of_samples("ttest", samples[:1], False, mu=number(y) or None, **options)
    elif paired:
        question = of_samples("ttest", samples, True, **options)
    else:
        pooled = None if correction == "auto" else not correction
        question = of_groups("ttest", samples, var_equal=pooled, **options)
        if samples[0].count() == samples[1].count():
            question = replace(question, defaults={"var_equal": True})
    return _answered(question, result, interval=True)


def _write_wilcox(
    script: Script,
    formula: str | None = None,
    x: str | None = None,
    y: str | None = None,
    paired: bool = False,
    alternative: str | None = None,
) -> None:
    two = write_samples(script, formula, x, y, paired)
    function = "pg.mwu" if two and not paired else "pg.wilcoxon"
    test = call(function, "x", "y" if two else None, alternative=dashed(alternative))
    script.add(_IMPORT, f"result = {test}")


def _mwu(
    result: Any,
    x: Any,
    y: Any,
    alternative: str | None = None,
    use_continuity: bool = True,
    method: Any = "auto",
) -> Question:
    question = rank_sum_question([sample(x), sample(y)], use_continuity, alternative, method)
    return _answered(question, result)


def _wilcoxon(
    result: Any,
    x: Any,
    y: Any = None,
    alternative: str | None = None,
    correction: bool = True,
    method: Any = "auto",
) -> Question:
    samples = [sample(each) for each in (x, y) if each is not None]
    return _answered(signed_rank_question(samples, correction, alternative, method), result)


def _write_cor(
    script: Script, x: str, y: str, method: str | None = None, alternative: str | None = None
) -> None:
    test = call("pg.corr", column(x), column(y), method=method, alternative=dashed(alternative))
    script.add(_IMPORT, f"result = {test}")


def _corr(
    result: Any, x: Any, y: Any, alternative: str | None = None, method: str = "pearson"
) -> Question:
    if method not in ("pearson", "spearman", "kendall"):
        raise Unsupported(f"cor.test has no method {method!r}.")
    if method == "kendall" and side(alternative):
        raise Unsupported("it takes Kendall's one-sided p-value from Pearson's t, as R never does.")
    question = correlation_question([sample(x), sample(y)], method, alternative)
    return _answered(question, result, interval=method == "pearson" and _row(result)["n"] > 3)


def _write_kruskal(script: Script, formula: str) -> None:
    model = Formula(script, formula)
    group = model.name(model.parts[0].variables[model.parts[0].terms[0][0]])
    table = f"pd.DataFrame({{'y': {model.value(model.response)}, 'g': {column(group)}}})"
    script.add(_IMPORT, "import pandas as pd", f"result = pg.kruskal({table}, 'y', 'g')")


def _kruskal(
    result: Any, data: pd.DataFrame, dv: str, between: str, detailed: bool = False
) -> Question:
    groups = [sample(values) for _, values in data.groupby(between, observed=True)[dv]]
    return _answered(of_groups("kruskal", groups), result)


def _write_friedman(script: Script, columns: Sequence[str]) -> None:
    script.add(_IMPORT, f"result = pg.friedman(data[{literal(columns)}])")


def _friedman(
    result: Any,
    data: pd.DataFrame,
    dv: str | None = None,
    within: str | None = None,
    subject: str | None = None,
) -> Question:
    if dv is None:
        wide = data.select_dtypes(["number", "bool"])
    else:
        wide = data.pivot_table(dv, subject, within, observed=True)
    scores = side_by_side([sample(values) for _, values in wide.items()])
    return _answered(Question("friedman", scores, {"columns": list(scores)}), result)


ENTRIES = (
    Entry("ttest", _write_ttest, _read, calls={"pingouin:ttest": _ttest}),
    Entry(
        "wilcox", _write_wilcox, _read, calls={"pingouin:mwu": _mwu, "pingouin:wilcoxon": _wilcoxon}
    ),
    Entry("cor", _write_cor, _read, calls={"pingouin:corr": _corr}),
    Entry("kruskal", _write_kruskal, _read, calls={"pingouin:kruskal": _kruskal}),
    Entry("friedman", _write_friedman, _read, calls={"pingouin:friedman": _friedman}),
)
