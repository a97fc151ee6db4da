"""Free the loadings that only set a factor's scale, and restore them afterwards."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..core.arrays import Floats
from .structure import COVARIANCE, LOADING, Group
from .table import Key


def without_markers(groups: Sequence[Group]) -> list[Group]:
    """Return the groups with their markers free, or nothing if there are none."""
    size = 1 + max(group.free.max(initial=-1) for group in groups)
    sharing = Counter(each.free for group in groups for each in group.parameters if each.free >= 0)
    numbers: dict[tuple[Key, int], int] = {}
    freed = []
    for group in groups:
        parameters = list(group.parameters)
        tied = {
            each.key[0] for each in parameters if each.key[1] == "=~" and sharing[each.free] > 1
        }
        for row in _markers(group):
            marker = parameters[row]
            owner = marker.key, 0 if marker.key[0] in tied else marker.group
            number = numbers.setdefault(owner, size + len(numbers))
            parameters[row] = replace(marker, fixed=None, free=number)
        freed.append(type(group)(parameters, group.variables, group.sample))
    return freed if numbers else []


def with_markers(groups: Sequence[Group], freed: Sequence[Group], estimate: Floats) -> Floats:
    """Rescale each factor of the freed model's estimate, so that its marker has its fixed value."""
    restored = np.zeros(1 + max(group.free.max(initial=-1) for group in groups))
    for group, other in zip(groups, freed, strict=True):
        values, cells = other.implied(estimate).values, group.cells
        power = np.select([cells.matrix == LOADING, cells.matrix == COVARIANCE], [-1, 1], 0)
        for row in _markers(group):
            factor, stretch = cells.column[row], values[row] / group.fixed[row]
            values *= stretch ** ((cells.row == factor) + power * (cells.column == factor))
        numbers = np.array([each.free for each in group.parameters])
        restored[numbers[numbers >= 0]] = values[numbers >= 0]
    return restored


def _markers(group: Group) -> list[int]:
    """Return the rows that alone fix a factor's scale, those of lower-order factors first."""
    rows = []
    for factor in group.variables.indicators:
        scaling = [
            row
            for row, each in enumerate(group.parameters)
            if each.fixed and each.key[0] == factor and each.key[1] in ("=~", "~~")
        ]
        if len(scaling) == 1 and group.cells.matrix[scaling[0]] == LOADING:
            rows += scaling
    return rows
