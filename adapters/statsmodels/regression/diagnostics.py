"""The further figures of statsmodels' regressions: measures of fit, and of influence."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ...adapter import Entry, Given, Question, Reading, Unsupported, is_a
from ...columns import INTERCEPT
from ...formulas import Formula
from ...script import Script, call
from ..families import FAMILIES, LINKS, family_and_link, has_canonical_link
from ..fits import require_model, term_labels, with_cov_type
from ..inference import is_robust
from ..scripts import SMF, write_glm
from .margins import model_question

# Each attribute, with its quantity.
_LINEAR = {
    "ssr": "rss",
    "ess": "ess",
    "mse_resid": "mean_square_residual",
    "mse_model": "mean_square_model",
    "mse_total": "mean_square_total",
    "condition_number": "condition_number",
}
_DEVIANCES = {
    "deviance": "deviance",
    "null_deviance": "null_deviance",
    "pearson_chi2": "pearson_chisq",
}
_LIKELIHOODS = {
    "llnull": "loglik_null",
    "llr": "lr_statistic",
    "llr_pvalue": "lr_p",
    "prsquared": "mcfadden",
}
_INFLUENCE = {
    "hat_matrix_diag": "leverage",
    "resid_studentized": "standardized",
    "cooks_distance": "cooks_distance",
}
# statsmodels refits the model once for each row to get these, so they are read only if asked for.
_LEAVE_ONE_OUT = {
    "resid_studentized_external": "studentized",
    "dffits": "dffits",
    "dfbetas": "dfbetas",
    "cov_ratio": "covratio",
}
_NO_EXTRAS = "R gives no p-values of Cook's distances or threshold of DFFITS to compare."
_WITH_LIKELIHOOD = ("binomial", "poisson", "negative.binomial")


def _write(
    script: Script,
    formula: str,
    family: str = "gaussian",
    link: str | None = None,
    influence: bool = False,
) -> None:
    model = Formula(script, formula)
    if family == "gaussian" and not link:
        model.no_offset()
        script.add(SMF, f"result = {call('smf.ols', model.whole(), 'data')}.fit()")
        return
    kinds = {name: own for name, own in FAMILIES.items() if name != "negative.binomial"}
    written = call(
        script.choose("family", family, kinds), link and f"sm.families.links.{LINKS[link]}()"
    )
    response = model.binomial_response() if family == "binomial" else None
    write_glm(model, model.whole(response), written, None, [])


def _read(fit: Any, given: Given) -> Reading:
    if not is_a(getattr(fit, "model", None), "GLM"):
        require_model(fit, given, "WLS", "Logit", "Probit", "Poisson")
    if given.options.get("influence"):
        labels, said = term_labels(fit, given)
        influence = fit.get_influence(**{"observed": False} if is_a(fit.model, "GLM") else {})
        names = _INFLUENCE | (_LEAVE_ONE_OUT if is_a(fit.model, "WLS") else {})
        values = {ours: _by_row(getattr(influence, x), fit, labels) for x, ours in names.items()}
        return Reading(values, conversions=said)
    has_likelihood = family_and_link(fit.model)[0] in _WITH_LIKELIHOOD
    names = _LINEAR | _DEVIANCES | (_LIKELIHOODS if has_likelihood else {})
    values = {ours: float(getattr(fit, x)) for x, ours in names.items() if hasattr(fit, x)}
    return Reading({"n": len(fit.model.endog), **values})


def _by_row(value: Any, fit: Any, labels: Any) -> Any:
    cells, rows = np.asarray(value[0] if type(value) is tuple else value), fit.model.data.row_labels
    return pd.Series(cells, rows) if cells.ndim == 1 else pd.DataFrame(cells, rows, labels)


def _question(fit: Any) -> Question:
    """No measure depends on the kind of standard errors."""
    model = model_question(with_cov_type(fit, "nonrobust"))
    if (weights := model.asked.get("weights")) and not model.data[weights].all():
        raise Unsupported("it counts the rows of weight 0 as data. Drop those rows.")
    return model


def _asked(model: Question, values: Mapping[str, Any], **options: Any) -> Question:
    kept = {x: model.asked.get(x) for x in ("formula", "family", "link", "theta", "weights")}
    changed: dict[str, Any] = {"options": kept | options, "definitions": (), "plain": {}}
    return replace(model, method="diagnostics", defaults={}, reading=Reading(values), **changed)


def _measure(name: str, result: Any, self: Any, *, centred: bool | None = None) -> Question:
    model = _question(self)
    if name in (*_LIKELIHOODS.values(), "cox_snell"):
        if model.asked["family"] not in _WITH_LIKELIHOOD or self.scale != 1:
            raise Unsupported("R's likelihood of the null model is at another dispersion.")
        if "weighted-bernoulli" in model.definitions:
            raise Unsupported("glm's likelihood takes fractions and weights as whole trials.")
    question = _asked(model, {name: float(result)})
    if centred is None:
        centred = bool(self.k_constant) or not is_a(self.model, "WLS")
    is_as_in_r = centred == (INTERCEPT in (model.labels or ()))
    return replace(question, defaults={} if is_as_in_r else {"null_intercept": centred})


def _pseudo_rsquared(result: Any, self: Any, kind: str = "cs") -> Question:
    return _measure("mcfadden" if kind.lower().startswith("mcf") else "cox_snell", result, self)


def _influence(fit: Any, values: Mapping[str, Any]) -> Question:
    model = _question(fit)
    if is_a(fit.model, "GLM"):
        if "frequencies" in model.definitions or {"dispersion", "theta"} & model.asked.keys():
            raise Unsupported("R's measures take no frequencies, and only glm's own dispersion.")
    elif not is_a(fit.model, "OLS"):
        raise Unsupported("influence is checked for OLS and GLM only.")
    by_row = {name: _by_row(value, fit, model.labels) for name, value in values.items()}
    notes = [_NO_EXTRAS] * any(type(value) is tuple for value in values.values())
    return _asked(replace(model, notes=(*model.notes, *notes)), by_row, influence=True)


def _get_influence(result: Any, self: Any, observed: bool = True) -> Question:
    if observed and is_a(self.model, "GLM") and not has_canonical_link(self.model):
        raise Unsupported("R's leverages are from the expected information. Pass observed=False.")
    return _influence(self, {ours: getattr(result, x) for x, ours in _INFLUENCE.items()})


def _one_influence(name: str, result: Any, self: Any) -> Question:
    if is_a(self.results.model, "GLM"):
        raise Unsupported("R's influence after glm is that of get_influence, not of OLSInfluence.")
    if name == "covratio" and is_robust(self.results):
        raise Unsupported("it divides the model's own covariances by a robust one, unlike R's.")
    return _influence(self.results, {name: result})


_OLS = "statsmodels.regression.linear_model:RegressionResults"
_GLM = "statsmodels.genmod.generalized_linear_model:GLMResults"
_ATTRIBUTES = {
    _OLS: _LINEAR,
    _GLM: _DEVIANCES | {"llnull": "loglik_null"},
    "statsmodels.discrete.discrete_model:DiscreteResults": _LIKELIHOODS,
}
_CALLS: dict[str, Any] = {
    **{
        f"{kind}.{attribute}": partial(_measure, name)
        for kind, names in _ATTRIBUTES.items()
        for attribute, name in names.items()
    },
    f"{_OLS}.centered_tss": partial(_measure, "tss", centred=True),
    f"{_OLS}.uncentered_tss": partial(_measure, "tss", centred=False),
    f"{_GLM}.pseudo_rsquared": _pseudo_rsquared,
    f"{_GLM}.get_influence": _get_influence,
    "statsmodels.regression.linear_model:OLSResults.get_influence": _get_influence,
    **{
        f"statsmodels.stats.outliers_influence:OLSInfluence.{x}": partial(_one_influence, name)
        for x, name in (_INFLUENCE | _LEAVE_ONE_OUT).items()
    },
}
ENTRIES = (Entry("diagnostics", _write, _read, calls=_CALLS),)
