"""The declaration of ``kmeans``."""

from collections.abc import Collection, Mapping
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from ....methods.core.rtypes.columns import numeric_columns
from ..alignment import cluster_alignment
from ..declaration import (
    Context,
    Convention,
    Kind,
    Method,
    Property,
    Quantity,
    Rule,
    Values,
    Variation,
)
from ..problem import Awkward, Draw, Problem
from ..scales import EXACT
from .clusters import PARTITION, blobs

_ENOUGH_ITERATIONS = 1000


def _about_centres(value: Any, r: Values) -> Any:
    """Equal rows have no sum of squares, but for the square of their centre's rounding error."""
    squares = 1e-18 * (r["centers"].to_numpy() ** 2).sum(axis=1) * r["size"].to_numpy()
    return squares if np.shape(value) == squares.shape else squares.sum()


def _of_total(value: Any, r: Values) -> float:
    """For what is left of the total sum of squares, which may be only its rounding error."""
    return float(r["totss"] / r["n"]) if "totss" in r else 0.0


def _algorithm(name: str, context: Context) -> Mapping[str, Any] | None:
    same = context.options["algorithm"] == name
    return None if same else {"algorithm": name, "iter_max": _ENOUGH_ITERATIONS}


def _from_pythons_centres(algorithm: str, context: Context) -> Mapping[str, Any] | None:
    """Start R where Python ended. It stays there only if that is a local optimum."""
    centres, labels = context.python.get("centers"), context.python.get("cluster")
    frame = numeric_columns(context.data, context.options["columns"])
    if centres is None and isinstance(labels, pd.Series) and len(labels) == len(frame):
        centres = frame.groupby(labels.to_numpy()).mean()
    if centres is None or np.shape(centres) != context.r["centers"].shape:
        return None
    start = np.asarray(centres, dtype=float)
    usable = np.isfinite(start).all() and len(np.unique(start, axis=0)) == len(start)
    return {"centers": start.tolist(), "algorithm": algorithm} if usable else None


def _standardised(context: Context, ddof: int) -> pd.DataFrame | None:
    if not isinstance(context.options["centers"], Integral):
        return None
    frame = numeric_columns(context.data, context.options["columns"])
    return (frame - frame.mean()) / frame.std(ddof=ddof) if frame.std().all() else None


def _short_of_a_fixed_point(context: Context) -> Values | None:
    """Take Python's centres if rows still move, but the next step is within scikit-learn's tol."""
    python, frame = context.python, numeric_columns(context.data, context.options["columns"])
    centres = python["centers"]
    squares = np.column_stack([((frame - row) ** 2).sum(axis=1) for row in centres.to_numpy()])
    nearest = squares.argmin(axis=1)
    step = ((frame.groupby(nearest).mean().to_numpy() - centres.to_numpy()) ** 2).sum()
    variance = frame.var(ddof=0).mean()
    if "tot_withinss" not in python or not 1e-20 * variance < step <= 1e-4 * variance:
        return None
    return {
        "centers": centres,
        "cluster": pd.Series(nearest + 1.0, context.r["cluster"].index),
        "size": pd.Series(np.bincount(nearest), centres.index),
        "tot_withinss": squares.min(axis=1).sum(),
    }


def _reflected(case: Context) -> Variation:
    """Changing every sign changes no distance, not even by rounding."""
    centres, numbers = case.options["centers"], case.data.select_dtypes("number")
    given = {} if isinstance(centres, Integral) else {"centers": (-np.asarray(centres)).tolist()}
    return Variation(
        case.data.assign(**dict((-numbers).items())),
        given,
        expected=lambda values: {k: -v if k == "centers" else v for k, v in values.items()},
    )


_SQUARES = Rule(Kind.CLOSED_FORM, _about_centres)
_SAME_START = "Give both sides the same starting centres, or raise nstart and n_init."


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw clouds of rows, with random or given starts."""
    data, labels = blobs(draw, awkward)
    k, algorithm = int(labels.max()) + 1, ["Hartigan-Wong", "Lloyd", "MacQueen"]
    options = {"algorithm": draw.choice(algorithm), "iter_max": 100}
    if draw.flag():
        return Problem(data, {"centers": data.drop_duplicates()[:k].to_numpy().tolist(), **options})
    starts = {"nstart": draw.integer(1, 5), "seed": draw.integer(1, 10_000)}
    return Problem(data, {"centers": k, **starts, **options})


METHOD = Method(
    "kmeans",
    "multivariate",
    "K-means clusters by Hartigan-Wong, Lloyd or MacQueen",
    "stats::kmeans",
    (
        *PARTITION,
        Quantity("withinss", _SQUARES),
        Quantity("tot_withinss", _SQUARES),
        Quantity("betweenss", Rule(Kind.CLOSED_FORM, _of_total)),
        Quantity("iter", EXACT, bookkeeping=True),
        Quantity("ifault", EXACT, bookkeeping=True),
    ),
    align=cluster_alignment("cluster", ("centers", "size", "withinss")),
    properties=(Property("reflection", _reflected),),
    conventions=(
        *(
            Convention(
                "default-option",
                f'with algorithm = "{name}"; from one start, algorithms can end in different '
                "clusters",
                f'Use rparity.methods.kmeans, or pass algorithm="{name}" to R as well.',
                options=partial(_algorithm, name),
            )
            for name in ("Lloyd", "MacQueen", "Hartigan-Wong")
        ),
        Convention(
            "r-stopped-early",
            f"with iter.max = {_ENOUGH_ITERATIONS}; it had not converged",
            "Raise iter_max.",
            options=lambda context: (
                {"iter_max": _ENOUGH_ITERATIONS} if context.r.get("ifault") == 2 else None
            ),
        ),
        *(
            Convention(
                "default-option",
                f"on columns standardised with ddof={ddof}; kmeans does not scale them",
                "Give both sides the same columns, scaled or not.",
                data=partial(_standardised, ddof=ddof),
            )
            for ddof in (0, 1)
        ),
        Convention(
            "other-optimum",
            "from random starts that R cannot repeat, so R starts from its final centres",
            _SAME_START,
            # Only an adapter asks for it: the search has Python's values, and skips it.
            options=lambda context: None if context.python else {"own_starts": 10},
            name="final_centres",
        ),
        Convention(
            "python-stopped-early",
            "when it stops while rows are still changing clusters, once the centres move little",
            "pass tol=0 to KMeans.",
            transform=_short_of_a_fixed_point,
            last_resort=True,
        ),
        Convention(
            "other-optimum",
            "when it starts from Python's centres: they are another local optimum",
            _SAME_START,
            options=partial(_from_pythons_centres, "Hartigan-Wong"),
            last_resort=True,
        ),
        Convention(
            "other-optimum",
            "when Lloyd's algorithm starts from Python's centres: they are one of its optima",
            _SAME_START,
            options=partial(_from_pythons_centres, "Lloyd"),
            last_resort=True,
        ),
    ),
    strategy=_problem,
)
