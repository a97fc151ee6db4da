"""The rows that R's ``subset`` argument chooses."""

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..rtypes.vectors import Numbers
from .evaluation import Evaluator
from .syntax import Node, parse_subset


def subset_rows(data: pd.DataFrame, subset: str) -> Ints:
    """Return the positions, from 0, where a condition is true, or that row numbers choose."""
    node = parse_subset(subset)
    with np.errstate(all="ignore"):
        value = Evaluator(data).evaluate(node)
    if not isinstance(value, Numbers):
        raise node.error('this is no condition. Write one, as in sex == "F" & age > 50.')
    if value.kind != "logical":
        rows = _numbered(node, value.values, len(data))
    elif len(value) in (1, len(data)):
        rows = np.flatnonzero(np.broadcast_to(value.values == 1, len(data)))
    else:
        raise node.error(f"{node.label} does not give one value for each row.")
    if not len(rows):
        raise node.error("no row is chosen. Check the values against the data.")
    return rows


def _numbered(node: Node, numbers: Floats, total: int) -> Ints:
    if not np.isin(np.abs(numbers), np.arange(1, total + 1)).all() or not (
        (numbers < 0).all() or (np.diff(numbers, prepend=0) > 0).all()
    ):
        raise node.error(
            f"R takes numbers here for row numbers. Give them in rising order from 1 to {total:,}, "
            "or all negative to leave rows out. For a column of codes, write a condition, as in "
            "smoker == 1."
        )
    rows = np.abs(numbers).astype(np.int64) - 1
    return np.setdiff1d(np.arange(total), rows) if numbers[0] < 0 else rows
