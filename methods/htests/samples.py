"""The one or two samples of a test, from a formula or from columns."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from ..core.errors import InputError, quoted
from ..core.formula import model_frame
from ..core.outcome import single_response
from ..core.rtypes.columns import as_factor, numeric_columns


@dataclass(frozen=True, eq=False)
class Samples:
    """Values with none missing. Paired samples have the same rows."""

    values: tuple[Floats, ...]
    labels: tuple[str, ...]
    paired: bool
    subject: str
    """What is tested, as in "weight by diet"."""
    notes: tuple[str, ...] = ()

    @property
    def independent(self) -> bool:
        """Whether there are two samples that are not paired."""
        return len(self.values) == 2 and not self.paired

    @property
    def n(self) -> int:
        """The number of values, or of pairs."""
        return sum(map(len, self.values)) // (1 + self.paired)

    def differences(self) -> Floats:
        """Return the first less the second of each pair, or the only sample."""
        return self.values[0] - self.values[1] if self.paired else self.values[0]


def read_samples(
    data: pd.DataFrame,
    formula: str | None,
    x: str | None,
    y: str | None,
    paired: bool,
    subset: str | None = None,
) -> Samples:
    """Split a response by a group, or take one or two columns.

    Args:
        formula: ``y ~ group`` compares the first of two levels with the second, and ``y ~ 1`` tests
            one sample.
        x, y: In place of a formula, the columns of one sample, or of the first and second.
        paired: ``x`` and ``y`` are pairs. Incomplete pairs are dropped.
    """
    if formula is not None and x is None and y is None:
        if paired:
            raise InputError(
                "a formula does not say which rows are pairs. Put the two measurements in two "
                "columns, and name them with x and y."
            )
        return _by_group(formula, data, subset)
    if formula is not None or x is None:
        raise InputError('give either a formula, such as "y ~ group", or a column x (and y).')
    if subset is not None:
        raise InputError(
            'subset goes with a formula, such as "x ~ 1": with x and y, R ignores it. For pairs, '
            "choose the rows beforehand.",
            option="subset",
        )
    if paired and y is None:
        raise InputError("a paired test needs a second column: give y.")
    names = (x,) if y is None else (x, y)
    table = numeric_columns(data, names).to_numpy()
    present = ~np.isnan(table)
    if paired:
        present &= present.all(axis=1, keepdims=True)
    values = tuple(table[present[:, j], j] for j in range(len(names)))
    for name, each in zip(names, values, strict=True):
        if not len(each):
            raise InputError(f"{name!r} has no {'complete pairs' if paired else 'values'} to test.")
    lost = int((~present).sum()) // (1 + paired)
    note = f"Dropped {lost:,} {'incomplete pairs' if paired else 'missing values'}."
    return Samples(values, names, paired, " and ".join(names), (note,) if lost else ())


def check_mu(mu: float) -> None:
    """Refuse a null value that is not finite."""
    if not math.isfinite(mu):
        raise InputError(f"option 'mu' is {mu}, but must be a finite number.")


def _by_group(formula: str, data: pd.DataFrame, subset: str | None) -> Samples:
    frame = model_frame(formula, data, subset=subset)
    if frame.response is not None and str(frame.response_label).startswith("Pair("):
        if subset is not None or len(frame.variables) > 1:
            raise InputError(
                'write pairs as "Pair(x, y) ~ 1", and choose their rows beforehand: under a '
                "subset, R tests both columns as one sample."
            )
        pair = tuple(frame.response.to_numpy().T)
        return Samples(pair, ("x", "y"), True, str(frame.response_label), frame.notes)
    response, (name, *others) = single_response(frame), frame.variables
    if len(others) > 1 or len(frame.design.terms) != len(others):
        raise InputError(f'{formula!r} must name one grouping variable, as "y ~ group" does.')
    values = numeric_columns(response.to_frame(name)).to_numpy()[:, 0]
    if not others:
        return Samples((values,), (name,), False, name, frame.notes)
    group = frame.variables[others[0]]
    if not isinstance(group, pd.Series):
        raise InputError(f"{others[0]} has several columns, so it cannot name the groups.")
    factor = as_factor(group).array
    levels = tuple(factor.categories)
    if len(levels) != 2:
        raise InputError(
            f"{others[0]!r} has {len(levels)} group{'s' * (len(levels) > 1)} among the complete "
            f"rows ({quoted(levels)}), but the test compares exactly two."
        )
    groups = values[factor.codes == 0], values[factor.codes == 1]
    return Samples(groups, levels, False, f"{name} by {others[0]}", frame.notes)
