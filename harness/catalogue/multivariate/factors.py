"""What the declarations of factors share."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, get_args

import numpy as np
import pandas as pd

from ....methods.core.arrays import Ints
from ....methods.core.matrices import moment_matrix
from ....methods.core.summaries import Restated
from ....methods.multivariate.factors.rotation import Rotation
from ....methods.multivariate.pca import WIDEST_SPECTRUM
from ..alignment import factor_alignment
from ..declaration import (
    CaseValues,
    Context,
    Convention,
    Kind,
    Property,
    Quantity,
    Rule,
    Scale,
    Values,
)
from ..problem import Awkward, Draw, Problem, with_missing
from ..properties import rescaling, row_order
from ..scales import eigenvalues, one, up_to_one

EIGENVALUES = Rule(Kind.CLOSED_FORM, eigenvalues)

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


def _variances(value: Any, r: Values) -> Any:
    """Each row's variance in the analysis, which is 1 unless it is of covariances."""
    parts = [r.get(name, 0.0) for name in ("communality", "uniquenesses")]
    if not all(np.ndim(each) == 1 and np.shape(each) == np.shape(value)[:1] for each in parts):
        return 0.0 if isinstance(r, CaseValues) and r.options.get("covar") else 1.0
    variances = np.abs(np.nan_to_num(np.asarray(parts, dtype=float).sum(axis=0)))
    return variances[:, None] if np.ndim(value) == 2 else variances


def _with_rounding(scale: Scale) -> Scale:
    """A direction's rounding error is about 2e-16 times the first eigenvalue over its own.

    For the covariances of variables in very different units, that can pass the tolerance.
    """

    def widened(value: Any, r: Values) -> Any:
        values, k = np.ravel(r.get("values", ())), np.shape(value)[-1:]
        is_known = k and len(values) >= k[0] > 0 and values[k[0] - 1] > 0
        ratio = min(values[0] / values[k[0] - 1], WIDEST_SPECTRUM) if is_known else 1.0
        return scale(value, r) * max(1.0, 1e-6 * ratio)

    return widened


def solution_quantities(kind: Kind) -> tuple[Quantity, ...]:
    """Return the quantities that components and common factors have alike."""
    in_sds = Rule(kind, _with_rounding(lambda value, r: np.sqrt(_variances(value, r))))
    return (
        Quantity("loadings", in_sds),
        Quantity("communality", Rule(kind, _variances)),
        Quantity("uniquenesses", Rule(kind, _variances)),
        Quantity("ss_loadings", Rule(kind, up_to_one)),
        Quantity("phi", Rule(kind, one)),
        Quantity("structure", in_sds),
        Quantity("weights", Rule(kind, _with_rounding(up_to_one))),
        Quantity("scores", Rule(kind, _with_rounding(one)), row_level=True),
    )


def other_option(name: str, value: str, text: str, fix: str) -> Convention:
    """Return the convention of using another value of an option."""

    def options(context: Context) -> Mapping[str, Any] | None:
        return None if context.options[name] == value else {name: value}

    return Convention("default-option", text, fix, options=options)


def _scores_scaled_by_n(context: Context) -> Values:
    return {"scores": context.r["scores"] * np.sqrt(context.r["n"] / (context.r["n"] - 1))}


def _structure_for_pattern(context: Context) -> Values | None:
    return {"loadings": context.r["structure"]} if "structure" in context.r else None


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


COMPLETE_ROWS = Convention(
    "rows-used",
    "on the complete rows only; psych correlates each pair of columns on the rows that have both",
    'Use pairwise correlations (DataFrame.corr), or pass use="complete" to both sides.',
    options=lambda context: {"use": "complete"} if context.data.isna().any(axis=None) else None,
)

SHARED_CONVENTIONS = (
    *(
        other_option(
            "rotate", name, text, _KAISER_FIX if name == "Varimax" else "Use the same rotation."
        )
        for name, text in _ROTATIONS.items()
    ),
    COMPLETE_ROWS,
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

ANY_ROTATION = Convention(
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


ALIGNMENT = factor_alignment(
    ("loadings", "structure", "scores", "weights"),
    vectors=("ss_loadings",),
    squares=("phi",),
    may_reorder=_order_is_allowed,
)

_RESCALING = rescaling("values", "loadings", "communality", "phi", "scores", "p")
PROPERTIES = (
    row_order(),
    Property(
        _RESCALING.name, lambda case: None if case.options["covar"] else _RESCALING.vary(case)
    ),
)


def restate_matrix(data: pd.DataFrame, options: Mapping[str, Any]) -> Restated | None:
    """Return the chosen variables' correlations or covariances, if that is what the data are."""
    found = moment_matrix(data, options.get("columns"), options.get("n_obs"))
    return Restated(found.frame, options, found.notes) if found else None


def as_matrix(draw: Draw, problem: Problem) -> Problem:
    """Replace the observations by their correlations or covariances, in a usual layout."""
    rows = problem.data
    options = draw.some(n_obs=[len(rows)], covar=[True])
    matrix = rows.cov() if options.get("covar") or draw.flag() else rows.corr()
    return Problem(in_some_layout(draw, matrix), problem.options | options)


def in_some_layout(draw: Draw, matrix: pd.DataFrame) -> pd.DataFrame:
    """Return a symmetric matrix whole or as a triangle, with or without row labels."""
    shown = matrix.where(np.tri(len(matrix), dtype=bool)) if draw.flag() else matrix
    return draw.choice([shown, shown.reset_index(), shown.reset_index(drop=True)])


def indicators(draw: Draw, awkward: Collection[Awkward]) -> tuple[pd.DataFrame, int]:
    """Draw columns that measure one to four correlated factors, and the number of factors."""
    rng, n = draw.generator(), draw.integer(150, 400)
    k = draw.choice([2, 3, 1, 4])
    p = k * draw.integer(4, 5)
    main = np.eye(k)[np.arange(p) % k] * rng.uniform(0.55, 0.8, (p, 1))
    loadings = (main + rng.normal(0, 0.08, (p, k))) * rng.choice([1, 1, 1, -1], (p, 1))
    noise = np.full(p, 0.65)
    if "near_separation" in awkward:
        noise[0] = 0.02
    factors = rng.normal(size=(n, k)) + draw.choice([0.5, 0]) * rng.normal(size=(n, 1))
    values = factors @ loadings.T + noise * rng.normal(size=(n, p))
    data = pd.DataFrame(values.round(0 if "ties" in awkward else 4)).add_prefix("x")
    return disturbed(data, awkward, rng), k


def disturbed(
    data: pd.DataFrame, awkward: Collection[Awkward], rng: np.random.Generator
) -> pd.DataFrame:
    """Give numeric columns the extreme scales, collinearity or missing cells that are asked for."""
    first, second = data.columns[0], data.columns[-1]
    if "collinearity" in awkward:
        noise = rng.choice([0, 0.05]) * rng.normal(size=len(data))
        data["twin"] = data[first] + data[second] + noise
    if "extreme_scales" in awkward:
        data[first] = data[first] * rng.choice([1e-5, 1e5])
        data[second] = data[second] + 2000
    return with_missing(data, rng) if "missing" in awkward else data


def rotations() -> Sequence[str]:
    """Return the names of the rotations."""
    return get_args(Rotation)
