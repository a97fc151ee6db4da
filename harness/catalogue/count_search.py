"""The search for the best count models."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ...methods.core.errors import InputError
from ..properties.kinds import rescaling, row_order
from .declaration import Kind, Method, Quantity, Rule, Values
from .scales import CLOSED_FORM, EXACT, LIKELIHOOD, N, one


def _models_to_refit(python: Values) -> Mapping[str, Any]:
    """Name Python's best models and its sample, since R cannot afford all of a large search."""
    sampled = python["models"].index if "models" in python else ()
    return {"refit": list(dict.fromkeys([*_labels(python["best"]), *sampled]))}


def _proposed_rivals(data: pd.DataFrame, options: Mapping[str, Any]) -> Mapping[str, Any]:
    """Name the best models of our own search, which other code's winners must beat in R's fits."""
    from ...methods.counts.count_search import count_search
    from ...methods.counts.search.result import SMALL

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


METHODS = (
    Method(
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
        strategy="rparity.harness.strategies.count_search:count_search",
    ),
)
