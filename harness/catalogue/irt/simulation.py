"""Simulated answers to items, for the strategies of the item response models."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from ....methods.core.arrays import Floats
from ..problem import Awkward, Draw, Predictors, with_missing

# With fewer, the correlation's posterior reaches ±1, where Gibbs sampling sticks.
FEW_PAIRS = (50, 60)


def drawn_answers(
    rng: np.random.Generator,
    trait: Floats,
    categories: list[int],
    suffix: str,
    awkward: Collection[Awkward],
) -> pd.DataFrame:
    """Simulate items in which every category is well used, unless asked otherwise."""
    columns = {}
    for number, count in enumerate(categories, 1):
        felt = trait + rng.logistic(size=len(trait)) / rng.uniform(1.2, 2.0)
        cumulative = np.cumsum(rng.uniform(1, 2, count))
        columns[f"i{number}{suffix}"] = np.searchsorted(
            np.quantile(felt, cumulative[:-1] / cumulative[-1]), felt
        )
    answers = pd.DataFrame(columns, dtype=float)
    if "rare_levels" in awkward:
        answers.iloc[int(trait.argmax()), 0] = categories[0] + 1
    return with_missing(answers, rng) if "missing" in awkward else answers


def formula(drawn: Predictors) -> str:
    """Write the drawn predictors as a regression on the trait."""
    return "~ " + " + ".join(drawn.terms)


def sampling(draw: Draw, draws: int) -> dict[str, Any]:
    """Draw firm priors and a seed for a short run."""
    priors = {
        "log_discrimination": draw.choice([0.2, 0.25]),
        "intercept": draw.choice([1.0, 1.5]),
        "coef": draw.choice([0.5, 1.0]),
        "log_sd": 0.25,
    }
    seed = draw.integer(1, 9999)
    return {"priors": priors, "draws": draws, "warmup": 100, "chains": 2, "seed": seed}


def two_occasions(
    draw: Draw, drawn: Predictors, awkward: Collection[Awkward]
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Simulate three items answered twice, with the options that name them."""
    categories = [draw.integer(3, 4) for _ in range(3)]
    first, fresh = drawn.rng.normal(size=(2, len(drawn.data)))
    before = drawn_answers(drawn.rng, first, categories, "_1", awkward)
    after = drawn_answers(drawn.rng, drawn.linear + 0.2 * first + fresh, categories, "_2", awkward)
    options = {"items": list(before), "followup": list(after), **sampling(draw, 1500)}
    return drawn.data.join([before, after]), options
