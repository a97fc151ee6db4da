"""The declaration of ``ward``."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ....methods.core.summaries import Restated
from ....methods.multivariate.ward import given_distances
from .. import properties as kinds
from .. import scales
from ..alignment import cluster_alignment
from ..declaration import Convention, Kind, Method, Quantity, Rule
from ..problem import Awkward, Draw, Problem
from ..scales import EXACT, N
from .factors import in_some_layout


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw points around a few centres."""
    rng, n, width = draw.generator(), draw.integer(6, 150), draw.integer(1, 4)
    points = rng.normal(size=(n, width)) + 3 * rng.normal(size=(3, width))[rng.integers(3, size=n)]
    points = points.round(0 if "ties" in awkward else 6)
    if "extreme_scales" in awkward:
        points[:, 0] = draw.choice([1e-6, 1e6]) * points[:, 0] + 2000
    if "collinearity" in awkward:
        points = np.column_stack([points, 2 * points[:, 0]])
    data = pd.DataFrame(points).rename(columns=lambda j: f"x{j + 1}")
    return Problem(data, {"k": draw.integer(2, 5)})


def _as_distances(draw: Draw, problem: Problem) -> Problem:
    """Replace the points by their Euclidean or city-block distances."""
    x = problem.data.to_numpy()
    names = [f"p{j + 1}" for j in range(len(x))]
    table = pd.DataFrame(np.linalg.norm(x[:, None] - x, draw.choice([2, 1]), axis=2), names, names)
    return Problem(in_some_layout(draw, table), problem.options | draw.some(method=["ward.D"]))


def _restate(data: pd.DataFrame, options: Mapping[str, Any]) -> Restated | None:
    found = given_distances(data, options.get("columns"))
    return Restated(found.frame, options, found.notes) if found else None


METHOD = Method(
    "ward",
    "multivariate",
    "Ward's hierarchical clusters",
    "stats::hclust",
    (
        N,
        Quantity("height", Rule(Kind.CLOSED_FORM, scales.small_cell)),
        Quantity("cluster", EXACT, row_level=True),
        Quantity("size", EXACT),
        Quantity("centers", Rule(Kind.CLOSED_FORM, scales.column_means)),
    ),
    align=cluster_alignment("cluster", ("centers", "size")),
    conventions=(
        Convention(
            "ties",
            "when it meets tied distances in the order of a nearest-neighbour chain, as scipy "
            "does. R merges the first tied pair in row order",
            "use rparity.methods.ward, or report that ties decide these clusters.",
            options=lambda case: {"ties": "chain"} if len(case.data) <= 3000 else None,
        ),
        Convention(
            "default-option",
            'with method = "ward.D", which does not square the distances',
            "apply Ward's update to squared distances, and report their roots.",
            options=lambda case: (
                {"method": "ward.D"} if case.options["method"] != "ward.D" else None
            ),
        ),
        Convention(
            "specification",
            "when it takes the rows of the distance matrix for points",
            "pass squareform(distances) to linkage, which reads any matrix as observations.",
            options=lambda case: {"as_points": True} if len(set(case.data.shape)) == 1 else None,
        ),
        *(
            Convention(
                "default-option",
                f'with method = "{linkage}"',
                "ask for Ward's method. scipy's linkage is single by default.",
                options={"linkage": linkage},
            )
            for linkage in ("single", "complete", "average")
        ),
    ),
    properties=(kinds.common_rescaling("cluster", "size"),),
    restate=_restate,
    strategy=_problem,
    summarise=_as_distances,
)
