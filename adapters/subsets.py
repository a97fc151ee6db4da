"""Write R's ``subset`` for pandas."""

from contextlib import suppress

import numpy as np
import pandas as pd

from ..methods.core.formula import subset_rows
from ..methods.core.formula.syntax import Node, parse_subset
from .script import Script, column, literal

_OPERATORS = {"==", "!=", "<", ">", "<=", ">=", "&", "|"}


def write_subset(script: Script, subset: str) -> None:
    """Begin a script by choosing the rows. The rest is then written for those rows alone."""
    data = script.data
    rows = subset_rows(data, subset)
    code = _condition(parse_subset(subset), data, rows)
    if code is None:
        runs = np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1)
        script.add("import numpy as np")
        code = f"data.iloc[np.r_[{', '.join(f'{run[0]}:{run[-1] + 1}' for run in runs)}]]"
    script.add(f"data = {code}")
    chosen = data.iloc[rows]
    for name, values in chosen.select_dtypes("category").items():
        if values.nunique() < len(values.cat.categories):
            chosen = chosen.assign(**{name: values.cat.remove_unused_categories()})
            used = f"{column(name)}.cat.remove_unused_categories()"
            script.add(f"data = data.assign(**{{{literal(name)}: {used}}})")
    script.data = chosen


def _condition(node: Node, data: pd.DataFrame, rows: np.ndarray) -> str | None:
    """pandas has other rules for missing values and mixed types, so its rows must prove R's."""
    with suppress(TypeError, ValueError, KeyError, AttributeError):
        code = _code(node)
        chosen = eval(code, {"data": data})
        if chosen.dtype == bool and np.array_equal(np.flatnonzero(chosen), rows):
            return f"data[{code}]"
    return None


def _code(node: Node) -> str:
    if node.kind == "name":
        return str(column(node.value))
    if node.kind in ("number", "text"):
        return node.label if node.kind == "number" else literal(node.value)
    inner = [_code(child) for child in node.children]
    if node.kind == "group":
        return f"({inner[0]})"
    if node.kind == "unary":
        return f"~({inner[0]})" if node.value == "!" else node.value + inner[0]
    if node.calls("c"):
        return f"[{', '.join(inner)}]"
    if node.calls("is.na"):
        return f"{inner[0]}.isna()"
    if node.kind == "chain" and node.tags == ("%in%",):
        return f"{inner[0]}.isin({inner[1]})"
    if node.kind == "chain" and node.value in _OPERATORS:
        return f" {node.value} ".join(f"({x})" if node.value in "&|" else x for x in inner)
    raise ValueError(node.label)
