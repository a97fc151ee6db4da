"""The parameter table of a solution, raw and standardised."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from ..core.na import NA, with_na
from ..core.numerics.wald import wald_margin, wald_p
from .constraints import labelled_values
from .estimate import Solution
from .structure import COVARIANCE, LOADING, SCALE, Group, Implied, reduced
from .syntax import Equation


def parameter_estimates(
    solution: Solution, covariance: Floats, definitions: Sequence[Equation]
) -> pd.DataFrame:
    """Return a row for each parameter, as ``parameterEstimates(standardized = TRUE)`` does."""
    parameters = [each for group in solution.groups for each in group.parameters]
    pairs = list(zip(solution.groups, solution.implied, strict=True))
    selection = np.eye(len(covariance))
    columns = {}
    free = np.array([each.fixed is None for each in parameters] + [False] * len(definitions))
    tested = np.r_[free[: len(parameters)], [True] * len(definitions)].astype(bool)
    is_derived = solution.groups[0].variables.is_derived
    moves = tested | ([is_derived(each.key) for each in parameters] + [False] * len(definitions))
    for name, error in ("est", "se"), ("std_lv", None), ("std_all", "se_std_all"):
        parts = [_scaled(group, implied, name) for group, implied in pairs]
        jacobian = np.vstack(
            [p[1] @ selection[g.free] for p, (g, _) in zip(parts, pairs, strict=True)]
        )
        values = np.concatenate([values for values, _ in parts])
        if definitions:
            # A product of undetermined values may be stationary here, and yet differ elsewhere.
            values[solution.expected.undetermined(jacobian)] = NA
            known = labelled_values(parameters, definitions, values, jacobian)
            values = np.r_[values, [known[each.name][0] for each in definitions]]
            jacobian = np.vstack([jacobian, *(known[each.name][1] for each in definitions)])
        lost = solution.expected.undetermined(jacobian) | np.isnan(values)
        if not solution.converged:
            lost = moves | (name != "est")
        columns[name] = np.where(lost, NA, values)
        if error:
            variance = np.einsum("ij,ij->i", jacobian @ covariance, jacobian)
            columns[error] = np.where(lost, NA, np.sqrt(np.maximum(variance, 0)))
    estimate, se = columns["est"], np.where(tested, columns["se"], 0.0)
    z = np.where(se > 0, estimate / se, NA)
    numbers = {
        "est": estimate,
        "se": se,
        "z": z,
        "pvalue": wald_p(z),
        "ci_lower": estimate - wald_margin(se),
        "ci_upper": estimate + wald_margin(se),
        **{name: columns[name] for name in ("std_lv", "std_all", "se_std_all")},
    }
    rows: list[tuple[object, ...]]
    rows = [(each.name, *each.key, each.group + 1, each.label) for each in parameters]
    rows += [(each.name, each.name, ":=", each.text, 0, each.name) for each in definitions]
    names, lhs, op, rhs, groups, labels = zip(*rows, strict=True)
    return pd.DataFrame(
        {
            "lhs": lhs,
            "op": op,
            "rhs": rhs,
            "group": groups,
            "label": labels,
            "free": free,
            **{name: with_na(values) for name, values in numbers.items()},
        },
        index=list(names),
    )


def _scaled(group: Group, implied: Implied, kind: str) -> tuple[Floats, Floats]:
    """Return a group's parameters on one of the three scales, and their Jacobian in its free cells.

    Each is multiplied by powers of two variances. A covariance becomes a correlation of residuals.
    """
    cells, free, size = group.cells, group.moving(group.free_cells), len(implied.mean)
    own = np.eye(len(implied.values))[:, np.r_[group.free_rows, group.derived]] * free.weight
    chain = group.chain(implied, group.free_cells)
    if kind == "est":
        return implied.values, reduced(own, chain)
    scaled = np.arange(size) >= (len(group.variables.observed) if kind == "std_lv" else 0)
    moves = implied.directions(free, latent=True)
    is_variance = ((free.matrix == COVARIANCE) & (free.row == free.column)) * free.weight
    # Total variances, then residual variances.
    variances = np.r_[np.diag(implied.cov), np.diag(implied.residual)]
    slopes = np.vstack([2 * moves.u * moves.v, np.eye(size)[:, free.row] * is_variance])
    usable = np.tile(scaled, 2) & (variances != 0)
    relative = np.where(usable[:, None], slopes / variances[:, None], 0.0)
    variances = np.where(usable, np.r_[variances[:size], np.abs(variances[size:])], 1.0)
    shift = size * ((cells.matrix == COVARIANCE) & (cells.row != cells.column))
    row, column = cells.row + shift, cells.variable + shift
    power = np.select([cells.matrix == LOADING, cells.matrix == COVARIANCE], [0.5, -0.5], 0.0)
    factor = variances[row] ** -0.5 * variances[column] ** power
    values = implied.values * factor
    change = power[:, None] * relative[column] - relative[row] / 2
    jacobian = factor[:, None] * own + values[:, None] * change
    # A factor's own variance is standardised to exactly one, whatever rounding leaves here.
    jacobian[np.abs(jacobian) < 1e-12 * np.abs(factor[:, None] * own)] = 0
    if kind == "std_all":
        values[cells.matrix == SCALE], jacobian[cells.matrix == SCALE] = 1, 0
    return values, reduced(jacobian, chain)
