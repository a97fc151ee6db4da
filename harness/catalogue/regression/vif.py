"""The declaration of ``vif``."""

from __future__ import annotations

import numpy as np
import pandas as pd

from ....methods.core.formula import aliased_columns
from ....methods.core.rtypes.columns import as_factor
from ..declaration import Context, Convention, Method, Quantity, Values
from ..htests.shared import DF
from ..properties import relabelled_levels, rescaling, row_order
from ..scales import OPTIMISED, N
from .shared import any_family, glm_of


def _uncentred_vif(context: Context) -> Values | None:
    design = glm_of(context).frame.design
    columns = design.matrix[:, design.assign > 0]
    if columns.shape[1] != len(design.terms) or aliased_columns(columns).any():
        return None
    products = columns.T @ columns
    return {"vif": pd.Series(np.diag(products) * np.diag(np.linalg.inv(products)), design.terms)}


def _with_numeric_response(context: Context) -> pd.DataFrame:
    name = str(glm_of(context).frame.response_name)
    if pd.api.types.is_numeric_dtype(context.data[name]):
        return context.data
    codes = as_factor(context.data[name]).cat.codes
    return context.data.assign(**{name: codes.where(codes >= 0)})


METHOD = Method(
    "vif",
    "regression",
    "Variance inflation factors of a linear, logistic or Poisson model",
    "car::vif",
    (N, Quantity("vif", OPTIMISED, separable=True), DF, Quantity("adjusted", OPTIMISED)),
    conventions=(
        Convention(
            "coding",
            "from regressions of each predictor on the others that have no intercept",
            "add a constant column before calling variance_inflation_factor.",
            transform=_uncentred_vif,
        ),
        Convention(
            "information",
            "from the predictors alone; car::vif weights the rows as the fit does",
            "take the factors from the fit's covariance, or set family to 'gaussian'.",
            options=lambda case: {"family": "gaussian", "link": None},
            data=_with_numeric_response,
        ),
    ),
    properties=(row_order(), rescaling("vif"), relabelled_levels("vif", "df")),
    strategy=any_family,
)
