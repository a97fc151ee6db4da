"""Refuse a model whose columns or response R's function cannot take."""

import numpy as np
import pandas as pd

from ....methods.core.errors import InputError, listed
from ....methods.core.formula import ModelFrame


def require_numeric_response(frame: ModelFrame, method: str) -> None:
    response = frame.response
    if not isinstance(response, pd.Series) or response.dtype.kind not in "fb":
        raise InputError(f"{method} needs one numeric response, as in y ~ group.", option="formula")


def require_estimable(frame: ModelFrame, what: str) -> None:
    design = frame.design
    if design.aliased.any():
        names = listed(np.array(design.names)[design.aliased].tolist(), 4)
        raise InputError(
            f"{what} needs an estimate of every coefficient, but an empty cell or a redundant "
            f"column leaves none for {names}. Drop the term, or merge levels.",
            option="formula",
        )


def factors_of(frame: ModelFrame) -> dict[str, pd.Series]:
    """Return the predictors that R takes as factors."""
    predictors = list(frame.variables.items())[1:]
    return {k: x for k, x in predictors if isinstance(x, pd.Series) and x.dtype.kind != "f"}
