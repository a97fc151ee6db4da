"""Simulated counts, for the strategies of the count models."""

from collections.abc import Collection
from typing import Any

import numpy as np
from scipy.special import expit

from .. import find_method
from ..problem import Awkward, Draw, Problem, predictors

LINKS = ("logit", "probit", "cloglog", "cauchit", "log")
DISTS = ("poisson", "negbin", "geometric")
_THETAS = {"poisson": np.inf, "negbin": 2.0, "geometric": 1.0}


def regression(draw: Draw, awkward: Collection[Awkward], method: str, **options: Any) -> Problem:
    """Draw counts from the model that is to be fitted, so that its maximum is an ordinary one."""
    two_parts = method in ("zeroinfl", "hurdle")
    drawn = predictors(draw, awkward, rows=(200, 400) if two_parts else (80, 300))
    data, rng, n = drawn.data.copy(), drawn.rng, len(drawn.data)
    terms, exposure = " + ".join(drawn.terms), np.ones(n)
    zero_terms = draw.choice([terms, "1", drawn.terms[0]])
    if draw.flag():
        data["t"] = exposure = rng.uniform(0.7, 1.5, n).round(2)
        terms += " + offset(log(t))"
    mean = exposure * np.exp(1.6 + drawn.linear / 2)
    theta = _THETAS[options.get("dist", method)]
    counts = rng.poisson(mean if theta == np.inf else rng.gamma(theta, mean / theta))
    if two_parts:
        # A log link soon reaches a probability of 1, where it has no ordinary maximum.
        zero_terms = "1" if options.get("link") == "log" else zero_terms
        counts *= rng.random(n) < expit(0.2 + drawn.linear / 2)
        terms += "" if zero_terms == terms else f" | {zero_terms}"
    elif "near_separation" in awkward:
        counts *= drawn.linear > 0
    data["y"] = counts
    if draw.flag():
        data["w"] = rng.integers(1, 4, n) / draw.choice([1, 2])
        options["weights"] = "w"
    return Problem(data, {"formula": f"y ~ {terms}", **options})


def any_model(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw any count model."""
    method = draw.choice(["poisson", "negbin", "zeroinfl", "hurdle"])
    problem = find_method(method).draw_problem(draw, awkward)
    return Problem(problem.data, {"model": {"method": method, **problem.options}})
