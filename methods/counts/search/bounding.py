"""Find the best models of a space by branch and bound, with the strongest affordable guarantee."""

from dataclasses import dataclass

from .enumeration import Guarantee, Outcome, enumerate_space
from .screening import Walk
from .tree import Tree

_PROBES = 24
_CERTAIN_SECONDS = 150.0
"""What may be spent on one space to avoid trusting a doubtful bound, or a local search."""


@dataclass(frozen=True)
class Plan:
    """How a space will be searched, and about how many fits that will take."""

    guarantee: Guarantee
    fits: float


def plan(tree: Tree, each: float) -> Walk[Plan]:
    """Seed a tree, and choose the strongest guarantee that is affordable at ``each`` s a fit."""
    space = tree.shortlist.space
    yield from tree.seed()
    affordable, free = _CERTAIN_SECONDS / each, space.halves == 2
    if space.size <= affordable:
        return Plan("exact", len(tree.seeded))
    fits = yield from tree.descend(trust_all=False, probes=_PROBES)
    if fits <= affordable or not (tree.multimodal or free):
        return Plan("exact", fits)
    if tree.multimodal:
        fits = yield from tree.descend(trust_all=True, probes=_PROBES)
    return Plan("local", 0) if free and fits > affordable else Plan("doubtful bounds", fits)


def bound_space(tree: Tree, plan: Plan) -> Walk[Outcome]:
    """Carry a plan out."""
    if plan.guarantee == "local":
        yield from tree.improve(max(tree.shortlist.top, 10))
    else:
        yield from tree.descend(trust_all=plan.guarantee != "exact")
    if tree.should_enumerate:
        return (yield from enumerate_space(tree.shortlist))
    guarantee = (
        "doubtful bounds" if tree.contested and plan.guarantee == "exact" else plan.guarantee
    )
    return Outcome(tree.fitted + int(tree.shortlist.space.allowed(tree.seeded).sum()), guarantee)
