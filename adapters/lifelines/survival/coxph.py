"""Survival models in lifelines."""

from typing import Any

import numpy as np
import pandas as pd

from ...adapter import Entry, Given, Reading, is_a
from ...columns import column_labels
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
    table = test.summary[["test_statistic", "p"]].set_axis(["chisq", "p"], axis=1)
    return {"zph": table.set_axis(column_labels(given, list(table.index))[0])}


ENTRIES = (Entry("coxph", write=_write_coxph, read=_read),)
