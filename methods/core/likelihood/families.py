"""Each row's log-likelihood and its derivatives, in the linear predictor and in log theta.

A count's log probability is split in two: its value when the mean equals the count, which is the
same for all rows with that count, and the change from there. Neither is a difference between huge
terms, so large counts and a theta near 0 or infinity lose no accuracy.
"""

from typing import NamedTuple

from ..arrays import Floats
from .elementary import exp, log, stirling_remainder
from .lanes import (
    WIDTH,
    Lanes,
    any_lane,
    at_least,
    at_most,
    compact,
    inlined,
    load,
    routine,
    splat,
    total,
    where,
)
from .links import Gate, logistic
from .problem import POISSON

_HUGE_COUNT = 1000.0
_LOG_MEAN_LIMIT = 280.0
"""Beyond this a mean's square would overflow; terms that are linear out there are continued."""


class Terms(NamedTuple):
    """A log-likelihood, its slopes, and minus its second derivatives."""

    value: Lanes
    score: Lanes
    information: Lanes
    theta_score: Lanes
    theta_information: Lanes
    theta_cross: Lanes


class ZeroTerms(NamedTuple):
    """The derivatives that involve the predictor of zero inflation."""

    score: Lanes
    information: Lanes
    count_cross: Lanes
    theta_cross: Lanes


@inlined
def count_terms(dist: int, theta: float, eta: Lanes, y: Lanes, log_y: Lanes) -> tuple[Terms, Lanes]:
    """Return a count's log probability less its value at a mean of y, and the mean."""
    ratio, less_one = exp(at_most(at_least(eta, -_LOG_MEAN_LIMIT), _LOG_MEAN_LIMIT) - log_y)
    mean = ratio * at_least(y, 1.0)
    excess = where(y > 0.0, y * less_one, mean)
    return _density(dist, theta, y, mean, excess, y * (eta - log_y), eta), mean


@inlined
def _density(
    dist: int, theta: float, y: Lanes, mean: Lanes, excess: Lanes, linear: Lanes, eta: Lanes
) -> Terms:
    if dist == POISSON:
        zero = splat(0.0)
        return Terms(linear - excess, -excess, mean, zero, zero, zero)
    size = y + theta
    per_size, per_total = 1.0 / size, 1.0 / (mean + theta)
    log_ratio = log((mean + theta) * per_size, excess * per_size)
    log_ratio += at_least(eta - _LOG_MEAN_LIMIT, 0.0)
    proportion = mean * per_total
    pull = theta * per_total * excess
    theta_score = pull - theta * log_ratio
    value = linear - size * log_ratio
    if any_lane(y > _HUGE_COUNT):
        # Those two terms nearly cancel, so at the price of a logarithm they are taken together.
        per_count = 1.0 / at_least(y, 1.0)
        log_proportion = log(proportion * size * per_count, pull * per_count)
        value = y * (log_proportion + at_most(eta + _LOG_MEAN_LIMIT, 0.0)) - theta * log_ratio
    return Terms(
        value,
        -pull,
        proportion * (theta * per_total) * size,
        theta_score,
        -theta_score - pull * pull * per_size,
        pull * proportion,
    )


@inlined
def zero_and_positive(dist: int, theta: float, eta: Lanes, mean: Lanes) -> tuple[Terms, Terms]:
    """Return the terms of log P(Y = 0) and of log P(Y > 0)."""
    zero = _density(dist, theta, splat(0.0), mean, mean, splat(0.0), eta)
    chance, less_one = exp(zero.value)
    per_rest = -1.0 / less_one
    odds = chance * per_rest
    score, theta_score = odds * zero.score, odds * zero.theta_score
    return zero, Terms(
        log(-less_one, -chance) + at_most(eta + _LOG_MEAN_LIMIT, 0.0),
        -score,
        score * (per_rest * zero.score) - odds * zero.information,
        -theta_score,
        theta_score * (per_rest * zero.theta_score) - odds * zero.theta_information,
        score * (per_rest * zero.theta_score) - odds * zero.theta_cross,
    )


@inlined
def blend(a: Lanes, first: Terms, b: Lanes, second: Terms) -> Terms:
    """Return a times the first terms plus b times the second."""
    return Terms(
        a * first.value + b * second.value,
        a * first.score + b * second.score,
        a * first.information + b * second.information,
        a * first.theta_score + b * second.theta_score,
        a * first.theta_information + b * second.theta_information,
        a * first.theta_cross + b * second.theta_cross,
    )


@inlined
def binary_terms(p: Lanes, gate: Gate) -> Terms:
    """Return the terms of a proportion p of successes."""
    q, zero = 1.0 - p, splat(0.0)
    return Terms(
        p * gate.log_p + q * gate.log_q,
        p * gate.score_p + q * gate.score_q,
        p * gate.information_p + q * gate.information_q,
        zero,
        zero,
        zero,
    )


@inlined
def inflate(count: Terms, gate: Gate, y: Lanes, has_zeros: bool) -> tuple[Terms, ZeroTerms]:
    """Mix a count with a certain zero, which has the gate's probability p."""
    counted = gate.log_q + count.value
    value, extra, usual = counted, splat(0.0), splat(1.0)
    if has_zeros:
        # By Bayes' rule, the chance that a zero is an extra one is a logistic function.
        gap = gate.log_p - counted
        source = logistic(gap)
        either = where(gap > 0.0, gate.log_p - source.log_p, counted - source.log_q)
        value = where(y > 0.0, counted, either)
        extra, usual = where(y > 0.0, 0.0, -source.score_q), where(y > 0.0, 1.0, source.score_p)
    doubt, contrast = extra * usual, gate.score_p - gate.score_q
    score, theta_score = doubt * count.score, doubt * count.theta_score
    return Terms(
        value,
        usual * count.score,
        usual * count.information - score * count.score,
        usual * count.theta_score,
        usual * count.theta_information - theta_score * count.theta_score,
        usual * count.theta_cross - score * count.theta_score,
    ), ZeroTerms(
        extra * gate.score_p + usual * gate.score_q,
        extra * gate.information_p + usual * gate.information_q - doubt * contrast * contrast,
        score * contrast,
        theta_score * contrast,
    )


@routine
def dispersion_terms(levels: Floats, theta: float) -> tuple[float, float, float]:
    """Sum the negative binomial's log probabilities at a mean of y, less the Poisson's.

    Returns the sum, its slope in log theta, and minus its second derivative.
    """
    compact()
    value, score, information = splat(0.0), splat(0.0), splat(0.0)
    for i in range(0, levels.shape[1], WIDTH):
        y, weight = load(levels, 0, i), load(levels, 1, i)
        size = y + theta
        remainder, slope, curvature = stirling_remainder(size)
        half_proportion = 0.5 * y / size
        value += weight * (remainder - 0.5 * log(size / theta, y / theta))
        score += weight * (half_proportion + theta * slope)
        information += weight * theta * (half_proportion / size - slope - theta * curvature)
    return total(value), total(score), total(information)
