"""Compare a quantity on the labels that it shares with another version of its method."""

from typing import NamedTuple

import numpy as np

from ...methods.core.arrays import Flags
from ..base.values import Value, axes
from ..catalogue.declaration import Quantity
from ..sides.answer import Answer


class Overlap(NamedTuple):
    """Both sides' values and R's undetermined cells, and the labels that were cut from them."""

    python: Value
    r: Value
    undetermined: Flags | None
    unchecked: list[str]


def overlap(quantity: Quantity, ours: Value, answer: Answer, native: bool) -> Overlap:
    """Cut the labels that a new version can have added or removed.

    Other code does not change with rparity, so a label of its own is still a difference. So is
    another number of rows or of unnamed cells.
    """
    name = quantity.name
    theirs, undetermined, unchecked = answer.values[name], answer.undetermined_cells(name), []
    count = len(axes(theirs))
    for position in range(count if len(axes(ours)) == count else 0):
        own, other = axes(ours)[position], axes(theirs)[position]
        free = native or (quantity.separable and position == count - 1)
        counted = position in answer.unnamed_axes.get(name, ()) or (
            quantity.row_level and position == 0
        )
        shared = other.isin(own)
        if not free or counted or (len(own) and len(other) and not shared.any()):
            continue
        unchecked += [f"{name}[{x}]" for x in own.symmetric_difference(other, sort=False)]
        kept = np.flatnonzero(shared)
        ours, theirs = (
            ours.take(own.get_indexer(other[kept]), position),
            theirs.take(kept, position),
        )
        undetermined = None if undetermined is None else undetermined.take(kept, position)
    return Overlap(ours, theirs, undetermined, unchecked)
