"""statsmodels' generalised estimating equations."""

from typing import Any

import numpy as np
import pandas as pd

from ...adapter import Entry, Given, Question, Reading, Unsupported, is_a
from ...formulas import Formula
from ...script import Script, call, column, keyword
from ..design import model_data
from ..fits import ENDS, estimates, fit_reading, term_labels
from ..scripts import SM, SMF
from .groups import add_groups

_FAMILIES = {"gaussian": "Gaussian", "binomial": "Binomial", "poisson": "Poisson", "Gamma": "Gamma"}
_LINKS = {
    "identity": "Identity",
    "logit": "Logit",
    "probit": "Probit",
    "cloglog": "CLogLog",
    "log": "Log",
    "inverse": "InversePower",
}
_USUAL_LINKS = {"gaussian": "identity", "binomial": "logit", "poisson": "log", "Gamma": "inverse"}
_STRUCTURES = {
    "independence": "Independence",
    "exchangeable": "Exchangeable",
    "ar1": "Autoregressive",
}
_RATIOS = {("Binomial", "logit"): "odds_ratio", ("Poisson", "log"): "rate_ratio"}


def _write(
    script: Script,
    formula: str,
    id: str,
    family: str = "gaussian",
    link: str | None = None,
    corstr: str | None = None,
    weights: str | None = None,
) -> None:
    model = Formula(script, formula, also=[id, weights])
    linked = f"sm.families.links.{_LINKS[link]}()" if link else ""
    structure = corstr and script.choose("corstr", corstr, _STRUCTURES)
    fit = call(
        "smf.gee",
        model.whole(model.events() if family == "binomial" else None),
        column(id),
        "data",
        f"family=sm.families.{_FAMILIES[family]}({linked})",
        keyword("cov_struct", structure and f"sm.cov_struct.{structure}()"),
        keyword("offset", model.offset()),
        keyword("weights", column(weights)),
    )
    script.add(SM, SMF, f"result = {fit}.fit()")


def _in_r(thing: object, spellings: dict[str, str]) -> str | None:
    """Only the class itself counts: Probit is a subclass of Logit, and a user's may do anything."""
    kind = type(thing).__name__.lower().replace("_", "")
    return next((name for name, own in spellings.items() if own.lower() == kind), None)


def _has_unit_scale(model: Any) -> bool:
    return model.scaletype is None and is_a(model.family, "Binomial", "Poisson")


def _read(fit: Any, given: Given) -> Reading:
    model = getattr(fit, "model", None)
    if model is None or not is_a(model, "GEE"):
        given.refuse(f"a {type(model or fit).__name__}", "a fitted GEE model")
    labels, said = term_labels(fit, given)
    values = estimates(fit, labels) | {
        "n": len(model.endog),
        "n_clusters": model.num_group,
        "conf_int": pd.DataFrame(np.asarray(fit.conf_int()), labels, ENDS),
        "fitted": pd.Series(np.asarray(fit.fittedvalues), model.data.row_labels),
    }
    if ratio := _RATIOS.get((type(model.family).__name__, _in_r(model.family.link, _LINKS) or "")):
        values |= {ratio: np.exp(values["coef"]), f"{ratio}_ci": np.exp(values["conf_int"])}
    if not _has_unit_scale(model):
        values["scale"] = float(fit.scale)
    if is_a(fit.cov_struct, "Exchangeable", "Autoregressive"):
        values["correlation"] = float(fit.cov_struct.dep_params)
    return fit_reading(fit, values, said)


def _describe(fit: Any) -> Question:
    model, structure = fit.model, fit.cov_struct
    family, link = _in_r(model.family, _FAMILIES), _in_r(model.family.link, _LINKS)
    corstr = _in_r(structure, _STRUCTURES)
    lacking = {
        f"the model {type(model).__name__}": type(model).__name__ != "GEE",
        f"the family {type(model.family).__name__}": family is None,
        f"the link {type(model.family.link).__name__}": link is None,
        f"statsmodels' working correlation {type(structure).__name__}": corstr is None,
        "a working correlation that is held fixed": not model.update_dep
        and corstr != "independence",
        "statsmodels' weights with a working correlation": model.weights is not None
        and corstr != "independence",
        "constraints": model.constraint is not None,
        "a penalty": not hasattr(fit, "cov_robust"),
        "bias-reduced errors": getattr(fit, "cov_type", "") == "bias_reduced",
        "a given scale": isinstance(getattr(model, "scaletype", None), float)
        or getattr(model, "scaling_factor", 1) != 1,
        "a response of two columns": np.ndim(model.data.endog) > 1,
    }
    if reason := next((what for what, found in lacking.items() if found), None):
        raise Unsupported(f"geeglm cannot be asked for {reason}.")
    found = model_data(model)
    options = {
        "id": add_groups(found, model),
        "family": family,
        "link": None if link == _USUAL_LINKS[str(family)] else link,
        "corstr": corstr,
        "weights": None if model.weights is None else found.add("weights", model.weights),
    }
    definitions = _estimators(model, corstr)
    if fit.cov_type == "naive":
        definitions.append("naive-unit" if _has_unit_scale(model) else "naive")
    return found.question("gee", options, definitions=definitions)


def _estimators(model: Any, corstr: str | None) -> list[str]:
    if model.ddof_scale == 0 and corstr != "ar1":
        return []
    if model.ddof_scale != model.exog.shape[1]:
        raise Unsupported(f"geeglm cannot be asked for ddof_scale={model.ddof_scale}.")
    if corstr != "ar1":
        return [] if corstr == "independence" and _has_unit_scale(model) else ["corrected"]
    if model.cov_struct.grid:
        return ["lag-one"]
    sizes = np.array([len(times) for times in model.time_li])
    lags = np.concatenate([np.tril_indices(size, -1) for size in sizes], axis=1)
    if not np.array_equal(model.cov_struct.designx, lags[0] - lags[1]):
        raise Unsupported("geeglm's autocorrelation needs rows that are one unit of time apart.")
    return ["least-squares"]


ENTRIES = (Entry("gee", write=_write, read=_read, classes=("GEE",), describe=_describe),)
