"""The families, links and weights of statsmodels' GLM, in R's terms."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...methods.core.rtypes.columns import quote_name
from ..adapter import Question, Unsupported, is_a
from ..model_data import ModelData
from .design import regression_data
from .inference import Asked, describe_errors, is_robust

FAMILIES = {
    "gaussian": "Gaussian",
    "Gamma": "Gamma",
    "inverse.gaussian": "InverseGaussian",
    "binomial": "Binomial",
    "poisson": "Poisson",
    "negative.binomial": "NegativeBinomial",
}
LINKS = {
    "identity": "Identity",
    "log": "Log",
    "inverse": "InversePower",
    "1/mu^2": "InverseSquared",
    "sqrt": "Sqrt",
    "logit": "Logit",
    "probit": "Probit",
    "cloglog": "CLogLog",
    "cauchit": "Cauchy",
}
CONTINUOUS = ("gaussian", "Gamma", "inverse.gaussian")
RATIOS = {"logit": "odds_ratio", "log": "rate_ratio"}
_CANONICAL = {
    "gaussian": "identity",
    "Gamma": "inverse",
    "inverse.gaussian": "1/mu^2",
    "binomial": "logit",
    "poisson": "log",
}
_POWERS = {1: "identity", -1: "inverse", -2: "1/mu^2", 0.5: "sqrt"}
_DISCRETE = {
    "Logit": ("binomial", "logit"),
    "Probit": ("binomial", "probit"),
    "Poisson": ("poisson", "log"),
}


def in_r(thing: object, spellings: dict[str, str]) -> str | None:
    """Only the class itself counts: Probit is a subclass of Logit, and a user's may do anything."""
    kind = type(thing).__name__.lower().replace("_", "")
    return next((name for name, own in spellings.items() if own.lower() == kind), None)


def family_and_link(model: Any) -> tuple[str | None, str | None]:
    if not is_a(model, "GLM"):
        return _DISCRETE.get(type(model).__name__, (None, None))
    link = model.family.link
    named = _POWERS.get(link.power) if type(link).__name__ == "Power" else in_r(link, LINKS)
    return in_r(model.family, FAMILIES), named


def has_canonical_link(model: Any) -> bool:
    """The observed information is then the expected."""
    family, link = family_and_link(model)
    return link == _CANONICAL.get(str(family))


def is_quasi(fit: Any) -> bool:
    """A discrete family whose scale is not 1 has no likelihood."""
    return family_and_link(fit.model)[0] not in CONTINUOUS and fit.scale != 1


def describe_glm(fit: Any, *, aliased: bool = False) -> Question:
    """Return the question of a GLM or its discrete twin, for the most particular method."""
    model = fit.model
    if type(model).__name__ not in ("GLM", *_DISCRETE):
        raise Unsupported(f"glm cannot be asked for a {type(model).__name__} model.")
    family, link = family_and_link(model)
    if family is None or link is None:
        kinds = type(model.family).__name__, type(model.family.link).__name__
        raise Unsupported("glm cannot be asked for the family {} with the link {}.".format(*kinds))
    two_columns = np.ndim(model.data.endog) > 1 and model.data.endog.shape[1] > 1
    found = regression_data(fit, response=not two_columns, aliased=aliased)
    plain = _add_counts(model, found) if two_columns else {}
    whole = family in (*CONTINUOUS, "binomial") or not np.any(model.endog % 1)
    scaled = family in CONTINUOUS or is_quasi(fit)
    dispersion = _dispersion(fit, family) if scaled else None
    estimated = scaled and dispersion is None
    asked = describe_errors(fit, found, t_in_r=estimated)
    _add_weights(fit, found, asked, scaled)
    if not has_canonical_link(model) and _uses_observed_information(fit):
        asked.definitions.append("observed")
    if family == "binomial" and not (scaled or two_columns) and _is_fractional(model):
        asked.definitions.insert(0, "weighted-bernoulli")

    method, options, defaults = "glm", {"link": link, "dispersion": dispersion}, {}
    if family == "binomial" and not scaled and link in ("logit", "probit", "cloglog", "cauchit"):
        method, options = "logistic", {"link": None if link == "logit" else link}
        asked.definitions.append("wald")
    elif (family, link) == ("poisson", "log") and whole and not scaled:
        method, options = "poisson", {}
    elif family in CONTINUOUS:
        options["family"] = family
        asked.definitions += ["own-dispersion"] * ((family, link) != ("gaussian", "identity"))
        asked.definitions.append("variance-not-counted")
    elif family == "negative.binomial":
        # A reviewer would let glm.nb estimate it.
        options["family"], defaults["theta"] = family, 1 / float(model.family.alpha)
        asked.definitions += ["unit-dispersion"] * (not scaled)
    else:
        options["family"] = family if whole and not scaled else f"quasi{family}"
        options["dispersion"] = dispersion if whole or scaled else 1.0
    question = found.question(method, options | asked.options, defaults=defaults)
    return replace(question, definitions=asked.definitions, plain={**question.plain, **plain})


def _add_counts(model: Any, found: ModelData) -> dict[str, Any]:
    """Give R a response of two columns. Return a reviewer's formula, if that is another."""
    counts = np.asarray(model.data.endog)
    if counts.shape[1] != 2 or not is_a(getattr(model, "family", None), "Binomial"):
        raise Unsupported("its response has several columns. Is it text, or logical?")
    names = list(map(str, getattr(model.data.orig_endog, "columns", ("successes", "failures"))))
    first, second = (quote_name(found.add(x, y)) for x, y in zip(names, counts.T, strict=True))
    found.response = f"cbind({first}, {second})"
    # A formula spreads a text or logical response over two columns, and so models its first level.
    if hasattr(model, "formula") and all(name.endswith("]") for name in names):
        found.notes.append(f"Python models {names[0]}. Of such a column, R models {names[1]}.")
        return {"formula": f"cbind({second}, {first}) ~ {found.right()}"}
    return {}


def _dispersion(fit: Any, family: str) -> float | str | None:
    kind = fit.model.scaletype
    if isinstance(kind, str):
        return "deviance" if kind.lower() == "dev" else None
    # The model keeps only the scale of its latest fit.
    if (kind is None and family not in CONTINUOUS) or (kind and kind != fit.scale):
        raise Unsupported("its model was fitted again with another scale, so its own is not known.")
    return float(kind) if kind else None


def _add_weights(fit: Any, found: ModelData, asked: Asked, scaled: bool) -> None:
    weights = getattr(fit.model, "iweights", 1)
    if np.any(weights != 1):
        asked.options["weights"] = found.add("weight", weights)
        asked.definitions += ["all-rows"] * (not np.all(weights))
    if scaled and not np.all(weights):
        raise Unsupported("its dispersion counts the rows of weight 0 as data. Drop those rows.")
    if np.all(getattr(fit.model, "freq_weights", 1) == 1):
        return
    unclustered = is_robust(fit) and "cluster" not in asked.options
    if scaled or fit.use_t or unclustered or np.any(fit.model.var_weights != 1):
        raise Unsupported(
            "glm has no frequency weights, which here change the errors or their degrees of "
            "freedom. Repeat the rows instead."
        )
    asked.definitions.append("frequencies")


def _is_fractional(model: Any) -> bool:
    return bool(np.any(model.endog % 1) or np.any(getattr(model, "iweights", 1) % 1))


def _uses_observed_information(fit: Any) -> bool:
    if is_robust(fit) or not is_a(fit.model, "GLM"):
        return True
    if str(getattr(fit, "method", "IRLS")).upper() == "IRLS":
        return False
    # The other optimisers use it unless cov_type="eim" was given, of which the fit keeps no record.
    expected = -fit.model.hessian(np.asarray(fit.params), scale=1.0, observed=False)
    return not np.allclose(np.linalg.inv(expected), fit.normalized_cov_params, rtol=1e-9, atol=0)
