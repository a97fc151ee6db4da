"""The declaration of ``cluster_stability``."""

from collections.abc import Collection

from ..alignment import cluster_alignment
from ..declaration import Convention, Kind, Method, Quantity, Rule
from ..problem import Awkward, Draw, Problem
from ..properties import common_rescaling
from ..scales import EXACT, one
from .clusters import PARTITION, blobs


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw clouds of rows, and a few resamples."""
    data, labels = blobs(draw, awkward)
    options = {
        "k": int(labels.max()) + 1,
        "bootstraps": draw.integer(2, 12),
        "runs": draw.integer(1, 3),
        "multipleboot": draw.flag(),
        "seed": draw.integer(1, 10_000),
    }
    return Problem(data, options)


METHOD = Method(
    "cluster_stability",
    "multivariate",
    "Jaccard stability of k-means clusters under the bootstrap",
    "fpc::clusterboot",
    (
        *PARTITION,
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
    strategy=_problem,
)
