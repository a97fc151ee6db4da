"""Survival curves and log-rank tests in lifelines."""

import re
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

_AT_RISK = "Those who enter at a time were not counted as at risk then, as in lifelines' estimate."


def _write_survfit(
    script: Script,
    formula: str,
    conf_type: str | None = None,
    conf_int: float | None = None,
    weights: str | None = None,
) -> None:
    if conf_type:
        script.choose("conf_type", conf_type, dict.fromkeys(["log", "log-log"]))
    model = Formula(script, formula, also=[weights], specials=("strata",))
    entry, time, status = model.survival()
    script.add("from lifelines import KaplanMeierFitter")
    fitter = call("KaplanMeierFitter", alpha=conf_int and round(1 - conf_int, 12))
    given = keyword("entry", column(entry)), keyword("weights", column(weights))
    write_curves(model, call(f"{fitter}.fit", column(time), column(status), *given))


def _require_whole_curve(fit: Any) -> None:
    if not hasattr(fit, "survival_function_"):
        raise Unsupported("the fitter is not fitted. Give what its .fit() returns.")
    if fit._censoring_type.value != "right":
        raise Unsupported("rparity's survfit takes only right-censored times.")
    if not fit.event_table.index[fit.event_table["observed"] > 0].isin(fit.timeline).all():
        raise Unsupported("its timeline leaves out event times. Fit it without timeline.")


def _curve(fit: Any, given: Given) -> dict[str, Any]:
    from lifelines.utils import median_survival_times

    given.require(fit, "KaplanMeierFitter")
    _require_whole_curve(fit)
    table = fit.event_table
    late = table["entrance"] * (np.arange(len(table)) > 0)
    table = table.assign(at_risk=table["at_risk"] - late)[table["observed"] > 0]
    steps = {
        "time": table.index,
        "n_risk": table["at_risk"],
        "n_event": table["observed"],
        "surv": fit.survival_function_.iloc[:, 0][table.index],
    }
    band = fit.confidence_interval_.set_axis(["lower", "upper"], axis=1)
    return {
        "n": len(fit.durations),
        "n_events": table["observed"].sum(),
        "curve": pd.DataFrame(steps),
        "conf_int": band.loc[table.index],
        "median": fit.median_survival_time_,
        "median_ci": median_survival_times(band).iloc[0],
    }


def _read_survfit(result: Any, given: Given) -> Reading:
    fits = result if isinstance(result, list) else [result]
    values = stacked_curves([_curve(fit, given) for fit in fits])
    late = any(fit.entry is not None for fit in fits)
    return Reading(values, conversions=(NOT_REACHED, *[_AT_RISK] * late))


def _describe_survfit(fit: Any) -> Question:
    _require_whole_curve(fit)
    model = follow_up(fit.durations, fit.event_observed, fit.entry)
    # An alpha that was given to fit is kept only in the band's labels.
    labelled = re.search(r"_lower_(0\.\d+)$", str(fit.confidence_interval_.columns[0]))
    level = 1 - fit.alpha
    level = float(labelled[1]) if labelled and labelled[1] != f"{level:g}" else round(level, 12)
    weights = np.asarray(fit.weights, dtype=float)
    options = {
        "conf_int": None if level == 0.95 else level,
        "weights": model.add("weights", weights) if (weights != 1).any() else None,
    }
    return model.question(
        "survfit",
        options,
        defaults={"conf_type": "log-log", **({"robust": False} if np.any(weights % 1) else {})},
        definitions=["median-at-start", "band-ends-at-zero"],
    )


def _write_logrank(script: Script, formula: str, rho: float | None = None) -> None:
    model = Formula(script, formula, specials=("strata",))
    if model.special("strata"):
        script.refuse("strata()")
    _, time, status = model.survival()
    weights = {"weightings": "fleming-harrington", "p": rho, "q": 0} if rho else {}
    groups = group_numbers(group_columns(model))
    test = call("multivariate_logrank_test", column(time), groups, column(status), **weights)
    script.add("from lifelines.statistics import multivariate_logrank_test", f"result = {test}")


def _read_logrank(test: Any, given: Given) -> Reading:
    if not hasattr(test, "t_0") or np.size(test.p_value) != 1:
        given.refuse("this object", "the result of logrank_test or multivariate_logrank_test")
    return Reading(
        {"statistic": test.test_statistic, "df": test.degrees_of_freedom, "p": test.p_value}
    )


def _multivariate_logrank_test(
    result: Any,
    event_durations: Any,
    groups: Any,
    event_observed: Any = None,
    weights: Any = None,
    t_0: float = -1,
    weightings: str | None = None,
    p: float | None = None,
    q: float | None = None,
    alpha: float | None = None,
    test_name: str | None = None,
) -> Question:
    """``alpha`` and ``test_name`` are only printed."""
    if weightings is not None and (weightings != "fleming-harrington" or q):
        raise Unsupported("R's survdiff has only Fleming-Harrington weights with q=0.")
    model = follow_up(event_durations, event_observed)
    if t_0 != -1:
        time, status = model.data.columns
        model.data[status] = model.data[status].mask(model.data[time] > t_0, 0)
        model.notes.append(f"Events after t_0={t_0:g} were censored for R.")
    model.add_term("{}", name_of(groups, "group"), np.ravel(groups))
    counts = np.ones(1) if weights is None else np.asarray(weights, dtype=float)
    if np.any(counts % 1):
        raise Unsupported("R's survdiff takes no weights, and these are not counts.")
    if np.any(counts != 1):
        model.data = model.data.loc[model.data.index.repeat(counts)].reset_index(drop=True)
        model.notes.append("Each row was repeated for R as often as its weight.")
    return model.question("logrank", {"rho": float(p) if weightings and p else None})


def _logrank_test(
    result: Any,
    durations_A: Any,
    durations_B: Any,
    event_observed_A: Any = None,
    event_observed_B: Any = None,
    weights_A: Any = None,
    weights_B: Any = None,
    t_0: float = -1,
    weightings: str | None = None,
    p: float | None = None,
    q: float | None = None,
    alpha: float | None = None,
) -> Question:
    sizes = np.size(durations_A), np.size(durations_B)

    def joined(*samples: Any) -> Any:
        pairs = zip(samples, sizes, strict=True)
        return np.concatenate([np.ones(n) if x is None else np.ravel(x) for x, n in pairs])

    return _multivariate_logrank_test(
        result,
        joined(durations_A, durations_B),
        np.repeat(["A", "B"], sizes),
        joined(event_observed_A, event_observed_B),
        joined(weights_A, weights_B),
        t_0,
        weightings,
        p,
        q,
    )


ENTRIES = (
    Entry(
        "survfit",
        write=_write_survfit,
        read=_read_survfit,
        classes=("KaplanMeierFitter",),
        describe=_describe_survfit,
    ),
    Entry(
        "logrank",
        write=_write_logrank,
        read=_read_logrank,
        classes=("StatisticalResult",),
        calls={
            "lifelines.statistics:logrank_test": _logrank_test,
            "lifelines.statistics:multivariate_logrank_test": _multivariate_logrank_test,
        },
    ),
)
