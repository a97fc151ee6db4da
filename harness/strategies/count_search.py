"""The strategy for the search of count models."""

from collections.abc import Collection
from typing import Any

import numpy as np
from hypothesis import strategies as st
from scipy.special import expit

from ...methods.counts.search.space import TYPES
from .problem import Awkward, Problem, predictors


@st.composite
def count_search(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> Problem:
    """Draw a search that R can follow model by model, on counts with clear extra zeros."""
    drawn = draw(predictors(awkward, rows=(200, 300), most=2))
    rng, n = drawn.rng, len(drawn.data)
    counts = rng.poisson(rng.gamma(3.0, np.exp(1.8 + drawn.linear / 2) / 3.0))
    data = drawn.data.assign(y=counts * (rng.random(n) < expit(0.2 + drawn.linear / 2)))
    zero_part = draw(st.sampled_from(["same", "intercept", "free"]))
    # R takes a tenth of a second for each model, so all but two terms, or one, are always kept.
    options: dict[str, Any] = {
        "formula": f"y ~ {' + '.join(drawn.terms)}",
        "types": [draw(st.sampled_from(list(TYPES)))],
        "zero_part": [zero_part],
        "keep": drawn.terms[1 if zero_part == "free" else 2 :],
        "top": draw(st.sampled_from([2, 10])),
        "strategy": draw(st.sampled_from(["bound", "enumerate"])),
    }
    if draw(st.booleans()):
        data["w"], options["weights"] = rng.integers(1, 3, n), "w"
    return Problem(data, options)
