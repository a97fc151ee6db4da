"""pingouin's linear regression."""

from typing import Any

import numpy as np
import pandas as pd

from ....methods.core.rtypes.columns import quote_name
from ...adapter import Entry, Given, Question, Reading, Unsupported
from ...columns import INTERCEPT, column_labels
from ...formulas import Formula
from ...model_data import from_matrix, require_full_rank
from ...script import Script, call, column, keyword


def _write(script: Script, formula: str, weights: str | None = None) -> None:
    model = Formula(script, formula, also=[weights])
    model.no_offset()
    intercept = model.parts[0].intercept
    fit = call(
        "pg.linear_regression",
        model.matrix() + ".drop(columns='Intercept')" * intercept,
        model.value(model.response),
        keyword("weights", column(weights)),
        add_intercept=None if intercept else False,
    )
    script.add("import pingouin as pg", f"result = {fit}")


def _read(table: Any, given: Given) -> Reading:
    labels, said = column_labels(given, list(table["names"]))
    names = {"coef": "coef", "se": "se", "statistic": "T", "p": "pval"}
    values = {name: pd.Series(np.asarray(table[own]), labels) for name, own in names.items()}
    ends = np.column_stack([table[name] for name in table if name.startswith("CI")])
    values["conf_int"] = pd.DataFrame(ends, labels, ["2.5 %", "97.5 %"])
    fit = {"r_squared": np.ravel(table["r2"])[0], "adj_r_squared": np.ravel(table["adj_r2"])[0]}
    return Reading(values | fit, conversions=said)


def _describe(
    result: Any,
    X: Any,
    y: Any,
    add_intercept: bool = True,
    weights: Any = None,
    as_dataframe: bool = True,
    remove_na: bool = False,
    relimp: bool = False,
) -> Question:
    found = from_matrix(X.to_frame() if isinstance(X, pd.Series) else X, intercept=add_intercept)
    complete = found.data.dropna().to_numpy()
    require_full_rank(np.column_stack([np.ones((len(complete), int(found.intercept))), complete]))
    found.labels[:0] = [INTERCEPT] * add_intercept
    if len(found.labels) != len(result["coef"]):
        raise Unsupported("it dropped some of its columns.")
    name = str(getattr(y, "name", None) or "y")
    found.response = quote_name(found.add(name, np.asarray(y, dtype=float)))
    options = {} if weights is None else {"weights": found.add("weight", np.asarray(weights))}
    return found.question("lm", options)


ENTRIES = (Entry("lm", _write, _read, calls={"pingouin:linear_regression": _describe}),)
