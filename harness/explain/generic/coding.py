"""Other ways to turn the columns into numbers."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from ....methods.core.formula import subset_rows
from ...catalogue.declaration import Context, Convention
from ...reading.data import with_factors

_FEW_LEVELS = 8
_FEW_COLUMNS = 4


@dataclass(frozen=True)
class Rounding(Convention):
    """The data with fewer digits."""

    errors: pd.Series = field(default_factory=pd.Series, compare=False)
    """The most that it changes each column."""

    def is_finer(self, other: "Rounding") -> bool:
        """Say whether it changes no column more than the other does."""
        return bool((self.errors <= other.errors).all())


def other_references(context: Context) -> Iterator[Convention]:
    """Other orders of a factor's levels, and a two-valued column the other way round."""
    data = used_columns(context)
    factors = dict(data.select_dtypes("category").items())
    orders = {
        "in Python's order, where capitals come first": lambda x: sorted(x.cat.categories, key=str),
        "in the order in which they appear": lambda x: list(x.dropna().unique()),
        "reversed": lambda x: list(x.cat.categories[::-1]),
    }
    fix = (
        "give Python R's order, as in pd.Categorical(x, categories={}); the first is the reference."
    )
    for how, order in orders.items():
        moved = {n: x for n, x in factors.items() if order(x) != list(x.cat.categories)}
        if moved:
            reordered = {name: x.cat.set_categories(order(x)) for name, x in moved.items()}
            levels = list(next(iter(moved.values())).cat.categories)[:_FEW_LEVELS]
            text = f"with the levels of {', '.join(moved)} {how}"
            yield _with(context, reordered, "reference-level", text, fix.format(levels))
    for name, column in factors.items():
        levels = list(column.cat.categories)
        for level in levels[1:] if len(levels) <= _FEW_LEVELS else levels[-1:]:
            first = column.cat.reorder_categories([level, *(x for x in levels if x != level)])
            text = f"with {level!r} as the reference level of {name}"
            yield _with(
                context, {name: first}, "reference-level", text, fix.format(levels[:_FEW_LEVELS])
            )
    for name, column in data.select_dtypes(["number", "bool"]).items():
        if column.nunique() == 2:
            swapped = ~column if column.dtype.kind == "b" else column.min() + column.max() - column
            text = f"with the two values of {name} swapped"
            yield _with(
                context, {name: swapped}, "reference-level", text, f"code {name} as in the data."
            )


def other_codings(context: Context) -> Iterator[Convention]:
    """Factors as numbers and the reverse, and numbers that were rescaled or rounded."""
    data = used_columns(context)
    for name, column in data.select_dtypes("category").items():
        if column.cat.ordered:
            text = f"with treatment contrasts for the ordered factor {name}, not polynomial ones"
            fix = f"write C({name}, Poly), or make {name} unordered on both sides."
            unordered = _with(context, {name: column.cat.as_unordered()}, "coding", text, fix)
            yield _after_subset(context, unordered, name)
        if 2 < len(column.cat.categories) <= _FEW_LEVELS:
            for first in (0, 1):
                numbers = column.cat.codes.where(column.notna()) + first
                text = f"with the levels of {name} as the numbers {first}, {first + 1}, ..."
                yield _with(context, {name: numbers}, "coding", text, f"treat {name} as a factor.")
    numeric = data.select_dtypes("number").drop(columns=_responses(context), errors="ignore")
    for name, column in numeric.items():
        if 2 < column.nunique() <= _FEW_LEVELS and "formula" in context.options:
            text = f"with {name} as a factor"
            yield _with(
                context, {name: column.astype("category")}, "coding", text, f"keep {name} numeric."
            )
    yield from _rescalings(context, numeric.astype(float))
    yield from _roundings(context, data.select_dtypes("floating"))


def _after_subset(context: Context, convention: Convention, name: str) -> Convention:
    """Choose the rows first, where the subset may compare a factor's levels by their order."""
    subset, change = context.options.get("subset"), convention.data
    if not (change and isinstance(subset, str) and name in subset):
        return convention

    def chosen(context: Context) -> pd.DataFrame | None:
        changed = change(context)
        return None if changed is None else changed.iloc[subset_rows(context.data, subset)]

    return replace(convention, data=chosen, options={"subset": None})


def _rescalings(context: Context, numeric: pd.DataFrame) -> Iterator[Convention]:
    centred = numeric - numeric.mean()
    versions = {
        "standardised, dividing by N": centred / numeric.std(ddof=0),
        "standardised": centred / numeric.std(),
        "centred": centred,
    }
    for how, version in versions.items() if len(numeric.columns) else ():
        fix = "fit the columns as they are, or write scale(x) on both sides."
        yield _with(context, dict(version.items()), "coding", f"with the numbers {how}", fix)


def _roundings(context: Context, floats: pd.DataFrame) -> Iterator[Convention]:
    def rounding(version: pd.DataFrame, text: str) -> Rounding:
        fix = "give Python the data at full precision."
        changed = _with(context, dict(version.items()), "coding", text, fix)
        errors = (version - floats).abs().max().reindex(floats.columns)
        return Rounding(**vars(changed), errors=errors.fillna(0))

    versions = {f"rounded to {places} decimals": floats.round(places) for places in range(5)}
    versions["cut to whole numbers"] = np.trunc(floats)
    versions["in single precision"] = floats.astype(np.float32).astype(float)
    for how, version in versions.items():
        if not version.equals(floats):
            yield rounding(version, f"with the data {how}")
    for name, column in floats.items() if 1 < floats.shape[1] <= _FEW_COLUMNS else ():
        for places in range(3):
            if not (rounded := column.round(places)).equals(column):
                yield rounding(rounded.to_frame(), f"with {name} rounded to {places} decimals")


def used_columns(context: Context) -> pd.DataFrame:
    """Return the columns that the options may name, with text as factors."""
    data = with_factors(context.data).set_axis(context.data.index)
    data = data.select_dtypes(exclude="timedelta")
    text = repr([value for name, value in context.options.items() if name != "weights"])
    named = [name for name in data if re.search(rf"(?<![\w.]){re.escape(name)}(?![\w.])", text)]
    return data[named] if named and not re.search(r"[~+|]\s*\.(?![\w.])", text) else data


def _responses(context: Context) -> list[str]:
    formula = context.options.get("formula")
    left = formula.partition("~")[0] if isinstance(formula, str) else ""
    return [name for name in context.data if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", left)]


def _with(
    context: Context, columns: Mapping[str, pd.Series], cause: Any, text: str, fix: str
) -> Convention:
    changed = context.data.copy(deep=False)
    for name, column in columns.items():
        changed[name] = column
    return Convention(cause, text, fix, data=lambda context: changed)
