"""The links of a binary model: probabilities in Python, and their logarithms in compiled code."""

import math
from typing import Literal, NamedTuple, get_args

import numpy as np
from scipy import special

from ..arrays import Floats
from .elementary import exp, log
from .lanes import Lanes, at_least, at_most, compact, inlined, load, routine, where
from .problem import CAUCHIT, CLOGLOG, LOGIT, PROBIT

Link = Literal["logit", "probit", "cloglog", "cauchit", "log"]
LINKS: tuple[Link, ...] = get_args(Link)
"""In the order of their codes."""

_FAR = 1e30
_LOG_ROOT_2_PI = 0.5 * math.log(2 * math.pi)
# The log link allows no predictor above 0. Newton's method slides along a steep penalty there.
_PENALTY, _EDGE = 1e9, 1e-7


def probability(link: Link, eta: Floats, *, complement: bool = False) -> Floats:
    """Return the probability at a linear predictor, or 1 less it, accurately in both tails."""
    if link in ("cloglog", "log"):
        if link == "log":
            exponent, direct = np.minimum(eta, 0.0), not complement
        else:
            exponent, direct = -np.exp(np.minimum(eta, 700.0)), complement
        return np.exp(exponent) if direct else -np.expm1(exponent)
    eta = -eta if complement else eta
    if link == "cauchit":
        return np.arctan2(1.0, -eta) / np.pi
    return np.asarray(special.expit(eta) if link == "logit" else special.ndtr(eta))


class Gate(NamedTuple):
    """log p and log (1 - p), each with its slope and minus its second derivative."""

    log_p: Lanes
    score_p: Lanes
    information_p: Lanes
    log_q: Lanes
    score_q: Lanes
    information_q: Lanes


@inlined
def gate(link: int, scratch: Floats, predictor: int, table: int, i: int) -> Gate:
    """Return the terms for some rows. Links other than the logit need ``tabulate`` first."""
    if link != LOGIT:
        return Gate(
            load(scratch, table, i),
            load(scratch, table + 1, i),
            load(scratch, table + 2, i),
            load(scratch, table + 3, i),
            load(scratch, table + 4, i),
            load(scratch, table + 5, i),
        )
    return logistic(at_most(at_least(load(scratch, predictor, i), -_FAR), _FAR))


@inlined
def logistic(eta: Lanes) -> Gate:
    """Return the terms of the logit link."""
    odds = exp(at_most(eta, -eta))[0]
    larger = 1.0 / (1.0 + odds)
    smaller = odds * larger
    shortfall = log(1.0 + odds, odds)
    p, q = where(eta > 0.0, larger, smaller), where(eta > 0.0, smaller, larger)
    return Gate(at_most(eta, 0.0) - shortfall, q, p * q, at_most(-eta, 0.0) - shortfall, -p, p * q)


@routine
def tabulate(link: int, scratch: Floats, predictor: int, table: int, length: int) -> None:
    """Write the terms of a link that has no form for lanes into six rows of ``scratch``."""
    compact()
    for i in range(length):
        eta = min(max(scratch[predictor, i], -_FAR), _FAR)
        if link in (PROBIT, CAUCHIT):
            p = _probit(eta) if link == PROBIT else _cauchit(eta)
            q = _probit(-eta) if link == PROBIT else _cauchit(-eta)
            q = (q[0], -q[1], q[2])
        elif link == CLOGLOG:
            rate = math.exp(min(max(eta, -300.0), 300.0))
            odds = rate / math.expm1(min(rate, 700.0)) if rate < 700 else 0.0
            log_p = math.log(-math.expm1(-rate)) + min(eta + 300.0, 0.0)
            p, q = (log_p, odds, odds * (odds + rate - 1)), (-rate, -rate, rate)
        else:
            over = max(eta, 0.0)
            p = (
                eta - _PENALTY * over * over / 2,
                1 - _PENALTY * over,
                _PENALTY if over > 0 else 0.0,
            )
            q = _log_complement(eta)
        for k in range(3):
            scratch[table + k, i] = p[k]
            scratch[table + 3 + k, i] = q[k]


@routine
def _probit(eta: float) -> tuple[float, float, float]:
    compact()
    if eta < -30:
        # The normal tail underflows; its hazard less |eta| is a continued fraction.
        rest = 0.0
        for k in range(8, 0, -1):
            rest = k / (rest - eta)
        hazard = rest - eta
        return -eta * eta / 2 - _LOG_ROOT_2_PI - math.log(hazard), hazard, hazard * rest
    log_p = math.log(math.erfc(-eta / math.sqrt(2)) / 2)
    hazard = math.exp(-eta * eta / 2 - _LOG_ROOT_2_PI - log_p)
    return log_p, hazard, hazard * (hazard + eta)


@routine
def _cauchit(eta: float) -> tuple[float, float, float]:
    angle, spread = math.atan2(1.0, -eta), 1 + eta * eta
    hazard = 1 / (spread * angle)
    return math.log(angle / math.pi), hazard, hazard * (hazard + 2 * eta / spread)


@routine
def _log_complement(eta: float) -> tuple[float, float, float]:
    """Return the terms of log(1 - exp(eta)), continued as a parabola where it has none."""
    inside = min(eta, -_EDGE)
    q, over = -math.expm1(inside), eta - inside
    odds = math.exp(inside) / q
    information = odds / q
    value = math.log(q) - over * (odds + information * over / 2)
    return value, -odds - information * over, information
