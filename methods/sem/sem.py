"""Structural equation models."""

from collections.abc import Sequence
from typing import Literal

import pandas as pd

from ..core.method import method, takes_summaries
from ..core.options import lacks
from .cfa import cfa
from .estimators import LACKING, Errors, Estimator, Missing, TestStatistic
from .result import SemFit
from .table import ParameterKind


@method
@takes_summaries
@lacks(**LACKING)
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

    Args:
        data: A row for each observation; or, with ``n_obs``, a covariance or correlation matrix.
        model: The model, in the syntax of lavaan.
        ordered: The ordinal variables, or True for all but the exogenous ones. An ordered
            Categorical is ordinal in any case.
        std_lv: Scale each factor by a (residual) variance of 1, and not by its first loading.
        meanstructure: Model the means. They are by default with groups, and always with FIML,
            with ordinal variables, or when the model or ``group_equal`` names them.
        orthogonal: Fix the covariances between factors at 0.
        fixed_x: Fix the moments of the observed variables that only predict at those of the sample.
        parameterization: The unit of an ordinal variable is its SD ("delta"), or that of its
            residual ("theta").
        estimator: "ML", its robust forms "MLM" and "MLR", or "WLSMV", the default for ordinal
            variables.
        se: With ML, "robust.sem" gives the errors of MLM. "none" gives no errors.
        test: With ML, "satorra.bentler" gives the test of MLM.
        missing: "listwise" drops incomplete rows. "fiml" uses them, as "pairwise" does with
            ordinal variables.
        group: The column of groups, which are numbered in order of first appearance.
        group_equal: The kinds of parameter that are equal in all groups.
        group_partial: Parameters that are exempt from that, such as "x3 ~ 1".
        n_obs: The number of observations behind a matrix, whose divisor is taken to be n - 1.

    Returns:
        A ``SemFit``: ``coef``, ``se`` and ``p``, the parameters that ``:=`` has ``defined`` with
        their errors, the standardised solution ``std_all``, the ``fit`` and ``summary()``.

    Example:
        >>> from rparity.cases import simulate
        >>> model = "wine ~ a*shellfish; cheese ~ b*wine + shellfish; indirect := a*b"
        >>> fit = sem(simulate("diet", n=500), model=model)
        >>> bool(fit.defined["indirect"] == fit.coef["wine~shellfish"] * fit.coef["cheese~wine"])
        True
    """
    return cfa(**locals())
