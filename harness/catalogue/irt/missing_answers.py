"""Ways in which other code treats a missing answer to an item."""

import pandas as pd

from ....methods.core.formula import formula_columns
from ..declaration import Context, Convention


def item_columns(context: Context) -> list[str]:
    """Name the columns that hold answers, at either occasion."""
    items, formula = context.options["items"], context.options.get("formula")
    if items is None:
        covariates = formula_columns(formula, context.data) if formula else []
        return [name for name in context.data.columns if name not in covariates]
    return [*items, *context.options.get("followup", ())]


def _complete_answers(context: Context) -> pd.DataFrame | None:
    complete = context.data.dropna(subset=item_columns(context))
    return complete if 0 < len(complete) < len(context.data) else None


def _missing_as_lowest(context: Context) -> pd.DataFrame | None:
    items = context.data[item_columns(context)].select_dtypes("number")
    return context.data.fillna(items.min()) if items.isna().any(axis=None) else None


MISSING_ANSWERS = (
    Convention(
        "rows-used",
        "on the people who answered every item",
        "keep people with missing answers, and leave only those answers out of the likelihood",
        data=_complete_answers,
    ),
    Convention(
        "coding",
        "with a missing answer counted as the lowest",
        "leave a missing answer out of the likelihood instead of filling it in",
        data=_missing_as_lowest,
    ),
)
