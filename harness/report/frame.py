"""A report's cells as a data frame."""

import numpy as np
import pandas as pd

from ..base.values import Value, axes
from ..model.findings import Findings, QuantityReport

_COLUMNS = ["quantity", "label", "python", "r", "r_default", "verdict", "r_source"]


def cell_frame(report: Findings) -> pd.DataFrame:
    """Return a row for each cell of each quantity."""
    frames = [
        quantity_cells(each).assign(quantity=name, r_source=each.r_source)
        for name, each in report.quantities.items()
    ]
    frames = [frame for frame in frames if len(frame)]
    if not frames:
        return pd.DataFrame(columns=_COLUMNS)
    # Not pd.concat, whose dtype for a column of None changes between pandas 2 and 3.
    columns = {name: np.concatenate([frame[name] for frame in frames]) for name in _COLUMNS}
    return pd.DataFrame({name: pd.Series(x, dtype=x.dtype) for name, x in columns.items()})


def quantity_cells(judged: QuantityReport) -> pd.DataFrame:
    """Return a quantity's cells, each with its label, values, verdict and ``excess``.

    ``excess`` is the error over the tolerance. A cell that only one side has comes last.
    """
    python, r, default = (_flat(side) for side in (judged.python, judged.r, judged.r_default))
    shared = r.index[r.index.isin(python.index)] if not r.index.equals(python.index) else r.index
    labels = shared.append([side.index[~side.index.isin(shared)] for side in (r, python)])
    excess = np.full(len(labels), np.inf)
    verdicts = np.full(len(labels), judged.verdict, object)
    if judged.excess is not None and judged.failing is not None:
        # A table of draws is judged in R's layout, whichever columns Python has.
        order = shared if judged.excess.size == len(shared) else r.index[: judged.excess.size]
        at = labels.get_indexer(order)
        excess[at] = judged.excess.ravel()
        passed = (
            "inconclusive"
            if judged.tolerance.margin and judged.verdict == "inconclusive"
            else "agree"
        )
        verdicts[at] = np.where(excess[at] < 0, "inconclusive", passed)
        verdicts[at[judged.failing.ravel()]] = "differ"
    sides = {"python": python, "r": r, "r_default": default}
    columns = {name: _under(labels, side) for name, side in sides.items()}
    return pd.DataFrame({"label": labels, **columns, "verdict": verdicts, "excess": excess})


def _flat(value: Value) -> pd.Series:
    if value is None:
        return pd.Series([], dtype=float, index=pd.Index([], dtype=object))
    if not axes(value):
        return pd.Series([value], pd.Index([""], dtype=object))
    if value.ndim == 1:
        return value
    labels = [f"{row}, {column}" for row in value.index for column in value.columns]
    return pd.Series(value.to_numpy().ravel(), pd.Index(labels, dtype=object))


def _under(labels: pd.Index, side: pd.Series) -> pd.Series:
    """Return a side's cells under the labels, with None, not NaN, where it has no such cell."""
    at = side.index.get_indexer(labels)
    if (at >= 0).all():
        return pd.Series(side.to_numpy()[at], dtype=side.dtype)
    return pd.Series(np.array([*side, None], dtype=object)[at], dtype=object)
