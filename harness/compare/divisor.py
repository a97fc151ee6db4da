"""Spot N for N - 1 and its kin, even where N is so large that the tolerance would pass it."""

from collections.abc import Iterable, Iterator

import numpy as np

from ...methods.core.arrays import Floats


def divisor_ratios(sizes: Iterable[int], parameters: int = 1) -> Iterator[tuple[str, float]]:
    """Yield each factor that another divisor puts on a variance or an SD, with its formula."""
    for n in dict.fromkeys(sizes):
        for lost in dict.fromkeys((1, parameters)):
            if n > lost > 0:
                for top, bottom in ((n, n - lost), (n - lost, n)):
                    yield f"{top}/{bottom}", top / bottom
                    yield f"sqrt({top}/{bottom})", float(np.sqrt(top / bottom))


def common_ratio(python: Floats, r: Floats, ratios: Iterable[tuple[str, float]]) -> str | None:
    """Return the formula of the known ratio that all of Python's cells bear to R's, if any."""
    usable = np.isfinite(python) & np.isfinite(r) & (r != 0)
    if not usable.any():
        return None
    with np.errstate(over="ignore"):
        excess = python[usable] / r[usable] - 1
    lowest, highest = excess.min(), excess.max()
    # A lone cell could hit a wide window by chance.
    window = 0.02 if excess.size > 1 else 0.002
    for formula, ratio in ratios:
        if max(abs(lowest - (ratio - 1)), abs(highest - (ratio - 1))) <= window * abs(ratio - 1):
            return formula
    return None
