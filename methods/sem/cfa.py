"""Confirmatory factor analysis."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from ..core import limits
from ..core.arrays import Floats
from ..core.errors import InputError
from ..core.method import method
from ..core.na import NA
from . import diagnosis
from .estimate import estimate_model
from .inputs import check_names, group_samples, model_rows
from .measures import fit_measures
from .result import CfaFit
from .robust import Estimator, covariance_and_traces
from .standardise import parameter_estimates
from .structure import Group
from .syntax import parse_model
from .table import Defaults, Parameter, ParameterKind, model_variables, parameter_table


@method
def cfa(
    data: pd.DataFrame,
    *,
    model: str,
    std_lv: bool = False,
    meanstructure: bool | None = None,
    orthogonal: bool = False,
    estimator: Estimator = "ML",
    missing: Literal["listwise", "fiml", "FIML", "ml", "ML", "direct"] = "listwise",
    group: str | None = None,
    group_equal: Sequence[ParameterKind] | ParameterKind = (),
    group_partial: Sequence[str] | str = (),
) -> CfaFit:
    """Fit a model written in lavaan's syntax, as ``lavaan::cfa`` does.

    Means are modelled by default when there are groups, and always with FIML or when the model or
    ``group_equal`` names them.
    """
    fiml, equal, partial = missing != "listwise", _listed(group_equal), _listed(group_partial)
    if fiml and estimator == "MLM":
        raise InputError('estimator "MLM" needs complete rows. With FIML, use estimator="MLR".')
    if group is None and (equal or partial):
        raise InputError("group_equal and group_partial need the option 'group', a column's name.")
    statements = parse_model(model)
    variables = model_variables(statements)
    check_names(statements, variables, data)
    _check_size(len(variables.names), len(variables.observed) * fiml)
    rows = model_rows(data, variables.observed, group, fiml=fiml)
    count = len(rows.labels)
    means = fiml or any(each.op == "~1" for each in statements)
    means |= bool({"intercepts", "means"} & set(equal))
    means |= group is not None if meanstructure is None else meanstructure
    table = parameter_table(
        statements, variables, Defaults(std_lv, orthogonal, means, count, equal, partial)
    )
    samples = group_samples(rows, variables.observed, fiml=fiml)
    each = len(table) // count
    groups = [Group(table[g * each : (g + 1) * each], variables, samples[g]) for g in range(count)]

    with np.errstate(all="ignore"):
        solution = estimate_model(groups)
        usable = all(map(diagnosis.has_saturated_model, samples))
        covariance, traces = covariance_and_traces(solution, estimator, fiml=fiml, usable=usable)
        parameters = parameter_estimates(solution, covariance)
        fit = fit_measures(solution, traces, fiml=fiml, usable=usable)
    return CfaFit(
        n=len(rows.index),
        loglik=fit["logl"],
        fit=pd.Series(fit),
        parameters=parameters,
        vcov=_labelled(covariance, table, parameters["se"]),
        converged=solution.converged,
        groups=() if group is None else tuple(rows.labels),
        notes=rows.notes,
        diagnoses=(
            *diagnosis.of_data(samples, variables, rows),
            *diagnosis.of_solution(solution, parameters, fit["df"], rows),
        ),
        _solution=solution,
        _rows=rows,
    )


def _listed(names: Sequence[str] | str) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _check_size(variables: int, incomplete: int) -> None:
    advice = "Fit it in parts."
    limits.check_limit(variables, limits.CFA_VARIABLES, "the model has {} variables", advice)
    advice = 'Fit it in parts, or use missing="listwise".'
    what = "the model has {} observed variables for FIML"
    limits.check_limit(incomplete, limits.CFA_FIML_VARIABLES, what, advice)


def _labelled(covariance: Floats, table: Sequence[Parameter], se: pd.Series) -> pd.DataFrame:
    """Give the covariance a row for each free row of the table, as lavaan's ``vcov`` has."""
    numbers = np.array([each.free for each in table])
    free, lost = numbers[numbers >= 0], se.isna().to_numpy()[numbers >= 0]
    values = np.where(lost | lost[:, None], NA, covariance[np.ix_(free, free)])
    return pd.DataFrame(values, se.index[numbers >= 0], se.index[numbers >= 0])
