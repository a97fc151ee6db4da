"""The data and formula of a statsmodels model, for R."""

import ast
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from ...methods.core.rtypes.columns import quote_name
from ..adapter import is_a
from ..expressions import Expression, NotRewritable
from ..model_data import ModelData, from_matrix
from ..patsy_terms import from_patsy


def model_data(model: Any, *, response: bool = True) -> ModelData:
    """Return a model's predictors, offset and, unless told otherwise, its numeric response."""
    found = _from_formula(model) or _from_arrays(model)
    if response:
        found.response = _response(model, found)
    # statsmodels keeps the logarithm of an exposure.
    for name in ("offset", "exposure"):
        values = getattr(model, name, None)
        if values is not None and np.any(values):
            column = "log_exposure" if name == "exposure" else "offset"
            found.add_term("offset({})", column, np.broadcast_to(values, len(model.endog)))
    return found


def _from_formula(model: Any) -> ModelData | None:
    data = model.data
    design: Any = getattr(data, "model_spec", None) or getattr(data, "design_info", None)
    if not (is_a(design, "DesignInfo") and design.terms and hasattr(data, "frame")):
        return None
    with suppress(NotRewritable, ValueError, TypeError, LookupError):
        frame = pd.DataFrame(data.frame)
        used = np.ones(len(frame), dtype=bool)
        if len(frame) != len(model.endog):
            used[getattr(data, "missing_row_idx", [])] = False
        if used.sum() == len(model.endog) and len(design.column_names) == model.exog.shape[1]:
            return from_patsy(design, frame, used, model.exog)
    return None


def _from_arrays(model: Any) -> ModelData:
    names = list(model.data.xnames or ())[: model.exog.shape[1]]
    found = from_matrix(model.exog, names or None, index=model.data.row_labels)
    found.forgot_intercept = not (getattr(model, "k_constant", 1) or hasattr(model, "formula"))
    return found


def _response(model: Any, found: ModelData) -> str:
    name = model.endog_names if isinstance(model.endog_names, str) else "y"
    with suppress(NotRewritable, SyntaxError, AttributeError, ValueError, TypeError):
        frame = pd.DataFrame(model.data.frame)
        expression = Expression(ast.parse(name, mode="eval").body, frame)
        values = expression.values().to_numpy(dtype=float, na_value=np.nan)
        whole = len(frame) == len(found.used) and np.array_equal(values[found.used], model.endog)
        if whole and not set(expression.columns) & set(found.data):
            for column in expression.columns:
                found.data[column] = frame[column].array.copy()
            return expression.r
    return quote_name(found.add(name, model.endog))
