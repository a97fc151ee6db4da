"""Other ways to choose the rows of the analysis."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ....methods.core.effort import first_optimum
from ....methods.core.errors import InputError, at_row, listed, row_number
from ....methods.core.na import is_na
from ...base.captured import captured_warnings
from ...base.values import axes, cells
from ...catalogue.declaration import Context, Convention, Kind, Method
from ...compare.sides import Comparison
from .coding import used_columns

# The words that pandas.read_csv takes as missing by default, and R as data.
_PANDAS_MISSING = ["None", "N/A", "n/a", "NULL", "null", "NaN", "nan", "#N/A", "#NA", "<NA>"]
_SAME_ROWS = "use every row that is complete in the model's own variables, and only those."
_FEW_COLUMNS = 12
_OWN_FITS_PER_RERUN = 15
_BLIND_ROWS = 500
"""The most rows among which one is sought when Python gives no count."""


def other_rows(context: Context, comparison: Comparison) -> Iterator[Convention]:
    """Rows that Python may have lost, or filled in."""
    data = context.data
    ours, theirs = context.python.get("n", ""), context.r.get("n", "")
    counted = isinstance(ours, float) and isinstance(theirs, float)
    if counted and ours == theirs and not _python_rows(comparison):
        return
    if not counted or ours < theirs:
        yield from _losses(data)
    if not counted or ours > theirs:
        yield from _repeats(data)
    if data.isna().any(axis=None) and (not counted or ours > theirs):
        yield from _fillings(data)
    if rows := _python_rows(comparison):
        lost = [row_number(row + 1) for row in data.index if row + 1 not in rows]
        kept = data[(data.index + 1).isin(rows)]
        yield _on(
            kept, "on the rows that Python used, which lack row " + listed(lost, 8), _SAME_ROWS
        )


def missing_in_r(context: Context, comparison: Comparison) -> Iterator[Convention]:
    """pandas skips a missing value, where R's mean, sum and cor give NA."""
    theirs = [context.r[name] for name in comparison.differing & context.r.keys()]
    present = context.data.notna()
    for value in theirs:
        has_group = bool(axes(value)) and "nan" in ":".join(map(str, value.index)).split(":")
        for key in present.columns[~present.all()][:_FEW_COLUMNS] if has_group else ():
            fix = "pandas leaves out the group whose key is missing; pass dropna=False to groupby."
            yield _on(context.data[present[key]], f"without the rows that lack {key}", fix)
    if not any(is_na(cells(value)[0]).any() for value in theirs):
        return
    gappy = [name for name, column in present.items() if column.any() and not column.all()]
    fix = "R gives NA where a value is missing. In R, pass na.rm = TRUE or drop those rows."
    for name in gappy[:_FEW_COLUMNS]:
        yield _on(context.data[present[name]], f"without the rows that lack {name}", fix)
    if len(gappy) > 1 and present.all(axis=1).any():
        yield _on(context.data[present.all(axis=1)], "without the incomplete rows", fix)


def _losses(data: pd.DataFrame) -> Iterator[Convention]:
    words = data.select_dtypes(exclude=["number", "bool", "datetime"]).isin(_PANDAS_MISSING)
    candidates = (
        (
            ~words.any(axis=1),
            "without the rows that hold a label such as None, which pandas reads as missing",
            'read the file with keep_default_na=False and na_values=["", "NA"].',
        ),
        (
            data.notna().all(axis=1),
            "without the rows that are incomplete in any column, even one that is not used",
            "drop incomplete rows with dropna(subset=[the model's variables]).",
        ),
        (
            data.index != data.index[0],
            "without the first row",
            "check the header, and any slicing.",
        ),
        (data.index != data.index[-1], "without the last row", "check any slicing or range."),
        (~data.duplicated(), "without repeated rows", "do not drop duplicates."),
    )
    for kept, text, fix in candidates:
        if kept.any() and not kept.all():
            yield _on(data[kept], text, fix)


def _repeats(data: pd.DataFrame) -> Iterator[Convention]:
    for which, at in (("first", 0), ("last", -1)):
        repeated = pd.concat([data, data.iloc[[at]].set_axis([data.index.max() + 1])])
        yield _on(repeated, f"with the {which} row counted twice", "check any merge or concat.")


def _fillings(data: pd.DataFrame) -> Iterator[Convention]:
    numeric = data.select_dtypes("number", exclude="timedelta").astype(float)
    fillings = {"0": numeric.mean() * 0, "the mean": numeric.mean(), "the median": numeric.median()}
    for name, filling in fillings.items():
        filled = data.assign(**numeric.fillna(filling))
        yield _on(
            filled, f"with missing numbers filled by {name}", "drop incomplete rows, as R does."
        )


def _python_rows(comparison: Comparison) -> set[int]:
    """Return the rows that Python has values for, where they are fewer than R's."""
    for name in comparison.answer.per_row:
        ours, theirs = comparison.python.get(name, 0.0), comparison.answer.values[name]
        if np.ndim(ours) and len(ours) < len(theirs) and ours.index.isin(theirs.index).all():
            return set(ours.index)
    return set()


def one_lost_row(method: Method, context: Context, most_reruns: int) -> Iterator[Convention]:
    """The row whose loss gives Python's values. rparity's own fit is the quick way to search for
    it; R then has to confirm it."""
    python, r = context.python, context.r
    counted = isinstance(python.get("n"), float) and isinstance(r.get("n"), float)
    names = [
        each.name
        for each in method.quantities
        if each.rule.kind not in (Kind.EXACT, Kind.MONTE_CARLO)
        and not (each.bookkeeping or each.row_level)
        and each.name in python.keys() & r.keys()
        and np.shape(python[each.name]) == np.shape(r[each.name])
    ]
    if not names or (python["n"] != r["n"] - 1 if counted else len(context.data) > _BLIND_ROWS):
        return
    if len(context.data) > _OWN_FITS_PER_RERUN * most_reruns:
        return
    # The search goes by the median cell, so it can tell nothing where that agrees already.
    if not counted and _median_gap([r[x] for x in names], [python[x] for x in names]) < 1e-9:
        return
    distances = {}
    for row in _distinct_rows(context):
        distances[row] = _distance(method, context, names, row)
        if distances[row] < 1e-9:
            break
    row = min(distances, key=distances.__getitem__)
    # Without a count to say that a row is lost, one of so many would come near by chance.
    cells = sum(np.size(python[name]) for name in names)
    if distances[row] < (np.inf if counted else 1e-4 if cells > 3 else 1e-9):
        twins = used_columns(context).duplicated(keep=False)[row]
        text = "without " + at_row(row + 1) + ", or another with the same values" * bool(twins)
        yield _on(context.data.drop(index=row), text, _SAME_ROWS)


def _distinct_rows(context: Context) -> pd.Index:
    """To a regression's fit, rows with the same values are the same, wherever they stand."""
    data, options = context.data, context.options
    if "coef" not in context.r or "formula" not in options or options.get("vcov") == "HAC":
        return data.index
    weights = data.loc[:, data.columns == options.get("weights")]
    used = pd.concat([used_columns(context), weights], axis=1)
    return data.index[~used.duplicated()]


def _distance(method: Method, context: Context, names: list[str], row: int) -> float:
    """Return the median relative gap between Python's cells and the fit without a row."""
    try:
        with captured_warnings(), first_optimum():
            fit = method.native_function()(data=context.data.drop(index=row), **context.options)
            return _median_gap([getattr(fit, x) for x in names], [context.python[x] for x in names])
    except (InputError, ValueError, TypeError, AttributeError):
        return np.inf


def _median_gap(*sides: list[Any]) -> float:
    try:
        with captured_warnings():
            ours, theirs = (
                np.concatenate([np.abs(np.asarray(each, dtype=float)).ravel() for each in side])
                for side in sides
            )
            return float(np.nan_to_num(np.nanmedian(np.abs(ours / theirs - 1)), nan=np.inf))
    except (ValueError, TypeError):
        return np.inf


def _on(data: pd.DataFrame, text: str, fix: str) -> Convention:
    return Convention("rows-used", text, fix, data=lambda context: data)
