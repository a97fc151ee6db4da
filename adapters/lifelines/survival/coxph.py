"""Cox regression in lifelines."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...adapter import Entry, Given, Question, Reading, Unsupported, is_a
from ...columns import column_labels
from ...follow_up import follow_up, hazard_predictors
from ...formulas import Formula
from ...script import Script, call

_FIXES = {
    "penalty": "leave out penalizer.",
    "python-stopped-early": 'pass fit_options={"precision": 1e-12, "r_precision": 1e-16} to fit.',
}


def _write_coxph(
    script: Script,
    formula: str,
    robust: bool | None = None,
    weights: str | None = None,
    cluster: str | None = None,
    transform: str | None = None,
    basehaz_centered: bool | None = None,
) -> None:
    model = Formula(script, formula, also=[weights, cluster], specials=("strata", "cluster"))
    model.no_offset()
    entry, time, status = model.survival()
    fit = call(
        "CoxPHFitter().fit",
        "data",
        duration_col=time,
        event_col=status,
        formula=model.right(),
        entry_col=entry,
        strata=model.special("strata") or None,
        weights_col=weights,
        cluster_col=next(filter(None, [cluster, *model.special("cluster")]), None),
        robust=robust,
    )
    script.add("from lifelines import CoxPHFitter", f"result = {fit}")
    if transform:
        test = call("proportional_hazard_test", "result", "data", time_transform=transform)
        script.add(
            "from lifelines.statistics import proportional_hazard_test",
            f"result = [result, {test}]",
        )


def _read(result: Any, given: Given) -> Reading:
    if is_a(result, "StatisticalResult"):
        return Reading(_proportionality(result, given))
    fit, *tests = result if isinstance(result, list) else [result]
    given.require(fit, "CoxPHFitter", "CoxTimeVaryingFitter")
    if not hasattr(fit, "params_"):
        given.refuse("a fitter that is not fitted", "what its .fit() returns")
    if getattr(fit, "baseline_estimation_method", "breslow") != "breslow":
        given.refuse("a fit with a parametric baseline hazard", "one with the default baseline")
    labels, said = column_labels(given, list(fit.params_.index))
    table = fit.summary.set_axis(labels)
    values = {
        "n": len(fit.event_observed),
        "n_events": fit.event_observed.sum(),
        "coef": table["coef"],
        "se": table["se(coef)"],
        "p": table["p"],
        "loglik": fit.log_likelihood_,
        "aic": fit.AIC_partial_,
        "hazard_ratio": table["exp(coef)"],
    }
    if fit.alpha == 0.05:
        ends = table[["exp(coef) lower 95%", "exp(coef) upper 95%"]]
        values["hazard_ratio_ci"] = ends.set_axis(["2.5 %", "97.5 %"], axis=1)
    if is_a(fit, "CoxPHFitter"):
        values["concordance"] = fit.concordance_index_
    # Its baseline is defined otherwise than R's, which matters only to a case that asks for it.
    if "basehaz_centered" in given.options and not fit.strata:
        baseline = fit.baseline_cumulative_hazard_.iloc[:, 0]
        values["baseline_hazard"] = pd.DataFrame({"hazard": baseline.array, "time": baseline.index})
    for test in tests:
        values |= _proportionality(test, given)
    return Reading(values, conversions=said, penalised=bool(np.any(fit.penalizer)), fixes=_FIXES)


def _proportionality(test: Any, given: Given) -> dict[str, Any]:
    if (
        getattr(test, "test_name", "") != "proportional_hazard_test"
        or test.summary.index.nlevels > 1
    ):
        given.refuse("this test", "the result of proportional_hazard_test with one time_transform")
    # Its summary is sorted by name, and a question's labels are in the model's order.
    table = test.summary.loc[test.name, ["test_statistic", "p"]].set_axis(["chisq", "p"], axis=1)
    return {"zph": table.set_axis(column_labels(given, list(table.index))[0])}


def _question(fit: Any, df: pd.DataFrame, entry: str | None, time: str) -> Question:
    import patsy

    if getattr(fit, "baseline_estimation_method", "breslow") != "breslow":
        raise Unsupported("coxph has no parametric baseline hazard.")
    if np.any(fit.penalizer):
        raise Unsupported("R cannot be asked for lifelines' penalizer.")
    design = None
    with suppress(patsy.PatsyError):
        scope = patsy.EvalEnvironment([{"np": np}])
        design = fit.formula and patsy.dmatrix(fit.formula, df, scope).design_info
    matrix = fit.regressors.transform_df(df)["beta_"][fit.params_.index]
    model = hazard_predictors(design, df, np.ones(len(df), dtype=bool), matrix)
    if not fit.formula:
        model.notes.clear()  # Each column is its own term, so there is no coding to check.
    follow_up(df[time], df.get(fit.event_col), df.get(entry), model)
    for name in np.ravel(fit.strata or []):
        # Its test of proportional hazards depends on the strata's order, which is pandas'.
        values = df[name] if df[name].dtype.kind in "biuf" else df[name].astype("category")
        model.add_term("strata({})", str(name), values)
    columns = {"weights": fit.weights_col, "cluster": getattr(fit, "cluster_col", None)}
    options: dict[str, Any] = {
        option: model.add(str(name), df[name]) for option, name in columns.items() if name
    }
    fractional = "cluster" not in options and np.any(np.asarray(fit.weights) % 1)
    options["robust"] = True if fit.robust else None
    return model.question("coxph", options, defaults={"robust": False} if fractional else {})


def _fit(
    result: Any,
    df: pd.DataFrame,
    duration_col: Any = None,
    event_col: Any = None,
    strata: Any = None,
    weights_col: Any = None,
    cluster_col: Any = None,
    entry_col: Any = None,
    formula: Any = None,
    robust: Any = None,
    show_progress: Any = None,
    initial_point: Any = None,
    batch_mode: Any = None,
    timeline: Any = None,
    fit_options: Any = None,
) -> Question:
    """The fitter keeps every argument that bears on the answer, but for the data."""
    return _question(result, df, entry_col, duration_col)


def _fit_time_varying(
    result: Any,
    df: pd.DataFrame,
    start_col: str = "start",
    stop_col: str = "stop",
    event_col: Any = None,
    id_col: Any = None,
    strata: Any = None,
    weights_col: Any = None,
    formula: Any = None,
    show_progress: Any = None,
    initial_point: Any = None,
    fit_options: Any = None,
) -> Question:
    return _question(result, df, start_col, stop_col)


def _proportional_hazard_test(
    result: Any, fitted_cox_model: Any, training_df: pd.DataFrame, time_transform: Any = None
) -> Question:
    fit = fitted_cox_model
    if time_transform not in (None, "rank", "km", "identity", "log"):
        raise Unsupported("cox.zph takes one of rank, km, identity and log as the scale of time.")
    question = _question(fit, training_df, fit.entry_col, fit.duration_col)
    return replace(
        question,
        options={**question.options, "transform": time_transform},
        defaults={**question.defaults, "transform": "rank"},
        definitions=[] if fit.weights_col else ["lifelines-zph"],
    )


ENTRIES = (
    Entry(
        "coxph",
        write=_write_coxph,
        read=_read,
        classes=("CoxPHFitter", "CoxTimeVaryingFitter"),
        calls={
            "lifelines:CoxPHFitter.fit": _fit,
            "lifelines:CoxTimeVaryingFitter.fit": _fit_time_varying,
            "lifelines.statistics:proportional_hazard_test": _proportional_hazard_test,
        },
    ),
)
