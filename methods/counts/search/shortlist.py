"""The best models that a strategy has seen in one space."""

import numpy as np

from ...core.arrays import Flags, Floats, Ints
from .space import Space

SLACK = 1e-4
"""Models this close to the last place stay on the list, since screening cannot order them."""


class Shortlist:
    """The ``top`` models by each criterion, and those tied with the last of them."""

    def __init__(self, space: Space, penalties: Floats, top: int) -> None:
        self.space, self.penalties, self.top = space, penalties[:, None], top
        self.masks, self.df = np.empty((2, 0), dtype=np.int64)
        self.loglik = np.empty(0)
        self.cutoffs = np.full((len(penalties), 1), np.inf)

    def values(self, loglik: Floats, df: Ints) -> Floats:
        """Return one row for each criterion."""
        return self.penalties * df - 2 * loglik

    def in_reach(self, loglik: Floats, df: Ints) -> Flags:
        """Mark the scores that would earn a place by some criterion."""
        return np.asarray((self.values(loglik, df) <= self.cutoffs).any(axis=0))

    def offer(self, masks: Ints, loglik: Floats) -> None:
        """Take those of the masks that are models and earn a place."""
        df = self.space.df(masks)
        new = self.space.allowed(masks) & self.in_reach(loglik, df)
        masks, first = np.unique(np.concatenate([self.masks, masks[new]]), return_index=True)
        loglik = np.concatenate([self.loglik, loglik[new]])[first]
        df = np.concatenate([self.df, df[new]])[first]
        if len(masks) >= self.top:
            last = np.partition(self.values(loglik, df), self.top - 1, axis=1)[:, [self.top - 1]]
            self.cutoffs = last + SLACK + 1e-12 * np.abs(last)
        stay = self.in_reach(loglik, df)
        self.masks, self.loglik, self.df = masks[stay], loglik[stay], df[stay]

    def leaders(self, count: int) -> Ints:
        """Return the best few masks by each criterion."""
        order = np.argsort(self.values(self.loglik, self.df), axis=1, kind="stable")
        return np.unique(self.masks[order[:, :count]])
