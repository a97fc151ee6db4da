"""Problems for confirmatory factor analysis."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from .problem import Awkward, Problem, generators, with_missing

_INVARIANCE: tuple[list[str], ...] = (
    [],
    ["loadings"],
    ["loadings", "intercepts"],
    ["loadings", "intercepts", "residuals"],
)


@st.composite
def cfa(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> Problem:
    """Draw correlated factors, perhaps with a cross-loading, a residual covariance or groups."""
    rng, n = draw(generators()), draw(st.integers(200, 500))
    sizes = draw(st.lists(st.integers(3, 4), min_size=1, max_size=3))
    factors, size = len(sizes), sum(sizes)
    loadings = np.repeat(np.eye(factors), sizes, axis=0) * rng.uniform(0.55, 0.85, (size, 1))
    if draw(st.booleans()):
        loadings[1] *= -1
    if factors > 1 and draw(st.booleans()):
        loadings[-1, 0] = 0.3
    if "near_separation" in awkward:
        loadings[0, 0] = 0.995
    latent = rng.normal(size=(n, factors)) * 0.8 + rng.normal(size=(n, 1)) * 0.6
    unique = np.sqrt(np.maximum(1 - (loadings**2).sum(axis=1), 0.01))
    values = latent @ loadings.T + rng.standard_t(12, (n, size)) * unique
    names = np.array([f"x{i + 1}" for i in range(size)])
    lines = [
        f"f{j + 1} =~ {' + '.join(sorted(names[loadings[:, j] != 0], key=lambda x: int(x[1:])))}"
        for j in range(factors)
    ]
    if factors > 1 and draw(st.booleans()):
        values[:, [1, -2]] += 0.3 * rng.normal(size=(n, 1))
        lines.append(f"{names[1]} ~~ {names[-2]}")
    values = values * rng.uniform(0.7, 2, size) + rng.uniform(0, 5, size)
    data = pd.DataFrame(values.round(0 if "ties" in awkward else 3), columns=names)
    options: dict[str, Any] = {"model": "\n".join(lines), "std_lv": draw(st.booleans())}
    options["estimator"] = draw(st.sampled_from(["ML", "ML", "MLM", "MLR"]))
    if "extreme_scales" in awkward:
        shift, factor = draw(st.sampled_from([(2000, 1), (0, 300), (0, 0.003), (1e4, 100)]))
        data["x2"] = shift + factor * data["x2"]
    if "collinearity" in awkward:
        data["x3"] = data["x1"] + data["x2"] + draw(st.sampled_from([0, 0.3])) * rng.normal(size=n)
    if "missing" in awkward:
        data = with_missing(data, rng)
        if options["estimator"] != "MLM" and draw(st.booleans()):
            options["missing"] = "fiml"
    if draw(st.integers(0, 2)) == 2 or "rare_levels" in awkward:
        smaller = 25 if "rare_levels" in awkward else n // 2
        data["site"] = np.where(rng.permutation(n) < smaller, "urban", "rural")
        options |= {"group": "site", "group_equal": draw(st.sampled_from(_INVARIANCE))}
    return Problem(data, options)
