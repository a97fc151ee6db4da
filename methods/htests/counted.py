"""Read data that are a table or a vector of counts, as they are where ``x`` is left out."""

import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..core.errors import InputError, quoted
from ..core.rtypes.columns import numeric_columns
from ..core.rtypes.vectors import level_label, to_factor, to_vector
from ..core.summaries import Restated, lists_cells, row_labels, text_columns
from .tabulated import COUNT_NAME, are_codes, seem_counts

_ROLES = ("x", "y", "strata")
_TOTAL = re.compile(r"all|sum|total", re.IGNORECASE)
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_MOST_ROWS, _LONGEST_VECTOR = 12, 50
"""More rows than this, with nothing to show that they are categories, are likelier subjects."""
_AS_ROWS = "If each row is one subject, name the columns in x and y."
_AS_CELLS = "give a row for each cell, with its categories in x and y and its count in weights"


def restate_counts(
    data: pd.DataFrame, options: Mapping[str, Any], ranks: tuple[int, ...] = (2,)
) -> Restated | None:
    """Return a table of one of these numbers of dimensions as a row for each cell.

    None says that the options name the columns to count.
    """
    return _restated(data, options, ranks, square=False)


def restate_paired_counts(data: pd.DataFrame, options: Mapping[str, Any]) -> Restated | None:
    """Do the same for two ratings, whose table has the same categories along both sides."""
    return _restated(data, options, (2,), square=True)


def _restated(
    data: pd.DataFrame, options: Mapping[str, Any], ranks: tuple[int, ...], *, square: bool
) -> Restated | None:
    stated = [name for name in (*_ROLES, "weights") if options.get(name) is not None]
    is_vector = stated == ["x"] and 1 in ranks and _is_labelled_vector(data, options)
    if stated not in ([], ["strata"]) and not is_vector:
        if lacking := [name for name in _ROLES[: min(ranks)] if name not in stated]:
            raise InputError(
                f"the option {lacking[0]!r} is needed too. If the data are a table of counts, "
                "leave out x, y and weights.",
                option=lacking[0],
            )
        return None
    keys, counts, notes = _cells(data, square)
    size = " by ".join(str(column.nunique()) for _, column in keys.items())
    if keys.shape[1] not in ranks:
        raise InputError(
            f"the data are {size} counts, but this test takes a table with "
            f"{' or '.join(map(str, ranks))} dimensions. Sum over the others, or {_AS_CELLS}."
        )
    _check_counts(keys, counts)
    if square:
        keys, pairing = _paired(keys)
        notes += pairing
    names = list(keys)
    if (strata := options.get("strata")) is not None:
        if strata not in names:
            raise InputError(f"strata is {strata!r}, but must be one of {quoted(names)}.")
        names = [*(name for name in names if name != strata), strata]
    elif len(names) == 3 and isinstance(data.index, pd.MultiIndex):
        raise InputError(f"say in the option 'strata' which of {quoted(names)} holds the strata.")
    weights = "Freq" + "_" * sum(name.startswith("Freq") for name in names)
    roles = dict(zip(_ROLES, names, strict=False))
    return Restated(
        keys.assign(**{weights: counts}),
        {**options, **roles, "weights": weights},
        (f"The data are {size} counts, by {quoted(names)}.", *notes),
    )


def _is_labelled_vector(data: pd.DataFrame, options: Mapping[str, Any]) -> bool:
    """``x`` names the only numbers, and each has a label: R's ``chisq.test(data$x)``."""
    x, p = options["x"], options.get("p")
    if len(data) > _LONGEST_VECTOR or (labels := row_labels(data)) is None:
        return False
    alone = [name for name in data if name != labels.name] == [x]
    return alone and seem_counts(data[x]) and (p is None or len(p) == len(data))


def _cells(data: pd.DataFrame, square: bool) -> tuple[pd.DataFrame, np.ndarray, tuple[str, ...]]:
    """Return each cell's categories and count, and notes on how they were found."""
    texts = [*text_columns(data), *data.select_dtypes("bool")]
    numbers = [name for name in data if name not in texts]
    if not numbers or not len(data):
        raise InputError(f"the data hold no counts. {_AS_ROWS}")
    counts = numeric_columns(data, numbers)
    if isinstance(data.index, pd.MultiIndex) and not texts:
        keys = data.index.to_frame(index=False, allow_duplicates=True)
        if len(numbers) > 1:
            if len(keys) == math.prod(keys.nunique()):  # Its rows then show each side's order.
                keys = keys.apply(lambda x: x.astype(object).astype(_in_order_of(x)))
            keys = keys.loc[keys.index.repeat(len(numbers))].reset_index(drop=True)
            places = np.tile(np.arange(len(numbers)), len(data))
            last = pd.Series(
                pd.Categorical.from_codes(places, numbers), name=data.columns.name or "column"
            )
            keys = pd.concat([keys, last], axis=1)
        keys.columns = _distinct_names(list(keys.columns))
        if not keys.duplicated().any():
            return keys, counts.to_numpy().ravel(), ()
    elif len(texts) > 1 and len(numbers) == 1:
        keys = data[texts].reset_index(drop=True)
        if lists_cells(keys) or (COUNT_NAME.fullmatch(numbers[0]) and not keys.duplicated().any()):
            return keys, counts.to_numpy().ravel(), ()
    elif len(texts) <= 1:
        index = pd.Index(data[texts[0]]) if texts else data.index
        if index.is_unique:
            table = counts.set_axis(index).rename_axis(columns=data.columns.name)
            return _wide_cells(table, square)
    raise InputError(
        f"x is left out, but the data are no table of counts: their labels repeat. {_AS_ROWS}"
    )


def _in_order_of(labels: pd.Series) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(list(labels.dropna().unique()))


def _wide_cells(
    table: pd.DataFrame, square: bool
) -> tuple[pd.DataFrame, np.ndarray, tuple[str, ...]]:
    is_labelled = table.index.name is not None or table.index.dtype.kind not in "iu"
    if table.columns.name is None or not is_labelled:  # pd.crosstab names both, and so is sure.
        _refuse_doubtful(table, is_labelled)
    if not is_labelled and table.index.equals(pd.RangeIndex(len(table))):
        table = table.set_axis(table.index + 1)
    names = [table.index.name, table.columns.name]
    axes = [[_label(each) for each in axis] for axis in table.axes]
    if any(len(set(labels)) < len(labels) for labels in axes):
        raise InputError("two of the table's categories have the same label. Rename one.")
    counts = table.to_numpy()
    notes: tuple[str, ...] = ()
    if 1 in table.shape:
        longer = int(len(table) == 1)
        names, axes = [names[longer] or "category"], [axes[longer]]
    elif square:
        shared, notes = _shared_categories(axes[0], axes[1], is_labelled)
        axes = [shared, shared]
    places = np.indices([len(labels) for labels in axes]).reshape(len(axes), -1)
    margins = map(pd.Categorical.from_codes, places, axes)
    keys = pd.DataFrame(dict(zip(_distinct_names(names), margins, strict=True)))
    return keys, counts.ravel(), notes


def _refuse_doubtful(table: pd.DataFrame, is_labelled: bool) -> None:
    """Refuse numbers that could as well be subjects' values, or hold the table's own labels."""
    rows, width = table.shape
    coded = [are_codes(column) for _, column in table.items() if column.count()]
    is_long = rows > (_LONGEST_VECTOR if width == 1 else _MOST_ROWS)
    if (rows > 4 and all(coded)) or (is_long and (any(coded) or not is_labelled)):
        raise InputError(
            f"x is left out, but these {rows:,} rows look like subjects, not like a table. "
            f"{_AS_ROWS} If they are counts, {_AS_CELLS}."
        )
    first, name = table.iloc[:, 0], table.columns[0]
    if min(table.shape) == 1:
        return
    has_count = any(map(COUNT_NAME.fullmatch, table.columns[1:]))
    could_label = not (is_labelled or name == "V1" or _NUMBER.fullmatch(name))
    is_ordered = first.is_monotonic_increasing and (width > 2 or first.diff().max() == 1)
    if (has_count and set(table.columns.str.lower()) != {"y", "n"}) or (
        could_label and (is_ordered or coded[:1] == [True])
    ):
        raise InputError(
            f"the column {name!r} could hold either categories or counts. If it labels the rows, "
            f'make it the index, or in a file set its type to "text". If it holds counts, '
            f"{_AS_CELLS}. {_AS_ROWS}"
        )


def _shared_categories(
    rows: list[str], columns: list[str], is_labelled: bool = True
) -> tuple[list[str], tuple[str, ...]]:
    """Pair the categories by position, as R does, unless their labels would pair them otherwise."""
    if rows == columns:
        return rows, ()
    down, across = ([label.strip().casefold() for label in side] for side in (rows, columns))
    if is_labelled and down != across and not set(down).isdisjoint(across):
        raise InputError(
            f"the table's rows are {quoted(rows)}, but its columns {quoted(columns)}. R pairs them "
            "by position, whatever their labels. Give both sides the same categories in the same "
            "order, as with table.reindex(index=c, columns=c, fill_value=0). To pair them by "
            f"label, {_AS_CELLS}."
        )
    if len(rows) != len(columns):
        raise InputError(
            f"the table is {len(rows)} by {len(columns)}, but must be square. {_AS_ROWS}"
        )
    note = f"The columns ({quoted(columns)}) are taken to be in the order of the rows."
    return rows if is_labelled else columns, (note,)


def _paired(keys: pd.DataFrame) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """Pair the categories of a table that has a row for each cell, which is how R's own load."""
    factors = {name: to_factor(to_vector(column)) for name, column in keys.items()}
    rows, columns = (list(each.levels) for each in factors.values())
    # Text has no order of its own, by which unrelated labels could be paired.
    is_ordered = all(dtype == "category" for dtype in keys.dtypes)
    if not is_ordered and set(rows).isdisjoint(columns):
        return keys, ()
    shared, notes = _shared_categories(rows, columns)
    paired = {name: pd.Categorical.from_codes(x.codes, shared) for name, x in factors.items()}
    return pd.DataFrame(paired), notes


def _label(value: object) -> str:
    """Column names have become text, so 1.0 and True are spelt alike from either."""
    text = {"True": "TRUE", "False": "FALSE"}.get(str(value), level_label(value))
    return text.removesuffix(".0") if _NUMBER.fullmatch(text) else text


def _distinct_names(names: list[Any]) -> list[str]:
    if all(isinstance(name, str) for name in names) and len(set(names)) == len(names):
        return names
    return ["row", "column"] if len(names) == 2 else [f"Var{j + 1}" for j in range(len(names))]


def _check_counts(keys: pd.DataFrame, counts: np.ndarray) -> None:
    if (wrong := np.flatnonzero(~(counts >= 0) | (counts % 1 > 0))).size:
        value = counts[wrong[0]]
        raise InputError(
            f"the count of {quoted(keys.iloc[wrong[0]])} is "
            f"{'missing' if np.isnan(value) else f'{value:g}'}, but must be a whole number of "
            f"subjects. {_AS_ROWS}"
        )
    for name, column in keys.items():
        last, others = column.iloc[-1], [each for other, each in keys.items() if other != name]
        signed = pd.Series(np.where(column.isin([last]), -counts, counts))
        gaps = signed.groupby(others or np.zeros(len(keys)), observed=True).sum()
        is_telling = len(gaps) > 1 or _TOTAL.fullmatch(str(last))
        if column.nunique() > 2 and is_telling and counts.any() and not gaps.any():
            raise InputError(
                f"the counts of {str(last)!r} are the sums of the others in {name!r}. If they are "
                "totals, leave them out (in pd.crosstab, margins=False). If not, put that "
                "category first."
            )
