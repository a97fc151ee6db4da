"""Say why two tables differ. A cause is named only if it accounts for every differing cell."""

from ....methods.core.errors import listed
from ...compare.tables.judge import ROWS, TableComparison
from ...model.findings import Cause
from .cells import cell_cause
from .rows import row_causes


def explain_tables(comparison: TableComparison) -> tuple[Cause, ...]:
    """Return the causes of the unpaired rows, and then that of each column."""
    causes, left = [], []
    if ROWS in comparison.quantities and comparison.quantities[ROWS].verdict == "differ":
        found = list(row_causes(comparison.matched))
        causes += [cause for cause in found if cause]
        left += ["the rows"] * (not found or None in found)
    for name in comparison.failing:
        cause = cell_cause(comparison, name)
        causes += [cause] if cause else []
        left += [] if cause else [name]
    if left:
        text = f"No known slip accounts for every difference in {listed(left)}."
        if follows := comparison.matched.paired.follows:
            text += f" If it is made from {follows}, look there first: that differs too."
        causes.append(Cause("unexplained", text))
    return tuple(causes)
