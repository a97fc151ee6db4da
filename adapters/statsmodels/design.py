"""The data and formula of a statsmodels model, for R."""

import ast
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from ...methods.core.rtypes.columns import quote_name
from ..adapter import Unsupported, is_a
from ..expressions import Expression, NotRewritable
from ..model_data import ModelData, from_matrix, require_full_rank
from ..patsy_terms import from_patsy
from .fits import is_penalised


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


def regression_data(fit: Any, *, response: bool = True, aliased: bool = False) -> ModelData:
    """Return ``model_data`` of a fit, unless it has a penalty, constraints or aliased columns.

    ``aliased`` lets those through, for a method that can show what Python does with them.
    """
    if not hasattr(fit, "params"):
        raise Unsupported("this model is not fitted. Give what its .fit() returns.")
    if is_penalised(fit):
        raise Unsupported("R's regressions have no penalty, so a regularised fit is not checked.")
    if hasattr(fit, "results_constrained") or hasattr(fit, "constraints"):
        raise Unsupported("R cannot be asked for a fit with constraints.")
    if fit.model.exog is None:
        raise Unsupported("the fit has no predictors, or remove_data() has dropped them.")
    if np.ndim(fit.params) > 1 and not is_a(fit.model, "MNLogit"):
        raise Unsupported("its response has several columns. Is it text, or logical?")
    if not aliased:
        require_full_rank(fit.model.exog)
    return model_data(fit.model, response=response)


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
    names = list(model.data.xnames or ())[getattr(model, "k_inflate", 0) :][: model.exog.shape[1]]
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
