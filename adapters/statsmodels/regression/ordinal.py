"""statsmodels' ordered logit and probit."""

from collections import OrderedDict
from contextlib import suppress
from copy import copy
from dataclasses import replace
from itertools import pairwise
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from ....methods.core.rtypes.columns import quote_name
from ...adapter import Entry, Given, Question, Reading, Unsupported, is_a
from ...formulas import Formula
from ...layouts import spelled
from ...model_data import require_full_rank
from ...script import Script, call, keyword, literal
from ..design import model_data
from ..fits import estimates, fit_reading, intervals, require_model, term_labels
from ..inference import require_model_errors

_LINKS = {"logistic": "logit", "norm": "probit", "gumbel_l": "cloglog", "gumbel_r": "loglog"}
_STEPS = "The thresholds and their errors were converted from the logarithms of their steps."
_FIXES = {"python-stopped-early": 'refit with fit(method="bfgs", gtol=1e-8).'}


def _write(script: Script, formula: str, link: str | None = None) -> None:
    model = Formula(script, formula)
    response, values = model.value(model.response), model.frame.response
    if values is not None and isinstance(values.dtype, pd.CategoricalDtype):
        response = f"{response}.cat.remove_unused_categories().cat.as_ordered()"
    distribution = link and literal(link)
    if link in ("cloglog", "loglog"):
        script.add("from scipy import stats")
        distribution = f"stats.{next(name for name in _LINKS if _LINKS[name] == link)}"
    made = call(
        "OrderedModel",
        response,
        f"{model.matrix()}.drop(columns='Intercept')",
        keyword("offset", model.offset()),
        keyword("distr", distribution),
    )
    script.conversions.append("It was fitted by BFGS, as in statsmodels' manual.")
    script.add(
        "from statsmodels.miscmodels.ordinal_model import OrderedModel",
        f"result = {made}.fit(method='bfgs', disp=0)",
    )


def _link(model: Any) -> str | None:
    from scipy import stats

    name = getattr(model.distr, "name", "")
    return _LINKS.get(name) if type(model.distr) is type(getattr(stats, name, None)) else None


def _read(fit: Any, given: Given) -> Reading:
    model = require_model(fit, given, "OrderedModel")
    labels, said = term_labels(fit, given)
    levels, slopes = spelled(model.labels), len(labels)
    cuts, params = [f"{a}|{b}" for a, b in pairwise(levels)], np.asarray(fit.params)
    values = estimates(fit, labels)
    values |= intervals(fit, labels, ratio="odds_ratio" if _link(model) == "logit" else None)
    values |= {
        "n": len(model.endog),
        "thresholds": pd.Series(model.transform_threshold_params(params)[1:-1], cuts),
        "fitted": pd.DataFrame(model.predict(params), model.data.row_labels, levels),
        "loglik": fit.llf,
        "df": len(params),
        "aic": fit.aic,
        "bic": fit.bic,
    }
    with suppress(ValueError):  # A singular Hessian leaves no covariance.
        covariance = np.asarray(fit.cov_params())[slopes:, slopes:]
        jacobian = np.tri(len(cuts)) * np.exp([0, *params[slopes + 1 :]])
        variances = np.diag(jacobian @ covariance @ jacobian.T)
        values["se_thresholds"] = pd.Series(variances, cuts) ** 0.5
        values["statistic"] = pd.Series(np.asarray(fit.tvalues)[:slopes], labels)
    return fit_reading(fit, values, (*said, _STEPS), _FIXES)


def _with_intercept(model: Any) -> Any:
    """R's formula has an intercept, which polr drops, and by which it codes the factors."""
    import patsy

    whole, data = copy(model), model.data
    whole.exog = np.column_stack([np.ones(len(model.endog)), model.exog])
    whole.data = SimpleNamespace(xnames=["const", *data.xnames], row_labels=data.row_labels)
    design: Any = getattr(data, "model_spec", None) or getattr(data, "design_info", None)
    if is_a(design, "DesignInfo"):
        codings = OrderedDict({patsy.INTERCEPT: [patsy.SubtermInfo([], {}, 1)]})
        codings |= design.term_codings
        columns = ["Intercept", *(x for x in design.column_names if x != "Intercept")]
        whole.data.model_spec = patsy.DesignInfo(columns, design.factor_infos, codings)
        whole.data.frame = data.frame
        whole.data.missing_row_idx = getattr(data, "missing_row_idx", [])
    return whole


def _describe(fit: Any) -> Question:
    model = getattr(fit, "model", None)
    if type(model).__name__ != "OrderedModel" or model is None or model.exog is None:
        raise Unsupported("polr is asked for a plain OrderedModel, fitted, with predictors.")
    if (link := _link(model)) is None:
        raise Unsupported("R is asked for the logistic, normal and Gumbel distributions only.")
    if len(np.unique(model.endog)) != len(model.labels):
        raise Unsupported("its response has a category with no rows. Remove that category.")
    require_model_errors(fit, "ordinal")
    whole = _with_intercept(model)
    require_full_rank(whole.exog)
    found = model_data(whole, response=False)
    response = pd.Categorical.from_codes(model.endog, spelled(model.labels), ordered=True)
    found.response = quote_name(found.add(str(model.endog_names), response))
    found.labels, found.forgot_intercept = found.labels[1:], False
    if link == "probit":
        return replace(found.question("ordinal"), defaults={"link": link})
    return found.question("ordinal", {"link": link})


ENTRIES = (Entry("ordinal", _write, _read, ("OrderedModel",), _describe),)
