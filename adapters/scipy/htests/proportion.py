"""scipy's binomial test."""

from typing import Any

from ...adapter import Entry, Given, Question, Reading
from ...htest_data import answered, dashed, of_successes, side
from ...samples import write_successes
from ...script import Script, call
from .results import STATS

_INTERVALS = {"exact": "exact", "wilson": "wilson", "wilson_corrected": "wilsoncc"}


def _write(
    script: Script,
    x: str,
    trials: str | None = None,
    p: float | None = None,
    alternative: str | None = None,
    exact: bool = True,
    conf_level: float | None = None,
    interval: str | None = None,
) -> None:
    if interval is not None:
        script.choose("interval", interval, _INTERVALS)
    write_successes(script, x, trials, None)
    test = call("stats.binomtest", "count", "nobs", p=p, alternative=dashed(alternative))
    script.add(STATS, f"result = {test}")


def _read(result: Any, given: Given) -> Reading:
    given.require(result, "BinomTestResult")
    kind = _INTERVALS.get(given.options.get("interval", ""), "exact")
    ends = list(result.proportion_ci(given.options.get("conf_level", 0.95), kind))
    return Reading({"estimate": result.statistic, "p": result.pvalue, "conf_int": ends})


def _binomtest(
    result: Any, k: int, n: int, p: float | None = None, alternative: str | None = None
) -> Question:
    return of_successes(k, n, p=p, alternative=side(alternative), exact=True)


def _proportion_ci(
    result: Any, self: Any, confidence_level: float | None = None, method: str = "exact"
) -> Question:
    kind = next(ours for ours, scipys in _INTERVALS.items() if scipys == method)
    options = {"alternative": side(self.alternative), "conf_level": confidence_level}
    question = of_successes(self.k, self.n, exact=True, interval=kind, **options)
    return answered(question, {"conf_int": list(result)})


ENTRIES = (
    Entry(
        "proportion",
        _write,
        _read,
        ("BinomTestResult",),
        calls={
            "scipy.stats:binomtest": _binomtest,
            "scipy.stats._binomtest:BinomTestResult.proportion_ci": _proportion_ci,
        },
    ),
)
