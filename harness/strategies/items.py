"""Answers to ordered items, at one occasion or two."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from ...methods.core.arrays import Floats
from .problem import Awkward, Predictors, Problem, predictors, with_missing

# JAGS's time goes with the answers, and its mixing with the weight of the data against the prior.
# So Bayesian problems have few people and firm priors, and can still exclude the default margin.
_FEW_PEOPLE = (25, 40)
# With fewer, the correlation's posterior reaches ±1, where Gibbs sampling sticks.
_FEW_PAIRS = (50, 60)


def _answers(
    rng: np.random.Generator,
    trait: Floats,
    categories: list[int],
    suffix: str,
    awkward: Collection[Awkward],
) -> pd.DataFrame:
    """Simulate items in which every category has its fair share, unless asked otherwise."""
    columns = {}
    for number, count in enumerate(categories, 1):
        felt = trait + rng.logistic(size=len(trait)) / rng.uniform(1.2, 2.0)
        shares = np.cumsum(rng.uniform(1, 2, count))
        columns[f"i{number}{suffix}"] = np.searchsorted(
            np.quantile(felt, shares[:-1] / shares[-1]), felt
        )
    answers = pd.DataFrame(columns, dtype=float)
    if "rare_levels" in awkward:
        answers.iloc[int(trait.argmax()), 0] = categories[0] + 1
    return with_missing(answers, rng) if "missing" in awkward else answers


def _formula(drawn: Predictors) -> str:
    return "~ " + " + ".join(drawn.terms)


def _sampling(draw: st.DrawFn, draws: int) -> dict[str, Any]:
    priors = {
        "log_discrimination": draw(st.sampled_from([0.2, 0.25])),
        "intercept": draw(st.sampled_from([1.0, 1.5])),
        "coef": draw(st.sampled_from([0.5, 1.0])),
        "log_sd": 0.25,
    }
    seed = draw(st.integers(1, 9999))
    return {"priors": priors, "draws": draws, "warmup": 100, "chains": 2, "seed": seed}


@st.composite
def grm(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> Problem:
    """Draw four to six items, of two to four categories, and perhaps covariates."""
    drawn = draw(predictors(awkward, rows=(200, 300), most=2))
    categories = draw(st.lists(st.integers(2, 4), min_size=4, max_size=6))
    trait = drawn.linear + drawn.rng.normal(size=len(drawn.data))
    answers = _answers(drawn.rng, trait, categories, "", awkward)
    options: dict[str, Any] = {"items": list(answers)}
    explained = draw(st.booleans())
    if explained or awkward:
        options["formula"] = _formula(drawn)
    return Problem(drawn.data.join(answers), options)


@st.composite
def grm_bayes(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> Problem:
    """Draw three items and a covariate or two."""
    drawn = draw(predictors(awkward, rows=_FEW_PEOPLE, most=1))
    categories = draw(st.lists(st.integers(2, 4), min_size=3, max_size=3))
    trait = drawn.linear + drawn.rng.normal(size=len(drawn.data))
    answers = _answers(drawn.rng, trait, categories, "", awkward)
    options = {"items": list(answers), "formula": _formula(drawn), **_sampling(draw, 1000)}
    return Problem(drawn.data.join(answers), options)


def _two_occasions(
    draw: st.DrawFn, drawn: Predictors, awkward: Collection[Awkward]
) -> tuple[pd.DataFrame, dict[str, Any]]:
    categories = draw(st.lists(st.integers(3, 4), min_size=3, max_size=3))
    first, fresh = drawn.rng.normal(size=(2, len(drawn.data)))
    before = _answers(drawn.rng, first, categories, "_1", awkward)
    after = _answers(drawn.rng, drawn.linear + 0.2 * first + fresh, categories, "_2", awkward)
    options = {"items": list(before), "followup": list(after), **_sampling(draw, 1500)}
    return drawn.data.join([before, after]), options


@st.composite
def grm_invariance(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> Problem:
    """Draw three items at two occasions, two of them anchors."""
    data, options = _two_occasions(draw, draw(predictors(awkward, rows=_FEW_PAIRS)), awkward)
    anchors = draw(st.permutations(options["items"]))[:2]
    return Problem(data, {**options, "anchors": anchors})


@st.composite
def grm_change(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> Problem:
    """Draw one of the three models, with at most one item that drifts."""
    drawn = draw(predictors(awkward, rows=_FEW_PAIRS, most=1))
    data, options = _two_occasions(draw, drawn, awkward)
    model = draw(st.sampled_from([1, 2, 3]))
    drifting = draw(st.lists(st.sampled_from(options["items"]), max_size=1))
    options |= {"model": model, "formula": _formula(drawn), "drifting": drifting}
    if model > 1:
        data["later"] = drawn.rng.normal(size=len(data)).round(4)
        options["followup_formula"] = "~ later"
        options["formula"] = "~ x1" if model == 2 else options["formula"]
    return Problem(data, options)
