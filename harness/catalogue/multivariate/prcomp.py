"""The declaration of ``prcomp``."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ....methods.core.errors import InputError
from ....methods.core.rtypes.columns import numeric_columns
from ..alignment import factor_alignment
from ..declaration import Context, Convention, Kind, Method, Quantity, Rule, Values
from ..problem import Awkward, Draw, Problem
from ..properties import common_rescaling, row_order
from ..scales import N, one
from .factors import EIGENVALUES, indicators


@dataclass(frozen=True)
class Options:
    columns: Sequence[str] | None = None
    center: bool = True
    scale: bool = False
    rank: int | None = None


def _complete(data: pd.DataFrame, options: Mapping[str, Any]) -> pd.DataFrame:
    return numeric_columns(data, options.get("columns")).dropna()


def _refuse(data: pd.DataFrame, options: Mapping[str, Any]) -> None:
    x = _complete(data, options)
    if len(x) < 2:
        raise InputError(f"components need 2 complete rows, but the data have {len(x)}.")
    if options.get("rank") is not None and options["rank"] < 1:
        raise InputError("rank is the number of components to keep, so at least 1.", option="rank")
    flat = (x == (x.iloc[0] if options.get("center", True) else 0)).all()
    if flat.all() or (options.get("scale") and flat.any()):
        name = flat.idxmax()
        raise InputError(f"column {name!r} is constant, so has no variance. Drop it.", column=name)


def _of_sdev(value: Any, r: Values) -> Any:
    """The eigenvalues' scale, carried through the square root."""
    largest = np.max(value)
    return 1e-4 * largest**2 / np.maximum(value, 3e-7 * largest)


def _of_scores(value: Any, r: Values) -> Any:
    sdev = np.atleast_1d(r["sdev"])
    return np.maximum(sdev, 1e-4 * sdev.max())


def _times(r: Values, ratio: float) -> dict[str, Any]:
    return {"variance": r["variance"] * ratio, "sdev": r["sdev"] * ratio**0.5}


def _scaled_by_n(context: Context) -> Values | None:
    r, ratio = context.r, context.r["n"] / (context.r["n"] - 1)
    scores = {"scores": r["scores"] * ratio**0.5}
    return _times(r, ratio) | scores if context.options["scale"] else None


def _unit_scores(context: Context, squares: float) -> Values:
    return {"scores": context.r["scores"] / (context.r["sdev"].to_numpy() * squares**0.5)}


def _from_raw_products(context: Context) -> Values | None:
    """Take Python's cells that are within the rounding error of eigen(X'X - n m m')."""
    r, options = context.r, context.options
    x = _complete(context.data, options).to_numpy()
    x = (x - x.mean(axis=0)) / x.std(axis=0, ddof=1) if options["scale"] else x
    noise = 20 * np.finfo(float).eps * (x**2).mean(axis=0).sum()
    variances = np.linalg.svd(x - x.mean(axis=0), compute_uv=False) ** 2 / (len(x) - 1)
    gaps = -np.diff(variances, prepend=np.inf, append=-np.inf)
    turn = (noise / np.minimum(gaps[:-1], gaps[1:]))[: len(r["sdev"])]
    limits = {
        "variance": noise,
        "sdev": noise / r["sdev"],
        "proportion": noise / variances.sum(),
        "rotation": turn,
        "scores": turn * np.linalg.norm(x - x.mean(axis=0), axis=1).max(),
    }
    return {
        name: r[name].mask((context.python[name] - r[name]).abs() <= limit, context.python[name])
        for name, limit in limits.items()
        if name in context.python
    }


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw indicators of a few components."""
    data, k = indicators(draw, awkward)
    return Problem(data, draw.some(scale=[True, False], rank=[k, 2]))


METHOD = Method(
    "prcomp",
    "multivariate",
    "Principal component analysis (PCA), unrotated, of raw or scaled columns",
    "stats::prcomp",
    (
        N,
        Quantity("sdev", Rule(Kind.CLOSED_FORM, _of_sdev)),
        Quantity("variance", EIGENVALUES),
        Quantity("proportion", EIGENVALUES),
        Quantity("rotation", Rule(Kind.CLOSED_FORM, one)),
        Quantity("scores", Rule(Kind.CLOSED_FORM, _of_scores), row_level=True),
    ),
    options=Options,
    library="statsmodels",
    refuse=_refuse,
    align=factor_alignment(("rotation", "scores"), may_reorder=lambda order, r: False),
    conventions=(
        Convention(
            "divisor",
            "with columns standardised by the SD with divisor N; prcomp has N - 1",
            "standardise with (x - x.mean()) / x.std(ddof=1), and let the library only centre.",
            transform=_scaled_by_n,
            name="scaled_by_n",
        ),
        Convention(
            "divisor",
            "with the components' variances divided by N, not N - 1",
            "divide the sums of squares by N - 1.",
            transform=lambda case: _times(case.r, 1 - 1 / case.r["n"]),
        ),
        Convention(
            "parameterisation",
            "with each component's scores scaled to variance 1",
            "multiply the scores by their component's SD, or pass whiten=False.",
            transform=lambda case: _unit_scores(case, 1),
            name="whitened",
        ),
        Convention(
            "parameterisation",
            "with each component's scores scaled to a sum of squares of 1",
            "pass normalize=False to statsmodels' PCA.",
            transform=lambda case: _unit_scores(case, case.r["n"] - 1),
            name="normalised",
        ),
        Convention(
            "parameterisation",
            "with each eigenvector multiplied by its component's SD; prcomp's have length 1",
            "report the unit eigenvectors.",
            transform=lambda case: {"rotation": case.r["rotation"] * case.r["sdev"].to_numpy()},
        ),
        Convention(
            "default-option",
            "with scale. = TRUE, and the SD with divisor N; by default prcomp does not scale",
            "do not scale the columns: pass standardize=False to statsmodels' PCA.",
            options=lambda case: None if case.options["scale"] else {"scale": True},
            transform=_scaled_by_n,
        ),
        *(
            Convention(
                "default-option",
                f"with {name} = {str(value).upper()}",
                f"{verb} the columns on both sides, or on neither.",
                options={name.rstrip("."): value},
            )
            for name, verb in (("scale.", "scale"), ("center", "centre"))
            for value in (True, False)
        ),
        Convention(
            "default-option",
            "to within the digits that are lost by multiplying the columns before decomposing "
            "them, as scikit-learn does for long tables; prcomp decomposes the centred data",
            "pass svd_solver='full'.",
            transform=_from_raw_products,
            rounding=True,
            last_resort=True,
        ),
    ),
    properties=(row_order(), common_rescaling("proportion", "rotation")),
    strategy=_problem,
)
