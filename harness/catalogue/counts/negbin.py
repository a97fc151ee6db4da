"""The declaration of ``negbin``."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from .. import properties as kinds
from ..declaration import Context, Convention, Method
from ..problem import Awkward, Draw, Problem
from ..regression.inference import CONF_INT, ERRORS, ratios
from ..scales import FIT_QUANTITIES
from .conventions import ANY_COUNT_MODEL, DISPERSED
from .quantities import THETA
from .simulation import regression


def _pythons_theta(context: Context) -> Mapping[str, Any] | None:
    """A theta that has a standard error, or is no round number, was estimated."""
    theta = context.python["theta"]
    chosen = any(abs(each - round(each, 3)) < 1e-9 for each in (theta, np.divide(1, theta)))
    return {"theta": theta} if chosen and "se_theta" not in context.python else None


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw a negative binomial regression."""
    return regression(draw, awkward, "negbin")


METHOD = Method(
    "negbin",
    "counts",
    "Negative binomial regression",
    "MASS::glm.nb",
    (*FIT_QUANTITIES, CONF_INT, *ratios("rate_ratio"), *THETA),
    restarts=True,
    stands_in=10_000,
    conventions=(
        *ANY_COUNT_MODEL,
        *DISPERSED,
        Convention(
            "information",
            "with errors from the joint observed information. glm.nb uses the expected "
            "information, with theta held fixed",
            "refit as a GLM with the family NegativeBinomial(alpha=1 / theta) for glm.nb's "
            "errors. Both kinds are valid.",
            options={"information": "observed"},
            name="observed",
        ),
        Convention(
            "default-option",
            "with theta held at 1, as statsmodels' GLM family holds it by default",
            "estimate the dispersion, with statsmodels' discrete NegativeBinomial model.",
            options={"theta": 1.0},
        ),
        Convention(
            "default-option",
            "with theta held at Python's value, not estimated",
            "estimate the dispersion, with statsmodels' discrete NegativeBinomial model.",
            options=_pythons_theta,
            last_resort=True,
        ),
        *ERRORS,
    ),
    properties=kinds.REGRESSION,
    strategy=_problem,
)
