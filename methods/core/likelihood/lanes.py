"""Lanes: several floats that one operation works on, so that a kernel reads as scalar code.

Compiled, they are the processor's vectors (``vectors``). As Python they are the numpy arrays here,
which are far wider, since an operation then costs about the same for 512 numbers as for one.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..arrays import Floats
from ..compiled import compiled, compiled_as
from ..compiled import routine as _routine

_VECTORS = f"{__package__}.vectors"


class _Width(int):
    """A number that can be marked."""


PADDING = 8
"""Arrays that lanes read have rows whose length is a multiple of this."""
WIDTH: int = compiled_as(_Width(512), _VECTORS, "WIDTH")
"""The number of lanes. It is 4 or 8 in compiled code, so use it only inside kernels."""
ROUNDER = 1.5 * 2.0**52
"""Adding this rounds a float to a whole number, which is left in the low bits of the sum."""

Lanes = Any
"""In annotations: ``WIDTH`` floats."""

# Nothing here allocates, so reference counting would be pure overhead.
OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}
kernel: Any = compiled(**OPTIONS)
routine: Any = _routine(**OPTIONS)
inlined: Any = _routine(forceinline=True, **OPTIONS)


def _primitive(function: Callable[..., Any]) -> Any:
    return compiled_as(function, _VECTORS, function.__name__)


@_primitive
def compact() -> None:
    """Keep LLVM from unrolling or inlining the function that calls this.

    Neither speeds up code that is already in lanes, and they double the time to compile it.
    """


@_primitive
def splat(number: float) -> Lanes:
    """Return a number in every lane."""
    # An array would be changed by +=, under every name that it has.
    return np.float64(number)


@_primitive
def where(mask: Lanes, chosen: Lanes, otherwise: Lanes) -> Lanes:
    """Choose lane by lane. A NaN in a lane that is not chosen does no harm."""
    return np.where(mask, chosen, otherwise)


@_primitive
def at_most(values: Lanes, limit: Lanes) -> Lanes:
    """Return the smaller in each lane."""
    return np.minimum(values, limit)


@_primitive
def at_least(values: Lanes, limit: Lanes) -> Lanes:
    """Return the larger in each lane."""
    return np.maximum(values, limit)


@_primitive
def any_lane(mask: Lanes) -> bool:
    """Say whether a comparison holds in any lane."""
    return bool(mask.any())


@_primitive
def total(values: Lanes) -> float:
    """Add up the lanes."""
    return np.add.reduce(values) if values.ndim else WIDTH * values


@_primitive
def load(matrix: Floats, row: int, start: int) -> Lanes:
    """Return ``matrix[row, start : start + WIDTH]``. Past its end a row is padded with zeros."""
    lanes, values = np.zeros(WIDTH), matrix[row, start : start + WIDTH]
    lanes[: len(values)] = values
    return lanes


@_primitive
def store(matrix: Floats, row: int, start: int, values: Lanes) -> None:
    """Set ``matrix[row, start : start + WIDTH]``."""
    cells = matrix[row, start : start + WIDTH]
    cells[:] = values[: len(cells)] if values.ndim else values


@_primitive
def polynomial(x: Lanes, coefficients: Sequence[float]) -> Lanes:
    """Evaluate a tuple of coefficients, constant first."""
    return np.polyval(coefficients[::-1], x)


@_primitive
def power_of_two(rounded: Lanes) -> Lanes:
    """Return 2 to the power k, given ``k + ROUNDER``."""
    return np.exp2(rounded - ROUNDER)


@_primitive
def decompose(positive: Lanes) -> tuple[Lanes, Lanes]:
    """Return m and k such that the number is m times 2 to the k, with m within √2 of 1."""
    fraction, exponent = np.frexp(positive)
    low = fraction < 0.5**0.5
    return fraction * (1.0 + low), exponent - 1.0 * low
