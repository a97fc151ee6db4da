"""The declaration of ``count_search``."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from ....methods.core.errors import InputError
from ....methods.counts.search.space import TYPES
from ..declaration import Kind, Method, Quantity, Rule, Values
from ..problem import Awkward, Draw, Problem, predictors
from ..properties import rescaling, row_order
from ..scales import CLOSED_FORM, EXACT, LIKELIHOOD, N, one


def _models_to_refit(python: Values) -> Mapping[str, Any]:
    """Name Python's best models and its sample, since R cannot afford all of a large search."""
    sampled = python["models"].index if "models" in python else ()
    return {"refit": list(dict.fromkeys([*_labels(python["best"]), *sampled]))}


def _proposed_rivals(data: pd.DataFrame, options: Mapping[str, Any]) -> Mapping[str, Any]:
    """Name the best models of our own search, which other code's winners must beat in R's fits."""
    from ....methods.counts.count_search import count_search
    from ....methods.counts.search.result import SMALL

    try:
        # The undecorated search keeps its warnings out of a report on other code.
        search = count_search.__wrapped__(data=data, **{**options, "progress": False})  # type: ignore[attr-defined]
    except InputError:
        # R's note then shows that it had no such rivals.
        return {}
    return {"proposed": _labels(search.best)} if search.models_considered > SMALL else {}


def _labels(best: pd.DataFrame) -> list[str]:
    pairs = zip(best["type"], best["formula"], strict=True)
    return list(dict.fromkeys(f"{type}: {text}" for type, text in pairs))


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw a search that R can follow model by model, on counts with clear extra zeros."""
    drawn = predictors(draw, awkward, rows=(200, 300), most=2)
    rng, n = drawn.rng, len(drawn.data)
    counts = rng.poisson(rng.gamma(3.0, np.exp(1.8 + drawn.linear / 2) / 3.0))
    data = drawn.data.assign(y=counts * (rng.random(n) < expit(0.2 + drawn.linear / 2)))
    zero_part = draw.choice(["same", "intercept", "free"])
    # R takes a tenth of a second for each model, so all but two terms, or one, are always kept.
    options: dict[str, Any] = {
        "formula": f"y ~ {' + '.join(drawn.terms)}",
        "types": [draw.choice(list(TYPES))],
        "zero_part": [zero_part],
        "keep": drawn.terms[1 if zero_part == "free" else 2 :],
        "top": draw.choice([2, 10]),
        "strategy": draw.choice(["bound", "enumerate"]),
    }
    if draw.flag():
        data["w"], options["weights"] = rng.integers(1, 3, n), "w"
    return Problem(data, options)


METHOD = Method(
    name="count_search",
    family="counts",
    summary="The best count models among all subsets of the risk factors",
    r_reference="a loop over glm, MASS::glm.nb, pscl::zeroinfl and pscl::hurdle",
    quantities=(
        N,
        Quantity("models_considered", EXACT, bookkeeping=True),
        Quantity(
            "best",
            EXACT,
            parts={
                "formula": Rule(Kind.EXACT, conclusion="best"),
                "loglik": LIKELIHOOD,
                "value": LIKELIHOOD,
            },
        ),
        Quantity("inclusion", CLOSED_FORM),
        Quantity("models", EXACT, parts={"loglik": LIKELIHOOD}),
        Quantity("checked_importance", Rule(Kind.OPTIMISED, one)),
    ),
    restarts=True,
    reruns=12,
    properties=(row_order(), rescaling("best", "inclusion", "models", "checked_importance")),
    r_inputs=_models_to_refit,
    r_rivals=_proposed_rivals,
    strategy=_problem,
)
