"""Run a strategy on all the spaces of a search, or refuse if it would not finish."""

from collections.abc import Mapping, Sequence
from typing import NoReturn

import numpy as np

from ...core.errors import InputError
from ...core.likelihood.problem import COUNT
from ...core.parallel import worker_count
from .bounding import Plan, bound_space, plan
from .enumeration import Outcome, enumerate_space
from .screening import Screen, Walk
from .shortlist import Shortlist
from .space import Component, Group, Space
from .tree import Tree

MOST_TERMS = 40
MOST_FREE_TERMS = 31
"""Both parts' masks must fit one integer."""


def fits_to_enumerate(spaces: Sequence[Space]) -> dict[Component, int]:
    """Return how many fits enumeration takes, for each likelihood."""
    return {component: space.size for space in spaces for component in space.components}


def refuse_if_hopeless(
    screen: Screen, groups: Sequence[Group], strategy: str, max_hours: float
) -> None:
    """Refuse, before any fit, a search that its size alone rules out."""
    spaces = [space for group in groups for space in group.spaces]
    terms = len(screen.candidates.order)
    most = MOST_FREE_TERMS if any(space.halves == 2 for space in spaces) else MOST_TERMS
    if terms > most:
        size = sum(2.0 ** min(terms * (1 + (g.zero_part == "free")), 1000) for g in groups)
        raise InputError(
            f"{terms} candidate terms give up to {size:.2g} models, but a search can take {most} "
            "terms. Name the certain ones in keep, or leave some out of the formula."
        )
    fits = fits_to_enumerate(spaces)
    if strategy == "enumerate":
        seconds = sum(count * screen.seconds(c, apart=False) for c, count in fits.items())
        # Masks that lack a margin are skipped, but even that takes time.
        seconds += sum(2.0**space.bits for space in spaces) * 3e-8
        advice = 'Use strategy = "bound", name the certain terms in keep, or leave some out'
    else:
        seeding = min(2**terms, 20 * terms)
        seconds = sum(seeding * screen.seconds(component, apart=True) for component in fits)
        advice = "Use fewer rows, types or terms"
    if seconds > _allowed(screen, max_hours):
        _refuse(screen, groups, seconds, advice)


def enumerate_all(screen: Screen, shortlists: Mapping[Space, Shortlist]) -> dict[Space, Outcome]:
    """Fit every model."""
    return screen.run({space: enumerate_space(each) for space, each in shortlists.items()})


def bound_all(
    screen: Screen, groups: Sequence[Group], shortlists: Mapping[Space, Shortlist], max_hours: float
) -> dict[Space, Outcome]:
    """Search by branch and bound, once a few probes have shown that it will finish."""

    def each(space: Space, apart: bool) -> float:
        return sum(screen.seconds(component, apart=apart) for component in space.components)

    trees = {
        space: Tree(shortlist, space.size * each(space, False), uninflated(screen, space))
        for space, shortlist in shortlists.items()
        if space.components[0] not in screen.in_full
    }
    plans: dict[Space, Plan] = {}
    # The quick spaces are probed first, since they alone can show that a search is hopeless.
    for slow in (False, True):
        batch = {space: tree for space, tree in trees.items() if space.may_be_multimodal == slow}
        plans |= screen.run({space: plan(tree, each(space, True)) for space, tree in batch.items()})
        least = min((chosen.fits for chosen in plans.values()), default=0.0)
        fits = {space: plans[space].fits if space in plans else least for space in trees}
        seconds = sum(count * each(space, True) for space, count in fits.items())
        if seconds > _allowed(screen, max_hours):
            advice = "Name the certain terms in keep, leave some out, rank by bic, or lower top"
            _refuse(screen, groups, seconds, advice)
    walks: dict[Space, Walk[Outcome]] = {
        space: bound_space(trees[space], plans[space])
        if space in trees
        else enumerate_space(shortlist)
        for space, shortlist in shortlists.items()
    }
    return screen.run(walks)


def uninflated(screen: Screen, space: Space) -> float:
    """Return the largest model's log-likelihood without a zero part that has terms."""
    if not space.may_be_multimodal:
        return -np.inf
    plain = Space(space.candidates, (Component(COUNT, space.components[0].dist),))
    return float(screen.score({plain: np.array([(1 << plain.bits) - 1])})[plain][0][0])


def _allowed(screen: Screen, max_hours: float) -> float:
    return 3600 * max_hours * worker_count(screen.jobs)


def _refuse(screen: Screen, groups: Sequence[Group], seconds: float, advice: str) -> NoReturn:
    hours = float(f"{seconds / worker_count(screen.jobs) / 3600:.2g}")
    raise InputError(
        f"the search of {sum(group.size for group in groups):,} models "
        f"({len(screen.candidates.order)} candidate terms, {len(screen.data.y):,} rows) is too "
        f"large: it would take about {hours:,.15g} hours. {advice}; or raise max_hours."
    )
