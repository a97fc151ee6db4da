"""Problems for Cox regression."""

from collections.abc import Collection
from typing import Any

import numpy as np
from hypothesis import strategies as st

from .problem import Awkward, Problem, predictors


@st.composite
def coxph(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> Problem:
    """Draw censored Weibull times, perhaps with strata, late entry, weights or clusters."""
    drawn = draw(predictors(awkward))
    data, terms, rng, n = drawn.data, drawn.terms, drawn.rng, len(drawn.data)
    failure = (rng.exponential(size=n) / np.exp(drawn.linear)) ** (1 / 1.3)
    censoring = rng.uniform(0.2, 3, n)
    tied = "ties" in awkward or draw(st.booleans())
    unit = 0.2 if tied else 0.0001
    data["time"] = (np.ceil(np.minimum(failure, censoring) / unit) * unit).round(4)
    data["status"] = (failure <= censoring).astype(int)
    options: dict[str, Any] = {"ties": draw(st.sampled_from(["efron", "breslow"]))}
    response = "Surv(time, status)"
    late_entry = draw(st.booleans())
    if late_entry:
        data["entry"] = (data["time"] * rng.uniform(-1, 0.7, n).clip(0)).round(6)
        response = "Surv(entry, time, status)"
    if draw(st.booleans()):
        data["centre"] = rng.choice(["north", "South", "west"], n)
        terms = [*terms, "strata(centre)"]
    if draw(st.booleans()):
        data["w"] = rng.integers(1, 4, n) if late_entry else rng.uniform(0.5, 2, n).round(2)
        options["weights"] = "w"
    if draw(st.booleans()):
        data["family"] = rng.integers(n // 3, size=n)
        options["cluster"] = "family"
    if draw(st.booleans()):
        options["transform"] = draw(st.sampled_from(["rank", "identity", "log"]))
    return Problem(data, {"formula": f"{response} ~ {' + '.join(terms)}", **options})
