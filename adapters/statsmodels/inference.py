"""How statsmodels tests coefficients: ``cov_type`` and ``use_t``, written and described."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...methods.core.robust import Errors
from ..adapter import Unsupported, is_a
from ..model_data import ModelData
from ..script import Script, column, literal


@dataclass
class Asked:
    """Options for R, and the names of the conventions that statsmodels documents as its own."""

    options: dict[str, Any] = field(default_factory=dict)
    definitions: list[str] = field(default_factory=list)


def fit_arguments(script: Script, errors: Errors, wald_test: str | None = None) -> list[str]:
    """Write the arguments of ``fit`` that ask for these errors."""
    kind, keywords = errors.vcov, {}
    if errors.prewhite:
        script.refuse("prewhite = true", "It cannot prewhiten.")
    if kind == "HAC":
        keywords["maxlags"] = literal(errors.lag)
    elif errors.cluster_columns:
        if (kind, errors.adjust is False) in (("HC0", False), ("HC1", True)):
            script.refuse("one of the two small-sample factors without the other")
        codes = [f"{column(name)}.factorize()[0]" for name in errors.cluster_columns]
        kind, keywords["groups"] = "cluster", f"[{', '.join(codes)}]" if codes[1:] else codes[0]
    if errors.adjust is not None:
        keywords["use_correction"] = literal(errors.adjust)
    listed = ", ".join(f"{name!r}: {code}" for name, code in keywords.items())
    return [
        *[f"cov_type={literal(kind)}"] * bool(kind),
        *[f"cov_kwds={{{listed}}}"] * bool(keywords),
        *[f"use_t={wald_test == 't'}"] * bool(wald_test),
    ]


def is_robust(fit: Any) -> bool:
    return str(getattr(fit, "cov_type", "nonrobust")).lower() not in ("nonrobust", "eim", "oim")


def require_model_errors(fit: Any, method: str) -> None:
    if is_robust(fit) or getattr(fit, "use_t", False):
        raise Unsupported(f"rparity checks only the model's own errors and z tests of {method}.")


def describe_errors(fit: Any, found: ModelData, *, t_in_r: bool = False) -> Asked:
    """Return what a fit asked of its errors. ``t_in_r`` says that R's own tests would be t."""
    asked, linear = Asked(), is_a(fit.model, "RegressionModel")
    kind, keywords = str(fit.cov_type).lower(), getattr(fit, "cov_kwds", None) or {}
    if keywords.get("scaling_factor") not in (None, 1):
        raise Unsupported("R cannot be asked for a covariance with a scaling_factor.")
    if is_robust(fit) and not np.all(getattr(fit.model, "weights" if linear else "iweights", 1)):
        raise Unsupported("robust errors count its rows of weight 0 as data. Drop those rows.")
    if kind in ("hc0", "hc1", "hc2", "hc3"):
        asked.options["vcov"] = kind.upper()
    elif kind == "hac":
        if getattr(keywords["weights_func"], "__name__", "") != "weights_bartlett":
            raise Unsupported("R is asked for HAC errors with Bartlett's kernel only.")
        lag = keywords["maxlags"]
        lag = 4 * (fit.nobs / 100) ** (2 / 9) if lag is None else lag
        adjust = bool(keywords["use_correction"]) or None
        asked = Asked({"vcov": "HAC", "lag": int(lag), "adjust": adjust}, ["no-prewhitening"])
    elif kind == "cluster":
        groups = np.asarray(keywords["groups"]).reshape(len(fit.model.endog), -1).T
        names = [found.add("cluster", np.unique(x, return_inverse=True)[1]) for x in groups]
        asked.options = {"vcov": "cluster", "cluster": names if names[1:] else names[0]}
        if not keywords["use_correction"]:
            asked.options |= {"vcov": "HC0", "adjust": False}
        elif not linear:
            asked.definitions.append("cluster-HC1")
        if keywords["adjust_df"] and (linear or fit.use_t):
            asked.definitions.append("cluster-df")
    elif is_robust(fit):
        raise Unsupported(f"R cannot be asked for cov_type={fit.cov_type!r}.")
    # Of a glm, summary may give t, but coeftest and confint.default give z.
    if not fit.use_t and (linear or (t_in_r and not is_robust(fit))):
        asked.definitions.append("z")
    elif fit.use_t and not linear:
        asked.definitions.append("t")
    return asked


def restrictions(
    fit: Any, r_matrix: Any, labels: Sequence[str], *, joint: bool = True
) -> dict[str, Any]:
    """Return a linear hypothesis, in any form that statsmodels takes, as options for R."""
    import patsy

    names = list(map(str, fit.model.data.xnames))
    constraint = patsy.DesignInfo(names).linear_constraint(r_matrix)
    if joint and np.linalg.matrix_rank(constraint.coefs) < len(constraint.coefs):
        raise Unsupported("some of its restrictions follow from the others. Leave those out.")
    rows = [zip(labels, row, strict=True) for row in constraint.coefs.tolist()]
    return {
        "hypothesis": [{label: x for label, x in row if x} for row in rows],
        "rhs": constraint.constants.ravel().tolist() if constraint.constants.any() else None,
    }
