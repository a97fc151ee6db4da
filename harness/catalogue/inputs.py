"""Types for the options that name columns. Each carries the check of its value against the data."""

from collections.abc import Sequence
from typing import Annotated

from ...methods.core.formula import formula_columns
from ...methods.core.formula.random_effects import mixed_columns
from ...methods.core.rtypes.columns import column, numeric_columns

Column = Annotated[str, column]
NumericColumn = Annotated[str, lambda data, name: numeric_columns(data, [name])]
NumericColumns = Annotated[Sequence[str], lambda data, names: numeric_columns(data, list(names))]
Formula = Annotated[str, lambda data, formula: formula_columns(formula, data)]
MixedFormula = Annotated[str, lambda data, formula: mixed_columns(formula, data)]
