"""The quantities and rules that several count models have."""

from ..declaration import Kind, Quantity, Rule
from ..scales import OPTIMISED, one, quantity

THETA = (
    Quantity("theta", Rule(Kind.OPTIMISED, quantity("se_theta"))),
    Quantity("se_theta", OPTIMISED),
)

PSCL_THETA = (*THETA, Quantity("se_log_theta", OPTIMISED))
ON_THE_SCALE_OF_ONE = Rule(Kind.OPTIMISED, one)
