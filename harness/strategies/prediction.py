"""Problems for the prediction family."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from hypothesis import strategies as st
from scipy.special import expit

from .problem import Awkward, Predictors, Problem, generators, predictors, with_missing

_ALTERNATIVES = st.sampled_from(["two.sided", "two.sided", "less", "greater"])
_LEVELS = st.sampled_from([0.95, 0.9, 0.99])
_LINKS = st.sampled_from(["logit", "logit", "logit", "probit", "cloglog"])


def _some(draw: st.DrawFn, **choices: st.SearchStrategy[Any]) -> dict[str, Any]:
    """Draw some of the options, so that the defaults are tried too."""
    return draw(st.fixed_dictionaries({}, optional=choices))


def _measurements(draw: st.DrawFn, awkward: Collection[Awkward], fewest: int = 8) -> pd.DataFrame:
    """Draw two related measurements ``a`` and ``b``, and a group ``g``."""
    rng, n = draw(generators()), draw(st.integers(fewest, 120))
    group = rng.permutation(np.arange(n) % 3 == 0)
    if "rare_levels" in awkward:
        group = np.arange(n) < 2
    first = rng.gamma(draw(st.sampled_from([2, 50])), size=n) + 0.5 * group
    first += 20 * group * ("near_separation" in awkward)
    values = np.column_stack([first, first + rng.normal(0.2, 1, n)])
    values = values.round(draw(st.integers(0, 1)) if "ties" in awkward else 4)
    if "extreme_scales" in awkward:
        shift, factor = draw(st.sampled_from([(2000, 1), (0, 1e5), (0, 1e-5), (1e4, 100)]))
        values = shift + factor * values
    data = pd.DataFrame(values, columns=["a", "b"]).assign(g=np.where(group, "Treated", "control"))
    return with_missing(data, rng) if "missing" in awkward else data


def _samples(draw: st.DrawFn) -> dict[str, Any]:
    designs: list[dict[str, Any]] = [
        {"formula": "a ~ g"},
        {"x": "a", "y": "b", "paired": True},
        {"x": "a", "y": "b"},
        {"x": "a"},
    ]
    return dict(draw(st.sampled_from(designs)))


@st.composite
def ttest(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> Problem:
    """Draw one sample, two, or pairs."""
    options = _some(
        draw,
        alternative=_ALTERNATIVES,
        mu=st.just(0.3),
        var_equal=st.booleans(),
        conf_level=_LEVELS,
    )
    return Problem(_measurements(draw, awkward), _samples(draw) | options)


@st.composite
def wilcox(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> Problem:
    """Draw one sample, two, or pairs, on either side of the size at which R stops being exact."""
    options = _some(
        draw,
        alternative=_ALTERNATIVES,
        mu=st.just(0.3),
        exact=st.booleans(),
        correct=st.booleans(),
        conf_int=st.booleans(),
        conf_level=_LEVELS,
    )
    return Problem(_measurements(draw, awkward, fewest=14), _samples(draw) | options)


@st.composite
def shapiro(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> Problem:
    """Draw a sample, of a size on either side of each change in Royston's formulas."""
    data = _measurements(draw, awkward)
    return Problem(data.head(draw(st.sampled_from([120, 120, 12, 11, 6, 5, 3]))), {"x": "a"})


def _ratings(draw: st.DrawFn, awkward: Collection[Awkward], most: int) -> pd.DataFrame:
    """Draw two ratings ``a`` and ``b`` that often agree."""
    rng, n, size = draw(generators()), draw(st.integers(80, 300)), draw(st.integers(2, most))
    first = rng.integers(size, size=n)
    agrees = rng.random(n) < (0.97 if "near_separation" in awkward else 0.3)
    second = np.where(agrees, first, rng.integers(size, size=n))
    if "rare_levels" in awkward:
        second[0] = size
    labels = draw(st.sampled_from([[1, 2, 10, 11, 20], ["low", "Mild", "none", "Severe", "worst"]]))
    data = pd.DataFrame(np.array(labels)[np.column_stack([first, second])], columns=["a", "b"])
    return with_missing(data, rng) if "missing" in awkward else data


@st.composite
def chisq(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> Problem:
    """Draw one or two columns of categories."""
    columns = draw(st.sampled_from([{"x": "a", "y": "b"}, {"x": "a", "y": "b"}, {"x": "b"}]))
    return Problem(_ratings(draw, awkward, 4), columns | _some(draw, correct=st.booleans()))


@st.composite
def mcnemar(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> Problem:
    """Draw paired categories."""
    data, options = _ratings(draw, awkward, 3), _some(draw, correct=st.booleans())
    if data["b"].nunique() == 2:
        options |= _some(draw, exact=st.booleans())
    return Problem(data, {"x": "a", "y": "b"} | options)


@st.composite
def kappa(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> Problem:
    """Draw two ratings."""
    options = _some(draw, w_exp=st.just(1), alpha=st.just(0.1))
    return Problem(_ratings(draw, awkward, 4), {"x": "a", "y": "b"} | options)


def _with_classes(draw: st.DrawFn, drawn: Predictors, strength: float = 1.0) -> pd.DataFrame:
    """Add a binary response ``y``, as numbers, text or logicals."""
    cases = drawn.rng.random(len(drawn.data)) < expit(strength * drawn.linear)
    labels = draw(st.sampled_from([(0, 1), ("healthy", "Ill"), (False, True)]))
    return drawn.data.assign(y=np.array(labels)[cases.astype(int)])


def _formula(terms: list[str]) -> str:
    return f"y ~ {' + '.join(terms)}"


@st.composite
def logistic(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> Problem:
    """Draw a binary or grouped response, perhaps with weights or an offset."""
    drawn = draw(predictors(awkward))
    data, rng, n = _with_classes(draw, drawn), drawn.rng, len(drawn.data)
    options = {"formula": _formula(drawn.terms)} | _some(draw, link=_LINKS)
    extra = draw(st.sampled_from(["", "", "weights", "offset", "trials"]))
    if extra == "weights":
        data, options = data.assign(w=rng.integers(0, 4, n)), options | {"weights": "w"}
    elif extra == "offset":
        data["known"] = rng.normal(0, 0.3, n).round(3)
        options["formula"] += " + offset(known)"
    elif extra == "trials":
        trials = rng.integers(1, 8, n)
        data["y"] = rng.binomial(trials, expit(drawn.linear))
        data["missed"] = trials - data["y"]
        options["formula"] = options["formula"].replace("y ~", "cbind(y, missed) ~")
    return Problem(data, options)


def _any_family(draw: st.DrawFn, awkward: Collection[Awkward]) -> Problem:
    drawn = draw(predictors(awkward))
    rng, n = drawn.rng, len(drawn.data)
    family = draw(st.sampled_from(["binomial", "binomial", "gaussian", "poisson"]))
    data = _with_classes(draw, drawn).assign(noise=rng.normal(size=n).round(2))
    if family == "gaussian":
        data["y"] = (drawn.linear + rng.normal(size=n)).round(3)
    elif family == "poisson":
        data["y"] = rng.poisson(np.exp(drawn.linear))
    terms = [*drawn.terms, "noise"] + ["noise:x1"] * draw(st.booleans())
    options = {"formula": _formula(terms), "family": family}
    if draw(st.booleans()):
        data, options = data.assign(w=rng.integers(1, 4, n)), options | {"weights": "w"}
    return Problem(data, options | (_some(draw, link=_LINKS) if family == "binomial" else {}))


@st.composite
def vif(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> Problem:
    """Draw a model of at least two terms."""
    return _any_family(draw, awkward)


@st.composite
def step(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> Problem:
    """Draw candidate terms, perhaps with an interaction."""
    problem = _any_family(draw, awkward)
    options = _some(
        draw,
        direction=st.sampled_from(["forward", "backward", "both"]),
        k=st.sampled_from([1.0, 5.0]),
        keep=st.just(["noise"]),
        initial=st.just(["x1"]),
    )
    return Problem(problem.data, problem.options | options)


@st.composite
def hosmer_lemeshow(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> Problem:
    """Draw a binary model."""
    drawn, options = draw(predictors(awkward)), _some(draw, bins=st.integers(3, 12), link=_LINKS)
    return Problem(_with_classes(draw, drawn), {"formula": _formula(drawn.terms)} | options)


def _scores(draw: st.DrawFn, awkward: Collection[Awkward], formula: str) -> Problem:
    data = _measurements(draw, awkward)
    data["b"] *= draw(st.sampled_from([1, -1]))
    options = _some(
        draw,
        direction=st.sampled_from(["<", ">"]),
        levels=st.just(["Treated", "control"]),
        conf_level=_LEVELS,
    )
    return Problem(data, {"formula": formula} | options)


@st.composite
def roc(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> Problem:
    """Draw a score that is higher, or lower, in cases."""
    problem = _scores(draw, awkward, "g ~ b")
    options = _some(draw, best_method=st.just("closest.topleft"))
    return Problem(problem.data, problem.options | options)


@st.composite
def roc_test(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> Problem:
    """Draw two related scores."""
    problem = _scores(draw, awkward, "g ~ a + b")
    return Problem(problem.data, problem.options | _some(draw, alternative=_ALTERNATIVES))


@st.composite
def loocv(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> Problem:
    """Draw a binary model of few rows, since R fits it once for each."""
    drawn = draw(predictors(awkward, rows=(45, 70)))
    options = _some(draw, link=_LINKS, threshold=st.just(0.3))
    return Problem(_with_classes(draw, drawn), {"formula": _formula(drawn.terms)} | options)


@st.composite
def select_by_roc(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> Problem:
    """Draw a few candidates and rows, since R repeats the whole selection for each row."""
    drawn = draw(predictors(awkward, rows=(36, 44), most=2))
    options = _some(draw, screen=st.just(0.5), var_equal=st.booleans(), top=st.just(2))
    options |= {"formula": _formula(drawn.terms), "nested": draw(st.sampled_from([0, 0, 1])) > 0}
    return Problem(_with_classes(draw, drawn, strength=2.0), options)
