"""Confirmatory factor analysis."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from ..core.errors import InputError
from ..core.method import method, takes_summaries
from ..core.na import NA
from ..core.options import lacks
from . import diagnosis
from .categories import ordinal_items
from .constraints import constrained
from .estimate import estimate_model
from .estimators import LACKING, Errors, Estimator, Missing, TestStatistic, estimation
from .inputs import check_names, check_supported, given_matrix, model_groups, model_rows
from .result import SemFit
from .standardise import parameter_estimates
from .structure import Group
from .syntax import parse_model
from .table import Defaults, ParameterKind, model_variables, parameter_table


@method
@takes_summaries
@lacks(**LACKING)
def cfa(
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
    """Fit a confirmatory factor model, as ``lavaan::cfa`` does.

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

    Example:
        >>> import rparity.cases
        >>> diet = rparity.cases.simulate("diet", n=500)
        >>> model = "fish =~ shellfish + high_fat_fish + low_fat_fish + raw_vegetables"
        >>> int(rparity.methods.cfa(model, diet).fit["df"])
        2
        >>> thirds = diet.select_dtypes("number").rank().sub(1).mul(3) // len(diet)
        >>> fit = rparity.methods.cfa(model, thirds, ordered=True)
        >>> list(fit.coef.filter(like="shellfish|").index)
        ['shellfish|t1', 'shellfish|t2']
    """
    equal, partial = _listed(group_equal), _listed(group_partial)
    if group is None and (equal or partial):
        raise InputError("group_equal and group_partial need the option 'group', a column's name.")
    parsed, matrix = parse_model(model), given_matrix(data, n_obs)
    variables = model_variables(parsed.statements)
    check_names(parsed.statements, variables, data)
    named = bool(ordered) if isinstance(ordered, bool | np.bool_) else _listed(ordered)
    items = {} if matrix else ordinal_items(data, variables, named)
    how = estimation(estimator, missing, se, test, ordinal=bool(items), matrix=bool(matrix))
    categories = {name: len(item.labels) for name, item in items.items()}
    variables = replace(
        variables, fixed_x=fixed_x, categories=categories, theta=parameterization == "theta"
    )
    means = how.fiml or bool(items) or any(each.op == "~1" for each in parsed.statements)
    means |= bool({"intercepts", "means"} & set(equal))
    means |= group is not None if meanstructure is None else meanstructure
    if matrix and (means or named or group):
        raise InputError(
            "the data are a matrix, which has no means, categories or groups. Give a row for each "
            "observation, or leave those out."
        )
    check_supported(variables, fiml=how.fiml)
    rows = model_rows(matrix or data, variables, items, group, missing, n_obs)
    defaults = Defaults(std_lv, orthogonal, means, len(rows.labels), equal, partial)

    with np.errstate(all="ignore"):
        table = constrained(parameter_table(parsed.statements, variables, defaults), parsed)
        groups = model_groups(table, variables, rows, fiml=how.fiml)
        solution = estimate_model(groups)
        covariance, fit = how.inference(solution)
        parameters = parameter_estimates(solution, covariance, parsed.definitions)
    vcov = _labelled(covariance, groups, parameters)
    return SemFit(
        n=rows.n,
        loglik=fit.get("logl"),
        estimator=how.name,
        fit=pd.Series(fit),
        parameters=parameters if how.errors else parameters.drop(columns=_FROM_ERRORS),
        vcov=vcov if how.errors else None,
        converged=solution.converged,
        groups=() if group is None else tuple(rows.labels),
        notes=rows.notes,
        diagnoses=(
            *diagnosis.of_data(groups, rows),
            *diagnosis.of_solution(solution, parameters, fit["df"], rows),
        ),
        _solution=solution,
        _rows=rows,
    )


_FROM_ERRORS = ["se", "z", "pvalue", "ci_lower", "ci_upper", "se_std_all"]


def _listed(names: Sequence[str] | str) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _labelled(covariance: Floats, groups: Sequence[Group], table: pd.DataFrame) -> pd.DataFrame:
    """Give the covariance a row for each free row of the table, as lavaan's ``vcov`` has."""
    free = table["free"].to_numpy()
    slopes = np.zeros((len(table), len(covariance)))
    for number, group in enumerate(groups):
        rows = number * len(group.parameters) + group.free_rows
        slopes[rows, group.free] = group.free_cells.weight
    lost, values = table["se"].isna().to_numpy()[free], slopes[free] @ covariance @ slopes[free].T
    return pd.DataFrame(np.where(lost | lost[:, None], NA, values), *2 * [table.index[free]])
