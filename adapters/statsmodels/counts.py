"""Count models in statsmodels."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from ...methods.core.robust import Cluster, Errors, Vcov
from ...methods.core.rtypes.columns import quote_name
from ..adapter import Entry, Given, Question, Reading, Unsupported, is_a
from ..columns import INTERCEPT, column_labels
from ..formulas import Formula
from ..model_data import GIVEN_MATRIX, ModelData, require_full_rank
from ..script import Script, call, keyword
from .design import regression_data
from .families import describe_glm
from .fits import (
    estimates,
    fit_reading,
    fitted_means,
    intervals,
    likelihood,
    require_model,
    term_labels,
)
from .inference import describe_errors, fit_arguments, require_model_errors
from .scripts import SM, write_discrete, write_glm

_ALPHA = "alpha was converted to theta = 1 / alpha, and its standard error by the delta method."


def _of_counts(
    fit: Any, labels: list[str], at: Sequence[int] | None = None, ratio: str | None = None
) -> dict[str, Any]:
    published = intervals(fit, labels, at, ratio)
    return estimates(fit, labels, at) | published | likelihood(fit) | fitted_means(fit)


def _read_poisson(fit: Any, given: Given) -> Reading:
    require_model(fit, given, "Poisson")
    labels, said = term_labels(fit, given)
    return fit_reading(fit, _of_counts(fit, labels, ratio="rate_ratio"), said)


def _read_negbin(fit: Any, given: Given) -> Reading:
    model = require_model(fit, given, "NegativeBinomial", "NegativeBinomialP")
    labels, said = term_labels(fit, given)
    if is_a(model, "GLM"):
        theta = {"theta": 1 / model.family.alpha}
    else:
        _require_quadratic(model, given)
        theta = _theta(fit, -1, "theta", "se_theta")
    values = _of_counts(fit, labels, ratio="rate_ratio") | theta
    return fit_reading(fit, values, (*said, _ALPHA))


def _read_zeroinfl(fit: Any, given: Given) -> Reading:
    model = require_model(fit, given, "ZeroInflatedPoisson", "ZeroInflatedNegativeBinomialP")
    names = [name.removeprefix("inflate_") for name in model.exog_names[: model.k_inflate]]
    named = is_a(model.model_infl.data, "PandasData")
    nameless = [x if x == "const" else None for x in names]
    zero, said = column_labels(given, names if named else nameless, model.exog_infl, part=1)
    return _two_parts(fit, given, zero, said, model.model_main, {})


def _read_hurdle(fit: Any, given: Given) -> Reading:
    model = require_model(fit, given, "HurdleCountModel")
    zero, said = term_labels(fit, given)
    theta = {}
    if len(fit.results_zero.params) > len(zero):
        _require_quadratic(model.model1.model_main, given)
        theta = _theta(fit, len(zero), "theta_zero", "se_log_theta_zero")
    return _two_parts(fit, given, zero, said, model.model2.model_main, theta)


def _two_parts(
    fit: Any, given: Given, zero: list[str], said: Sequence[str], counts: Any, theta: dict[str, Any]
) -> Reading:
    """The zero part's parameters come first, and each part's end with its alpha."""
    count, said_of_count = term_labels(fit, given)
    first = len(zero) + bool(theta)
    at = [*range(first, first + len(count)), *range(len(zero))]
    labels = [*(f"count_{name}" for name in count), *(f"zero_{name}" for name in zero)]
    if not is_a(counts, "Poisson"):
        _require_quadratic(counts, given)
        theta = theta | _theta(fit, -1, "theta", "se_theta", "se_log_theta")
    parts = "The two parts' coefficients were labelled count_ and zero_."
    values = _of_counts(fit, labels, at) | theta
    return fit_reading(fit, values, (parts, *said_of_count, *said, *[_ALPHA] * bool(theta)))


def _is_quadratic(model: Any) -> bool:
    """Only the variance mu + alpha * mu**2 has R's theta."""
    power = getattr(model, "parameterization", 2)
    return power == 2 and getattr(model, "loglike_method", "nb2") == "nb2"


def _require_quadratic(model: Any, given: Given) -> None:
    if not _is_quadratic(model):
        given.refuse("this kind of negative binomial", 'one with loglike_method="nb2", or p=2')


def _theta(fit: Any, at: int, name: str, *errors: str) -> dict[str, Any]:
    alpha = np.asarray(fit.params)[at]
    values = {name: 1 / alpha}
    with suppress(ValueError):
        relative = np.asarray(fit.bse)[at] / alpha
        values |= {error: relative if "log" in error else relative / alpha for error in errors}
    return values


def _write_poisson(
    script: Script,
    formula: str,
    weights: str | None = None,
    vcov: Vcov | None = None,
    cluster: Cluster | None = None,
    lag: int | None = None,
    prewhite: bool | None = None,
    adjust: bool | None = None,
) -> None:
    model = Formula(script, formula, also=[weights])
    fitting = fit_arguments(script, Errors(vcov, cluster, lag, prewhite, adjust))
    write_glm(model, model.whole(), "Poisson()", weights, fitting)


def _write_negbin(
    script: Script,
    formula: str,
    vcov: Vcov | None = None,
    cluster: Cluster | None = None,
    lag: int | None = None,
    prewhite: bool | None = None,
    adjust: bool | None = None,
) -> None:
    model = Formula(script, formula)
    fitting = fit_arguments(script, Errors(vcov, cluster, lag, prewhite, adjust))
    write_discrete(model, "negativebinomial", model.whole(), fitting)


def _write_zeroinfl(
    script: Script, formula: str, dist: str = "poisson", link: str | None = None
) -> None:
    model = Formula(script, formula, parts=2)
    kinds = {"poisson": "ZeroInflatedPoisson", "negbin": "ZeroInflatedNegativeBinomialP"}
    if model.has_bar:
        model.no_offset(1)
    fit = call(
        f"sm.{script.choose('dist', dist, kinds)}",
        model.value(model.response),
        model.matrix(),
        keyword("exog_infl", model.matrix(1) if model.has_bar else None),
        keyword("offset", model.offset()),
        inflation=link and script.choose("link", link, {"logit": "logit", "probit": "probit"}),
    )
    script.add(SM, f"result = {fit}.fit(disp=0)")


def _write_hurdle(
    script: Script, formula: str, dist: str | None = None, zero_dist: str = "binomial"
) -> None:
    model = Formula(script, formula, parts=2)
    model.no_offset()
    if model.parts[0].key != model.parts[1].key:
        script.refuse("different terms in the two parts", "Write the formula without a |.")
    # It has no binomial zero part, so R's default is met by its own.
    kinds = {None: None, "binomial": None, "poisson": "poisson", "negbin": "negbin"}
    fit = call(
        "HurdleCountModel",
        model.value(model.response),
        model.matrix(),
        dist=script.choose("dist", dist, kinds),
        zerodist=script.choose("zero_dist", zero_dist, kinds),
    )
    script.add(
        "from statsmodels.discrete.truncated_model import HurdleCountModel",
        f"result = {fit}.fit(disp=0)",
    )


def _count_data(fit: Any, *classes: str) -> ModelData:
    """Return the data of a fit whose model is of exactly one of these classes."""
    if type(fit.model).__name__ not in classes:
        raise Unsupported(f"R cannot be asked for a {type(fit.model).__name__} model.")
    found = regression_data(fit)
    if np.any(fit.model.endog % 1):
        raise Unsupported("R fits this model to whole counts only.")
    return found


def _dist(model: Any) -> str:
    if is_a(model, "Poisson"):
        return "poisson"
    if not _is_quadratic(model):
        raise Unsupported("R's negative binomial has the variance mu + alpha * mu**2 only.")
    return "negbin"


def _describe_negbin(fit: Any) -> Question:
    found = _count_data(fit, "NegativeBinomial", "NegativeBinomialP")
    asked = describe_errors(fit, found)
    if fit.use_t:
        raise Unsupported("glm.nb's coefficients have z tests only.")
    definitions = [*asked.definitions, "observed"]
    return found.question(_dist(fit.model), asked.options, definitions=definitions)


def _describe_zeroinfl(fit: Any) -> Question:
    model = fit.model
    found = _count_data(fit, "ZeroInflatedPoisson", "ZeroInflatedNegativeBinomialP")
    require_model_errors(fit, "zeroinfl")
    require_full_rank(model.exog_infl)
    names = [name.removeprefix("inflate_") for name in model.exog_names[: model.k_inflate]]
    zero = []
    for name, values in zip(names, np.asarray(model.exog_infl, dtype=float).T, strict=True):
        zero.append(INTERCEPT if (values == 1).all() else quote_name(found.add(name, values)))
    right = ["1" if INTERCEPT in zero else "0", *(name for name in zero if name != INTERCEPT)]
    options = {
        "formula": f"{found.response} ~ {found.right()} | {' + '.join(right)}",
        "dist": _dist(model.model_main),
        "link": model.inflation,
    }
    found.forgot_intercept = False
    found.notes = list(dict.fromkeys([*found.notes, *[GIVEN_MATRIX] * (right != ["1"])]))
    question = found.question("zeroinfl", options)
    given = Given("zeroinfl", question.data, options, labels=found.labels)
    return replace(question, reading=_two_parts(fit, given, zero, (), model.model_main, {}))


def _describe_hurdle(fit: Any) -> Question:
    found, model = _count_data(fit, "HurdleCountModel"), fit.model
    require_model_errors(fit, "hurdle")
    dist, zero_dist = _dist(model.model2.model_main), _dist(model.model1.model_main)
    return found.question("hurdle", {"dist": dist}, defaults={"zero_dist": zero_dist})


ENTRIES = (
    Entry("poisson", _write_poisson, _read_poisson, ("Poisson",), describe_glm),
    Entry(
        "negbin",
        _write_negbin,
        _read_negbin,
        ("NegativeBinomial", "NegativeBinomialP"),
        _describe_negbin,
    ),
    Entry(
        "zeroinfl", _write_zeroinfl, _read_zeroinfl, ("GenericZeroInflated",), _describe_zeroinfl
    ),
    Entry("hurdle", _write_hurdle, _read_hurdle, ("HurdleCountModel",), _describe_hurdle),
)
