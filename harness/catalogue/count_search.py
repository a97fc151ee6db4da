"""The search for the best count models."""

from collections.abc import Mapping
from typing import Any

from ..properties.kinds import rescaling, row_order
from .declaration import Kind, Method, Quantity, Rule, Values
from .scales import CLOSED_FORM, EXACT, LIKELIHOOD, N, one


def _models_to_refit(python: Values) -> Mapping[str, Any]:
    """Name Python's best models and its sample, since R cannot afford all of a large search."""
    best = python["best"]
    labels = [f"{type}: {text}" for type, text in zip(best["type"], best["formula"], strict=True)]
    sampled = python["models"].index if "models" in python else ()
    return {"refit": list(dict.fromkeys([*labels, *sampled]))}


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
        strategy="rparity.harness.strategies.count_search:count_search",
    ),
)
