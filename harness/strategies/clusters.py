"""Problems for k-means, its stability, and indices of a partition."""

from collections.abc import Collection

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from ...methods.core.arrays import Ints
from .factors import disturbed
from .problem import Awkward, Problem, generators

_SEEDS = st.integers(1, 10_000)


@st.composite
def blobs(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> tuple[pd.DataFrame, Ints]:
    """Draw overlapping clouds of rows, and each row's cloud. R refuses missing cells here."""
    rng, n = draw(generators()), draw(st.integers(60, 300))
    k, p = draw(st.integers(2, 5)), draw(st.integers(2, 10))
    labels = rng.permutation(np.arange(n) % k)
    centres = rng.normal(0, draw(st.sampled_from([1.0, 3.0, 0.3])), (k + 1, p))
    if "rare_levels" in awkward:
        labels[0], centres[k] = k, 30
    values = (centres[labels] + rng.normal(size=(n, p))).round(0 if "ties" in awkward else 4)
    data = pd.DataFrame(values).add_prefix("x")
    return disturbed(data, [kind for kind in awkward if kind != "missing"], rng), labels


@st.composite
def kmeans(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> Problem:
    """Draw a problem for ``kmeans``, with random or given starts."""
    data, labels = draw(blobs(awkward))
    k, algorithm = int(labels.max()) + 1, st.sampled_from(["Hartigan-Wong", "Lloyd", "MacQueen"])
    options = {"algorithm": draw(algorithm), "iter_max": 100}
    if draw(st.booleans()):
        return Problem(data, {"centers": data.drop_duplicates()[:k].to_numpy().tolist(), **options})
    starts = {"nstart": draw(st.integers(1, 5)), "seed": draw(_SEEDS)}
    return Problem(data, {"centers": k, **starts, **options})


@st.composite
def cluster_stability(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> Problem:
    """Draw a problem for ``cluster_stability``."""
    data, labels = draw(blobs(awkward))
    options = {
        "k": int(labels.max()) + 1,
        "bootstraps": draw(st.integers(2, 12)),
        "runs": draw(st.integers(1, 3)),
        "multipleboot": draw(st.booleans()),
        "seed": draw(_SEEDS),
    }
    return Problem(data, options)


@st.composite
def cluster_indices(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> Problem:
    """Draw a problem for ``cluster_indices``."""
    data, labels = draw(blobs(awkward))
    return Problem(data.assign(group=labels + 1), {"cluster": "group"})
