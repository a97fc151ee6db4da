"""Regression models in statsmodels."""

import re
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from ....methods.core.robust import Cluster, Errors, Vcov
from ....methods.core.rtypes.columns import quote_name
from ...adapter import Entry, Given, Question, Reading, Unsupported
from ...formulas import Formula
from ...script import Script, call
from ..design import regression_data
from ..families import LINKS, describe_glm, family_and_link
from ..fits import (
    ENDS,
    estimates,
    fit_reading,
    fitted_means,
    intervals,
    likelihood,
    require_model,
    term_labels,
)
from ..inference import fit_arguments, require_model_errors
from ..scripts import SM, write_discrete, write_glm


def _read_logistic(fit: Any, given: Given) -> Reading:
    require_model(fit, given, "Logit", "Probit", "Binomial")
    labels, said = term_labels(fit, given)
    values = estimates(fit, labels) | likelihood(fit) | fitted_means(fit)
    logit = family_and_link(fit.model)[1] == "logit"
    if published := intervals(fit, labels, ratio="odds_ratio" if logit else None):
        values["wald_ci"] = published["conf_int"]
    # A stated question means R's profile intervals by these names, unless its errors are robust.
    if given.labels is not None or given.options.get("vcov"):
        values |= published
    if hasattr(fit, "deviance"):
        values["deviance"] = fit.deviance
    return fit_reading(fit, values, said)


def _classes(model: Any) -> list[str]:
    names = [str(model._ynames_map[j]) for j in range(model.J)]
    # A formula spells a class as y[a], and a numeric response's as a float.
    return [re.sub(r"^.*?\[(.*)\]$|^(-?\d+)\.0$", r"\1\2", name) for name in names]


def _read_multinom(fit: Any, given: Given) -> Reading:
    model = require_model(fit, given, "MNLogit")
    labels, said = term_labels(fit, given)
    classes = _classes(model)
    values = {}
    for name, attribute in (("coef", "params"), ("se", "bse"), ("p", "pvalues")):
        with suppress(ValueError):
            values[name] = pd.DataFrame(np.asarray(getattr(fit, attribute)).T, classes[1:], labels)
    # Only a question that was taken from the fit has settled R's names for the terms.
    if given.labels is not None and "se" in values:
        rows = [f"{each}:{label}" for each in classes[1:] for label in labels]
        ends = pd.DataFrame(np.asarray(fit.conf_int()).reshape(-1, 2), rows, ENDS)
        with np.errstate(over="ignore"):
            values |= {"odds_ratio": np.exp(values["coef"]), "odds_ratio_ci": np.exp(ends)}
    values["fitted"] = pd.DataFrame(np.asarray(fit.predict()), model.data.row_labels, classes)
    turned = "The tables of coefficients were transposed, to have a row for each class."
    has_offset = getattr(model, "offset", None) is not None
    fixes = {"default-option": "drop the offset, which MNLogit ignores."} if has_offset else {}
    return fit_reading(fit, values | likelihood(fit), (*said, turned), fixes)


def _write_logistic(
    script: Script,
    formula: str,
    link: str = "logit",
    weights: str | None = None,
    vcov: Vcov | None = None,
    cluster: Cluster | None = None,
    lag: int | None = None,
    prewhite: bool | None = None,
    adjust: bool | None = None,
) -> None:
    model = Formula(script, formula, also=[weights])
    written = model.whole(model.binomial_response())
    fitting = fit_arguments(script, Errors(vcov, cluster, lag, prewhite, adjust))
    if link in ("logit", "probit") and not (model.response.calls("cbind") or weights):
        write_discrete(model, link, written, fitting)
    else:
        family = f"Binomial(sm.families.links.{LINKS[link]}())"
        write_glm(model, written, family, weights, fitting)


def _describe_multinom(fit: Any) -> Question:
    model = fit.model
    if type(model).__name__ != "MNLogit":
        raise Unsupported(f"multinom cannot be asked for a {type(model).__name__} model.")
    require_model_errors(fit, "multinom")
    found, name = regression_data(fit, response=False), model.endog_names
    classes = pd.Categorical.from_codes(model.endog.astype(int), _classes(model))
    found.response = quote_name(found.add(name if isinstance(name, str) else "y", classes))
    return found.question("multinom")


def _write_multinom(script: Script, formula: str) -> None:
    model = Formula(script, formula)
    model.no_offset()
    fit = call("sm.MNLogit", model.value(model.response), model.matrix())
    script.add(SM, f"result = {fit}.fit(disp=0)")


def _write_vif(script: Script, formula: str, family: str | None = None) -> None:
    """It looks at the predictors alone, whatever the family."""
    model = Formula(script, formula)
    design = model.frame.design
    if len(design.names) - design.intercept != len(design.terms):
        script.refuse("a term of several columns", "It has no generalised inflation factor.")
    script.add(
        "import pandas as pd",
        "from statsmodels.stats.outliers_influence import variance_inflation_factor",
        f"X = {model.matrix()}",
        "terms = {name: at.start for name, at in X.design_info.term_name_slices.items()}",
        "factors = {name: variance_inflation_factor(X.values, j) for name, j in terms.items() "
        "if name != 'Intercept'}",
        "result = {'vif': pd.Series(factors)}",
    )


ENTRIES = (
    Entry(
        "logistic",
        write=_write_logistic,
        read=_read_logistic,
        classes=("Logit", "Probit"),
        describe=describe_glm,
    ),
    Entry(
        "multinom",
        write=_write_multinom,
        read=_read_multinom,
        classes=("MNLogit",),
        describe=_describe_multinom,
    ),
    Entry("vif", write=_write_vif),
)
