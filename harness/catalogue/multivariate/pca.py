"""The declaration of ``pca``."""

from collections.abc import Collection

import numpy as np

from ..declaration import Context, Convention, Kind, Method, Quantity, Values
from ..problem import Awkward, Draw, Problem
from ..scales import N
from .factors import (
    ALIGNMENT,
    ANY_ROTATION,
    EIGENVALUES,
    PROPERTIES,
    SHARED_CONVENTIONS,
    as_matrix,
    indicators,
    restate_matrix,
    rotations,
    solution_quantities,
)


def _unit_vectors(context: Context) -> Values:
    lengths = np.sqrt((context.r["loadings"] ** 2).sum())
    return {"loadings": context.r["loadings"] / lengths}


def _unstandardised_scores(context: Context) -> Values:
    return {"scores": context.r["scores"] * np.sqrt(context.r["ss_loadings"])}


def _scaled_by_n(context: Context) -> Values:
    r, ratio = context.r, context.r["n"] / (context.r["n"] - 1)
    variances = {name: r[name] * ratio for name in ("values", "ss_loadings", "communality")}
    return {**variances, "loadings": r["loadings"] * np.sqrt(ratio)}


def _proportions(context: Context) -> Values:
    return {"values": context.r["values"] / context.r["values"].sum()}


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw indicators of a few components, and a rotation."""
    data, k = indicators(draw, awkward)
    return Problem(data, {"nfactors": k, "rotate": draw.choice(rotations())})


METHOD = Method(
    "pca",
    "multivariate",
    "Principal components of a correlation matrix, rotated",
    "psych::principal",
    (
        N,
        Quantity("values", EIGENVALUES, separable=True),
        *solution_quantities(Kind.CLOSED_FORM),
    ),
    align=ALIGNMENT,
    properties=PROPERTIES,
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
            "with proportions of the variance in place of eigenvalues",
            "Report explained_variance_, not explained_variance_ratio_.",
            transform=_proportions,
        ),
        Convention(
            "default-option",
            "on the covariance matrix; psych analyses correlations",
            "Standardise the columns first, with ddof=1.",
            options={"covar": True},
        ),
        *SHARED_CONVENTIONS,
        ANY_ROTATION,
    ),
    restate=restate_matrix,
    strategy=_problem,
    summarise=as_matrix,
)
