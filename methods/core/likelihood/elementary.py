"""The exponential, the logarithm and Stirling's remainder for lanes, to a few rounding errors."""

import math

from .lanes import (
    ROUNDER,
    Lanes,
    at_least,
    decompose,
    inlined,
    polynomial,
    power_of_two,
    splat,
    where,
)

_LOG2_E = 1 / math.log(2)
# log 2 in two pieces, the first short enough that its product with an exponent is exact.
_LOG_2_HEAD, _LOG_2_TAIL = 0.6931471803691238, 1.9082149292705877e-10
_EXP_SERIES = tuple(1 / math.factorial(k) for k in range(2, 14))
_ATANH_SERIES = tuple(2 / k for k in range(3, 22, 2))

_BERNOULLI = (1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730, 7 / 6, -3617 / 510)
_STIRLING = tuple(b / (2 * k * (2 * k - 1)) for k, b in enumerate(_BERNOULLI, 1))
_STIRLING_SLOPE = tuple(-b / (2 * k) for k, b in enumerate(_BERNOULLI, 1))
_SERIES_FROM = 10


@inlined
def exp(x: Lanes) -> tuple[Lanes, Lanes]:
    """Return exp(x) and exp(x) - 1 for x up to 700. Below -600, x is taken as -600."""
    x = at_least(x, -600.0)
    rounded = x * _LOG2_E + ROUNDER
    k = rounded - ROUNDER
    rest = x - k * _LOG_2_HEAD - k * _LOG_2_TAIL
    scale = power_of_two(rounded)
    growth = scale * (rest + rest * rest * polynomial(rest, _EXP_SERIES))
    return growth + scale, growth + (scale - 1.0)


@inlined
def log(x: Lanes, less_one: Lanes) -> Lanes:
    """Return log(x). ``less_one`` is x - 1, worked out without the rounding that x has near 1."""
    mantissa, k = decompose(x)
    excess = where(k == 0.0, less_one, mantissa - 1.0)
    ratio = excess / (2.0 + excess)
    square = ratio * ratio
    series = ratio * (2.0 + square * polynomial(square, _ATANH_SERIES))
    return k * _LOG_2_HEAD + (k * _LOG_2_TAIL + series)


@inlined
def stirling_remainder(x: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """Return what Stirling's formula leaves out of log Γ(x), and its two derivatives."""
    small = x < _SERIES_FROM
    far = where(small, x + _SERIES_FROM, x)
    inverse = 1.0 / far
    square = inverse * inverse
    value = inverse * polynomial(square, _STIRLING)
    slope = square * polynomial(square, _STIRLING_SLOPE)
    curvature = inverse * square * polynomial(square, _BERNOULLI)

    # The series needs a large argument; Γ(x + 1) = x Γ(x) brings it back to a small one.
    product, sum_1, sum_2 = splat(1.0), splat(0.0), splat(0.0)
    for k in range(1, _SERIES_FROM):
        reciprocal = 1.0 / (x + k)
        product *= (x + k) * inverse
        sum_1 += reciprocal
        sum_2 += reciprocal * reciprocal
    own = 1.0 / x
    log_ratio = log(far * own, _SERIES_FROM * own)
    return (
        value + where(small, (x + 0.5) * log_ratio - log(product, product - 1.0) - _SERIES_FROM, 0),
        slope + where(small, log_ratio - 0.5 * (inverse + own) - sum_1, 0.0),
        curvature + where(small, inverse - own + 0.5 * (square + own * own) + sum_2, 0.0),
    )
