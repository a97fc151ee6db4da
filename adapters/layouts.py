"""Responses in groups, as analyses of variance take them: written for a script, or described."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..methods.core.formula import model_frame
from ..methods.core.rtypes.columns import as_factor, quote_name
from .adapter import Given, Question, Unsupported
from .formulas import Formula
from .script import Script
from .slices import Several

GAMES_HOWELL = "TukeyHSD cannot be asked for unequal variances, as in the Games-Howell test."


def write_factors(
    script: Script, formula: str, subject: str | None = None, *, most: int = 1
) -> tuple[str, list[str]]:
    """Return the columns of the response and of up to ``most`` fully crossed factors."""
    model = Formula(script, formula, also=[subject])
    model.no_offset()
    terms, (_, *values) = model.parts[0], model.frame.variables.values()
    crossed = terms.intercept and len(terms.terms) == 2 ** len(terms.variables) - 1
    numeric = any(x.ndim > 1 or x.dtype.kind == "f" for x in values)
    if numeric or not crossed or not 0 < len(values) <= most:
        wanted = "one factor" if most == 1 else f"up to {most} fully crossed factors"
        codes = "; write numeric codes as factor(x)" * numeric
        way = "For other models, give your own function as python."
        script.refuse("this formula", f"It takes {wanted}{codes}. {way}")
    nodes = [x.children[0] if x.calls("factor", "as.factor") else x for x in terms.variables]
    return model.name(model.response), [model.name(node) for node in nodes]


def spelled(levels: Iterable[Any]) -> list[str]:
    """Spell levels as R does."""
    return list(as_factor(pd.Series(list(levels))).astype(str))


def as_levels(values: Any, order: Iterable[Any] | None = None) -> pd.Categorical:
    """Return group labels of any type as a factor, with its levels in Python's order."""
    codes, levels = pd.factorize(pd.Series(values), sort=True)
    factor = pd.Categorical.from_codes(codes, spelled(levels))
    return factor if order is None else factor.set_categories(spelled(order))


def from_samples(method: str, samples: Sequence[Any], **options: Any) -> Question:
    """Describe one sample for each group. The groups are numbered from 1."""
    if any(np.ndim(each) != 1 for each in samples):
        raise Several
    codes = np.repeat(np.arange(len(samples)), [len(each) for each in samples])
    groups = pd.Categorical.from_codes(codes, spelled(range(1, len(samples) + 1)))
    y = np.concatenate([pd.Series(x).to_numpy(float, na_value=np.nan) for x in samples])
    data = pd.DataFrame({"y": y, "group": groups})
    return Question(method, data, {"formula": "y ~ group", **options})


def from_columns(
    method: str,
    data: pd.DataFrame,
    response: Any,
    factors: Sequence[Any],
    options: Mapping[str, Any],
    **more: Any,
) -> Question:
    """Describe a response and fully crossed factors, and the subjects if an option names them."""
    grouping = [*factors, *filter(None, [options.get("subject")])]
    columns = {str(name): as_levels(data[name]) for name in grouping}
    y = data[response].to_numpy(float, na_value=np.nan, copy=True)
    right = " * ".join(quote_name(str(name)) for name in factors)
    stated = {"formula": f"{quote_name(str(response))} ~ {right}", **options}
    return Question(method, pd.DataFrame({str(response): y, **columns}), stated, **more)


def pair_labels(minuends: Iterable[Any], subtrahends: Iterable[Any]) -> list[str]:
    """Label differences as TukeyHSD does."""
    return [f"{a}-{b}" for a, b in zip(spelled(minuends), spelled(subtrahends), strict=True)]


def group_levels(given: Given) -> list[Any]:
    """Return the levels of a case's factor, in the order of pandas' groupby."""
    if "formula" not in given.options:
        raise Unsupported("Python's result does not name its groups. Use pairwise_tukeyhsd.")
    frame = model_frame(given.options["formula"], given.data, subset=given.options.get("subset"))
    name = given.options.get("which") or list(frame.variables)[1]
    values = given.data[name].iloc[frame.rows] if name in given.data else frame.variables[name]
    return list(pd.factorize(values, sort=True)[1])
