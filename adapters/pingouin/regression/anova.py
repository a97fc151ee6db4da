"""pingouin's analyses of variance, and Tukey's test."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...adapter import Entry, Given, Question, Reading, Unsupported
from ...layouts import from_columns, pair_labels, write_factors
from ...script import Script, call

_PG = "import pingouin as pg"
_COLUMNS = {
    "DF": "df",
    "ddof1": "df",
    "SS": "sum_sq",
    "MS": "mean_sq",
    "F": "statistic",
    "p_unc": "p",
    "np2": "partial_eta_squared",
    "ng2": "generalised_eta_squared",
    "eps": "epsilon",
    "p_GG_corr": "p_corrected",
}


def _write_anova(
    script: Script,
    formula: str,
    type: int | None = None,
    contrasts: str | None = None,
    var_equal: bool = True,
    subject: str | None = None,
) -> None:
    response, factors = write_factors(script, formula, subject, most=2 if subject else 4)
    named = factors if factors[1:] else factors[0]
    if subject:
        test = call("pg.rm_anova", "data", dv=response, within=named, subject=subject)
    elif var_equal:
        test = call("pg.anova", "data", dv=response, between=named, ss_type=type)
    else:
        test = call("pg.welch_anova", "data", dv=response, between=named)
    script.add(_PG, f"result = {test}")


def _read_anova(table: Any, given: Given) -> Reading:
    table = table.rename(columns=lambda name: name.replace("-", "_")).set_index("Source")
    table = table.rename(index=lambda term: str(term).replace(" * ", ":")).rename_axis(None)
    terms, error = (table, None) if "ddof2" in table else (table.iloc[:-1], table.iloc[-1])
    values = {name: terms[own].astype(float) for own, name in _COLUMNS.items() if own in terms}
    if error is None:
        values["df_residual"] = terms["ddof2"] if len(terms) > 1 else terms["ddof2"].iloc[0]
    else:
        values |= {"df_residual": error["DF"], "residual_sum_sq": error["SS"]}
    return Reading(values)


def _listed(names: Any) -> list[Any]:
    return list(names) if pd.api.types.is_list_like(names) else [names]


def _describe_anova(
    result: Any,
    data: pd.DataFrame,
    dv: Any,
    between: Any,
    ss_type: int | None = None,
    detailed: bool = False,
    effsize: str = "np2",
) -> Question:
    factors = _listed(between)
    if len(factors) == 1:
        return from_columns("anova", data, dv, factors, {})
    options = {"type": ss_type, "contrasts": "sum" if ss_type == 3 else None}
    return from_columns("anova", data, dv, factors, options, defaults={"type": 2})


def _describe_welch(result: Any, data: pd.DataFrame, dv: Any, between: Any) -> Question:
    return from_columns("anova", data, dv, _listed(between), {"var_equal": False})


def _describe_repeated(
    result: Any,
    data: pd.DataFrame,
    dv: Any = None,
    within: Any = None,
    subject: Any = None,
    correction: Any = "auto",
    detailed: bool = False,
    effsize: str = "ng2",
) -> Question:
    if dv is None and within is None and subject is None:
        dv, within, subject = "y", "Within", "subject"
        wide = data.select_dtypes("number").reset_index(drop=True).rename_axis(subject)
        data = wide.melt(var_name=within, value_name=dv, ignore_index=False).reset_index()
    if not isinstance(subject, str):
        raise Unsupported("the name of its column of subjects is not text.")
    factors = _listed(within)
    means = data.groupby([subject, *factors], observed=True)[dv].mean().dropna().reset_index()
    cells = means.groupby(subject, observed=True)[dv].transform("size")
    kept = means[cells == np.prod(means[factors].nunique())]
    question = from_columns("anova", kept, dv, factors, {"subject": subject})
    note = "R was given the cell means of the subjects who have every cell, as pingouin uses."
    return replace(question, notes=[note] * (len(kept) < len(data)))


def _write_tukey(script: Script, formula: str, which: str | None = None) -> None:
    response, (group,) = write_factors(script, formula)
    script.add(_PG, f"result = {call('pg.pairwise_tukey', 'data', dv=response, between=group)}")


def _read_tukey(table: Any, given: Given) -> Reading:
    table = table.rename(columns={"p-tukey": "p_tukey"})
    table = table.set_axis(pair_labels(table["A"], table["B"]))
    names = {"estimate": "diff", "se": "se", "statistic": "T", "p": "p_tukey"}
    return Reading({name: table[own] for name, own in names.items()})


def _describe_tukey(
    result: Any, data: pd.DataFrame, dv: Any, between: Any, effsize: str = "hedges"
) -> Question:
    if len(factors := _listed(between)) > 1:
        raise Unsupported("R is asked for Tukey's test of one factor at a time.")
    return from_columns("tukey", data, dv, factors, {})


ENTRIES = (
    Entry(
        "anova",
        _write_anova,
        _read_anova,
        calls={
            "pingouin:anova": _describe_anova,
            "pingouin:welch_anova": _describe_welch,
            "pingouin:rm_anova": _describe_repeated,
        },
    ),
    Entry("tukey", _write_tukey, _read_tukey, calls={"pingouin:pairwise_tukey": _describe_tukey}),
)
