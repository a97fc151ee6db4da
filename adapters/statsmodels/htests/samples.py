"""statsmodels' tests of one sample, two, or pairs."""

from typing import Any

import numpy as np
import pandas as pd

from ...adapter import Entry, Question, Unsupported
from ...htest_data import answered, number, numbers, of_columns, of_groups, sample, side
from ...samples import write_samples
from ...script import Script, call
from .results import ALTERNATIVES, read_test

_STATS = "statsmodels.stats"


def _write_ttest(
    script: Script,
    formula: str | None = None,
    x: str | None = None,
    y: str | None = None,
    paired: bool = False,
    alternative: str | None = None,
    mu: float | None = None,
    var_equal: bool | None = None,
) -> None:
    two = write_samples(script, formula, x, y, paired)
    common = {"value": mu, "alternative": ALTERNATIVES[alternative]}
    if two and not paired:
        usevar = {None: None, True: "pooled", False: "unequal"}[var_equal]
        test = call("weightstats.ttest_ind", "x", "y", usevar=usevar, **common)
    else:
        test = call(f"weightstats.DescrStatsW({'x - y' if paired else 'x'}).ttest_mean", **common)
    script.add(
        "from statsmodels.stats import weightstats",
        f"statistic, p, df = {test}",
        "result = {'statistic': statistic, 'p': p, 'df': df}",
    )


def _write_lilliefors(
    script: Script,
    x: str | None = None,
    y: str | None = None,
    formula: str | None = None,
    lilliefors: bool = False,
) -> None:
    if not lilliefors:
        script.refuse("lilliefors = False", 'Use python = "scipy".')
    write_samples(script, formula, x, y, paired=False)
    script.add(
        "from statsmodels.stats.diagnostic import lilliefors",
        "statistic, p = lilliefors(x, pvalmethod='approx')",
        "result = {'statistic': statistic, 'p': p}",
    )


def _repeated(values: Any, weights: Any) -> pd.Series:
    """Its weights count subjects."""
    if weights is None:
        return sample(values)
    if (numbers(weights) % 1).any() or numbers(weights).sum() > 1e7:
        raise Unsupported("t.test takes no weights, and these cannot be written out as rows.")
    return sample(sample(values).repeat(np.ravel(weights).astype(int)))


def _t_values(result: Any) -> dict[str, Any]:
    return dict(zip(("statistic", "p", "df"), result, strict=True))


def _ttest_ind(
    result: Any,
    x1: Any,
    x2: Any,
    alternative: str | None = None,
    usevar: str | None = None,
    weights: Any = (None, None),
    value: float = 0,
) -> Question:
    question = of_groups(
        "ttest",
        [_repeated(x1, weights[0]), _repeated(x2, weights[1])],
        alternative=side(alternative),
        var_equal=usevar and usevar == "pooled",
        mu=number(value) or None,
    )
    return answered(question, _t_values(result), defaults={"var_equal": True})


def _compare_means(
    result: Any,
    self: Any,
    alternative: str | None = None,
    usevar: str | None = None,
    value: float = 0,
) -> Question:
    first, second = self.d1, self.d2
    weights = first.weights, second.weights
    return _ttest_ind(result, first.data, second.data, alternative, usevar, weights, value)


def _ttest_mean(
    result: Any, self: Any, value: float = 0, alternative: str | None = None
) -> Question:
    options = {"mu": number(value) or None, "alternative": side(alternative)}
    question = of_columns("ttest", [_repeated(self.data, self.weights)], **options)
    return answered(question, _t_values(result))


def _lilliefors(result: Any, x: Any, pvalmethod: str = "table") -> Question:
    from statsmodels.stats.diagnostic import lilliefors

    statistic, p = result
    # Where the formula gives over 0.1 it takes the table's value, which may be under 0.1.
    if pvalmethod != "approx" or p == lilliefors(x, pvalmethod="table")[1]:
        raise Unsupported(
            "its p-value is from a simulated table that R does not have. With pvalmethod='approx', "
            "one below 0.1 is by R's formula."
        )
    question = of_columns("ks", [sample(x)], lilliefors=True)
    return answered(question, {"statistic": statistic, "p": p})


ENTRIES = (
    Entry(
        "ttest",
        _write_ttest,
        read_test,
        calls={
            f"{_STATS}.weightstats:ttest_ind": _ttest_ind,
            f"{_STATS}.weightstats:CompareMeans.ttest_ind": _compare_means,
            f"{_STATS}.weightstats:DescrStatsW.ttest_mean": _ttest_mean,
        },
    ),
    Entry("ks", _write_lilliefors, calls={f"{_STATS}.diagnostic:lilliefors": _lilliefors}),
)
