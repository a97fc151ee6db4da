"""Find how finely a column's numbers are written."""

from dataclasses import dataclass

import numpy as np

from ....methods.core.arrays import Flags, Floats

_MOST_DECIMALS, _MOST_DIGITS = 10, 7
_SAMPLE = 100


@dataclass(frozen=True)
class Precision:
    """No number has more decimals, or more significant digits. None sets no bound."""

    decimals: int | None
    digits: int | None = None

    def unit(self, numbers: Floats) -> Floats:
        """Return the size of each number's last place."""
        unit = np.full(len(numbers), 0.0 if self.decimals is None else 10.0**-self.decimals)
        return unit if self.digits is None else np.fmax(unit, _leading(numbers) / 10**self.digits)

    def __str__(self) -> str:
        if self.digits is not None:
            return f"{self.digits} significant digit{'s' * (self.digits != 1)}"
        return f"{self.decimals} decimal{'s' * (self.decimals != 1)}"


def precision_of(numbers: Floats, fewest_decimals: int = 0) -> Precision | None:
    """Return the coarsest rounding that leaves every number as it is."""
    finite = numbers[np.isfinite(numbers) & (numbers != 0)]
    if not len(finite):
        return Precision(fewest_decimals) if fewest_decimals else None

    def fits(precision: Precision) -> bool:
        return all(on_grid(x, precision.unit(x)).all() for x in (finite[:_SAMPLE], finite))

    places = range(fewest_decimals, _MOST_DECIMALS + 1)
    decimals = next((x for x in places if fits(Precision(x))), None)
    # One digit, or two, are too often all that an exact value has.
    digits = next((x for x in range(3, _MOST_DIGITS + 1) if fits(Precision(None, x))), None)
    if decimals is None:
        return None if digits is None else Precision(None, digits)
    if digits is not None:
        # Digits are the rule only where several large numbers end early.
        is_coarser = Precision(None, digits).unit(finite) > 1.5 * 10.0**-decimals
        if is_coarser.sum() >= 3 and decimals > fewest_decimals:
            return Precision(decimals, digits)
    return Precision(decimals)


def is_flag(numbers: Floats, precision: Precision) -> bool:
    """Say whether a column is logical or 0/1, and so a decision and no rounded number."""
    return precision.decimals == 0 and bool(np.isin(numbers[~np.isnan(numbers)], (0, 1)).all())


def on_grid(numbers: Floats, unit: Floats | float) -> Flags:
    """Mark the numbers that are whole multiples of a unit, but for their last bits."""
    with np.errstate(all="ignore"):
        steps = numbers / unit
        return np.asarray(np.abs(steps - np.rint(steps)) <= 1e-14 * np.abs(steps))


def rounds_to(fine: Floats, coarse: Floats, precision: Precision) -> Flags:
    """Mark the cells where one number is the other rounded, with a half going either way."""
    unit = precision.unit(coarse)
    with np.errstate(invalid="ignore", over="ignore"):
        return np.asarray((np.abs(fine - coarse) <= unit * (0.5 + 1e-9)) & ~on_grid(fine, unit))


def _leading(numbers: Floats) -> Floats:
    with np.errstate(all="ignore"):
        return np.asarray(10 ** (np.floor(np.log10(np.abs(numbers))) + 1))
