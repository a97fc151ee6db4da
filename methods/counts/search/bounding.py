"""Find the best models of a space by branch and bound.

No model has a higher likelihood than one that contains it. The terms are decided one at a time,
most important first. A branch holds the models that agree with its decisions so far. None of them
beats the likelihood of the largest, or has fewer parameters than the terms already decided in, so
a branch is dropped as soon as those two together miss the shortlist.
"""

from dataclasses import dataclass, field

import numpy as np

from ...core.arrays import Flags, Floats, Ints
from ...core.errors import InputError
from ..starts import convincing_gain
from .enumeration import Guarantee, Outcome, enumerate_space
from .screening import Scores, Walk
from .shortlist import Shortlist

MOST_BRANCHES = 4_000_000
_MAXIMUM_MARGIN = 0.5
"""Added to a zero-inflated model's bound, in case a subset has a slightly better second maximum."""
_PROBES = 24
_CERTAIN_SECONDS = 150.0
"""What may be spent on one space to avoid trusting a doubtful bound, or a local search."""
_NEAR = 10.0
_ENUMERATE_IF_MULTIMODAL, _ENUMERATE_IF_CONTESTED = 1.0, 16.0
"""In seconds, as guessed for ordinary fits. The second covers 18 terms at 500 rows."""


@dataclass(eq=False)
class Tree:
    """The search of one space."""

    shortlist: Shortlist
    uninflated: float = -np.inf
    """For a zero part with terms: the largest model's log-likelihood without that part."""
    order: list[int] = field(default_factory=list)
    """The bits, in the order in which they are decided."""
    root: tuple[float, bool] = (np.inf, False)
    seeded: Ints = field(default_factory=lambda: np.empty(0, dtype=np.int64))
    fitted: int = 0
    best_doubtful: Floats | float = np.inf
    """By each criterion, the best of the fits that diverged or beat a model containing theirs."""

    @property
    def multimodal(self) -> bool:
        """Whether any fit has been doubtful."""
        return bool(np.isfinite(self.best_doubtful).any())

    @property
    def weakly_inflated(self) -> bool:
        """Whether inflation gains so little that a hyperplane could beat it in any model."""
        columns = len(self.shortlist.space.candidates.column_bits)
        return self.root[0] - self.uninflated < 2 * convincing_gain(columns)

    @property
    def contested(self) -> bool:
        """Whether doubtful fits come near the shortlist, so that others may be on it unseen."""
        return bool((self.best_doubtful < self.shortlist.cutoffs[:, 0] + _NEAR).any())

    def seed(self) -> Walk[None]:
        """Order the terms, and fill the shortlist with good models, so that bounds bite at once."""
        space = self.shortlist.space
        whole, bits = (1 << space.bits) - 1, 1 << np.arange(space.bits)
        loglik, sound = yield from self._visit(np.append(whole ^ bits, whole))
        self.root = float(loglik[-1]), bool(sound[-1])
        self.order = _margins_last(self, bits[np.argsort(loglik[:-1].round(4), kind="stable")])
        values = self.shortlist.values(loglik, space.df(np.append(whole ^ bits, whole)))
        worthwhile = (values[:, :-1] > values[:, -1:]) @ bits
        yield from self._visit(np.unique(np.append(worthwhile, 0)))
        yield from self.improve(max(3, self.shortlist.top // 3))

    def improve(self, width: int) -> Walk[None]:
        """Try every one-term change to the leading models, until the leaders stay the same."""
        space = self.shortlist.space
        while True:
            near = np.unique(self.shortlist.leaders(width)[:, None] ^ (1 << np.arange(space.bits)))
            near = near[space.allowed(near) & ~np.isin(near, self.seeded)]
            if not len(near):
                return
            yield from self._visit(near)

    def descend(self, *, trust_all: bool, probes: int | None = None) -> Walk[float]:
        """Visit every branch that cannot be dropped, and return the number of fits.

        With ``probes``, only so many branches are followed at each level, each standing for those
        left out, which estimates that number (Knuth, 1975).
        """
        shortlist, space = self.shortlist, self.shortlist.space
        margin = _MAXIMUM_MARGIN if space.may_be_multimodal else 0.0
        masks, decided = np.array([(1 << space.bits) - 1]), 0
        bounds = np.array([self.root[0] + margin if self.root[1] or trust_all else np.inf])
        fits, weight, rng = 0.0, 1.0, np.random.default_rng(0)
        for bit in self.order:
            alive = np.flatnonzero(shortlist.in_reach(bounds, space.df(masks & decided)))
            if probes and len(alive) > probes:
                weight *= len(alive) / probes
                alive = rng.choice(alive, probes, replace=False)
            if len(alive) > MOST_BRANCHES:
                raise InputError(
                    f"the search has more than {MOST_BRANCHES:,} open branches. Name the certain "
                    "terms in keep, leave some out, or rank by bic alone."
                )
            masks, bounds = masks[alive], bounds[alive]
            droppable = space.allowed(masks ^ bit)
            children, above = masks[droppable] ^ bit, bounds[droppable]
            loglik, sound = yield children
            beats_parent = loglik > above - margin + 1e-3 + 1e-12 * np.abs(loglik)
            self._record(children, loglik, ~sound | beats_parent)
            fits += weight * len(children)
            self.fitted += 0 if probes else int((~np.isin(children, self.seeded)).sum())
            own = np.where(sound | trust_all, loglik + margin, np.maximum(above, loglik + margin))
            masks, bounds = np.concatenate([masks, children]), np.concatenate([bounds, own])
            decided |= bit
        return fits

    def project(self, *, trust_all: bool) -> Walk[float]:
        """Estimate how many fits ``descend`` would take."""
        return self.descend(trust_all=trust_all, probes=_PROBES)

    def _visit(self, masks: Ints) -> Walk[Scores]:
        loglik, sound = yield masks
        self._record(masks, loglik, ~sound)
        self.seeded = np.union1d(self.seeded, masks)
        return loglik, sound

    def _record(self, masks: Ints, loglik: Floats, doubtful: Flags) -> None:
        shortlist = self.shortlist
        shortlist.offer(masks, loglik)
        if doubtful.any():
            values = shortlist.values(loglik[doubtful], shortlist.space.df(masks[doubtful]))
            self.best_doubtful = np.minimum(self.best_doubtful, values.min(axis=1))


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
    fits = yield from tree.project(trust_all=False)
    if fits <= affordable or not (tree.multimodal or free):
        return Plan("exact", fits)
    if tree.multimodal:
        fits = yield from tree.project(trust_all=True)
    return Plan("local", 0) if free and fits > affordable else Plan("doubtful bounds", fits)


def bound_space(tree: Tree, plan: Plan, all_seconds: float) -> Walk[Outcome]:
    """Carry a plan out. Enumeration would take ``all_seconds``."""
    space = tree.shortlist.space

    def should_enumerate() -> bool:
        # Where likelihoods have several maxima, even a bound that looks sound may not be.
        limit = _ENUMERATE_IF_CONTESTED if tree.contested else _ENUMERATE_IF_MULTIMODAL
        return (tree.multimodal or tree.weakly_inflated) and all_seconds < limit

    if plan.guarantee == "local":
        yield from tree.improve(max(tree.shortlist.top, 10))
    elif not should_enumerate():
        yield from tree.descend(trust_all=plan.guarantee != "exact")
    if should_enumerate():
        return (yield from enumerate_space(tree.shortlist))
    guarantee = (
        "doubtful bounds" if tree.contested and plan.guarantee == "exact" else plan.guarantee
    )
    return Outcome(tree.fitted + int(space.allowed(tree.seeded).sum()), guarantee)


def _margins_last(tree: Tree, bits: Ints) -> list[int]:
    """Keep this order, but decide each interaction before its margins, so that both can go."""
    space, waiting, order = tree.shortlist.space, bits.tolist(), []
    left = sum(waiting)
    while waiting:
        bit = waiting.pop(int(space.allowed(left ^ np.array(waiting)).argmax()))
        order.append(bit)
        left ^= bit
    return order
