"""statsmodels' generalised linear models."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ....methods.core.robust import Cluster, Errors, Vcov
from ...adapter import Entry, Given, Reading
from ...formulas import Formula
from ...script import Script, call, literal
from ..families import CONTINUOUS, FAMILIES, LINKS, RATIOS, describe_glm, family_and_link, is_quasi
from ..fits import estimates, fit_reading, fitted_means, intervals, likelihood, term_labels
from ..inference import fit_arguments
from ..scripts import write_glm


def _write(
    script: Script,
    formula: str,
    family: str = "gaussian",
    link: str | None = None,
    theta: float | None = None,
    dispersion: float | str | None = None,
    weights: str | None = None,
    vcov: Vcov | None = None,
    cluster: Cluster | None = None,
    lag: int | None = None,
    prewhite: bool | None = None,
    adjust: bool | None = None,
    wald_test: str | None = None,
) -> None:
    model, kind = Formula(script, formula, also=[weights]), family.removeprefix("quasi")
    response = model.binomial_response() if kind == "binomial" else None
    written = call(
        FAMILIES[kind], link and f"sm.families.links.{LINKS[link]}()", alpha=theta and 1 / theta
    )
    fitting = fit_arguments(script, Errors(vcov, cluster, lag, prewhite, adjust), wald_test)
    if dispersion is not None:
        fitting.append(f"scale={literal('dev' if dispersion == 'deviance' else float(dispersion))}")
    elif kind != family:
        fitting.append("scale='X2'")
    write_glm(model, model.whole(response), written, weights, fitting)


def _read(fit: Any, given: Given) -> Reading:
    family, link = family_and_link(getattr(fit, "model", None))
    if family is None:
        given.refuse(f"this {type(fit).__name__}", "a fitted GLM of one of glm's families")
    labels, said = term_labels(fit, given)
    values = estimates(fit, labels) | fitted_means(fit) | {"n": len(fit.model.endog)}
    if "se" not in values:
        return fit_reading(fit, values, said)
    values |= intervals(fit, labels, ratio=RATIOS.get(str(link)))
    values |= {
        "statistic": pd.Series(np.asarray(fit.tvalues), labels),
        "dispersion": float(fit.scale),
    }
    if hasattr(fit, "deviance"):
        values["deviance"] = fit.deviance
    if np.all(getattr(fit.model, "iweights", 1)) and np.all(
        getattr(fit.model, "freq_weights", 1) == 1
    ):
        values["df_residual"] = fit.df_resid
    quasi = str(given.options.get("family")).startswith("quasi")
    if family not in CONTINUOUS and (quasi or is_quasi(fit)):
        said += ("A quasi family has no likelihood, so llf and its criteria were not read.",)
    else:
        values |= likelihood(fit)
    return fit_reading(fit, values, said)


ENTRIES = (Entry("glm", _write, _read, ("GLM",), partial(describe_glm, aliased=True)),)
