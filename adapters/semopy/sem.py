"""Structural equation models in semopy."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...methods.core.errors import InputError
from ...methods.core.rtypes.columns import numeric_columns
from ...methods.sem.syntax import Statement, parse_model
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


def _write_cfa(script: Script, model: str, missing: str | None = None) -> None:
    """semopy has commands that run expressions, so it gets only what rparity has parsed."""
    statements = parse_model(model)
    factors = {each.lhs for each in statements if each.op == "=~"}
    lines: dict[str, list[str]] = {}
    for each in statements:
        lines.setdefault(f"{each.lhs} {each.op}", []).append(_term(script, each))
    description = "\n".join(f"{left} {' + '.join(terms)}" for left, terms in lines.items())
    named = dict.fromkeys(name for each in statements for name in (each.lhs, each.rhs))
    observed = list(numeric_columns(script.data, [name for name in named if name not in factors]))
    if missing == "listwise":
        script.complete_rows(observed)
    objective = None if missing in (None, "listwise") else "FIML"
    script.add(
        "import semopy",
        f"result = semopy.Model({literal(description)})",
        call("result.fit", f"data[{literal(observed)}]", obj=objective),
    )


def _term(script: Script, statement: Statement) -> str:
    modifiers = [*statement.fixed, *statement.label]
    if statement.op not in ("=~", "~~") or statement.start or None in modifiers or modifiers[1:]:
        script.refuse(
            f"line {statement.place.line} of the model, {statement.place.text.strip()!r},"
        )
    return "".join(f"{each}*" for each in modifiers) + statement.rhs


def _read(model: Any, given: Given) -> Reading:
    import semopy

    given.require(model, "Model")
    if not hasattr(model, "last_result"):
        given.refuse("a Model that is not fitted", "it after calling its .fit()")
    table = model.inspect(std_est=True)
    table.index = [
        _label(*parameter, model.vars["latent"])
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


def _label(left: str, operator: str, right: str, factors: set[str]) -> str:
    is_loading = operator == "~" and right in factors
    return f"{right}=~{left}" if is_loading else f"{left}{operator}{right}"


def _describe(model: Any) -> Question:
    if type(model).__name__ != "Model" or model.baseline or model.cov_diag:
        raise Unsupported("R is asked only for semopy's plain Model.")
    if not (hasattr(model, "last_result") and hasattr(model, "mx_data")):
        raise Unsupported("it has not been fitted to rows of data.")
    if (objective := model.last_result.name_obj) != "MLW":
        raise Unsupported(f"R is asked for maximum likelihood only, and it has obj={objective!r}.")
    try:
        statements = parse_model(model.description)
    except InputError as error:
        raise Unsupported(
            f"its description is no factor model in lavaan's syntax: {error}"
        ) from None
    if any(each.op not in ("=~", "~~") for each in statements):
        raise Unsupported("R is asked for loadings and covariances only, and it has regressions.")
    data = pd.DataFrame(np.array(model.mx_data, dtype=float), columns=model.vars["observed"])
    if data.isna().any(axis=None):
        raise Unsupported("it takes each covariance from other rows. Drop the incomplete ones.")
    # The model keeps no record of either argument.
    if not np.allclose(model.mx_cov, data.cov(ddof=0), 1e-7, 1e-12):
        raise Unsupported("it was fitted to another covariance matrix than that of its rows.")
    if not np.isclose(model.obj_mlw(model.param_vals), model.last_result.fun, 1e-9, 1e-12):
        raise Unsupported("lavaan has no regularization.")
    options = {"model": model.description}
    reading = _read(model, Given("cfa", data, options))
    values = {**reading.values, "fit": reading.values["fit"].drop("baseline.chisq")}
    return Question(
        "cfa",
        data,
        options,
        definitions=["semopy", "subtracted_tails", "total_sds"],
        notes=[_BASELINE],
        reading=replace(reading, values=values),
    )


ENTRIES = (Entry("cfa", write=_write_cfa, read=_read, classes=("Model",), describe=_describe),)
