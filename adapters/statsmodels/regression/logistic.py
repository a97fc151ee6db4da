"""Regression models in statsmodels."""

import re
from typing import Any

import numpy as np
import pandas as pd

from ...adapter import Entry, Given, Reading
from ...formulas import Formula
from ...script import Script, call
from ..fits import (
    ENDS,
    estimates,
    fit_reading,
    fitted_means,
    likelihood,
    require_model,
    term_labels,
)
from ..scripts import SM, write_discrete, write_glm


def _read_logistic(fit: Any, given: Given) -> Reading:
    require_model(fit, given, "Logit", "Probit", "Binomial")
    labels, said = term_labels(fit, given)
    values = estimates(fit, labels) | likelihood(fit) | fitted_means(fit)
    if "se" in values:
        values["wald_ci"] = pd.DataFrame(np.asarray(fit.conf_int()), labels, ENDS)
    if hasattr(fit, "deviance"):
        values["deviance"] = fit.deviance
    return fit_reading(fit, values, said)


def _read_multinom(fit: Any, given: Given) -> Reading:
    model = require_model(fit, given, "MNLogit")
    labels, said = term_labels(fit, given)
    names = [str(model._ynames_map[j]) for j in range(model.J)]
    # A formula spells a class as y[a], and a numeric response's as a float.
    classes = [re.sub(r"^.*?\[(.*)\]$|^(-?\d+)\.0$", r"\1\2", name) for name in names]
    tables = {"coef": fit.params, "se": fit.bse, "p": fit.pvalues}
    values = {
        name: pd.DataFrame(np.asarray(table).T, classes[1:], labels)
        for name, table in tables.items()
    }
    values["fitted"] = pd.DataFrame(np.asarray(fit.predict()), model.data.row_labels, classes)
    turned = "The tables of coefficients were transposed, to have a row for each class."
    return fit_reading(fit, values | likelihood(fit), (*said, turned))


_LINKS = {
    "logit": "Logit",
    "probit": "Probit",
    "cloglog": "CLogLog",
    "cauchit": "Cauchy",
    "log": "Log",
}


def _write_logistic(
    script: Script, formula: str, link: str = "logit", weights: str | None = None
) -> None:
    model = Formula(script, formula, also=[weights])
    grouped = model.response.calls("cbind")
    response = " + ".join(map(model.name, model.response.children)) if grouped else model.events()
    if link in ("logit", "probit") and not (grouped or weights):
        write_discrete(model, link, model.whole(response))
    else:
        family = f"Binomial(sm.families.links.{script.choose('link', link, _LINKS)}())"
        write_glm(model, model.whole(response), family, weights)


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
    Entry("logistic", write=_write_logistic, read=_read_logistic),
    Entry("multinom", write=_write_multinom, read=_read_multinom),
    Entry("vif", write=_write_vif),
)
