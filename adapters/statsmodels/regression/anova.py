"""statsmodels' analyses of variance and F tests."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ....methods.core.rtypes.columns import quote_name
from ...adapter import Entry, Given, Question, Reading, Unsupported, is_a
from ...formulas import Formula
from ...layouts import as_levels, from_columns, from_samples, write_factors
from ...model_data import GIVEN_MATRIX, ModelData
from ...script import Script, call, column, keyword, literal
from ..design import model_data, regression_data
from ..inference import is_robust, restrictions
from ..scripts import SM, SMF

_TYPES = {"I": 1, "II": 2, "III": 3}
_TERMS = {"df": "df", "sum_sq": "sum_sq", "mean_sq": "mean_sq", "F": "statistic", "PR(>F)": "p"}
_MODELS = {"df_diff": "df", "ss_diff": "sum_sq", "F": "statistic", "Pr(>F)": "p"}
_REPEATED = {"Num DF": "df", "Den DF": "df_residual", "F Value": "statistic", "Pr > F": "p"}


def _write(
    script: Script,
    formula: str,
    type: int | None = None,
    contrasts: str | None = None,
    weights: str | None = None,
    white_adjust: str | None = None,
    reduced: Sequence[str] = (),
    var_equal: bool = True,
    subject: str | None = None,
) -> None:
    if subject:
        response, within = write_factors(script, formula, subject, most=4)
        if (script.data.groupby(subject)[within].nunique().max() < 2).any():
            script.refuse("a factor between subjects")
        test = call("AnovaRM", "data", *map(literal, (response, subject, within)))
        script.add("from statsmodels.stats.anova import AnovaRM", f"result = {test}.fit()")
        return
    if not var_equal:
        response, (group,) = write_factors(script, formula)
        test = call("anova_oneway", column(response), column(group), use_var="unequal")
        script.add("from statsmodels.stats.oneway import anova_oneway", f"result = {test}")
        return
    models = [Formula(script, each, also=[weights]) for each in (*reduced, formula)]
    function, weighted = "smf.wls" if weights else "smf.ols", keyword("weights", column(weights))
    fits = []
    for model in models:
        model.no_offset()
        text = _with_sum_contrasts(model) if contrasts == "sum" else model.whole()
        fits.append(f"{call(function, text, 'data', weighted)}.fit()")
    table = call("sm.stats.anova_lm", *fits, typ=type, robust=white_adjust)
    script.add(SM, SMF, f"result = {table}")


def _with_sum_contrasts(model: Formula) -> str:
    part, (_, *values) = model.parts[0], model.frame.variables.values()
    written = []
    for node, value in zip(part.variables, values, strict=True):
        inner = node.children[0] if node.calls("factor", "as.factor") else node
        is_factor = value.dtype.kind != "f"
        written.append(f"C({model.term(inner)}, Sum)" if is_factor else model.term(node))
    terms = [":".join(written[at] for at in term) for term in part.terms]
    right = " + ".join(terms if part.intercept else ["0", *terms])
    return literal(f"{model.term(model.response)} ~ {right}")


def _columns(table: pd.DataFrame, names: Mapping[str, str]) -> dict[str, Any]:
    return {name: table[own].astype(float) for own, name in names.items() if own in table}


def _read(result: Any, given: Given) -> Reading:
    if is_a(result, "AnovaResults"):
        return Reading(_columns(result.anova_table, _REPEATED))
    if hasattr(result, "df_denom") and hasattr(result, "df_num"):
        values = {"statistic": np.squeeze(result.statistic), "p": result.pvalue}
        values |= {"df": result.df_num, "df_residual": result.df_denom}
        return Reading({name: float(value) for name, value in values.items()})
    if not isinstance(result, pd.DataFrame):
        given.refuse(f"a {type(result).__name__}", "what anova_lm, AnovaRM or f_test returns")
    if "df_resid" in result:
        table = result.set_axis([f"model {at + 1}" for at in range(len(result))])
        residuals = {"df_residual": table["df_resid"], "residual_sum_sq": table["ssr"]}
        return Reading(_columns(table.iloc[1:], _MODELS) | residuals)
    terms, error = result.iloc[:-1].drop(index="Intercept", errors="ignore"), result.iloc[-1]
    values = _columns(terms.set_axis(given.labels or terms.index), _TERMS)
    values |= {"df_residual": error["df"], "residual_sum_sq": error["sum_sq"]}
    if not given.options.get("white_adjust"):
        return Reading(values)
    del values["sum_sq"], values["residual_sum_sq"]
    return Reading(values, conversions=("A robust test has no sums of squares to compare.",))


def _linear_model(fit: Any) -> tuple[ModelData, dict[str, Any]]:
    """Aliased columns are let through: R can be asked, and statsmodels miscounts them."""
    model = fit.model
    if type(model).__name__ not in ("OLS", "WLS"):
        raise Unsupported(f"R is asked for F tests of OLS and WLS, not of {type(model).__name__}.")
    found = model_data(model)
    weights = found.add("weight", model.weights) if np.any(model.weights != 1) else None
    return found, {"weights": weights}


def _white_adjust(fit: Any) -> str | None:
    kind = str(fit.cov_type).lower()
    if is_robust(fit) and not re.fullmatch("hc[0-3]", kind):
        raise Unsupported(f"R's F tests cannot be asked for cov_type={fit.cov_type!r}.")
    return kind if is_robust(fit) else None


def _describe_table(
    result: Any, args: Any, typ: Any = 1, test: str = "F", robust: Any = None, scale: Any = None
) -> Question:
    if test != "F" or scale:
        raise Unsupported("R is asked for F tests, on the model's own scale.")
    kind = _TYPES.get(typ, typ)
    if kind == 1 and (robust or any(map(is_robust, args))):
        raise Unsupported(
            "a sequential table ignores robust errors, in Python as in R. Use typ=2, or f_test."
        )
    if len(args) > 1:
        return _describe_nested(args)
    (fit,) = args
    found, options = _linear_model(fit)
    design = getattr(fit.model.data, "model_spec", None) or fit.model.data.design_info
    if not is_a(design, "DesignInfo"):
        raise Unsupported("its terms can be given to R only where patsy built them.")
    terms = [term for term in design.terms if term.factors]
    if GIVEN_MATRIX in found.notes:
        if kind == 2 and any(len(term.factors) > 1 for term in terms):
            raise Unsupported("type 2 needs a formula that can be rewritten for R.")
        blocks = [found.labels[design.term_slices[term]] for term in terms]
        found.terms = [f"cbind({', '.join(x)})" if x[1:] else x[0] for x in blocks]
    found.labels = list(found.terms)
    if kind != 1:
        robust = robust.lower() if robust else _white_adjust(fit)
        return found.question("anova", options | {"type": kind, "white_adjust": robust})
    return _sequential(found, options, terms, fit.model.formula)


def _sequential(
    found: ModelData, options: dict[str, Any], terms: list[Any], formula: Any
) -> Question:
    """R follows patsy's order of terms, and a reviewer follows the formula as it was written."""
    import patsy

    plain: dict[str, Any] = {}
    degrees = [len(term.factors) for term in terms]
    if degrees != sorted(degrees):
        options["keep_order"], plain["keep_order"] = True, None
    written = patsy.ModelDesc.from_formula(formula).rhs_termlist if isinstance(formula, str) else []
    order = [terms.index(term) for term in written if term in terms]
    if len(order) == len(terms) and order != sorted(order):
        as_written = replace(found, terms=[found.terms[at] for at in order])
        plain["formula"] = f"{found.response} ~ {as_written.right()}"
    return found.question("anova", options, plain=plain)


def _describe_nested(fits: Sequence[Any]) -> Question:
    found, options = _linear_model(fits[-1])
    reduced = []
    for fit in fits[:-1]:
        smaller, model = _linear_model(fit)[0], fit.model
        columns = smaller.data.items()
        if not all(name in found.data and found.data[name].equals(x) for name, x in columns):
            if not np.array_equal(model.endog, fits[-1].model.endog):
                raise Unsupported("its models have different responses, so cannot be compared.")
            varying = model.exog[:, (model.exog != 1).any(axis=0)].T
            smaller.terms = [quote_name(found.add(f"z{j + 1}", x)) for j, x in enumerate(varying)]
            smaller.intercept = len(varying) < model.exog.shape[1]
            found.notes.append(GIVEN_MATRIX)
        reduced.append(f"{found.response} ~ {smaller.right()}")
    return found.question("anova", options | {"reduced": reduced})


def _describe_comparison(result: Any, self: Any, restricted: Any) -> Question:
    values = dict(zip(("statistic", "p", "df"), result, strict=True))
    question = _describe_table(result, (restricted, self))
    return replace(question, reading=Reading(values))


def _describe_hypothesis(result: Any, self: Any, r_matrix: Any) -> Question:
    found, options = _linear_model(self)
    regression_data(self)
    options |= restrictions(self, r_matrix, found.labels)
    return found.question("anova", options | {"white_adjust": _white_adjust(self)})


def _describe_repeated(result: Any, self: Any) -> Question:
    options = {"subject": self.subject}
    return from_columns("anova", self.data, self.depvar, list(self.within), options)


def _describe_oneway(
    result: Any, data: Any, groups: Any = None, use_var: str | None = None
) -> Question:
    if use_var == "bf":
        raise Unsupported("R has no Brown-Forsythe test of means.")
    options = {"var_equal": None if use_var is None else use_var == "equal"}
    if groups is None:
        question = from_samples("anova", list(data), **options)
    else:
        columns = pd.DataFrame({"y": np.asarray(data), "group": as_levels(groups)})
        question = from_columns("anova", columns, "y", ["group"], options)
    return replace(question, defaults={"var_equal": False})


_RESULTS = "statsmodels.regression.linear_model:RegressionResults"
_CALLS: dict[str, Any] = {
    "statsmodels.stats.anova:anova_lm": _describe_table,
    "statsmodels.stats.anova:AnovaRM.fit": _describe_repeated,
    "statsmodels.stats.oneway:anova_oneway": _describe_oneway,
    f"{_RESULTS}.f_test": _describe_hypothesis,
    f"{_RESULTS}.compare_f_test": _describe_comparison,
}
ENTRIES = (Entry("anova", _write, _read, ("AnovaResults",), calls=_CALLS),)
