"""Count the rows in each category of one column, or of two."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..core import limits
from ..core.errors import InputError, quoted
from ..core.outcome import Level
from ..core.rtypes.columns import column, numeric_columns, row_name
from ..core.rtypes.spelling import collation_key
from ..core.rtypes.vectors import Factor, Numbers, level_label, to_factor, to_vector
from .counted import restate_paired_counts
from .tabulated import refuse_counted_pairs


def count_table(
    data: pd.DataFrame, names: Sequence[str], weights: str | None
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """Return the counts, empty categories included, and a note of any rows that were dropped."""
    factors = [_categories(data, name) for name in names]
    counts = np.ones(len(data)) if weights is None else _counts(data, weights)
    complete = ~np.isnan(counts) & np.all([each.codes >= 0 for each in factors], axis=0)
    if not counts[complete].any():
        raise InputError(f"no usable rows: there is nothing to count in {quoted(names)}.")
    shape = [len(each.levels) for each in factors]
    cells = np.ravel_multi_index([each.codes[complete] for each in factors], shape)
    table = np.bincount(cells, counts[complete], math.prod(shape)).reshape(shape[0], -1)
    labels = [pd.Index(each.levels, name=name) for each, name in zip(factors, names, strict=True)]
    dropped = len(data) - int(complete.sum())
    note = f"Dropped {dropped:,} of {len(data):,} rows for missing values."
    return pd.DataFrame(table, *labels), (note,) if dropped else ()


def square_table(
    data: pd.DataFrame,
    x: str | None,
    y: str | None,
    weights: str | None,
    levels: Sequence[Level] | None = None,
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """Return the counts of two ratings on one scale, with the same categories along both sides."""
    read: tuple[str, ...] = ()
    if given := restate_paired_counts(data, {"x": x, "y": y, "weights": weights}):
        data, read = given.data, given.notes
        x, y, weights = (given.options[name] for name in ("x", "y", "weights"))
    assert x is not None
    assert y is not None
    refuse_counted_pairs(data, {"x": x, "y": y, "levels": levels, "weights": weights})
    table, notes = count_table(data, [x, y], weights)
    notes = (*read, *notes)
    rows, columns = list(table.index), list(table.columns)
    if levels is not None:
        shared = list(dict.fromkeys(map(level_label, levels)))
        used = [*table.index[table.any(axis=1)], *table.columns[table.any(axis=0)]]
        if left_out := sorted(set(used) - set(shared)):
            raise InputError(f"option 'levels' leaves out {quoted(left_out)}. List every category.")
    elif set(columns) <= set(rows) or set(rows) <= set(columns):
        shared = max(rows, columns, key=len)
    elif set(rows).isdisjoint(columns) and len(rows) + len(columns) > 2:
        raise InputError(
            f"{x!r} ({quoted(rows)}) and {y!r} ({quoted(columns)}) share no category, so no row "
            "can agree. Give both the same labels."
        )
    else:
        vectors = [to_vector(column(data, name)) for name in (x, y)]
        numeric = all(isinstance(each, Numbers) and each.kind != "logical" for each in vectors)
        shared = sorted({*rows, *columns}, key=float if numeric else collation_key)
    if rows == columns == shared:
        return table, notes
    if levels is None:
        notes += (
            f"The categories of {x!r} ({quoted(rows)}) and {y!r} ({quoted(columns)}) were paired "
            "by label. R's table() would pair them by position.",
        )
    return table.reindex(index=shared, columns=shared, fill_value=0.0), notes


def _categories(data: pd.DataFrame, name: str) -> Factor:
    factor = to_factor(to_vector(column(data, name)))
    advice = "Group its values, or use a test for numbers."
    limits.check_limit(
        len(factor.levels), limits.FACTOR_LEVELS, f"{name!r} has {{}} categories", advice
    )
    return factor


def _counts(data: pd.DataFrame, name: str) -> np.ndarray:
    counts = numeric_columns(data, [name]).to_numpy()[:, 0]
    if (wrong := np.flatnonzero((counts < 0) | (counts % 1 > 0))).size:
        raise InputError(
            row_name(wrong[0]) + f": the weight {name!r} is {counts[wrong[0]]:g}, but must be a "
            "whole number of subjects.",
            column=name,
        )
    return counts
