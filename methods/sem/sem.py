"""Structural equation models."""

from collections.abc import Sequence
from typing import Literal

import pandas as pd

from ...documentation import documented
from ..core.method import method, takes_summaries
from ..core.options import lacks
from .cfa import cfa
from .estimators import LACKING, Errors, Estimator, Missing, TestStatistic
from .result import SemFit
from .table import ParameterKind


@method
@takes_summaries
@lacks(**LACKING)
@documented(cfa)
def sem(
    data: pd.DataFrame,
    *,
    model: str,
    ordered: Sequence[str] | str | bool = False,
    std_lv: bool = False,
    meanstructure: bool | None = None,
    orthogonal: bool = False,
    fixed_x: bool = True,
    parameterization: Literal["delta", "theta"] = "delta",
    estimator: Estimator = "default",
    se: Errors = "default",
    test: TestStatistic = "default",
    missing: Missing = "listwise",
    group: str | None = None,
    group_equal: Sequence[ParameterKind] | ParameterKind = (),
    group_partial: Sequence[str] | str = (),
    n_obs: int | None = None,
) -> SemFit:
    """Fit regressions among factors and observed variables, as ``lavaan::sem`` does.

    As in lavaan, it has the defaults of ``cfa``, and either fits any model.

    Example:
        >>> import rparity.cases
        >>> model = "wine ~ a*shellfish; cheese ~ b*wine + shellfish; indirect := a*b"
        >>> fit = rparity.methods.sem(model, rparity.cases.simulate("diet", n=500))
        >>> bool(fit.defined["indirect"] == fit.coef["wine~shellfish"] * fit.coef["cheese~wine"])
        True
    """
    return cfa(**locals())
