"""Types for the options that name columns. Each carries the check of its value against the data."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import pandas as pd

from ...methods.core.formula import ModelFrame, formula_columns, model_frame, subset_rows
from ...methods.core.formula.random_effects import mixed_columns
from ...methods.core.rtypes.columns import column, numeric_columns

Column = Annotated[str, column]
NumericColumn = Annotated[str, lambda data, name: numeric_columns(data, [name])]
NumericColumns = Annotated[Sequence[str], lambda data, names: numeric_columns(data, list(names))]
Formula = Annotated[str, lambda data, formula: formula_columns(formula, data)]
MixedFormula = Annotated[str, lambda data, formula: mixed_columns(formula, data)]
Subset = Annotated[str, subset_rows]


def frame_of(data: pd.DataFrame, options: Mapping[str, Any], **settings: Any) -> ModelFrame:
    """Return the model frame of a case's formula, weights and subset."""
    weights, subset = options.get("weights"), options.get("subset")
    return model_frame(options["formula"], data, weights=weights, subset=subset, **settings)
