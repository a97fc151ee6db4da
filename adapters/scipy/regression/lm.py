"""scipy's straight line."""

from typing import Any

import numpy as np
import pandas as pd

from ....methods.core.rtypes.columns import quote_name
from ...adapter import Entry, Given, Question, Reading, Unsupported
from ...columns import INTERCEPT, column_labels
from ...formulas import Formula
from ...model_data import from_matrix
from ...script import Script


def _write(script: Script, formula: str) -> None:
    model = Formula(script, formula)
    model.no_offset()
    design, terms = model.frame.design, model.parts[0]
    numeric = list(design.names) == [INTERCEPT, *design.terms]
    if not numeric or list(map(len, terms.terms)) != [1]:
        script.refuse("this formula", "It fits an intercept and one numeric predictor.")
    x, y = model.value(terms.variables[terms.terms[0][0]]), model.value(model.response)
    script.add("from scipy import stats", f"result = stats.linregress({x}, {y})")


def _read(line: Any, given: Given) -> Reading:
    given.require(line, "LinregressResult")
    slope, said = column_labels(given, [None])
    # With no data to name the slope by, it is matched by its position.
    labels = [INTERCEPT, *slope] if len(given.data) else None
    values = {
        "coef": pd.Series([line.intercept, line.slope], labels),
        "se": pd.Series([line.intercept_stderr, line.stderr], labels),
        "r_squared": line.rvalue**2,
        "f_p": line.pvalue,
    }
    return Reading(values, conversions=(*said, "The slope's p-value was read as the F test's."))


def _describe(
    result: Any, x: Any, y: Any, axis: Any = 0, nan_policy: str = "propagate"
) -> Question:
    if np.ndim(x) != 1 or np.ndim(y) != 1:
        raise Unsupported("it fits several lines, and R is asked for one at a time.")
    found = from_matrix(x, [getattr(x, "name", None) or "x"], intercept=True)
    name = str(getattr(y, "name", None) or "y")
    found.response, found.notes = quote_name(found.add(name, np.asarray(y, dtype=float))), []
    return found.question("lm")


ENTRIES = (
    Entry("lm", _write, _read, ("LinregressResult",), calls={"scipy.stats:linregress": _describe}),
)
