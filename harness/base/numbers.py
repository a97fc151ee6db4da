"""Print numbers as R spells them."""

import math

from .jsontext import json_number


def show_number(value: float | str, digits: float | None = None) -> str:
    """Print a cell. Given the digits to which two cells agree, print enough to tell them apart."""
    if isinstance(value, str):
        return value
    if not math.isfinite(value):
        return str(json_number(value) or "NA")
    if value == round(value) and abs(value) < 1e15:
        return str(round(value))
    return f"{value:.{6 if digits is None else min(max(int(digits) + 3, 4), 12)}g}"


def show_digits(digits: float | None) -> str:
    """Print digits of agreement, rounded down so that a miss never reads as a pass."""
    return "" if digits is None else f"{math.floor(digits * 10 + 1e-9) / 10:.1f}"
