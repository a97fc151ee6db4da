"""Modification indices: the score test for each parameter that the model fixes or leaves out."""

from itertools import combinations, product

import numpy as np
import pandas as pd

from .estimate import Solution
from .incomplete import IncompleteSample
from .structure import Cells, Group
from .table import Key, Parameter

# With less than this proportion of its information left, a parameter is not identified.
_IDENTIFIED = 1e-7
_AT_ONCE = 800
# lavaan is seen to leave out a parameter with less information for each row, in the data's units.
LISTED_INFORMATION = np.finfo(float).eps ** (1 / 3)


def modification_indices(solution: Solution) -> pd.DataFrame:
    """Return each parameter's ``mi`` and ``epc``, and the ``information`` that is left for it."""
    rows = {}
    for number, (group, implied) in enumerate(zip(solution.groups, solution.implied, strict=True)):
        keys, free = _candidates(group) if solution.converged else [], len(group.free)
        # Through the inverse itself, what is left of the information would lose most of its digits.
        axes, variances = solution.expected.axes[group.free], solution.expected.variances
        for first in range(0, len(keys), _AT_ONCE):
            some = keys[first : first + _AT_ONCE]
            added = implied.directions(Cells.of(some, group.variables))
            both = implied.directions(group.free_cells).beside(added)
            information = group.sample.information(implied.moments, both, observed=False)
            own, crossed = np.diag(information)[free:], information[free:, :free]
            left = own - (crossed @ axes) ** 2 @ variances
            score = group.sample.slopes(implied.moments).along(added)
            for i in np.flatnonzero(left > _IDENTIFIED * own):
                change = score[i] / left[i]
                rows[Parameter(some[i], number).name] = score[i] * change, change, left[i]
    return pd.DataFrame(list(rows.values()), list(rows), ["mi", "epc", "information"], dtype=float)


def _candidates(group: Group) -> list[Key]:
    variables = group.variables
    measured = {name for names in variables.indicators.values() for name in names}
    indicators = [name for name in variables.observed if name in measured]
    keys: list[Key] = [each.key for each in group.parameters]
    keys += [(factor, "=~", name) for factor, name in product(variables.latent, indicators)]
    for names in variables.observed, variables.latent:
        keys += [(one, "~~", other) for one, other in combinations(names, 2)]
    left_out = {each.key for each in group.parameters if each.free >= 0}
    if isinstance(group.sample, IncompleteSample):
        # Of a pair that no row observes, the information is only rounding error.
        names, apart = variables.observed, np.argwhere(group.sample.together == 0)
        left_out.update((names[i], "~~", names[j]) for i, j in apart)
    return [key for key in dict.fromkeys(keys) if key not in left_out]
