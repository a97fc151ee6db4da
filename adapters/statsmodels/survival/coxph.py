"""Cox regression in statsmodels."""

from typing import Any

import numpy as np
import pandas as pd

from ...adapter import Entry, Given, Question, Reading, Unsupported
from ...follow_up import follow_up, hazard_predictors
from ...formulas import Formula
from ...script import Script, call, column, keyword
from ..fits import ENDS, estimates, fit_reading, require_model, term_labels
from ..scripts import SMF


def _read_coxph(fit: Any, given: Given) -> Reading:
    model = require_model(fit, given, "PHReg")
    labels, said = term_labels(fit, given)
    values = estimates(fit, labels)
    values |= {
        "n": len(model.endog),
        "n_events": np.sum(model.status == 1),
        "loglik": model.loglike(fit.params),
        "hazard_ratio": np.exp(values["coef"]),
    }
    if "se" in values:
        values["hazard_ratio_ci"] = pd.DataFrame(np.exp(np.asarray(fit.conf_int())), labels, ENDS)
    # Where R too was asked for Breslow's method, a difference over ties has another fix.
    unlike = model.ties == "breslow" != given.options.get("ties")
    fixes = {"ties": 'pass ties="efron" to PHReg.'} if unlike else {}
    return fit_reading(fit, values, said, fixes)


def _write_coxph(
    script: Script, formula: str, ties: str | None = None, cluster: str | None = None
) -> None:
    model = Formula(script, formula, also=[cluster], specials=("strata", "cluster"))
    entry, time, status = model.survival()
    strata, clusters = model.special("strata"), [cluster, *model.special("cluster")]
    fit = call(
        "smf.phreg",
        model.whole(time),
        "data",
        keyword("status", column(status)),
        keyword("entry", column(entry)),
        f"strata={call('data.groupby', by=strata)}.ngroup()" if strata else None,
        keyword("offset", model.offset()),
        ties=ties and script.choose("ties", ties, {"efron": "efron", "breslow": "breslow"}),
    )
    groups = keyword("groups", column(next(filter(None, clusters), None)))
    script.add(SMF, f"result = {fit}.{call('fit', groups)}")


def _describe(fit: Any) -> Question:
    model, data = fit.model, fit.model.data
    if not hasattr(fit, "cov_params"):
        raise Unsupported("coxph has no lasso or elastic net.")
    frame = pd.DataFrame(getattr(data, "frame", None))
    used = np.ones(len(frame), dtype=bool)
    if len(frame) > len(model.endog):
        used[getattr(data, "missing_row_idx", [])] = False
    design = getattr(data, "model_spec", None) or getattr(data, "design_info", None)
    matrix = pd.DataFrame(model.exog, data.row_labels, model.exog_names)
    found = hazard_predictors(design if used.sum() == len(matrix) else None, frame, used, matrix)
    time = pd.Series(model.endog, name=model.endog_names)
    follow_up(time, model.status, model.entry, found)
    if model.strata is not None:
        found.add_term("strata({})", "stratum", model.strata)
    if model.offset is not None:
        found.add_term("offset({})", "offset", model.offset)
    options = {
        "ties": "efron" if model.ties == "efron" else None,
        "cluster": None if model.groups is None else found.add("group", model.groups),
    }
    return found.question("coxph", options, defaults={"ties": "breslow"})


ENTRIES = (
    Entry("coxph", write=_write_coxph, read=_read_coxph, classes=("PHReg",), describe=_describe),
)
