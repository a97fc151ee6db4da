"""The parameter table of a solution, raw and standardised."""

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from ..core.na import NA, with_na
from ..core.numerics.wald import wald_margin, wald_p
from .estimate import Solution
from .structure import COVARIANCE, LOADING, Group, Implied


def parameter_estimates(solution: Solution, covariance: Floats) -> pd.DataFrame:
    """Return a row for each parameter, as ``parameterEstimates(standardized = TRUE)`` does."""
    parameters = [each for group in solution.groups for each in group.parameters]
    pairs = list(zip(solution.groups, solution.implied, strict=True))
    selection = np.eye(len(covariance))
    columns = {}
    for name, error in ("est", "se"), ("std_lv", None), ("std_all", "se_std_all"):
        parts = [_scaled(group, implied, name) for group, implied in pairs]
        jacobian = np.vstack(
            [p[1] @ selection[g.free] for p, (g, _) in zip(parts, pairs, strict=True)]
        )
        lost = solution.expected.undetermined(jacobian)
        if not solution.converged:
            lost = np.array([each.free >= 0 or name != "est" for each in parameters])
        columns[name] = np.where(lost, NA, np.concatenate([values for values, _ in parts]))
        if error:
            variance = np.einsum("ij,ij->i", jacobian @ covariance, jacobian)
            columns[error] = np.where(lost, NA, np.sqrt(np.maximum(variance, 0)))
    free = np.array([each.free >= 0 for each in parameters])
    estimate, se = columns["est"], np.where(free, columns["se"], 0.0)
    z = np.where(free, estimate / se, NA)
    numbers = {
        "est": estimate,
        "se": se,
        "z": z,
        "pvalue": wald_p(z),
        "ci_lower": estimate - wald_margin(se),
        "ci_upper": estimate + wald_margin(se),
        **{name: columns[name] for name in ("std_lv", "std_all", "se_std_all")},
    }
    lhs, op, rhs = zip(*(each.key for each in parameters), strict=True)
    return pd.DataFrame(
        {
            "lhs": lhs,
            "op": op,
            "rhs": rhs,
            "group": [each.group + 1 for each in parameters],
            "label": [each.label for each in parameters],
            "free": free,
            **{name: with_na(values) for name, values in numbers.items()},
        },
        index=[each.name for each in parameters],
    )


def _scaled(group: Group, implied: Implied, kind: str) -> tuple[Floats, Floats]:
    """Return a group's parameters on one of the three scales, and their Jacobian in its free rows.

    Each is multiplied by powers of two variances. A covariance becomes a correlation of residuals.
    """
    cells, free, size = group.cells, group.free_cells, len(implied.mean)
    own = np.eye(len(implied.values))[:, group.is_free]
    if kind == "est":
        return implied.values, own
    scaled = np.arange(size) >= (len(group.variables.observed) if kind == "std_lv" else 0)
    moves = implied.directions(free, latent=True)
    is_variance = (free.matrix == COVARIANCE) & (free.row == free.column)
    # Total variances, then residual variances.
    variances = np.r_[np.diag(implied.cov), np.diag(implied.residual)]
    slopes = np.vstack([2 * moves.u * moves.v, np.eye(size)[:, free.row] * is_variance])
    usable = np.tile(scaled, 2) & (variances != 0)
    relative = np.where(usable[:, None], slopes / variances[:, None], 0.0)
    variances = np.where(usable, np.r_[variances[:size], np.abs(variances[size:])], 1.0)
    shift = size * ((cells.matrix == COVARIANCE) & (cells.row != cells.column))
    row, column = cells.row + shift, cells.column + shift
    power = np.select([cells.matrix == LOADING, cells.matrix == COVARIANCE], [0.5, -0.5], 0.0)
    factor = variances[row] ** -0.5 * variances[column] ** power
    values = implied.values * factor
    change = power[:, None] * relative[column] - relative[row] / 2
    jacobian = factor[:, None] * own + values[:, None] * change
    # A factor's own variance is standardised to exactly one, whatever rounding leaves here.
    jacobian[np.abs(jacobian) < 1e-12 * np.abs(factor[:, None] * own)] = 0
    return values, jacobian
