"""K-means, the stability of its clusters, and indices of a partition."""

from collections.abc import Mapping
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from ...methods.core.columns import numeric_columns
from ..properties.kinds import common_rescaling, row_order
from .alignment import cluster_alignment
from .declaration import (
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
from .scales import CLOSED_FORM, EXACT, N, column_means, one

_ENOUGH_ITERATIONS = 1000


def _about_centres(value: Any, r: Values) -> Any:
    """Equal rows have no sum of squares, but for the square of their centre's rounding error."""
    squares = 1e-18 * (r["centers"].to_numpy() ** 2).sum(axis=1) * r["size"].to_numpy()
    return squares if np.shape(value) == squares.shape else squares.sum()


def _share_of_total(value: Any, r: Values) -> float:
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


def _with_quadratic_radii(context: Context) -> Values:
    # The catalogue is read at every start, and this module loads numba.
    from ...methods.clusters.cluster_indices import davies_bouldin

    cluster, columns = context.options["cluster"], context.options["columns"]
    named = isinstance(cluster, str)
    labels = np.asarray(context.data[cluster] if named else cluster)
    data = context.data.drop(columns=cluster) if named and columns is None else context.data
    groups = numeric_columns(data, columns).groupby(labels)
    radii, centres = np.sqrt(groups.var(ddof=0).sum(axis=1).to_numpy()), groups.mean().to_numpy()
    return {"davies_bouldin": davies_bouldin(centres, radii)}


def _reflected(case: Context) -> Variation:
    """Changing every sign changes no distance, not even by rounding."""
    centres, numbers = case.options["centers"], case.data.select_dtypes("number")
    given = {} if isinstance(centres, Integral) else {"centers": (-np.asarray(centres)).tolist()}
    return Variation(
        case.data.assign(**dict((-numbers).items())),
        given,
        expected=lambda values: {k: -v if k == "centers" else v for k, v in values.items()},
    )


def _shuffled_with_labels(case: Context) -> Variation | None:
    return row_order().vary(case) if isinstance(case.options["cluster"], str) else None


_SQUARES = Rule(Kind.CLOSED_FORM, _about_centres)
_PARTITION = (
    N,
    Quantity("cluster", EXACT, row_level=True),
    Quantity("centers", Rule(Kind.CLOSED_FORM, column_means)),
    Quantity("size", EXACT),
    Quantity("totss", CLOSED_FORM, bookkeeping=True),
)
_SAME_START = "Give both sides the same starting centres, or raise nstart and n_init."

METHODS = (
    Method(
        "kmeans",
        "clusters",
        "K-means clusters by Hartigan-Wong, Lloyd or MacQueen",
        "stats::kmeans",
        (
            *_PARTITION,
            Quantity("withinss", _SQUARES),
            Quantity("tot_withinss", _SQUARES),
            Quantity("betweenss", Rule(Kind.CLOSED_FORM, _share_of_total)),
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
    ),
    Method(
        "cluster_stability",
        "clusters",
        "Jaccard stability of k-means clusters under the bootstrap",
        "fpc::clusterboot",
        (
            *_PARTITION,
            Quantity("jaccard", Rule(Kind.CLOSED_FORM, one)),
            Quantity("replicates", Rule(Kind.CLOSED_FORM, one)),
            Quantity("dissolved", EXACT),
            Quantity("recovered", EXACT),
        ),
        align=cluster_alignment(
            "cluster", ("centers", "size", "jaccard", "replicates", "dissolved", "recovered")
        ),
        reruns=60,
        properties=(common_rescaling("cluster", "size", "jaccard"),),
        conventions=(
            Convention(
                "default-option",
                "with multipleboot = TRUE; by default a row that is drawn twice counts once",
                "Drop the repeated rows of each resample, keeping the order of first appearance.",
                options=lambda context: (
                    None if context.options["multipleboot"] else {"multipleboot": True}
                ),
            ),
        ),
    ),
    Method(
        "cluster_indices",
        "clusters",
        "Calinski-Harabasz and Davies-Bouldin indices of a partition",
        "clusterCrit::intCriteria",
        (
            N,
            Quantity("k", EXACT, bookkeeping=True),
            Quantity("calinski_harabasz", Rule(Kind.CLOSED_FORM, one)),
            Quantity("davies_bouldin", CLOSED_FORM),
        ),
        properties=(Property("row order", _shuffled_with_labels),),
        conventions=(
            Convention(
                "parameterisation",
                "with each cluster's radius as the root mean square distance from its centre",
                "Use the mean distance from the centre.",
                transform=_with_quadratic_radii,
            ),
        ),
    ),
)
