"""Number the categories of ordinal columns, and refuse those that leave a threshold undefined."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from ..core import limits
from ..core.arrays import Floats
from ..core.errors import InputError, quoted
from ..core.rtypes.columns import checked_vector, column
from ..core.rtypes.vectors import Factor, to_factor
from .least_squares import OrdinalSample
from .polychoric import Margin, correlations
from .table import Variables


@dataclass(frozen=True, eq=False)
class Item:
    """An ordinal column."""

    codes: Floats
    """Each row's category, from 0, or NaN."""
    labels: list[str]
    skipped: list[str]
    """The levels, or the whole numbers between others, that no row has."""


def ordinal_items(
    data: pd.DataFrame, variables: Variables, ordered: Sequence[str] | bool
) -> dict[str, Item]:
    """Return the variables that ``ordered`` names, and those that are ordered Categoricals."""
    modelled = [name for name in variables.observed if name not in variables.exogenous]
    named = (modelled if ordered else []) if isinstance(ordered, bool) else ordered
    for name in set(named) - set(modelled):
        column(data, name)
    declared = {name for name, dtype in data.dtypes.items() if getattr(dtype, "ordered", False)}
    return {
        name: _item(column(data, name), drop_unused=name in named)
        for name in modelled
        if name in named or name in declared
    }


def _item(series: pd.Series, *, drop_unused: bool) -> Item:
    vector = checked_vector(series)
    factor = to_factor(vector)
    labels = np.array(factor.levels, dtype=object)
    is_text = isinstance(vector, Factor) and not isinstance(series.dtype, pd.CategoricalDtype)
    if is_text and len(labels) > 2:
        raise InputError(
            f"column {series.name!r} holds text, so the order of {quoted(labels)} is not known. "
            "Make it an ordered Categorical, or number the categories.",
            column=series.name,
        )
    used = np.bincount(factor.codes + 1, minlength=len(labels) + 1)[1:] > 0
    used |= not drop_unused
    limits.check_limit(
        used.sum(),
        limits.CFA_CATEGORIES,
        f"the ordinal column {series.name!r} has {{}} categories",
        "Leave it out of 'ordered', to treat it as continuous.",
    )
    skipped = list(labels[~used])
    if not isinstance(vector, Factor) and all(x.lstrip("-").isdigit() for x in labels):
        numbers = [int(x) for x in labels]
        # Codes such as 0, 25 and 50 skip nothing.
        if 1 in np.diff(numbers):
            skipped = [str(a + 1) for a, b in pairwise(numbers) if b - a > 1]
    return Item(np.r_[np.cumsum(used) - 1, np.nan][factor.codes], list(labels[used]), skipped)


def ordinal_sample(
    values: Floats, names: Sequence[str], items: Mapping[str, Item], where: str
) -> OrdinalSample:
    """Estimate one group's thresholds and correlations."""
    margins = []
    for name, own in zip(names, values.T, strict=True):
        if name not in items:
            margins.append(Margin.continuous(own))
            continue
        labels = items[name].labels
        counts = np.bincount(own[~np.isnan(own)].astype(np.intp), minlength=len(labels))
        if not counts.all():
            raise InputError(
                f"none of the rows used{where} has {name!r} in the category "
                f"{labels[counts.argmin()]!r}, so its threshold cannot be estimated. Merge that "
                "category with its neighbour, in every row.",
                column=name,
            )
        margins.append(Margin.ordinal(own, len(labels)))
    if np.isnan(values).any():
        present = (~np.isnan(values)).astype(np.float64)
        for i, j in np.argwhere(present.T @ present < 3)[:1]:
            raise InputError(
                f"under 3 rows{where} have both {names[i]!r} and {names[j]!r}, so their "
                "correlation cannot be estimated. Leave one out of the model."
            )
    return OrdinalSample(correlations(margins))
