"""Other ways to choose the rows of the analysis."""

import time
import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ....methods.core.errors import InputError
from ...catalogue.declaration import Context, Convention, Method
from ...compare.sides import Comparison

# The words that pandas.read_csv takes as missing by default, and R as data.
_PANDAS_MISSING = ["None", "N/A", "n/a", "NULL", "null", "NaN", "nan", "#N/A", "#NA", "<NA>"]
_SAME_ROWS = "use every row that is complete in the model's own variables, and only those."
_SECONDS_TO_FIND_A_ROW = 10


def other_rows(
    method: Method | None, context: Context, comparison: Comparison
) -> Iterator[Convention]:
    """Rows that Python may have lost, or filled in."""
    data = context.data
    ours, theirs = context.python.get("n"), context.r.get("n")
    counted = isinstance(ours, float) and isinstance(theirs, float)
    if counted and ours == theirs and not _python_rows(comparison):
        return
    if not counted or ours < theirs:
        yield from _losses(data)
    if data.isna().any(axis=None) and (not counted or ours > theirs):
        yield from _fillings(data)
    if rows := _python_rows(comparison):
        lost = [str(row + 1) for row in data.index if row + 1 not in rows]
        named = ", ".join(lost[:8]) + (f" and {len(lost) - 8} more" if len(lost) > 8 else "")
        kept = data[(data.index + 1).isin(rows)]
        yield _on(kept, f"on the rows that Python used, which lack row {named}", _SAME_ROWS)
    elif method and counted and ours == theirs - 1:
        row = _lost_row(method, context)
        if row is not None:
            yield _on(data.drop(index=row), f"without row {row + 1}", _SAME_ROWS)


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


def _fillings(data: pd.DataFrame) -> Iterator[Convention]:
    numeric = data.select_dtypes("number").astype(float)
    fillings = {"0": numeric.mean() * 0, "the mean": numeric.mean(), "the median": numeric.median()}
    for name, filling in fillings.items():
        filled = data.assign(**numeric.fillna(filling))
        yield _on(
            filled, f"with missing numbers filled by {name}", "drop incomplete rows, as R does."
        )


def _python_rows(comparison: Comparison) -> set[int]:
    """Return the rows that Python has values for, where they are fewer than R's."""
    for name in comparison.answer.per_row:
        ours, theirs = comparison.python.get(name), comparison.answer.values[name]
        if np.ndim(ours) and len(ours) < len(theirs) and ours.index.isin(theirs.index).all():
            return set(ours.index)
    return set()


def _lost_row(method: Method, context: Context) -> int | None:
    """Find the row whose loss best gives Python's values. rparity's own fit is the quick way to
    search; R then has to confirm it."""
    names = [q.name for q in method.quantities if not (q.bookkeeping or q.row_level)]
    names = [n for n in names if np.shape(context.python.get(n, [])) == np.shape(context.r.get(n))]
    deadline, distances = time.monotonic() + _SECONDS_TO_FIND_A_ROW, {}
    for row in context.data.index if names else ():
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                fit = method.native_function()(data=context.data.drop(index=row), **context.options)
            gaps = np.subtract(np.ravel(getattr(fit, names[0])), np.ravel(context.python[names[0]]))
        except (InputError, ValueError, TypeError):
            continue
        distances[row] = float(np.nansum(np.abs(gaps)))
        if distances[row] < 1e-8 or time.monotonic() > deadline:
            break
    return min(distances, key=distances.__getitem__, default=None)


def _on(data: pd.DataFrame, text: str, fix: str) -> Convention:
    return Convention("rows-used", text, fix, data=lambda context: data)
