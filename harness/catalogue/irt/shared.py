"""What the declarations of item response models share."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from ....methods.core.arrays import Floats
from ....methods.core.formula import formula_columns
from .. import properties as kinds
from .. import scales
from ..declaration import Context, Convention, Kind, Method, Quantity, Rule
from ..problem import Awkward, Draw, Predictors, with_missing


def item_columns(context: Context) -> list[str]:
    items, formula = context.options["items"], context.options.get("formula")
    if items is None:
        covariates = formula_columns(formula, context.data) if formula else []
        return [name for name in context.data.columns if name not in covariates]
    return [*items, *context.options.get("followup", ())]


def _complete_answers(context: Context) -> pd.DataFrame | None:
    complete = context.data.dropna(subset=item_columns(context))
    return complete if 0 < len(complete) < len(context.data) else None


def _missing_as_lowest(context: Context) -> pd.DataFrame | None:
    items = context.data[item_columns(context)].select_dtypes("number")
    return context.data.fillna(items.min()) if items.isna().any(axis=None) else None


MISSING_ANSWERS = (
    Convention(
        "rows-used",
        "on the people who answered every item",
        "keep people with missing answers, and leave only those answers out of the likelihood",
        data=_complete_answers,
    ),
    Convention(
        "coding",
        "with a missing answer counted as the lowest",
        "leave a missing answer out of the likelihood instead of filling it in",
        data=_missing_as_lowest,
    ),
)

_POSTERIOR = (scales.N, Quantity("posterior", Rule(Kind.MONTE_CARLO)))


def bayesian(name: str, summary: str) -> Method:
    return Method(
        name,
        "irt",
        summary,
        "rjags::jags.model",
        _POSTERIOR,
        conventions=MISSING_ANSWERS,
        reruns=12,
        properties=(kinds.row_order(),),
    )


# With fewer, the correlation's posterior reaches ±1, where Gibbs sampling sticks.
FEW_PAIRS = (50, 60)


def drawn_answers(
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


def formula(drawn: Predictors) -> str:
    return "~ " + " + ".join(drawn.terms)


def sampling(draw: Draw, draws: int) -> dict[str, Any]:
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
    categories = [draw.integer(3, 4) for _ in range(3)]
    first, fresh = drawn.rng.normal(size=(2, len(drawn.data)))
    before = drawn_answers(drawn.rng, first, categories, "_1", awkward)
    after = drawn_answers(drawn.rng, drawn.linear + 0.2 * first + fresh, categories, "_2", awkward)
    options = {"items": list(before), "followup": list(after), **sampling(draw, 1500)}
    return drawn.data.join([before, after]), options
