"""Lines of script that take a test's samples, table or classes from the data."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..methods.core.rtypes.columns import as_factor
from ..methods.core.rtypes.columns import column as data_column
from ..methods.htests.samples import read_samples
from .formulas import Formula
from .script import Script, call, column, keyword, literal


def write_samples(
    script: Script, formula: str | None, x: str | None, y: str | None, paired: bool
) -> bool:
    """Leave the samples in ``x`` and ``y``, in R's order. Return whether there are two."""
    samples = read_samples(script.data, formula, x, y, paired)
    if formula is None:
        script.complete_rows([x, y] if paired else [])
        script.add(
            *(f"{to} = {column(name)}.dropna()" for to, name in (("x", x), ("y", y)) if name)
        )
        return y is not None
    model = Formula(script, formula)
    values = model.value(model.response)
    if len(samples.values) == 1:
        script.add(f"x = {values}")
        return False
    group = model.parts[0].variables[model.parts[0].terms[0][0]]
    groups = column(model.name(group))
    first = first_level(model, group.value if group.kind == "name" else group.label)
    script.add(f"first = {groups}.astype(str) == {literal(first)}")
    script.add(f"x, y = ({values})[first], ({values})[~first]")
    return True


def first_level(model: Formula, variable: str) -> str:
    """Return the value that R takes as a variable's first level, as Python prints it."""
    values, data = model.frame.variables[variable], model.script.data
    position = int(np.argmin(as_factor(values).cat.codes))
    source = data[variable].iloc[model.frame.rows] if variable in data else values
    return str(source.iloc[position])


def write_groups(script: Script, formula: str) -> None:
    """Leave in ``samples`` the response of each group of ``y ~ g``."""
    model = Formula(script, formula)
    groups = column(model.name(model.parts[0].variables[model.parts[0].terms[0][0]]))
    by_group = f"({model.value(model.response)}).astype(float).groupby({groups}, observed=True)"
    script.add(f"samples = [values for _, values in {by_group}]")


def levels_in_order(script: Script, name: str, also: Sequence[str | None] = ()) -> list[Any]:
    """Return a column's values in the order of R's levels, from rows that have ``also`` too."""
    values = script.data.dropna(subset=[name, *filter(None, also)])[name].drop_duplicates()
    return list(values.iloc[np.argsort(as_factor(values).cat.codes.to_numpy())])


def write_table(
    script: Script, x: str, y: str | None, weights: str | None, *, ordered: bool = False
) -> None:
    """Leave the counts of one or two columns in ``table``, if ``ordered`` then as R orders them."""
    for name in filter(None, (x, y, weights)):
        data_column(script.data, name)
    script.complete_rows([x, y, weights])
    if y is None:
        counts = f"[{literal(weights)}].sum()" if weights else ".size()"
        script.add(f"table = data.groupby({literal(x)}, observed=False){counts}")
        return
    summed = keyword("values", column(weights))
    table = call("pd.crosstab", column(x), column(y), summed, aggfunc=weights and "sum")
    script.add("import pandas as pd", f"table = {table}{'.fillna(0)' if weights else ''}")
    if ordered:
        rows, columns = (levels_in_order(script, name) for name in (x, y))
        script.add(f"table = {call('table.reindex', index=rows, columns=columns, fill_value=0)}")


def write_successes(script: Script, x: str, trials: str | None, group: str | None) -> None:
    """Leave the successes in ``count`` and the trials in ``nobs``: in all, or by group."""
    script.complete_rows([x, trials, group])
    rows = "data" if group is None else f"data.groupby({literal(group)}, observed=True)"
    totals = (
        f"{rows}[{literal(x)}].sum()",
        f"{rows}[{literal(trials or x)}].{'sum' if trials else 'count'}()",
    )
    form = "int({})" if group is None else "{}.loc[levels].to_numpy()"
    if group is not None:
        script.add(f"levels = {literal(levels_in_order(script, group, also=[x, trials]))}")
    script.add(f"count, nobs = {', '.join(map(form.format, totals))}")


def write_square_table(script: Script, x: str, y: str, weights: str | None) -> None:
    """Leave in ``table`` the counts of two ratings, with the same categories along both sides."""
    write_table(script, x, y, weights)
    if set(script.data[x].dropna()) != set(script.data[y].dropna()):
        script.add(
            "levels = table.index.union(table.columns)",
            "table = table.reindex(index=levels, columns=levels, fill_value=0)",
        )
