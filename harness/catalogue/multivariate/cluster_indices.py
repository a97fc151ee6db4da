"""The declaration of ``cluster_indices``."""

from collections.abc import Collection

import numpy as np

from ....methods.core.rtypes.columns import numeric_columns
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
from ..properties import row_order
from ..scales import CLOSED_FORM, EXACT, N, one
from .clusters import blobs


def _with_quadratic_radii(context: Context) -> Values:
    # The catalogue is read at every start, and this module loads the methods.
    from ....methods.multivariate.cluster_indices import davies_bouldin

    cluster, columns = context.options["cluster"], context.options["columns"]
    named = isinstance(cluster, str)
    labels = np.asarray(context.data[cluster] if named else cluster)
    data = context.data.drop(columns=cluster) if named and columns is None else context.data
    groups = numeric_columns(data, columns).groupby(labels)
    radii, centres = np.sqrt(groups.var(ddof=0).sum(axis=1).to_numpy()), groups.mean().to_numpy()
    return {"davies_bouldin": davies_bouldin(centres, radii)}


def _shuffled_with_labels(case: Context) -> Variation | None:
    return row_order().vary(case) if isinstance(case.options["cluster"], str) else None


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw clouds of rows, with their labels."""
    data, labels = blobs(draw, awkward)
    return Problem(data.assign(group=labels + 1), {"cluster": "group"})


METHOD = Method(
    "cluster_indices",
    "multivariate",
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
    strategy=_problem,
)
