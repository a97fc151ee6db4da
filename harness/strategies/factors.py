"""Problems for principal components and common factors."""

from collections.abc import Collection
from typing import get_args

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from ...methods.factors.rotation import Rotation
from .problem import Awkward, Problem, generators, with_missing


@st.composite
def indicators(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> tuple[pd.DataFrame, int]:
    """Draw columns that measure one to four correlated factors, and the number of factors."""
    rng, n = draw(generators()), draw(st.integers(150, 400))
    k = draw(st.sampled_from([2, 3, 1, 4]))
    p = k * draw(st.integers(4, 5))
    main = np.eye(k)[np.arange(p) % k] * rng.uniform(0.55, 0.8, (p, 1))
    loadings = (main + rng.normal(0, 0.08, (p, k))) * rng.choice([1, 1, 1, -1], (p, 1))
    noise = np.full(p, 0.65)
    if "near_separation" in awkward:
        noise[0] = 0.02
    factors = rng.normal(size=(n, k)) + draw(st.sampled_from([0.5, 0])) * rng.normal(size=(n, 1))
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


@st.composite
def pca(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> Problem:
    """Draw a problem for ``pca``."""
    data, k = draw(indicators(awkward))
    return Problem(data, {"nfactors": k, "rotate": draw(_rotations())})


@st.composite
def efa(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> Problem:
    """Draw a problem for ``efa``."""
    data, k = draw(indicators(awkward))
    # A singular matrix has no likelihood.
    fm = draw(st.sampled_from(["minres", "pa", *([] if "collinearity" in awkward else ["ml"])]))
    return Problem(data, {"nfactors": k, "rotate": draw(_rotations()), "fm": fm})


@st.composite
def retention(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> Problem:
    """Draw a problem for ``retention``."""
    options = {"iterations": draw(st.integers(5, 40)), "seed": draw(st.integers(1, 10_000))}
    return Problem(draw(indicators(awkward))[0], options)


def _rotations() -> st.SearchStrategy[str]:
    return st.sampled_from(get_args(Rotation))
