"""Problems for Ward's clusters, multinomial models and their comparison."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from .problem import Awkward, Predictors, Problem, generators, predictors, with_missing


@st.composite
def ward(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> Problem:
    """Draw points around a few centres."""
    rng, n, width = draw(generators()), draw(st.integers(6, 150)), draw(st.integers(1, 4))
    points = rng.normal(size=(n, width)) + 3 * rng.normal(size=(3, width))[rng.integers(3, size=n)]
    points = points.round(0 if "ties" in awkward else 6)
    if "extreme_scales" in awkward:
        points[:, 0] = draw(st.sampled_from([1e-6, 1e6])) * points[:, 0] + 2000
    if "collinearity" in awkward:
        points = np.column_stack([points, 2 * points[:, 0]])
    data = pd.DataFrame(points).rename(columns=lambda j: f"x{j + 1}")
    return Problem(data, {"k": draw(st.integers(2, 5))})


@st.composite
def multinom(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> Problem:
    """Draw two to four text classes, perhaps with weights or an offset."""
    drawn = draw(predictors(awkward, rows=(150, 300)))
    data = _with_classes(drawn, draw(st.sampled_from([3, 2, 4])))
    options: dict[str, Any] = {"formula": f"y ~ {' + '.join(drawn.terms)}"}
    extra = draw(st.sampled_from([None, None, "weights", "offset"]))
    if extra == "weights":
        data["w"], options["weights"] = drawn.rng.integers(1, 4, len(data)), "w"
    if extra == "offset":
        data["shift"] = drawn.rng.normal(0, 0.3, len(data)).round(3)
        options["formula"] += " + offset(shift)"
    return Problem(data, options)


@st.composite
def aic_table(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> Problem:
    """Draw nested multinomial or Poisson models."""
    drawn = draw(predictors(awkward, rows=(120, 250), most=2))
    method = draw(st.sampled_from(["multinom", "poisson"]))
    counts = drawn.data.assign(y=drawn.rng.poisson(np.exp(0.5 + drawn.linear)))
    models = {
        f"m{size}": {"method": method, "formula": f"y ~ {' + '.join(drawn.terms[:size]) or 1}"}
        for size in range(len(drawn.terms) + 1)
    }
    options = {"models": models, "rank": draw(st.sampled_from(["aic", "aicc", "bic"]))}
    return Problem(_with_classes(drawn, 3) if method == "multinom" else counts, options)


@st.composite
def window_means(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> Problem:
    """Draw repeated measurements with gaps."""
    return _measurements(draw, awkward, draw(st.integers(3, 60)))


@st.composite
def select_representation(draw: st.DrawFn, awkward: Collection[Awkward] = ()) -> Problem:
    """Draw repeated measurements, and two outcomes for each subject."""
    subjects = draw(st.integers(150, 250))
    problem, rng = _measurements(draw, awkward, subjects), draw(generators())
    outcomes = rng.normal(size=(subjects, 2)) + 3 * rng.integers(3, size=(subjects, 1))
    outcomes = outcomes.round(0 if "ties" in awkward else 4)[problem.data["id"] - 1]
    options = {
        "representations": {"overall": ["all"], "change": ["early", "gain"], "ends": ["late"]},
        "outcomes": ["u", "v"],
        "k": draw(st.integers(2, 3)),
    }
    data = problem.data.assign(u=outcomes[:, 0], v=outcomes[:, 1])
    return Problem(data, problem.options | options)


def _with_classes(drawn: Predictors, classes: int) -> pd.DataFrame:
    slopes = np.linspace(-1, 1, classes)
    noisy = drawn.linear[:, None] * slopes + drawn.rng.gumbel(size=(len(drawn.data), classes))
    return drawn.data.assign(y=np.array(["low", "Mid", "high", "None"])[noisy.argmax(axis=1)])


def _measurements(draw: st.DrawFn, awkward: Collection[Awkward], subjects: int) -> Problem:
    rng, values = draw(generators()), ["a", "b"][: draw(st.integers(1, 2))]
    cells = rng.gamma(3, 2, (subjects * 8, len(values))).round(0 if "ties" in awkward else 3)
    data = pd.DataFrame(cells * (1e6 if "extreme_scales" in awkward else 1), columns=values)
    if "missing" in awkward:
        data = with_missing(data, rng, 0.15)
    data = data.assign(
        id=np.repeat(np.arange(subjects) + 1, 8), age=np.tile(np.arange(8) / 2 + 9, subjects)
    )
    options: dict[str, Any] = {
        "id": "id",
        "time": "age",
        "values": values,
        "windows": {"all": [9, 12.5], "early": [9, 10], "late": [11.5, 12.5]},
        "increments": {"gain": ["early", "late"]},
    }
    if draw(st.booleans()):
        options |= {
            "periods": [[9, 9.5], [10, 11], [11.5, 12.5]],
            "min_periods": draw(st.integers(2, 3)),
        }
    return Problem(data[rng.random(len(data)) < 0.8].reset_index(drop=True), options)
