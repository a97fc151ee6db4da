"""The slips that change a column's cells."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from ....methods.core.arrays import Floats, Ints
from ...base.numbers import show_number
from ...compare.tables.columns import Column, folded
from ...compare.tables.judge import TableComparison
from ...compare.tables.precision import is_flag, on_grid, precision_of, rounds_to
from ...model.findings import Cause
from .cut_points import MANY_ROWS, cut_point, measurements

_UNITS = np.array([-1, 10, 12, 60, 100, 1000, 2.54, 365.25, 365.25 / 365])
"""The only factors that a lone cell can show."""


@dataclass(frozen=True)
class _Difference:
    comparison: TableComparison
    name: str
    columns: tuple[Column, Column]
    at: Ints

    @property
    def sides(self) -> tuple[str, str]:
        return self.comparison.matched.paired.sides

    @property
    def numbers(self) -> tuple[Floats, Floats]:
        """Each side's failing cells."""
        return self.columns[0].cells[self.at], self.columns[1].cells[self.at]

    @property
    def is_downstream(self) -> bool:
        """It summarises a table that differs, so a few of its cells may fit a pattern by chance."""
        return bool(self.comparison.matched.paired.follows) and len(self.columns[0]) < MANY_ROWS

    def holds(self, changed: Floats) -> bool:
        """Say whether a change to all of R's column gives all of Python's."""
        ours = self.columns[0].cells
        noise = 1e-13 * np.abs(ours[np.isfinite(ours)]).max(initial=0)
        rtol = 0 if self.columns[0].kind == "time" else 1e-9
        return bool(np.allclose(ours, changed, rtol=rtol, atol=noise, equal_nan=True))


def cell_cause(comparison: TableComparison, name: str) -> Cause | None:
    """Return the first slip that accounts for all of a column's failing cells."""
    columns, at = comparison.matched.column(name), comparison.failing[name]
    difference = _Difference(comparison, name, columns, at)
    slips = [_case_or_padding] if columns[0].kind == "text" else [_shift]
    if columns[0].kind == "number":
        slips = [_halves, _divisor, _factor, _shift, _rounded]
    with np.errstate(all="ignore"):
        # A band that leaves out its end gives missing values too, so it is tried before them.
        found = cut_point(comparison, name, columns)
        for slip in (_filled, *slips):
            found = found or slip(difference)
    return found


def _filled(difference: _Difference) -> Cause | None:
    at = difference.at
    for side in (0, 1):
        gappy, full = difference.columns[side], difference.columns[1 - side]
        if not gappy.missing[at].all():
            continue
        has_value = full.equals(full.take(np.full(len(full), at[0])))
        fills_all = gappy.missing.sum() == len(at)
        what = ""
        if has_value[at].all() and (fills_all or has_value.sum() == len(at)):
            what = _fill_value(gappy, full, at)
        elif fills_all and len(at) > 2 and at[0] and full.take(at).equals(full.take(at - 1)).all():
            what = "the value of the row before"
        if what:
            return Cause(
                "missing-values",
                f"In {difference.name}, {difference.sides[1 - side]} has {what} in each differing "
                f"row, where {difference.sides[side]} has a missing value.",
                "fill missing values on both sides, or on neither. A comparison with a missing "
                "value is False in pandas, and NA in R.",
            )
    return None


def _fill_value(gappy: Column, full: Column, at: Ints) -> str:
    """Describe it without showing what could be a person's value."""
    if full.kind == "number":
        value, known = full.cells[at[0]], gappy.cells[~gappy.missing]
        if value == 0 or (len(at) > 1 and re.fullmatch(r"-?(1|9+)", show_number(value))):
            return show_number(value)
        if len(known) > 2 and np.isclose(value, known.mean(), rtol=1e-9, atol=0):
            return "the mean"
        if len(known) > 2 and len(at) > 1 and value == np.median(known):
            return "the median"
    return "one and the same value" if len(at) > 1 else ""


def _case_or_padding(difference: _Difference) -> Cause | None:
    texts = [column.take(difference.at).cells for column in difference.columns]
    changes = {
        "padding": pc.utf8_trim_whitespace,
        "case": pc.utf8_lower,
        "case and padding": folded,
    }
    for what, change in changes.items():
        ours, theirs = (change(each).fill_null("") for each in texts)
        if ours.equals(theirs):
            return Cause(
                "case-or-padding",
                f"In {difference.name}, the texts differ only in {what}.",
                "trim the text, and set its case, alike on both sides.",
            )
    return None


def _halves(difference: _Difference) -> Cause | None:
    ours, theirs = difference.numbers
    precision = precision_of(np.concatenate([each.cells for each in difference.columns]))
    if precision is None or precision.decimals is None:
        return None
    unit = 10.0**-precision.decimals
    if not np.allclose(np.abs(ours - theirs), unit, rtol=1e-6, atol=0):
        return None
    halves = (ours + theirs) / 2
    source = next(
        (
            name
            for name, column in measurements(difference.comparison, difference.name)
            if np.allclose(column.cells[difference.at], halves, rtol=1e-12, atol=0)
        ),
        None,
    )
    for side, (even, odd) in enumerate(((ours, theirs), (theirs, ours))):
        goes_up = (odd > even).all() or (np.abs(odd) > np.abs(even)).all()
        # Without the unrounded values, only many cells can show that it is no chance.
        is_shown = source or (
            len(np.unique(even)) >= 3
            and 8 <= len(even) < len(difference.columns[0])
            and not difference.is_downstream
        )
        if goes_up and is_shown and on_grid(even, 2 * unit).all():
            where = f"{source} ends in a half" if source else "the two are one last place apart"
            return Cause(
                "rounding",
                f"In each differing row of {difference.name}, {where}: {difference.sides[side]} "
                f"rounds half to even, and {difference.sides[1 - side]} rounds half up.",
                "round alike. round() goes to the even digit in both languages.",
            )
    return None


def _divisor(difference: _Difference) -> Cause | None:
    """Solve each cell's ratio for N. Only values with all their digits give a whole one."""
    ours, theirs = difference.numbers
    ratio = ours / theirs
    if not (((ratio > 0) & np.isfinite(ratio)).all() and ((ratio < 1).all() or (ratio > 1).all())):
        return None
    paired = difference.comparison.matched.paired
    sizes = [len(difference.columns[0]), *(n for x in paired.earlier.values() for n in x.count())]
    is_variance = re.search(r"(?i)var|cov|mse", f"{difference.name} {paired.name}")
    is_exact = precision_of(ours) is None or precision_of(theirs) is None
    for power in (2, 1):
        n = 1 / (1 - np.minimum(ratio, 1 / ratio) ** power)
        if not (np.abs(n - np.rint(n)) <= np.minimum(1e-8 + 1e-13 * n**2, 0.01)).all():
            continue
        n = np.rint(n)
        if (n < 2).any():
            continue
        # A mean over one more row bears the plain ratio too, and a factor of 2 is N = 2.
        is_known = np.isin(n, sizes).all() and not paired.follows
        if (power == 2 and is_exact) or (power == 1 and is_variance and (is_exact or is_known)):
            formula = "(N - 1)/N" if ratio[0] < 1 else "N/(N - 1)"
            size = f"N = {n[0]:,.0f}" if np.ptp(n) == 0 else "a whole N in each row"
            return Cause(
                "divisor",
                f"{difference.sides[0]}'s {difference.name} is {difference.sides[1]}'s times "
                f"{f'sqrt({formula})' if power == 2 else formula}, with {size}: one side divides "
                "by N, and the other by N - 1.",
                "use one divisor. numpy's var and std divide by N unless ddof=1; R's by N - 1.",
            )
    return None


def _factor(difference: _Difference) -> Cause | None:
    ours, theirs = difference.numbers
    factor = float(np.median(ours / theirs))
    if not (np.isfinite(factor) and factor):
        return None
    is_unit = np.isclose(factor, [*_UNITS, *1 / _UNITS], rtol=1e-9, atol=0).any()
    least = 3 if difference.is_downstream or not (theirs % 1).any() else 2
    is_shown = len(np.unique(theirs)) >= least or (is_unit and (ours % 1 + theirs % 1).any())
    if not (is_shown and difference.holds(difference.columns[1].cells * factor)):
        return None
    return Cause(
        "factor",
        f"{difference.sides[0]}'s {difference.name} is {difference.sides[1]}'s times "
        f"{factor:.8g}, a constant factor, in every row.",
        "use the same unit, or the same constant, on both sides.",
    )


def _shift(difference: _Difference) -> Cause | None:
    ours, theirs = difference.numbers
    shift = float(np.median(ours - theirs))
    # Counts and halves are often apart by the same amount.
    is_coarse = on_grid(theirs, 0.5).all()
    least = (MANY_ROWS if difference.is_downstream else 3) if is_coarse else 2
    if len(ours) < least or np.ptp(theirs) == 0 or not np.isfinite(shift):
        return None
    if not difference.holds(difference.columns[1].cells + shift):
        return None
    size = f"{abs(shift):.8g}"
    if (kind := difference.columns[0].kind) != "number":
        hours = abs(shift) / (3.6e9 if kind == "time" else 3600)
        size = f"{hours:.6g} h" if hours % 24 else f"{hours / 24:.0f} d"
    return Cause(
        "shift",
        f"{difference.sides[0]}'s {difference.name} is {difference.sides[1]}'s "
        f"{'plus' if shift > 0 else 'minus'} {size}, a constant shift, in every row.",
        "count from the same origin, or in the same time zone, on both sides.",
    )


def _rounded(difference: _Difference) -> Cause | None:
    for side in (0, 1):
        coarse, fine = difference.numbers[side], difference.numbers[1 - side]
        precision = precision_of(difference.columns[side].cells)
        if precision is None or not rounds_to(fine, coarse, precision).all():
            continue
        only_halves = on_grid(fine, precision.unit(coarse) / 2).all() and len(fine) < MANY_ROWS
        if is_flag(difference.columns[side].cells, precision):
            continue
        is_enough = len(fine) > 1 or len(difference.columns[0]) == 1
        if is_enough and not (only_halves or difference.is_downstream):
            return Cause(
                "rounding",
                f"{difference.sides[side]}'s {difference.name} is {difference.sides[1 - side]}'s "
                f"rounded to {precision}.",
                "round on both sides, or on neither.",
                rounding=True,
            )
    return None
