"""scipy's tests of several groups or conditions."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from ...adapter import Entry, Given, Question, Reading, Unsupported
from ...htest_data import answered, of_groups, sample, side_by_side
from ...samples import write_groups
from ...script import Script, call, column
from .results import STATS, read_test, statistic_and_p


def _write_kruskal(script: Script, formula: str) -> None:
    write_groups(script, formula)
    script.add(STATS, "result = stats.kruskal(*samples)")


def _write_friedman(script: Script, columns: Sequence[str]) -> None:
    if len(columns) < 3:
        script.refuse("two columns", 'Use python = "pingouin", or the method wilcox.')
    script.complete_rows(columns)
    script.add(STATS, f"result = {call('stats.friedmanchisquare', *map(column, columns))}")


def _write_variances(
    script: Script, formula: str, test: str = "levene", center: str | None = None
) -> None:
    write_groups(script, formula)
    function = script.choose("test", test, {name: f"stats.{name}" for name in _VARIANCE_TESTS})
    centre = center if test == "levene" else None
    script.add(STATS, f"result = {call(function, '*samples', center=centre)}")


def _kruskal(result: Any, samples: Any, axis: int | None = 0, nan_policy: str = "") -> Question:
    question = of_groups("kruskal", [sample(each, axis) for each in samples])
    return answered(question, statistic_and_p(result))


def _friedman(result: Any, samples: Any, axis: int | None = 0, nan_policy: str = "") -> Question:
    data = side_by_side([sample(each, axis) for each in samples])
    return answered(Question("friedman", data, {"columns": list(data)}), statistic_and_p(result))


def _variances(
    test: str,
    result: Any,
    samples: Any,
    center: str = "median",
    proportiontocut: float = 0,
    axis: int | None = 0,
    nan_policy: str = "",
) -> Question:
    if center != "median" and (test, center) != ("levene", "mean"):
        raise Unsupported(f"R's test is not asked for center={center!r}.")
    groups = [sample(each, axis) for each in samples]
    question = of_groups(
        "variances", groups, test=test, center=None if center == "median" else center
    )
    return answered(question, statistic_and_p(result))


def _entry(method: str, write: Any, classes: Sequence[str], **calls: Any) -> Entry:
    def read(result: Any, given: Given) -> Reading:
        return Reading(read_test(result, given, *classes))

    return Entry(
        method, write, read, classes, calls={f"scipy.stats:{k}": v for k, v in calls.items()}
    )


_VARIANCE_TESTS = {name: partial(_variances, name) for name in ("levene", "bartlett", "fligner")}
ENTRIES = (
    _entry("kruskal", _write_kruskal, ["KruskalResult"], kruskal=_kruskal),
    _entry("friedman", _write_friedman, ["FriedmanchisquareResult"], friedmanchisquare=_friedman),
    _entry(
        "variances",
        _write_variances,
        ["LeveneResult", "BartlettResult", "FlignerResult"],
        **_VARIANCE_TESTS,
    ),
)
