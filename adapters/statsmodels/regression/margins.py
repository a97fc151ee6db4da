"""What statsmodels estimates from a fit: marginal effects, predictions and contrasts."""

from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ....methods.core.errors import listed
from ...adapter import Entry, Given, Question, Reading, Unsupported, is_a
from ...columns import INTERCEPT
from ...formulas import Formula
from ...script import Script, call
from ..families import FAMILIES, LINKS, describe_glm
from ..fits import ENDS, term_labels
from ..inference import restrictions
from ..scripts import write_glm
from .lm import describe_lm

_FAMILIES = {"logistic": "binomial", "poisson": "poisson"}
_OF_THE_COVARIANCE = ("cluster-HC1", "cluster-df", "no-prewhitening", "observed", "unit-dispersion")


def _write(
    script: Script,
    formula: str,
    family: str = "gaussian",
    link: str | None = None,
    at: str | None = None,
    discrete: bool | None = None,
) -> None:
    model = Formula(script, formula)
    kinds = {name: own for name, own in FAMILIES.items() if name != "negative.binomial"}
    written = call(
        script.choose("family", family, kinds), link and f"sm.families.links.{LINKS[link]}()"
    )
    response = model.binomial_response() if family == "binomial" else None
    write_glm(model, model.whole(response), written, None, [])
    script.add(f"result = {call('result.get_margeff', at=at, dummy=discrete)}")


def _tests(result: Any, estimate: Any, se: Any, statistic: Any, p: Any, labels: Any) -> Reading:
    columns = {"estimate": estimate, "se": se, "statistic": statistic, "p": p}
    values: dict[str, Any] = {name: pd.Series(np.ravel(x), labels) for name, x in columns.items()}
    return Reading(values | {"conf_int": pd.DataFrame(np.asarray(result.conf_int()), labels, ENDS)})


def _read(result: Any, given: Given) -> Reading:
    given.require(result, "DiscreteMargins")
    labels, said = term_labels(result.results, given)
    varying = np.array(labels)[np.ptp(result.results.model.exog, axis=0) > 0].tolist()
    values = result.margeff, result.margeff_se, result.tvalues, result.pvalues
    return replace(_tests(result, *values, varying), conversions=said)


def model_question(fit: Any) -> Question:
    """Return the question of an lm or a glm, with its family among the options."""
    if not any(is_a(fit.model, x) for x in ("WLS", "GLM", "Logit", "Probit", "Poisson")):
        raise Unsupported(f"it is checked after lm and glm, not after {type(fit.model).__name__}.")
    model = (describe_lm if is_a(fit.model, "WLS") else describe_glm)(fit)
    family = {"family": _FAMILIES[model.method]} if model.method in _FAMILIES else {}
    return replace(model, options={**model.options, **family})


def _after(fit: Any, use_t: bool, **options: Any) -> Question:
    """Ask about the model of a fit, with the covariance that the fit was asked for."""
    model = model_question(fit)
    return replace(
        model,
        method="margins",
        options={**model.asked, "wald_test": "t" if use_t else "z", **options},
        defaults={},
        plain={},
        definitions=[name for name in model.definitions if name in _OF_THE_COVARIANCE],
    )


def _get_margeff(result: Any, self: Any, at: str = "overall", dummy: bool = False) -> Question:
    if at not in ("overall", "mean", "median"):
        raise Unsupported(f"R is not asked for marginal effects at={at!r}.")
    question = _after(self, False, at=at, discrete=bool(dummy))
    if "weights" in question.options or "offset(" in question.options["formula"]:
        raise Unsupported(
            "get_margeff leaves out weights, offsets and exposure, so these are not the average "
            "effects in the model that was fitted."
        )
    return question


def _t_test(result: Any, self: Any, r_matrix: Any, use_t: bool | None = None) -> Question:
    question = _after(self, self.use_t if use_t is None else use_t)
    rows = restrictions(self, r_matrix, question.labels or (), joint=False)
    labels = [str(at + 1) for at in range(len(rows["hypothesis"]))]
    reading = _tests(result, result.effect, result.sd, result.tvalue, result.pvalue, labels)
    return replace(question, options={**question.options, **rows}, reading=reading)


def _conf_int(result: Any, self: Any, alpha: float = 0.05) -> Question:
    question = _after(self, self.use_t, conf_level=1 - float(alpha))
    terms = question.labels or ()
    ends = [f"{100 * tail:g} %" for tail in (alpha / 2, 1 - alpha / 2)]
    table = pd.DataFrame(np.asarray(result), [str(at + 1) for at in range(len(terms))], ends)
    return replace(
        question,
        options={**question.options, "hypothesis": [{term: 1.0} for term in terms]},
        notes=(*question.notes, f"The rows are the coefficients of {listed(terms, 8)}."),
        reading=Reading({"conf_int": table}),
    )


def _wald_test(
    result: Any, self: Any, r_matrix: Any, use_f: bool | None = None, scalar: Any = None
) -> Question:
    question = _after(self, self.use_t if use_f is None else use_f, joint=True)
    rows = restrictions(self, r_matrix, question.labels or ())
    values = {"statistic": np.asarray(result.statistic).item(), "p": float(result.pvalue)}
    return replace(question, options={**question.options, **rows}, reading=Reading(values))


def _get_prediction(
    result: Any,
    self: Any,
    exog: Any = None,
    transform: bool = True,
    row_labels: Any = None,
    which: str | None = None,
) -> Question:
    if which not in (None, "mean"):
        raise Unsupported(f"R is asked for the mean, not for which={which!r}.")
    if exog is None:
        question = _after(self, self.use_t, predict="fitted")
        rows = self.model.data.row_labels
    else:
        question = _with_new_rows(self, self._transform_predict_exog(exog, transform)[0])
        rows = question.data.index[len(self.model.endog) :]
    ends = {"fitted_ci": result.conf_int()}
    if is_a(self.model, "OLS"):
        ends["prediction_ci"] = result.conf_int(obs=True)
    means = {"fitted": result.predicted, "fitted_se": result.se}
    values: dict[str, Any] = {name: pd.Series(np.ravel(x), rows) for name, x in means.items()}
    # Under a falling link it gives the upper end first.
    values |= {name: pd.DataFrame(np.sort(x), rows, ENDS) for name, x in ends.items()}
    return replace(question, reading=Reading(values))


def _with_new_rows(fit: Any, exog: Any) -> Question:
    """New rows are known only as rows of the model matrix, so R is given that for all."""
    fit = copy(fit)
    model = fit.model = copy(fit.model)
    model.data = copy(model.data)
    vars(model.data).pop("frame", None)
    question = _after(fit, fit.use_t, predict="new")
    if "offset(" in question.options["formula"]:
        raise Unsupported("R is not asked for new rows' means where the model has an offset.")
    new = np.asarray(exog, dtype=float).reshape(-1, model.exog.shape[1])
    constant = np.array(question.labels) == INTERCEPT
    if not (np.isfinite(new).all() and (new[:, constant] == 1).all()):
        raise Unsupported("its new rows are incomplete, or have a constant other than 1.")
    added = pd.DataFrame(new[:, ~constant], columns=question.data.columns[: (~constant).sum()])
    return replace(question, data=pd.concat([question.data, added], ignore_index=True))


_ANY = "statsmodels.base.model:LikelihoodModelResults"
_GLM = "statsmodels.genmod.generalized_linear_model:GLMResults"
_DISCRETE = "statsmodels.discrete.discrete_model:DiscreteResults"
_LINEAR = "statsmodels.regression.linear_model:RegressionResults"
_CALLS: dict[str, Any] = {
    **{f"{kind}.conf_int": _conf_int for kind in (_ANY, _LINEAR)},
    f"{_ANY}.t_test": _t_test,
    f"{_ANY}.wald_test": _wald_test,
    f"{_ANY}.f_test": lambda result, self, r_matrix: _wald_test(result, self, r_matrix, True),
    **{f"{kind}.get_margeff": _get_margeff for kind in (_GLM, _DISCRETE)},
    **{f"{kind}.get_prediction": _get_prediction for kind in (_GLM, _DISCRETE, _LINEAR)},
}
ENTRIES = (Entry("margins", _write, _read, ("DiscreteMargins",), calls=_CALLS),)
