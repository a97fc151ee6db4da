"""Components, factors and clusters in scipy."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np

from ...methods.core.matrices import distance_matrix
from ..adapter import Entry, Given, Question, Reading
from ..components import partition, ward_question
from ..script import Script, call, literal


def _write_ward(script: Script, columns: Sequence[str] | None = None, k: int | None = None) -> None:
    if distance_matrix(script.data, columns):
        script.add("from scipy.spatial.distance import squareform")
        given = "squareform(data)"
    else:
        script.points(columns)
        given = "X"
    script.add("from scipy.cluster.hierarchy import linkage", f"result = linkage({given}, 'ward')")


def _write_kmeans(
    script: Script,
    centers: Any,
    columns: Sequence[str] | None = None,
    iter_max: int | None = None,
    algorithm: str = "Lloyd",
    seed: int = 1,
) -> None:
    # It has only Lloyd's algorithm, so R's default is met by that.
    script.choose("algorithm", algorithm, dict.fromkeys(("Lloyd", "Hartigan-Wong")))
    counted = isinstance(centers, Integral)
    start = literal(centers) if counted else f"np.array({literal(np.asarray(centers, float))})"
    fit = call("kmeans2", "X.to_numpy(dtype=float)", start, iter=iter_max, rng=seed)
    script.points(columns)
    script.add(
        "import numpy as np",
        "from scipy.cluster.vq import kmeans2",
        f"centers, cluster = {fit}",
        "result = {'centers': centers, 'cluster': cluster}",
    )


def _read_ward(tree: Any, given: Given) -> Reading:
    from scipy.cluster import hierarchy

    if not (np.ndim(tree) == 2 and hierarchy.is_valid_linkage(np.asarray(tree))):
        given.refuse(f"this {type(tree).__name__}", "the matrix that linkage returns")
    tree = np.asarray(tree)
    values = {"n": len(tree) + 1, "height": tree[:, 2].copy()}
    if k := given.options.get("k"):
        values |= partition(hierarchy.fcluster(tree, k, "maxclust"), given)
    cut = ("The tree was cut by fcluster, with criterion='maxclust'.",) if k else ()
    return Reading(values, conversions=cut)


def _linkage(tree: Any, y: Any, method: str = "single", optimal_ordering: bool = False) -> Question:
    return ward_question(y, method)


ENTRIES = (
    Entry(
        "ward",
        write=_write_ward,
        read=_read_ward,
        calls={
            "scipy.cluster.hierarchy:linkage": _linkage,
            "scipy.cluster.hierarchy:ward": lambda tree, y: ward_question(y, "ward"),
        },
    ),
    Entry("kmeans", write=_write_kmeans),
)
