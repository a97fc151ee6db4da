"""Strategies for the count models, and for the methods that compare and score them."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from hypothesis import strategies as st
from scipy.special import expit

from .problem import Awkward, Problem, predictors, with_missing

_LINKS = ("logit", "probit", "cloglog", "cauchit", "log")
_DISTS = ("poisson", "negbin", "geometric")
_THETAS = {"poisson": np.inf, "negbin": 2.0, "geometric": 1.0}


@st.composite
def _regression(
    draw: st.DrawFn, awkward: Collection[Awkward], method: str, **options: Any
) -> Problem:
    """Draw counts from the model that is to be fitted, so that its maximum is an ordinary one."""
    two_parts = method in ("zeroinfl", "hurdle")
    drawn = draw(predictors(awkward, rows=(200, 400) if two_parts else (80, 300)))
    data, rng, n = drawn.data.copy(), drawn.rng, len(drawn.data)
    terms, exposure = " + ".join(drawn.terms), np.ones(n)
    zero_terms = draw(st.sampled_from([terms, "1", drawn.terms[0]]))
    if draw(st.booleans()):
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
    if draw(st.booleans()):
        data["w"] = rng.integers(1, 4, n) / draw(st.sampled_from([1, 2]))
        options["weights"] = "w"
    return Problem(data, {"formula": f"y ~ {terms}", **options})


def poisson(awkward: Collection[Awkward] = ()) -> st.SearchStrategy[Problem]:
    """Draw a Poisson regression."""
    return _regression(awkward, "poisson")


def negbin(awkward: Collection[Awkward] = ()) -> st.SearchStrategy[Problem]:
    """Draw a negative binomial regression."""
    return _regression(awkward, "negbin")


@st.composite
def zeroinfl(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> Problem:
    """Draw a zero-inflated regression, with any distribution and link."""
    dist, link = draw(st.sampled_from(_DISTS)), draw(st.sampled_from(_LINKS))
    return draw(_regression(awkward, "zeroinfl", dist=dist, link=link))


@st.composite
def hurdle(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> Problem:
    """Draw a hurdle regression. Zeros alone seldom fix a theta, so their part has none."""
    zero_parts = [{"link": link} for link in _LINKS]
    zero_parts += [{"zero_dist": dist} for dist in ("poisson", "geometric")]
    dist, zero_part = draw(st.sampled_from(_DISTS)), draw(st.sampled_from(zero_parts))
    return draw(_regression(awkward, "hurdle", dist=dist, **zero_part))


@st.composite
def count_scores(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> Problem:
    """Draw any count model."""
    strategies = {"poisson": poisson, "negbin": negbin, "zeroinfl": zeroinfl, "hurdle": hurdle}
    method = draw(st.sampled_from(list(strategies)))
    problem = draw(strategies[method](awkward))
    return Problem(problem.data, {"model": {"method": method, **problem.options}})


@st.composite
def vuong(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> Problem:
    """Draw a hurdle model, and a rival with one part."""
    problem = draw(hurdle(awkward))
    rival = {
        "method": draw(st.sampled_from(["poisson", "negbin"])),
        "formula": problem.options["formula"].partition(" | ")[0],
        **{name: value for name, value in problem.options.items() if name == "weights"},
    }
    models = {"hurdle": {"method": "hurdle", **problem.options}, "rival": rival}
    return Problem(problem.data, {"models": models})


@st.composite
def count_validation(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> Problem:
    """Draw any count model, and a few resamples."""
    problem = draw(count_scores(awkward))
    resampling = {
        "bootstraps": draw(st.integers(2, 4)),
        "folds": draw(st.integers(3, 4)),
        "repeats": 1,
        "seed": draw(st.integers(0, 1000)),
    }
    return Problem(problem.data, problem.options | resampling)


@st.composite
def missingness(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> Problem:
    """Draw numeric and text variables with some missing cells."""
    drawn = draw(predictors(awkward))
    rng, n = drawn.rng, len(drawn.data)
    extra = pd.DataFrame({"count": rng.poisson(1.0, n), "smoker": rng.choice(["no", "yes"], n)})
    data = with_missing(drawn.data.join(extra), rng, 0.08)
    return Problem(data, {"bins": draw(st.integers(2, 5)), "correct": draw(st.booleans())})
