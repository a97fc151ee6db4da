"""Structural equation models in semopy."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ...methods.core.errors import InputError
from ...methods.core.rtypes.columns import numeric_columns
from ...methods.sem.syntax import Place, Statement, parse_model
from ...methods.sem.table import model_variables
from ..adapter import Entry, Given, Question, Reading, Unsupported
from ..script import Script, call, literal

_TIGHTER = (
    'pass options={"ftol": 1e-14} to fit. calc_stats does not pass that on to its baseline model, '
    "whose chi-square is -N log det of the correlations."
)

_BASELINE = (
    "The baseline model is another fit, which calc_stats makes at its own tolerance. It is checked "
    "through the CFI, TLI and NFI."
)

_LOGLIK = "The log-likelihood is its discrepancy times -N / 2, with the constants put back."
_OPERATORS = ("=~", "~", "~~")

_MEASURES = {
    "chi2": "chisq",
    "DoF": "df",
    "chi2 p-value": "pvalue",
    "chi2 Baseline": "baseline.chisq",
    "DoF Baseline": "baseline.df",
    "CFI": "cfi",
    "TLI": "tli",
    "NFI": "nfi",
    "RMSEA": "rmsea",
    "LogLik": "logl",
    "AIC": "aic",
    "BIC": "bic",
}


def _write(
    script: Script, model: str, missing: str | None = None, n_obs: int | None = None
) -> None:
    """semopy has commands that run expressions, so it gets only what rparity has parsed."""
    parsed = parse_model(model)
    statements = parsed.statements
    for constraint in parsed.constraints:
        _refuse_line(script, constraint.place)
    lines: dict[str, list[str]] = {}
    for each in statements:
        lines.setdefault(f"{each.lhs} {each.op}", []).append(_term(script, each))
    description = "\n".join(f"{left} {' + '.join(terms)}" for left, terms in lines.items())
    observed = list(numeric_columns(script.data, model_variables(statements).observed))
    if missing == "listwise":
        script.complete_rows(observed)
    objective = None if missing in (None, "listwise") else "FIML"
    fit = call("result.fit", f"data[{literal(observed)}]", obj=objective)
    if n_obs:
        fit = call("result.fit", "cov=data.set_axis(data.columns)", n_samples=n_obs)
    script.add(
        "import semopy",
        f"result = semopy.Model({literal(description)})",
        fit,
    )


def _refuse_line(script: Script, place: Place) -> None:
    script.refuse(f"line {place.line} of the model, {place.text.strip()!r},")


def _term(script: Script, statement: Statement) -> str:
    modifiers = [*statement.fixed, *statement.label]
    if statement.op not in _OPERATORS or statement.start or None in modifiers or modifiers[1:]:
        _refuse_line(script, statement.place)
    return "".join(f"{each}*" for each in modifiers) + statement.rhs


def _read(model: Any, given: Given) -> Reading:
    import semopy

    given.require(model, "Model")
    if not hasattr(model, "last_result"):
        given.refuse("a Model that is not fitted", "it after calling its .fit()")
    table = model.inspect(std_est=True)
    regressions = []
    with suppress(InputError):
        regressions = [x for x in parse_model(model.description).statements if x.op == "~"]
    table.index = [
        _label(*parameter, model.vars["latent"], regressions)
        for parameter in zip(table["lval"], table["op"], table["rval"], strict=True)
    ]
    free = table[table["Std. Err"] != "-"]
    measures = semopy.calc_stats(model).iloc[0]
    values = {
        "n": model.n_samples,
        "coef": free["Estimate"].astype(float),
        "se": free["Std. Err"].astype(float),
        "p": free["p-value"].astype(float),
        "std_all": table["Est. Std"].astype(float),
        "fit": pd.Series({ours: float(measures[theirs]) for theirs, ours in _MEASURES.items()}),
    }
    return Reading(
        values,
        conversions=("Loadings were relabelled, x ~ f as f=~x, and fit measures as lavaan's.",),
        converged=bool(model.last_result.success),
        penalised=False,
        fixes={"python-stopped-early": _TIGHTER},
    )


def _label(
    left: str, operator: str, right: str, factors: set[str], regressions: list[Statement]
) -> str:
    is_regression = any((each.lhs, each.rhs) == (left, right) for each in regressions)
    is_loading = operator == "~" and right in factors and not is_regression
    return f"{right}=~{left}" if is_loading else f"{left}{operator}{right}"


def _describe(method: str, model: Any) -> Question | None:
    if type(model).__name__ != "Model" or model.baseline or model.cov_diag:
        raise Unsupported("R is asked only for semopy's plain Model.")
    if not (hasattr(model, "last_result") and hasattr(model, "mx_data")):
        raise Unsupported("it has not been fitted to rows of data.")
    if (objective := model.last_result.name_obj) != "MLW":
        raise Unsupported(f"R is asked for maximum likelihood only, and it has obj={objective!r}.")
    try:
        parsed = parse_model(model.description)
        statements, variables = parsed.statements, model_variables(parsed.statements)
    except InputError as error:
        raise Unsupported(f"its description is not in lavaan's syntax: {error}") from None
    if method != ("sem" if variables.predictors else "cfa"):
        return None
    if parsed.constraints or parsed.definitions or any(x.op not in _OPERATORS for x in statements):
        raise Unsupported("R is asked for loadings, regressions and covariances only.")
    if set(variables.exogenous) != set(model.vars["observed"]) & set(model.vars["exogenous"]):
        raise Unsupported("it fixes the variance of a predictor that lavaan would estimate.")
    data = pd.DataFrame(np.array(model.mx_data, dtype=float), columns=model.vars["observed"])
    if data.isna().any(axis=None):
        raise Unsupported("it takes each covariance from other rows. Drop the incomplete ones.")
    # The model keeps no record of either argument.
    if not np.allclose(model.mx_cov, data.cov(ddof=0), 1e-7, 1e-12):
        raise Unsupported("it was fitted to another covariance matrix than that of its rows.")
    if not np.isclose(model.obj_mlw(model.param_vals), model.last_result.fun, 1e-9, 1e-12):
        raise Unsupported("lavaan has no regularization.")
    options = {"model": model.description}
    reading = _read(model, Given(method, data, options))
    values = {**reading.values, "fit": reading.values["fit"].drop("baseline.chisq")}
    # It shows that a fit which stopped short was climbing lavaan's objective.
    values["loglik"] = _loglik(data) - _loglik(data[variables.exogenous])
    values["loglik"] -= len(data) / 2 * float(model.last_result.fun)
    return Question(
        method,
        data,
        options,
        definitions=["semopy", "subtracted_tails", "total_sds", "uncorrelated_outcomes"],
        notes=[_BASELINE],
        reading=replace(reading, values=values, conversions=(*reading.conversions, _LOGLIK)),
    )


def _loglik(data: pd.DataFrame) -> float:
    """Return the log-likelihood of the saturated model."""
    log_determinant = np.linalg.slogdet(data.cov(ddof=0).to_numpy(dtype=float))[1]
    return float(-len(data) / 2 * (data.shape[1] * (np.log(2 * np.pi) + 1) + log_determinant))


ENTRIES = tuple(
    Entry(name, write=_write, read=_read, classes=("Model",), describe=partial(_describe, name))
    for name in ("cfa", "sem")
)
