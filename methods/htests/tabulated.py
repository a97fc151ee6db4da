"""Refuse counts that were already tabulated, where each row would be taken for one subject."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..core.errors import InputError, quoted
from ..core.summaries import lists_cells, uncounted_table

COUNT_NAME = re.compile(r"n|freq|frequency|counts?", re.IGNORECASE)
_FEWEST_EXPECTED = 5
"""With fewer rows than this for each category, the chi-square test would not hold anyway."""


def refuse_counts(data: pd.DataFrame, options: Mapping[str, Any]) -> None:
    """Raise ``InputError`` if a chi-square test's ``x`` and ``y`` seem to be counted already."""
    _refuse_tables(data, options, is_square=False)


def refuse_counted_pairs(data: pd.DataFrame, options: Mapping[str, Any]) -> None:
    """Do the same for two ratings on one scale, which may well be numbers that seldom repeat."""
    _refuse_tables(data, options, is_square=True)


def _refuse_tables(data: pd.DataFrame, options: Mapping[str, Any], *, is_square: bool) -> None:
    names = list(dict.fromkeys(options[key] for key in "xy" if options.get(key) is not None))
    if options.get("weights") is not None or not names or not all(name in data for name in names):
        return
    if counts := _count_column(data, names):
        raise uncounted_table(counts)
    if _lists_categories(data, options):
        return
    if is_square:
        is_table = (
            len(data) <= data.shape[1]
            and all(_is_amount(data[name]) for name in names)
            and len(data) <= sum(_is_amount(column) for _, column in data.items())
            and not any(are_codes(data[name]) for name in names)
        )
    else:
        is_table = all(seem_counts(data[name]) for name in names)
    if is_table:
        raise InputError(
            f"{quoted(names)} seem{'s' * (len(names) == 1)} to hold counts, but each row is taken "
            "for one subject. Give the table alone as the data, and leave out "
            f"{'x' if len(names) == 1 else 'x and y'}. If the numbers are categories, make them "
            "a factor."
        )


def _count_column(data: pd.DataFrame, names: Sequence[str]) -> str | None:
    """Name a column of counts, beside which the other columns list each cell of a table once."""
    dtypes = zip(data.columns.tolist(), data.dtypes.tolist(), strict=True)
    numeric = [name for name, dtype in dtypes if dtype.kind in "fiu" and name not in names]
    named = [name for name in numeric if COUNT_NAME.fullmatch(name)]
    # Without a telling name, only a small table is worth the search.
    if not (named or (numeric and len(data) <= 1000)):
        return None
    is_table = lists_cells(data, numeric)
    for name in numeric if is_table and not named else named:
        counts = data[name]
        is_row_number = counts.diff().iloc[1:].eq(1).all()
        if is_row_number or not _is_amount(counts) or (counts % 1).any() or counts.max() <= 1:
            continue
        if is_table or lists_cells(data, [name]):
            return str(name)
    return None


def _is_amount(column: pd.Series) -> bool:
    return column.dtype.kind in "fiu" and column.count() > 1 and column.min() >= 0


def seem_counts(column: pd.Series) -> bool:
    """Amounts that seldom repeat, and so would make poor categories."""
    if column.dtype.kind not in "fiu":
        return False
    values = column.to_numpy(float, na_value=np.nan)
    values = values[~np.isnan(values)]
    is_sparse = len(values) < _FEWEST_EXPECTED * len(pd.unique(values))
    return bool(is_sparse and _is_amount(column) and not are_codes(column))


def are_codes(column: pd.Series) -> bool:
    """Whole numbers from 0 or 1 up, with hardly a gap, of which some repeat."""
    codes = column.dropna().unique()
    return bool(not np.any(codes % 1) and max(codes) - 1 <= len(codes) < column.count())


def _lists_categories(data: pd.DataFrame, options: Mapping[str, Any]) -> bool:
    """The options show that the numbers are meant as categories."""
    p = options.get("p")
    return options.get("levels") is not None or (p is not None and len(p) < len(data))
