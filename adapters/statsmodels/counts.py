"""Count models in statsmodels."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from ..adapter import Entry, Given, Question, Reading, Unsupported, is_a
from ..columns import column_labels
from ..formulas import Formula
from ..script import Script, call, keyword
from .design import model_data
from .fits import estimates, fit_reading, fitted_means, likelihood, require_model, term_labels
from .scripts import SM, write_discrete, write_glm

_ALPHA = "alpha was converted to theta = 1 / alpha, and its standard error by the delta method."


def _read_poisson(fit: Any, given: Given) -> Reading:
    require_model(fit, given, "Poisson")
    labels, said = term_labels(fit, given)
    return fit_reading(fit, estimates(fit, labels) | likelihood(fit) | fitted_means(fit), said)


def _read_negbin(fit: Any, given: Given) -> Reading:
    model = require_model(fit, given, "NegativeBinomial", "NegativeBinomialP")
    labels, said = term_labels(fit, given)
    if is_a(model, "GLM"):
        theta = {"theta": 1 / model.family.alpha}
    else:
        _require_quadratic(model, given)
        theta = _theta(fit, -1, "theta", "se_theta")
    values = estimates(fit, labels) | theta | likelihood(fit) | fitted_means(fit)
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
    values = estimates(fit, labels, at) | theta | likelihood(fit) | fitted_means(fit)
    return fit_reading(fit, values, (parts, *said_of_count, *said, *[_ALPHA] * bool(theta)))


def _require_quadratic(model: Any, given: Given) -> None:
    """Only the variance mu + alpha * mu**2 has R's theta."""
    power = getattr(model, "parameterization", 2)
    if power != 2 or getattr(model, "loglike_method", "nb2") != "nb2":
        given.refuse("this kind of negative binomial", 'one with loglike_method="nb2", or p=2')


def _theta(fit: Any, at: int, name: str, *errors: str) -> dict[str, Any]:
    alpha = np.asarray(fit.params)[at]
    values = {name: 1 / alpha}
    with suppress(ValueError):
        relative = np.asarray(fit.bse)[at] / alpha
        values |= {error: relative if "log" in error else relative / alpha for error in errors}
    return values


def _write_poisson(script: Script, formula: str, weights: str | None = None) -> None:
    model = Formula(script, formula, also=[weights])
    write_glm(model, model.whole(), "Poisson()", weights)


def _write_negbin(script: Script, formula: str) -> None:
    model = Formula(script, formula)
    write_discrete(model, "negativebinomial", model.whole())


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


def _describe_poisson(fit: Any) -> Question | None:
    model = fit.model
    if is_a(model, "GLM") and not (
        is_a(model.family, "Poisson") and is_a(model.family.link, "Log")
    ):
        return None
    if getattr(fit, "cov_type", "nonrobust") != "nonrobust":
        raise Unsupported(f"R cannot be asked for cov_type={fit.cov_type!r}.")
    found, weights = model_data(model), getattr(model, "iweights", 1)
    return found.question(
        "poisson", {"weights": found.add("weight", weights) if np.any(weights != 1) else None}
    )


ENTRIES = (
    Entry(
        "poisson",
        _write_poisson,
        _read_poisson,
        classes=("Poisson", "GLM"),
        describe=_describe_poisson,
    ),
    Entry("negbin", write=_write_negbin, read=_read_negbin),
    Entry("zeroinfl", write=_write_zeroinfl, read=_read_zeroinfl),
    Entry("hurdle", write=_write_hurdle, read=_read_hurdle),
)
