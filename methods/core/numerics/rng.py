"""R's default random stream: the Mersenne Twister, inversion normals and rejection sampling."""

import math
from numbers import Integral

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints
from ..compiled import compiled
from ..errors import InputError

_WORDS = 624
_LARGEST_SEED = 2**31 - 1
_LARGEST_POPULATION = 4.5e15
_HASHED_POPULATION = 1e7

State = NDArray[np.uint32]
"""The twister's words, followed by the position of the next one to use."""


class RStream:
    """The draws that R makes after ``set.seed(seed)``. Do not share one between threads."""

    def __init__(self, seed: int) -> None:
        if isinstance(seed, bool) or not isinstance(seed, Integral) or abs(seed) > _LARGEST_SEED:
            raise InputError(
                f"seed is {seed!r}, but R needs a whole number between "
                f"-{_LARGEST_SEED} and {_LARGEST_SEED}."
            )
        word, words = int(seed), []
        for _ in range(51 + _WORDS):
            word = (69069 * word + 1) & 0xFFFF_FFFF
            words.append(word)
        self._state: State = np.array([*words[51:], _WORDS], dtype=np.uint32)

    def runif(self, n: int) -> Floats:
        """Return ``runif(n)``."""
        return _uniforms(self._state, _draw_count(n))

    def rnorm(self, n: int) -> Floats:
        """Return ``rnorm(n)``."""
        return _normals(self._state, _draw_count(n))

    def sample(self, n: int, size: int | None = None, replace: bool = False) -> Ints:
        """Return ``sample.int(n, size, replace) - 1``: positions counted from 0."""
        n = _draw_count(n)
        size = n if size is None else _draw_count(size)
        if n > _LARGEST_POPULATION or (size > n and (n == 0 or not replace)):
            how = "with" if replace else "without"
            raise InputError(f"cannot draw {size} of {n} items {how} replacement.")
        if replace:
            return _with_replacement(self._state, n, size)
        if n > _HASHED_POPULATION and size <= n / 2:
            return self._until_distinct(n, size)
        return _without_replacement(self._state, n, size)

    def _until_distinct(self, n: int, size: int) -> Ints:
        """R does not list a huge population, but draws again whenever it meets a repeat."""
        drawn = np.empty(0, dtype=np.int64)
        while len(drawn) < size:
            drawn = np.concatenate([drawn, _with_replacement(self._state, n, size - len(drawn))])
            drawn = drawn[np.sort(np.unique(drawn, return_index=True)[1])]
        return drawn


def _draw_count(n: int) -> int:
    if n < 0 or n != int(n):
        raise InputError(f"a number of items or draws must be whole and at least 0, not {n!r}.")
    return int(n)


@compiled()
def _twist(state: State) -> None:
    """Renew all the words (Matsumoto and Nishimura, 1998)."""
    for k in range(_WORDS):
        following = k + 1 if k + 1 < _WORDS else 0
        distant = k + 397 if k + 397 < _WORDS else k + 397 - _WORDS
        joined = np.int64(state[k] & 0x8000_0000) | np.int64(state[following] & 0x7FFF_FFFF)
        state[k] = np.int64(state[distant]) ^ (joined >> 1) ^ (-(joined & 1) & 0x9908_B0DF)
    state[_WORDS] = 0


@compiled(inline="always")
def _word(state: State) -> int:
    if state[_WORDS] == _WORDS:
        _twist(state)
    word = np.int64(state[state[_WORDS]])
    state[_WORDS] += 1
    word ^= word >> 11
    word ^= (word << 7) & 0x9D2C_5680
    word ^= (word << 15) & 0xEFC6_0000
    return int(word ^ (word >> 18))


@compiled(inline="always")
def _uniform(state: State) -> float:
    word = _word(state)
    return word / 2**32 if word else 0.5 * 2.328306437080797e-10


@compiled()
def _uniforms(state: State, n: int) -> Floats:
    draws = np.empty(n)
    for i in range(n):
        draws[i] = _uniform(state)
    return draws


@compiled()
def _normals(state: State, n: int) -> Floats:
    draws = np.empty(n)
    for i in range(n):
        # One uniform has too few bits to reach the tails.
        coarse = math.floor(2**27 * _uniform(state))
        draws[i] = _normal_quantile((coarse + _uniform(state)) / 2**27)
    return draws


@compiled(inline="always")
def _candidate(state: State, bits: int) -> int:
    """Return a number of ``bits`` bits, built from the top 16 bits of as many words as R uses."""
    value = 0
    for _ in range(bits // 16 + 1):
        value = (value << 16) | (_word(state) >> 16)
    return value & ((1 << bits) - 1)


@compiled()
def _with_replacement(state: State, n: int, size: int) -> Ints:
    draws = np.empty(size, dtype=np.int64)
    bits, filled = math.ceil(math.log2(max(n, 1))), 0
    while filled < size:
        draws[filled] = _candidate(state, bits)
        filled += draws[filled] < n
    return draws


@compiled()
def _without_replacement(state: State, n: int, size: int) -> Ints:
    draws, left = np.empty(size, dtype=np.int64), np.arange(n)
    bits, filled = math.ceil(math.log2(max(n, 1))), 0
    while filled < size:
        at = _candidate(state, bits)
        if at < n:
            draws[filled] = left[at]
            filled, n = filled + 1, n - 1
            left[at] = left[n]
            if 2 * n <= 1 << bits:
                bits -= 1
    return draws


# Wichura (1988), algorithm AS 241: numerator and denominator, highest power first. scipy's ndtri
# is as accurate, but differs from R in the last bits.
# fmt: off
_CENTRE = np.array([
    [2509.0809287301226727, 33430.575583588128105, 67265.770927008700853, 45921.953931549871457,
     13731.693765509461125, 1971.5909503065514427, 133.14166789178437745, 3.387132872796366608],
    [5226.495278852854561, 28729.085735721942674, 39307.89580009271061, 21213.794301586595867,
     5394.1960214247511077, 687.1870074920579083, 42.313330701600911252, 1.0],
])
_TAIL = np.array([
    [7.7454501427834140764e-4, 0.0227238449892691845833, 0.24178072517745061177,
     1.27045825245236838258, 3.64784832476320460504, 5.7694972214606914055,
     4.6303378461565452959, 1.42343711074968357734],
    [1.05075007164441684324e-9, 5.475938084995344946e-4, 0.0151986665636164571966,
     0.14810397642748007459, 0.68976733498510000455, 1.6763848301838038494,
     2.05319162663775882187, 1.0],
])
_FAR_TAIL = np.array([
    [2.01033439929228813265e-7, 2.71155556874348757815e-5, 0.0012426609473880784386,
     0.026532189526576123093, 0.29656057182850489123, 1.7848265399172913358,
     5.4637849111641143699, 6.6579046435011037772],
    [2.04426310338993978564e-15, 1.4215117583164458887e-7, 1.8463183175100546818e-5,
     7.868691311456132591e-4, 0.0148753612908506148525, 0.13692988092273580531,
     0.59983220655588793769, 1.0],
])
# fmt: on


@compiled()
def _normal_quantile(p: float) -> float:
    q = p - 0.5
    if abs(q) <= 0.425:
        return _rational(_CENTRE, 0.180625 - q * q, q)
    r, sign = math.sqrt(-math.log(min(p, 1 - p))), math.copysign(1.0, q)
    return _rational(_TAIL, r - 1.6, sign) if r <= 5 else _rational(_FAR_TAIL, r - 5, sign)


@compiled(inline="always")
def _rational(coefficients: Floats, x: float, factor: float) -> float:
    above = below = 0.0
    for k in range(8):
        above, below = above * x + coefficients[0, k], below * x + coefficients[1, k]
    return factor * above / below
