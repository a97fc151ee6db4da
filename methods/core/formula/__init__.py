"""R's formulas and model matrices, with R's names. No text is ever run as code."""

from .aliasing import aliased_columns
from .design import Design
from .frame import ModelFrame, model_frame
from .rewriting import build_formula, formula_columns, without_offsets
from .subsets import subset_rows

__all__ = [
    "Design",
    "ModelFrame",
    "aliased_columns",
    "build_formula",
    "formula_columns",
    "model_frame",
    "subset_rows",
    "without_offsets",
]
