"""Survival curves and log-rank tests in statsmodels."""

from typing import Any

import numpy as np
import pandas as pd

from ...adapter import Entry, Given, Question, Reading, Unsupported
from ...follow_up import (
    NOT_REACHED,
    follow_up,
    group_columns,
    group_numbers,
    name_of,
    stacked_curves,
    write_curves,
)
from ...formulas import Formula
from ...script import Script, call, column, keyword
from ..scripts import SM

_STATUS_OF_2 = (
    "code the status 0 and 1. R reads 1 and 2 as censored and dead; statsmodels does not."
)


def _status(name: str | None, time: str) -> str:
    return column(name) or f"{column(time)}.notna()"


def _write_survfit(
    script: Script, formula: str, weights: str | None = None, conf_type: str | None = None
) -> None:
    if conf_type:
        script.choose("conf_type", conf_type, dict.fromkeys(["log", "log-log"]))
    model = Formula(script, formula, also=[weights], specials=("strata",))
    entry, time, status = model.survival()
    script.add(SM)
    given = keyword("entry", column(entry)), keyword("freq_weights", column(weights))
    write_curves(model, call("sm.SurvfuncRight", column(time), _status(status, time), *given))


def _curve(fit: Any, given: Given) -> dict[str, Any]:
    given.require(fit, "SurvfuncRight")
    steps = {
        "time": fit.surv_times,
        "n_risk": fit.n_risk,
        "n_event": fit.n_events,
        "surv": fit.surv_prob,
    }
    with np.errstate(all="ignore"):
        limits = fit.quantile_ci(0.5)
    return {
        "n": len(fit.time),
        "n_events": np.sum(fit.n_events),
        "curve": pd.DataFrame(steps),
        "se": pd.Series(fit.surv_prob_se),
        "median": fit.quantile(0.5),
        "median_ci": limits,
    }


def _read_survfit(result: Any, given: Given) -> Reading:
    fits = result if isinstance(result, list) else [result]
    values = stacked_curves([_curve(fit, given) for fit in fits])
    is_miscoded = any(np.max(fit.status) > 1 for fit in fits)
    fixes = {"unexplained": _STATUS_OF_2} if is_miscoded else {}
    return Reading(values, conversions=(NOT_REACHED,), fixes=fixes)


def _describe_survfit(fit: Any) -> Question:
    if hasattr(fit, "exog"):
        raise Unsupported("survfit has no kernel adjustment for covariates.")
    model = follow_up(fit.time, fit.status, getattr(fit, "entry", None))
    counts = getattr(fit, "freq_weights", None)
    whole = counts is None or not np.any(counts % 1)
    return model.question(
        "survfit",
        {"weights": None if counts is None else model.add("weights", counts)},
        defaults={"conf_type": "log-log", **({} if whole else {"robust": False})},
        definitions=["median-at-end", "times-not-rejected"],
    )


def _survfunc_right(
    result: Any,
    time: Any,
    status: Any,
    entry: Any = None,
    title: Any = None,
    freq_weights: Any = None,
    exog: Any = None,
) -> Question:
    """The object keeps its arguments."""
    return _describe_survfit(result)


def _write_logrank(script: Script, formula: str, rho: float | None = None) -> None:
    model = Formula(script, formula, specials=("strata",))
    _, time, status = model.survival()
    strata = model.special("strata")
    test = call(
        "sm.duration.survdiff",
        column(time),
        _status(status, time),
        group_numbers(group_columns(model)),
        keyword("strata", group_numbers(strata) if strata else None),
        weight_type="fh" if rho else None,
        fh_p=rho or None,
    )
    script.add(SM, f"result = {test}")


def _read_logrank(result: Any, given: Given) -> Reading:
    if not (isinstance(result, tuple) and len(result) == 2):
        given.refuse(f"a {type(result).__name__}", "the result of survdiff")
    return Reading({"statistic": result[0], "p": result[1]})


def _survdiff(
    result: Any,
    time: Any,
    status: Any,
    group: Any,
    weight_type: str | None = None,
    strata: Any = None,
    entry: Any = None,
    fh_p: float | None = None,
) -> Question:
    if entry is not None:
        raise Unsupported("R's survdiff takes no entry times.")
    if weight_type is not None and weight_type.lower() != "fh":
        raise Unsupported('R\'s survdiff has only the weights "fh".')
    model = follow_up(time, status)
    model.add_term("{}", name_of(group, "group"), group)
    if strata is not None:
        model.add_term("strata({})", name_of(strata, "stratum"), strata)
    return model.question("logrank", {"rho": float(fh_p) if weight_type and fh_p else None})


ENTRIES = (
    Entry(
        "survfit",
        write=_write_survfit,
        read=_read_survfit,
        classes=("SurvfuncRight",),
        describe=_describe_survfit,
        calls={"statsmodels.duration.survfunc:SurvfuncRight": _survfunc_right},
    ),
    Entry(
        "logrank",
        write=_write_logrank,
        read=_read_logrank,
        calls={"statsmodels.duration.survfunc:survdiff": _survdiff},
    ),
)
