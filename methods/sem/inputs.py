"""Take a model's variables from the data, and split the rows into groups."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..core import limits
from ..core.arrays import Floats, Ints
from ..core.errors import InputError, quoted, suggestion
from ..core.matrices import SquareMatrix, moment_matrix
from ..core.rtypes.columns import as_factor, column, numeric_columns
from .categories import Item, ordinal_sample
from .incomplete import IncompleteSample
from .least_squares import OrdinalGroup
from .moments import SINGULAR, Moments
from .samples import CompleteSample
from .structure import Group, NormalGroup
from .syntax import Statement
from .table import Parameter, Variables


@dataclass(frozen=True, eq=False)
class Rows:
    """The rows that a model uses."""

    n: int
    values: Floats
    """Ordinal variables are numbered from 0. For a matrix, this is the matrix."""
    index: pd.Index | None
    """None for a matrix."""
    labels: list[str]
    """The groups, in order of first appearance, as in lavaan. Without groups, one empty label."""
    members: list[Ints]
    """Each group's positions among these rows."""
    notes: tuple[str, ...]
    items: Mapping[str, Item]

    def where(self, group: int) -> str:
        """Return the words that place a remark in a group."""
        return f" in group {self.labels[group]!r}" if len(self.labels) > 1 else ""


def check_names(statements: Sequence[Statement], variables: Variables, data: pd.DataFrame) -> None:
    """Point at the first name in the model that is neither a factor nor a column."""
    unknown = {name for name in variables.observed if name not in data.columns}
    for each in statements if unknown else ():
        for name in unknown & {each.lhs} or unknown & {each.rhs}:
            hint = suggestion(name, [*data.columns, *variables.latent])
            each.place.refuse(f"{name!r} is neither a column of the data nor a factor. {hint}")


def check_supported(variables: Variables, *, fiml: bool) -> None:
    """Refuse a model that would exhaust the machine, or that lavaan fits in another way."""
    advice, size = "Fit it in parts.", len(variables.observed)
    what = "the model has {} variables"
    limits.check_limit(len(variables.names), limits.CFA_VARIABLES, what, advice)
    what = "the model has {} observed variables, some of them ordinal"
    limits.check_limit(
        size * bool(variables.categories), limits.CFA_ORDINAL_VARIABLES, what, advice
    )
    advice = 'Fit it in parts, or use missing="listwise".'
    what = "the model has {} observed variables for FIML"
    limits.check_limit(size * fiml, limits.CFA_FIML_VARIABLES, what, advice)
    if variables.categories and (names := variables.exogenous):
        raise InputError(
            f"with ordinal variables lavaan conditions on the predictors {quoted(names)} "
            "(conditional.x), which is not supported. To model them as normal variables on both "
            f"sides, name their variances and covariances, as in '{names[0]} ~~ {names[-1]}'."
        )
    predicting = {name for names in variables.predictors.values() for name in names}
    if not variables.theta and (names := [x for x in variables.categories if x in predicting]):
        raise InputError(
            f"{names[0]!r} is ordinal and predicts another variable, so its residual variance must "
            'be a parameter. Set parameterization="theta".'
        )


def given_matrix(data: pd.DataFrame, n_obs: int | None) -> SquareMatrix | None:
    """Return the covariances or correlations that the data are, or None if they are rows."""
    found = moment_matrix(data, None, n_obs)
    if found and n_obs is None:
        raise InputError(
            f"the data are a {len(found.frame)} by {len(found.frame)} {found.kind} matrix, so the "
            "model needs n_obs, the number of observations behind it.",
            option="n_obs",
        )
    return found


def model_rows(
    data: pd.DataFrame | SquareMatrix,
    variables: Variables,
    items: Mapping[str, Item],
    group: str | None,
    missing: str,
    n_obs: int | None,
) -> Rows:
    """Keep the complete rows, or else all that have a value, and say how many are lost."""
    names = variables.observed
    if isinstance(data, SquareMatrix):
        matrix = numeric_columns(data.frame, names).loc[names].to_numpy()
        return Rows(n_obs or 0, matrix, None, [""], [np.arange(len(names))], data.notes, {})
    if group in names:
        raise InputError(f"{group!r} defines the groups, so it cannot be in the model too.")
    if items:
        columns = [items[x].codes if x in items else numeric_columns(data, [x])[x] for x in names]
        values = np.array(columns).T
    else:
        values = numeric_columns(data, names).to_numpy()
        # pandas lends the array read-only, but it is a fresh copy, and samples centre it in place.
        values.flags.writeable = True
    absent = np.isnan(values)
    needed = absent if missing == "listwise" else absent[:, variables.given_at]
    incomplete = needed.any(axis=1)
    kept = ~incomplete if missing == "listwise" else ~(incomplete | absent.all(axis=1))
    labels, codes = [""], np.zeros(len(data), dtype=np.int64)
    if group is not None:
        codes, levels = pd.factorize(as_factor(column(data, group)))
        labels, kept = [str(level) for level in levels], kept & (codes >= 0)
    if not kept.any():
        empty = [name for name, lost in zip(names, absent.T, strict=True) if lost.all()]
        cause = f"{empty[0]!r} has no values" if empty and len(data) else "no row is complete"
        raise InputError(f"there are no rows to analyse: {cause}.")
    index, notes = data.index, []
    if dropped := int((~kept).sum()):
        option = 'missing="pairwise"' if items else 'missing="fiml"'
        option = option if missing == "listwise" else "fixed_x=False"
        advice = f" {option} would use the values in them." if incomplete.any() else ""
        notes.append(f"{dropped} of {len(data)} rows were dropped for missing values.{advice}")
        values, codes, index = values[kept], codes[kept], index[kept]
    ends = np.cumsum(np.bincount(codes, minlength=len(labels)))
    members = np.split(np.argsort(codes, kind="stable"), ends[:-1])
    return Rows(len(values), values, index, labels, members, tuple(notes), items)


def model_groups(
    table: Sequence[Parameter], variables: Variables, rows: Rows, *, fiml: bool
) -> list[Group]:
    """Summarise each group's rows, and join them to its part of the table."""
    if rows.index is None:
        return [NormalGroup(table, variables, _of_matrix(rows.values, rows.n))]
    groups: list[Group] = []
    names, size = variables.observed, len(table) // len(rows.members)
    for number, members in enumerate(rows.members):
        values = rows.values[members] if len(rows.members) > 1 else rows.values
        own, where = table[number * size : (number + 1) * size], rows.where(number)
        _check_variation(values, names, where)
        if rows.items:
            sample = ordinal_sample(values, names, rows.items, where)
            groups.append(OrdinalGroup(own, variables, sample))
        else:
            normal = IncompleteSample(values) if fiml else CompleteSample.of(values)
            _check_predictors(normal.saturated, variables, where)
            groups.append(NormalGroup(own, variables, normal))
    return groups


def _of_matrix(matrix: Floats, n: int) -> CompleteSample:
    """As lavaan does, turn the divisor n - 1 into n."""
    moments = Moments(np.zeros(len(matrix)), matrix * (n - 1) / n)
    if np.linalg.eigvalsh(moments.correlation)[0] < SINGULAR:
        raise InputError(
            "the matrix of the model's variables is not positive definite, so has no likelihood. "
            "Look for a mistyped cell, give more decimals, or leave a variable out."
        )
    return CompleteSample(n, moments, matrix[:0])


def _check_predictors(seen: Moments, variables: Variables, where: str) -> None:
    at = variables.exogenous_at
    if at and np.linalg.eigvalsh(seen.correlation[np.ix_(at, at)])[0] < SINGULAR:
        raise InputError(
            f"the predictors {quoted(variables.exogenous)} are linearly dependent{where}, as the "
            "dummies of all of a factor's levels are. Leave one out of the model."
        )


def _check_variation(values: Floats, names: Sequence[str], where: str) -> None:
    if len(values) < 2:
        raise InputError(f"the model needs several rows, but {len(values)} can be used{where}.")
    highest, lowest = np.fmax.reduce(values), np.fmin.reduce(values)
    for name, width in zip(names, highest - lowest, strict=True):
        if not width > 0:
            state = "is constant" if width == 0 else "has no values"
            raise InputError(f"column {name!r} {state}{where}. Leave it out of the model.")
        if not 1e-30 < width < 1e30:
            raise InputError(f"column {name!r} is too large or too small. Rescale it.")
