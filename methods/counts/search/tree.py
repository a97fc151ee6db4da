"""The tree of a space's models, for branch and bound (Furnival and Wilson, 1974).

No model has a higher likelihood than one that contains it. The terms are decided one at a time,
most important first. A branch holds the models that agree with its decisions so far. None of them
beats the likelihood of the largest, or has fewer parameters than the terms already decided in, so
a branch is dropped as soon as those two together miss the shortlist. Each child of a branch leaves
out one undecided term and keeps those before it, and is fitted from its parent's estimates.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...core.arrays import Flags, Floats, Ints
from ..starts import convincing_gain
from .screening import Children, Fits, Scores, Walk
from .shortlist import Shortlist

_MAXIMUM_MARGIN = 0.5
"""Added to a zero-inflated model's bound, in case a subset has a slightly better second maximum."""
_ERROR = 0.1
"""Added to every child's log-likelihood, so that its fit can stop early. It costs 5% more fits."""
_TOLERANCE, _TOLERANCE_WITH_MARGIN = _ERROR / 250, _ERROR / 10
_MANY_CHILDREN = 10
"""A branch with so many is fitted from scratch again, in case a second maximum has overtaken."""
_FEW_CHILDREN, _MOST_SKIPPED = 2, 2
"""Which fits may be skipped, and how many in a row. That saves a fifth; more saves no more."""
_ROUND_CELLS = 1 << 19
"""How many estimates the parents of one round may hold, which limits memory."""
_NEAR = 10.0
_ENUMERATE_IF_MULTIMODAL, _ENUMERATE_IF_CONTESTED = 1.0, 16.0
"""In seconds, as guessed for ordinary fits. The second covers 18 terms at 500 rows.

A few in a hundred samples of simulated caries are contested, and that enumeration takes half a
minute. In each of three, it ranked hyperplanes that bounding had missed, so it is not wasted.
"""


class Branches(NamedTuple):
    """Open branches of a tree."""

    masks: Ints
    """The largest model of each."""
    levels: Ints
    """How many terms are decided."""
    bounds: Floats
    weights: Floats
    """How many branches each stands for, when only some are probed."""
    estimates: Floats
    """By branch and component. NaN where there are none to start from."""

    def take(self, which: Ints | Flags | slice) -> Branches:
        return Branches._make(values[which] for values in self)


@dataclass(eq=False)
class Tree:
    """The search of one space."""

    shortlist: Shortlist
    all_seconds: float
    """About what enumeration would take."""
    uninflated: float = -np.inf
    """For a zero part with terms: the largest model's log-likelihood without that part."""
    order: Ints = field(default_factory=lambda: np.empty(0, dtype=np.int64))
    """The bits, in the order in which they are decided."""
    losses: Floats = field(default_factory=lambda: np.empty(0))
    """In that order, the log-likelihood that the largest model loses without each."""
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

    @property
    def should_enumerate(self) -> bool:
        """Where likelihoods have several maxima, even a bound that looks sound may not be."""
        limit = _ENUMERATE_IF_CONTESTED if self.contested else _ENUMERATE_IF_MULTIMODAL
        return (self.multimodal or self.weakly_inflated) and self.all_seconds < limit

    def seed(self) -> Walk[None]:
        """Order the terms, and fill the shortlist with good models, so that bounds bite at once."""
        space = self.shortlist.space
        whole, bits = (1 << space.bits) - 1, 1 << np.arange(space.bits)
        masks = np.append(whole ^ bits, whole)
        (loglik, sound), df = (yield from self._visit(masks)), space.df(masks)
        self.root = float(loglik[-1]), bool(sound[-1])
        # A term that is kept raises the penalty, so wide ones go sooner. That saves a tenth.
        priority = (loglik + df / 2)[:-1].round(4)
        self.order = self._margins_last(bits[np.argsort(priority, kind="stable")])
        self.losses = loglik[-1] - loglik[np.searchsorted(bits, self.order)]
        values = self.shortlist.values(loglik, df)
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

        With ``probes``, only about so many branches of each generation are followed, each standing
        for some that are left out, which estimates that number (Knuth, 1975).
        """
        space, margin = self.shortlist.space, self._margin
        size = 2 * len(space.candidates.column_bits) + 1
        bound = self.root[0] + margin if self.root[1] or trust_all else np.inf
        root = (1 << space.bits) - 1, 0, bound, 1.0, np.full((len(space.components), size), np.nan)
        stack = [Branches._make(np.array([value]) for value in root)]
        fits, rng, most = 0.0, np.random.default_rng(0), _ROUND_CELLS // size
        while stack and (probes or not self.should_enumerate):
            parents = stack.pop()
            if len(parents.masks) > most:
                stack += [parents.take(slice(most, None)), parents.take(slice(most))]
                continue
            parent, masks, levels = self._children(parents)
            counts = np.bincount(parent, minlength=len(parents.masks))
            if probes:
                # A branch about doubles with each child, and the large ones matter most.
                sizes = parents.weights * 2.0 ** np.minimum(counts, space.bits)
                chances = np.minimum(probes * sizes / sizes.sum(), 1.0)
                picked = (rng.random(len(chances)) < chances)[parent]
                parent, masks, levels = parent[picked], masks[picked], levels[picked]
                parents.weights[:] /= chances
            elif space.may_be_multimodal:
                parents.estimates[counts >= _MANY_CHILDREN] = np.nan
            if not len(masks):
                continue
            parents = parents.take(parent)
            loglik, sound, estimates = yield from self._fit_children(masks, parents)
            fits += parents.weights.sum()
            self.fitted += 0 if probes else int((~np.isin(masks, self.seeded)).sum())
            own = loglik + margin
            bounds = np.where(sound | trust_all, own, np.maximum(parents.bounds, own))
            alive = self.shortlist.in_reach(bounds, self._least_df(masks, levels))
            stack.append(Branches(masks, levels, bounds, parents.weights, estimates).take(alive))
        return fits

    @property
    def _margin(self) -> float:
        return _MAXIMUM_MARGIN if self.shortlist.space.may_be_multimodal else 0.0

    def _least_df(self, masks: Ints, levels: Ints) -> Ints:
        return self.shortlist.space.df(masks & np.append(0, self.order.cumsum())[levels])

    def _children(self, parents: Branches) -> tuple[Ints, Ints, Ints]:
        """Return the branches to fit next: each one's parent, in order, its mask and its level.

        Where a child's fit seems unlikely to rule out any of its own children, they take its place.
        They have the parent's bound, so a wrong guess costs only time.
        """
        space, in_reach = self.shortlist.space, self.shortlist.in_reach
        # Where a doubt would have the space enumerated, each fit is a chance to raise one.
        wary = space.may_be_multimodal and self.all_seconds < _ENUMERATE_IF_CONTESTED
        parent, found = np.arange(len(parents.masks)), []
        masks, levels, guesses = parents.masks, parents.levels, parents.bounds
        for skipped in range(1 if wary else 1 + _MOST_SKIPPED):
            k, level = np.nonzero(levels[:, None] <= np.arange(space.bits))
            children, df = masks[k] ^ self.order[level], self._least_df(masks[k], level)
            alive = in_reach(parents.bounds[parent[k]], df) & space.allowed(children)
            if skipped:
                needed = in_reach(parents.bounds[parent], space.df(masks))
                needed |= np.bincount(k[alive], minlength=len(masks)) > _FEW_CHILDREN
                needed[k[alive & ~in_reach(guesses[k], df)]] = True
                found.append((parent[needed], masks[needed], levels[needed]))
                alive &= ~needed[k]
            k, level = k[alive], level[alive]
            parent, masks, levels = parent[k], children[alive], level + 1
            guesses = guesses[k] - self.losses[level]
        found.append((parent, masks, levels))
        parent, masks, levels = map(np.concatenate, zip(*found, strict=True))
        together = np.argsort(parent, kind="stable")
        return parent[together], masks[together], levels[together]

    def _fit_children(self, masks: Ints, parents: Branches) -> Walk[Fits]:
        """Return upper limits for some children. Any that may earn a place gets its own value."""
        space, margin = self.shortlist.space, self._margin
        above = parents.bounds - margin
        limit = _ENUMERATE_IF_CONTESTED if self.multimodal else _ENUMERATE_IF_MULTIMODAL
        if space.may_be_multimodal and self.all_seconds < limit:
            # The next doubt may have this space enumerated, and a parent's estimates raise fewer.
            return *(yield from self._record(masks, above)), parents.estimates
        tolerance = _TOLERANCE_WITH_MARGIN if margin else _TOLERANCE
        children = Children(masks, parents.masks, parents.estimates, tolerance)
        loglik, sound, estimates = yield children
        self._note_doubts(masks, loglik, sound, above)
        estimates[~sound] = np.nan
        loglik += _ERROR
        near = self.shortlist.in_reach(loglik + margin, space.df(masks))
        if near.any():
            own, settled = yield from self._record(masks[near], above[near])
            loglik[near], sound[near] = np.maximum(own, loglik[near]), settled & sound[near]
        return loglik, sound, estimates

    def _visit(self, masks: Ints) -> Walk[Scores]:
        self.seeded = np.union1d(self.seeded, masks)
        return self._record(masks, np.inf)

    def _record(self, masks: Ints, above: Floats | float) -> Walk[Scores]:
        loglik, sound = yield masks
        self.shortlist.offer(masks, loglik)
        self._note_doubts(masks, loglik, sound, above)
        return loglik, sound

    def _note_doubts(
        self, masks: Ints, loglik: Floats, sound: Flags, above: Floats | float
    ) -> None:
        doubtful = ~sound | (loglik > above + 1e-3 + 1e-12 * np.abs(loglik))
        if doubtful.any():
            df = self.shortlist.space.df(masks[doubtful])
            values = self.shortlist.values(loglik[doubtful], df)
            self.best_doubtful = np.minimum(self.best_doubtful, values.min(axis=1))

    def _margins_last(self, bits: Ints) -> Ints:
        """Keep this order, but decide each interaction before its margins, so that both can go."""
        space, waiting, order = self.shortlist.space, bits.tolist(), []
        left = sum(waiting)
        while waiting:
            bit = waiting.pop(int(space.allowed(left ^ np.array(waiting)).argmax()))
            order.append(bit)
            left ^= bit
        return np.array(order, dtype=np.int64)
