"""Survival models in statsmodels."""

from typing import Any

import numpy as np
import pandas as pd

from ...adapter import Entry, Given, Reading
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
        "n_events": np.sum(model.status),
        "loglik": model.loglike(fit.params),
        "hazard_ratio": np.exp(values["coef"]),
    }
    if "se" in values:
        values["hazard_ratio_ci"] = pd.DataFrame(np.exp(np.asarray(fit.conf_int())), labels, ENDS)
    fixes = {"ties": 'pass ties="efron" to PHReg.'} if model.ties == "breslow" else {}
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


ENTRIES = (Entry("coxph", write=_write_coxph, read=_read_coxph),)
