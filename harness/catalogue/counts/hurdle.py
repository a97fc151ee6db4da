"""The declaration of ``hurdle``."""

from collections.abc import Collection
from typing import Any

from .. import properties as kinds
from ..declaration import Convention, Kind, Method, Quantity, Rule, Values
from ..problem import Awkward, Draw, Problem
from ..regression.inference import CONF_INT
from ..scales import FIT_QUANTITIES, OPTIMISED
from .conventions import ANY_COUNT_MODEL, DISPERSED, TWO_PARTS
from .quantities import PSCL_THETA
from .simulation import DISTS, LINKS, regression


def _theta_zero_error(value: Any, r: Values) -> Any:
    return value * r.get("se_log_theta_zero", 0.0)


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw a hurdle regression. Zeros alone seldom fix a theta, so their part has none."""
    zero_parts = [{"link": link} for link in LINKS]
    zero_parts += [{"zero_dist": dist} for dist in ("poisson", "geometric")]
    dist, zero_part = draw.choice(DISTS), draw.choice(zero_parts)
    return regression(draw, awkward, "hurdle", dist=dist, **zero_part)


METHOD = Method(
    "hurdle",
    "counts",
    "Hurdle regression for counts",
    "pscl::hurdle",
    (
        *FIT_QUANTITIES,
        CONF_INT,
        *PSCL_THETA,
        Quantity("theta_zero", Rule(Kind.OPTIMISED, _theta_zero_error)),
        Quantity("se_log_theta_zero", OPTIMISED),
    ),
    restarts=True,
    stands_in=10_000,
    conventions=(
        *ANY_COUNT_MODEL,
        *DISPERSED,
        *TWO_PARTS,
        Convention(
            "default-option",
            'with zero.dist = "poisson", a censored Poisson zero part. Its default is a logit',
            "fit the zero part as a logistic regression of y > 0, or give the case "
            'zero_dist = "poisson".',
            options={"zero_dist": "poisson"},
        ),
    ),
    properties=kinds.REGRESSION,
    strategy=_problem,
)
