"""statsmodels' tests and intervals of proportions."""

from typing import Any

import numpy as np

from ...adapter import Entry, Question, Unsupported
from ...htest_data import answered, number, of_successes, side
from ...samples import levels_in_order, write_successes
from ...script import Script, call
from .results import ALTERNATIVES

_MODULE = "statsmodels.stats.proportion"
_INTERVALS = {
    "wald": "normal",
    "exact": "beta",
    "wilson": "wilson",
    "agresti_coull": "agresti_coull",
    "jeffreys": "jeffreys",
    "sterne": "binom_test",
}


def _write(
    script: Script,
    x: str,
    trials: str | None = None,
    group: str | None = None,
    p: float | None = None,
    alternative: str | None = None,
    exact: bool = False,
    correct: bool = True,
    conf_level: float | None = None,
    interval: str | None = None,
) -> None:
    """It never corrects for continuity, which meets ``correct = False``."""
    write_successes(script, x, trials, group)
    script.add("from statsmodels.stats import proportion")
    tail = ALTERNATIVES[alternative]
    if exact:
        test = call("proportion.binom_test", "count", "nobs", prop=p, alternative=tail)
        script.add(f"result = {{'p': {test}}}")
    elif group is not None and (p or len(levels_in_order(script, group, [x, trials])) > 2):
        test = call("proportion.proportions_chisquare", "count", "nobs", value=p)
        script.add(f"result = dict(zip(['statistic', 'p'], {test}))")
    else:
        null = (p or 0.5) if group is None else None
        test = call("proportion.proportions_ztest", "count", "nobs", value=null, alternative=tail)
        script.add(f"result = dict(zip(['z', 'p'], {test}))")
    if group is None and alternative in (None, "two.sided"):
        kind = interval and script.choose("interval", interval, _INTERVALS)
        alpha = conf_level and round(1 - conf_level, 15)
        ends = call("proportion.proportion_confint", "count", "nobs", alpha=alpha, method=kind)
        script.add(f"result['conf_int'] = list({ends})")


def _ztest(
    result: Any,
    count: Any,
    nobs: Any,
    value: Any = None,
    alternative: str | None = None,
    prop_var: Any = False,
) -> Question:
    null, alone = None if value is None else number(value), np.size(count) == 1
    if (null and not alone) or (prop_var and prop_var != null):
        raise Unsupported(
            "prop.test tests no difference but 0, and takes its variance from the null."
        )
    return answered(
        of_successes(count, nobs, p=null if alone else None, alternative=side(alternative)),
        dict(zip(("z", "p"), result, strict=True)),
        defaults={"correct": False},
        definitions=["sample_variance"] * (alone and not prop_var),
    )


def _chisquare(result: Any, count: Any, nobs: Any, value: Any = None) -> Question:
    if np.size(value) > 1:
        raise Unsupported("R is asked for one null value, common to the groups.")
    question = of_successes(count, nobs, p=None if value is None else number(value))
    values = dict(zip(("statistic", "p"), result, strict=False))
    return answered(question, values, defaults={"correct": False})


def _binom_test(
    result: Any, count: Any, nobs: Any, prop: float = 0.5, alternative: str | None = None
) -> Question:
    options = {"p": number(prop), "alternative": side(alternative), "exact": True}
    return answered(of_successes(number(count), number(nobs), **options), {"p": result})


def _confint(
    result: Any, count: Any, nobs: Any, alpha: float | None = None, method: str | None = None
) -> Question:
    kind = next((ours for ours, theirs in _INTERVALS.items() if theirs == method), None)
    if method and not kind:
        raise Unsupported(f"rparity does not know the interval {method!r}.")
    question = of_successes(
        number(count), number(nobs), conf_level=alpha and 1 - alpha, interval=kind
    )
    return answered(
        question, {"conf_int": list(map(number, result))}, defaults={"interval": "wald"}
    )


ENTRIES = (
    Entry(
        "proportion",
        _write,
        calls={
            f"{_MODULE}:proportions_ztest": _ztest,
            f"{_MODULE}:proportions_chisquare": _chisquare,
            f"{_MODULE}:binom_test": _binom_test,
            f"{_MODULE}:proportion_confint": _confint,
        },
    ),
)
