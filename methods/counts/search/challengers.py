"""Find the zero-inflated models that win only at a maximum which screening did not reach.

Which hyperplane a fit runs to depends on every detail of its start, so nothing cheaper can stand
in for ``zeroinfl``'s own fit. Each model that such a maximum could make first gets that fit.
"""

from dataclasses import replace

import numpy as np

from ..starts import convincing_gain
from .enumeration import Outcome
from .progress import unseen
from .screening import Screen
from .shortlist import Shortlist
from .space import Group, Spec
from .strategies import uninflated

_LIFT_PER_COLUMN = 2.5
"""What a full fit may gain on screening, for each column of the zero part. The most seen is 2.1."""
_SECONDS = 3.0
"""What may be spent on one space, as guessed for ordinary fits. The nearest models come first."""


def challengers(
    screen: Screen, group: Group, shortlist: Shortlist, outcome: Outcome
) -> dict[Spec, float]:
    """Return the models that a full fit lifts into the ranking, with their screened likelihoods."""
    space = shortlist.space
    if outcome.scores is None or space.components[0] in screen.in_full:
        return {}
    masks, screened = outcome.scores
    lead = (screened[-1] - uninflated(replace(screen, advance=unseen), space)) / screen.unit
    # No hyperplane competes with inflation that gains much more than fitting noise can.
    weakness = min(2.5 - 2 * lead / convincing_gain(len(space.candidates.column_bits)), 1.0)
    if weakness <= 0:
        return {}
    columns, df = space.candidates.rank(space.split(masks)[1]), space.df(masks)
    reach = 2 * _LIFT_PER_COLUMN * weakness * screen.unit * columns
    values = shortlist.values(screened, df)
    winning = values.min(axis=1)
    shortfall = (values - winning[:, None]).min(axis=0) / reach
    affordable = int(_SECONDS / (3e-4 + 2 * screen.seconds(space.components[0], apart=True)))

    found = {}
    for k in np.argsort(shortfall, kind="stable")[: min((shortfall < 1).sum(), affordable)]:
        if (values[:, k] - reach[k] < winning).any():
            spec = group.spec(int(masks[k]))
            loglik = np.array([screen.full_loglik(spec)])
            winning = np.minimum(winning, shortlist.values(loglik, df[[k]])[:, 0])
            if shortlist.in_reach(loglik, df[[k]])[0]:
                found[spec] = float(screened[k])
    return found
