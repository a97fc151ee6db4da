"""Principal components, common factors, and how many to retain."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ...methods.core.arrays import Ints
from ...methods.core.columns import numeric_columns
from ..properties.kinds import rescaling, row_order
from .alignment import factor_alignment
from .declaration import CaseValues, Context, Convention, Kind, Method, Quantity, Rule, Values
from .scales import EXACT, OPTIMISED_P, N, eigenvalues, one, up_to_one

EIGENVALUES = Rule(Kind.CLOSED_FORM, eigenvalues)
RETENTION_COUNTS = ("kaiser", "optimal_coordinates", "parallel")

_ROTATIONS = {
    "none": "unrotated",
    "varimax": 'with rotate = "varimax"',
    "Varimax": 'with rotate = "Varimax", which leaves out the Kaiser normalisation of "varimax"',
    "quartimax": 'with rotate = "quartimax"',
    "promax": 'with rotate = "promax"',
    "oblimin": 'with rotate = "oblimin"',
}
_KAISER_FIX = (
    "Use rparity.methods.efa or pca. Scaling each row to unit length for the rotation comes only "
    "near, since R's varimax stops at a gain of 1e-5."
)


def _solution_quantities(kind: Kind) -> tuple[Quantity, ...]:
    standardised = Rule(kind, one)
    return (
        Quantity("loadings", standardised),
        Quantity("communality", standardised),
        Quantity("uniquenesses", standardised),
        Quantity("ss_loadings", Rule(kind, up_to_one)),
        Quantity("phi", standardised),
        Quantity("structure", standardised),
        Quantity("weights", Rule(kind, up_to_one)),
        Quantity("scores", standardised, row_level=True),
    )


def _other_option(name: str, value: str, text: str, fix: str) -> Convention:
    def options(context: Context) -> Mapping[str, Any] | None:
        return None if context.options[name] == value else {name: value}

    return Convention("default-option", text, fix, options=options)


def _unit_vectors(context: Context) -> Values:
    lengths = np.sqrt((context.r["loadings"] ** 2).sum())
    return {"loadings": context.r["loadings"] / lengths}


def _unstandardised_scores(context: Context) -> Values:
    return {"scores": context.r["scores"] * np.sqrt(context.r["ss_loadings"])}


def _scaled_by_n(context: Context) -> Values:
    r, ratio = context.r, context.r["n"] / (context.r["n"] - 1)
    variances = {name: r[name] * ratio for name in ("values", "ss_loadings", "communality")}
    return {**variances, "loadings": r["loadings"] * np.sqrt(ratio)}


def _scores_scaled_by_n(context: Context) -> Values:
    return {"scores": context.r["scores"] * np.sqrt(context.r["n"] / (context.r["n"] - 1))}


def _shares(context: Context) -> Values:
    return {"values": context.r["values"] / context.r["values"].sum()}


def _in_data_units(context: Context) -> Values:
    r = context.r
    variances = numeric_columns(context.data, context.options["columns"]).var(ddof=0).to_numpy()
    return {
        "loadings": r["loadings"].mul(np.sqrt(variances), axis=0),
        "communality": r["communality"] * variances,
        "uniquenesses": r["uniquenesses"] * variances,
    }


def _structure_for_pattern(context: Context) -> Values | None:
    return {"loadings": context.r["structure"]} if "structure" in context.r else None


def _bartlett_scores(context: Context) -> Values | None:
    r = context.r
    frame = numeric_columns(context.data, context.options["columns"])
    if len(frame) != len(r["scores"]) or not (r["uniquenesses"] > 0).all():
        return None
    weighted = r["loadings"].div(r["uniquenesses"], axis=0)
    weights = weighted @ np.linalg.pinv(r["loadings"].T @ weighted)
    scores = ((frame - frame.mean()) / frame.std()).to_numpy() @ weights.to_numpy()
    return {
        "weights": weights.set_axis(weighted.columns, axis=1),
        "scores": pd.DataFrame(scores, r["scores"].index, weighted.columns),
    }


def _rotated_to_python(context: Context) -> Values | None:
    """Turn R's factors as near to Python's as a rotation can: factors keep their unit variance."""
    r, target = context.r, context.python["loadings"]
    if np.shape(target) != r["loadings"].shape or not np.isfinite(np.asarray(target, float)).all():
        return None
    loadings, factors = r["loadings"].to_numpy(), r["loadings"].columns
    turn = np.linalg.lstsq(loadings, np.asarray(target, float))[0]
    if "phi" not in r:
        left, _, right = np.linalg.svd(turn)
        turn = left @ right
    if np.linalg.matrix_rank(turn) < len(turn):
        return None
    back = np.linalg.inv(turn).T
    phi = back.T @ np.asarray(r.get("phi", np.eye(len(turn)))) @ back
    sds = np.sqrt(np.diag(phi))
    loadings, back, phi = loadings @ turn * sds, back / sds, phi / np.outer(sds, sds)
    turned = {
        name: (r[name] @ back).set_axis(factors, axis=1)
        for name in ("structure", "weights", "scores")
        if name in r
    }
    return {
        **turned,
        **({"phi": pd.DataFrame(phi, factors, factors)} if "phi" in r else {}),
        "loadings": pd.DataFrame(loadings, r["loadings"].index, factors),
        "ss_loadings": pd.Series((loadings @ phi * loadings).sum(axis=0), factors),
    }


_COMPLETE_ROWS = Convention(
    "rows-used",
    "on the complete rows only; psych correlates each pair of columns on the rows that have both",
    'Use pairwise correlations (DataFrame.corr), or pass use="complete" to both sides.',
    options=lambda context: {"use": "complete"} if context.data.isna().any(axis=None) else None,
)
_SHARED_CONVENTIONS = (
    *(
        _other_option(
            "rotate", name, text, _KAISER_FIX if name == "Varimax" else "Use the same rotation."
        )
        for name, text in _ROTATIONS.items()
    ),
    _COMPLETE_ROWS,
    Convention(
        "parameterisation",
        "with the structure matrix in place of the pattern matrix",
        "Report the pattern matrix: the structure times the inverse of the factor correlations.",
        transform=_structure_for_pattern,
    ),
    Convention(
        "divisor",
        "with scores from columns standardised by the SD with divisor N",
        "Standardise with ddof=1; StandardScaler and numpy.std divide by N.",
        transform=_scores_scaled_by_n,
    ),
)
_ANY_ROTATION = Convention(
    "default-option",
    "after a further rotation: the factors span the same space, but were rotated by another "
    "criterion or stopped elsewhere",
    "Rotate as R does. Its varimax scales rows to unit length and stops at a gain of 1e-5.",
    transform=_rotated_to_python,
    last_resort=True,
)


def _order_is_allowed(order: Ints, r: Values) -> bool:
    """Rotated factors have no order. Unrotated ones run from the strongest to the weakest."""
    if not isinstance(r, CaseValues) or r.options.get("rotate") != "none":
        return True
    if r.options.get("fm") != "ml" or not {"loadings", "uniquenesses"} <= r.keys():
        return False
    # Maximum likelihood measures strength against the uniquenesses; psych then sorts afresh.
    strength = (r["loadings"] ** 2).div(r["uniquenesses"], axis=0).sum().to_numpy()
    return bool((np.diff(strength[np.argsort(order)]) <= 0).all())


_ALIGNMENT = factor_alignment(
    ("loadings", "structure", "scores", "weights"),
    vectors=("ss_loadings",),
    squares=("phi",),
    may_reorder=_order_is_allowed,
)
_PROPERTIES = (row_order(), rescaling("values", "loadings", "communality", "phi", "scores", "p"))

METHODS = (
    Method(
        "pca",
        "factors",
        "Principal components of a correlation matrix, rotated",
        "psych::principal",
        (
            N,
            Quantity("values", EIGENVALUES, separable=True),
            *_solution_quantities(Kind.CLOSED_FORM),
        ),
        align=_ALIGNMENT,
        properties=_PROPERTIES,
        conventions=(
            Convention(
                "divisor",
                "with columns standardised by the SD with divisor N, and variances with N - 1",
                "Standardise with (x - x.mean()) / x.std(ddof=1); StandardScaler divides by N.",
                transform=_scaled_by_n,
            ),
            Convention(
                "parameterisation",
                "with eigenvectors of unit length in place of loadings",
                "Multiply each component by the square root of its eigenvalue.",
                transform=_unit_vectors,
            ),
            Convention(
                "parameterisation",
                "with scores whose variance is the eigenvalue, not 1",
                "Divide each score by the square root of its eigenvalue, or pass whiten=True.",
                transform=_unstandardised_scores,
            ),
            Convention(
                "parameterisation",
                "with shares of the variance in place of eigenvalues",
                "Report explained_variance_, not explained_variance_ratio_.",
                transform=_shares,
            ),
            Convention(
                "default-option",
                "on the covariance matrix; psych analyses correlations",
                "Standardise the columns first, with ddof=1.",
                options={"covar": True},
            ),
            *_SHARED_CONVENTIONS,
            _ANY_ROTATION,
        ),
    ),
    Method(
        "efa",
        "factors",
        "Exploratory factor analysis by minimum residuals, likelihood or principal axes",
        "psych::fa",
        (
            N,
            *_solution_quantities(Kind.OPTIMISED),
            Quantity("statistic", Rule(Kind.OPTIMISED, one)),
            Quantity("dof", EXACT, bookkeeping=True),
            Quantity("p", OPTIMISED_P),
        ),
        align=_ALIGNMENT,
        properties=_PROPERTIES,
        restarts=True,
        conventions=(
            *_SHARED_CONVENTIONS,
            *(
                _other_option("fm", fm, f'with fm = "{fm}"', "Use the same method of extraction.")
                for fm in ("ml", "minres", "pa")
            ),
            Convention(
                "parameterisation",
                "in the units of the data, with divisor N; psych analyses correlations",
                "Divide each row of the loadings by its column's SD, with ddof=0.",
                transform=_in_data_units,
            ),
            Convention(
                "default-option",
                "with Bartlett's scores; psych's default is regression scores",
                'Ask for regression scores: factor_scoring(method="regression") in statsmodels.',
                transform=_bartlett_scores,
            ),
            _ANY_ROTATION,
        ),
    ),
    Method(
        "retention",
        "factors",
        "How many components to retain: Kaiser, optimal coordinates and parallel analysis",
        "eigen",
        (
            N,
            *(
                Quantity(name, EIGENVALUES)
                for name in ("values", "predicted", "simulated", "simulated_mean")
            ),
            *(Quantity(name, EXACT) for name in RETENTION_COUNTS),
        ),
        r_is_package=False,
        properties=(row_order(), rescaling("values", "simulated", *RETENTION_COUNTS)),
        conventions=(_COMPLETE_ROWS,),
    ),
)
