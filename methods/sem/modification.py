"""Modification indices: the score test for each parameter that the model fixes or leaves out."""

from itertools import combinations, permutations, product

import numpy as np
import pandas as pd

from .estimate import Solution
from .incomplete import IncompleteSample
from .structure import Cells, Group
from .table import Key, Parameter, Variables

# With less than this proportion of its information left, a parameter is not identified.
_IDENTIFIED = 1e-7
_AT_ONCE = 800
# lavaan is seen to leave out a parameter with less information for each row, in the data's units.
_LISTED_INFORMATION = np.finfo(float).eps ** (1 / 3)


def modification_indices(solution: Solution) -> pd.DataFrame:
    """Return each parameter's ``mi`` and ``epc``, and whether ``modindices`` has it ``listed``."""
    rows = {}
    least = _LISTED_INFORMATION * sum(group.sample.n for group in solution.groups)
    related = _in_regressions(solution.groups[0].variables)
    for number, (group, implied) in enumerate(zip(solution.groups, solution.implied, strict=True)):
        keys, free = _candidates(group) if solution.converged else [], len(group.free)
        named = {each.key for each in group.parameters}
        # Through the inverse itself, what is left of the information would lose most of its digits.
        axes, variances = solution.expected.axes[group.free], solution.expected.variances
        for first in range(0, len(keys), _AT_ONCE):
            some = keys[first : first + _AT_ONCE]
            cells = group.free_cells.beside(Cells.of(some, group.variables))
            _, score, information = group.derivatives(implied, cells, observed=False)
            score, own = score[free:], np.diag(information)[free:]
            left = own - (information[free:, :free] @ axes) ** 2 @ variances
            for i in np.flatnonzero(left > _IDENTIFIED * own):
                change, (_, op, rhs) = score[i] / left[i], some[i]
                # A variable in a regression is given no new loading, but its fixed ones are tested.
                listed = left[i] >= least and (op != "=~" or rhs not in related or some[i] in named)
                rows[Parameter(some[i], number).name] = score[i] * change, change, listed
    table = pd.DataFrame(list(rows.values()), list(rows), ["mi", "epc", "listed"], dtype=float)
    return table.astype({"listed": bool})


def _in_regressions(variables: Variables) -> list[str]:
    pairs = variables.predictors.items()
    return list(dict.fromkeys(name for outcome, names in pairs for name in (outcome, *names)))


def _candidates(group: Group) -> list[Key]:
    """Return those that lavaan considers, but none that would model a given variable."""
    variables, related = group.variables, _in_regressions(group.variables)
    measured = {name for names in variables.indicators.values() for name in names}
    indicators = [x for x in variables.observed if x in measured or x not in related]
    modelled = [x for x in variables.observed if x in measured or x in related]
    keys: list[Key] = [each.key for each in group.parameters]
    keys += [(factor, "=~", name) for factor, name in product(variables.latent, indicators)]
    for names in [x for x in modelled if x not in variables.exogenous], variables.latent:
        keys += [(one, "~~", other) for one, other in combinations(names, 2)]
    keys += [
        (one, "~", other)
        for one, other in permutations(related, 2)
        if not (one in indicators and other in variables.latent)
        and one not in variables.indicators.get(other, ())
    ]
    left_out = {each.key for each in group.parameters if each.fixed is None}
    left_out.update(key for key in keys if variables.is_derived(key) or variables.is_given(key))
    if isinstance(group.sample, IncompleteSample):
        # Of a pair that no row observes, the information is only rounding error.
        names, apart = variables.observed, np.argwhere(group.sample.together == 0)
        left_out.update((names[i], "~~", names[j]) for i, j in apart)
    return [key for key in dict.fromkeys(keys) if key not in left_out]
