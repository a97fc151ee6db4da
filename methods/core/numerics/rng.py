"""R's default random stream: the Mersenne Twister, inversion normals and rejection sampling."""

import math
from numbers import Integral

import numpy as np
from scipy.special import ndtri

from ..arrays import Floats, Ints
from ..compiled import compiled
from ..errors import InputError

_LARGEST_SEED = 2**31 - 1
_LARGEST_POPULATION = 2**52
_HASHED_POPULATION = 1e7
_MOST_WORDS = 4
"""That one candidate for a sample can take."""
# .Random.seed holds the 52nd and later terms of the congruential generator x -> 69069 x + 1.
_POWERS = np.full(51 + 624, 69069, np.uint32).cumprod(dtype=np.uint32)
_INCREMENTS = _POWERS.cumsum(dtype=np.uint32) - _POWERS + 1


class RStream:
    """The draws that R makes after ``set.seed(seed)``. Do not share one between threads."""

    def __init__(self, seed: int) -> None:
        if isinstance(seed, bool) or not isinstance(seed, Integral) or abs(seed) > _LARGEST_SEED:
            raise InputError(
                f"seed is {seed!r}, but R needs a whole number between "
                f"-{_LARGEST_SEED} and {_LARGEST_SEED}."
            )
        key = (_POWERS * (int(seed) % 2**32) + _INCREMENTS)[51:].tolist()
        self._twister: np.random.MT19937 = np.random.MT19937(0)
        self._twister.state = {"bit_generator": "MT19937", "state": {"key": key, "pos": len(key)}}
        self._unused: Ints = np.empty(0, dtype=np.int64)

    def runif(self, n: int) -> Floats:
        """Return ``runif(n)``, which is never 0."""
        return np.maximum(self._take(_draw_count(n)), 0.5) / 2**32

    def rnorm(self, n: int) -> Floats:
        """Return ``rnorm(n)``, but for the rounding of the normal quantile."""
        # One uniform has too few bits to reach the tails.
        words = self._take(2 * _draw_count(n))
        return np.asarray(ndtri(((words[::2] >> 5) + words[1::2] / 2**32) / 2**27))

    def sample(self, n: int, size: int | None = None, replace: bool = False) -> Ints:
        """Return ``sample.int(n, size, replace) - 1``: positions counted from 0."""
        n = _draw_count(n)
        size = n if size is None else _draw_count(size)
        if n > _LARGEST_POPULATION or (size > n and (n == 0 or not replace)):
            how = "with" if replace else "without"
            raise InputError(f"cannot draw {size} of {n} items {how} replacement.")
        if not replace and n > _HASHED_POPULATION and size <= n / 2:
            return self._until_distinct(n, size)
        items, draws, filled = np.arange(0 if replace else n), np.empty(size, dtype=np.int64), 0
        while filled < size:
            used, filled = _draw(self._ahead(_MOST_WORDS), n, items, draws, filled)
            self._take(used)
        return draws

    def _ahead(self, count: int) -> Ints:
        """Return at least ``count`` of the twister's next words, without using them up."""
        if len(self._unused) < count:
            more = self._twister.random_raw(count + 8192).view(np.int64)
            self._unused = np.concatenate([self._unused, more])
        return self._unused

    def _take(self, count: int) -> Ints:
        words = self._ahead(count)
        self._unused = words[count:]
        return words[:count]

    def _until_distinct(self, n: int, size: int) -> Ints:
        """R does not list a huge population, but draws again whenever it meets a repeat."""
        drawn = np.empty(0, dtype=np.int64)
        while len(drawn) < size:
            drawn = np.concatenate([drawn, self.sample(n, size - len(drawn), replace=True)])
            drawn = drawn[np.sort(np.unique(drawn, return_index=True)[1])]
        return drawn


def _draw_count(n: int) -> int:
    if n < 0 or n != int(n):
        raise InputError(f"a number of items or draws must be whole and at least 0, not {n!r}.")
    return int(n)


@compiled(cost=lambda words, n, items, draws, filled: 2e-6 * min(len(words), len(draws)))
def _draw(words: Ints, n: int, items: Ints, draws: Ints, filled: int) -> tuple[int, int]:
    """Fill ``draws`` while the words last. Return the words used, and the draws made in all.

    A candidate is built from the top 16 bits of some words, and rejected if it is too large.
    ``items`` starts with those not yet drawn, and is empty if they are replaced.
    """
    used, left = 0, n - filled if len(items) else n
    bits = math.ceil(math.log2(left))
    while filled < len(draws) and used + _MOST_WORDS <= len(words):
        at = 0
        for _ in range(bits // 16 + 1):
            at, used = (at << 16) | (words[used] >> 16), used + 1
        at &= (1 << bits) - 1
        if not len(items):
            draws[filled] = at
            filled += at < n
        elif at < left:
            filled, left = filled + 1, left - 1
            draws[filled - 1], items[at] = items[at], items[left]
            bits -= 2 * left <= 1 << bits
    return used, filled
