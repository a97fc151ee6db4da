"""Fit every model of a space."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...core.arrays import Floats, Ints
from .screening import Walk
from .shortlist import Shortlist

Guarantee = Literal["exact", "doubtful bounds", "local"]
"""Where a likelihood may have several maxima, "exact" holds only for the ordinary ones."""

_ROUND = 1 << 16


@dataclass(frozen=True, eq=False)
class Outcome:
    """How a space was searched."""

    fitted: int
    guarantee: Guarantee = "exact"
    log_weight: Floats | None = None
    """For each criterion, the logarithm of the sum of exp(-value / 2) over the whole space."""
    importance: Floats | None = None
    """By criterion and term's bit, the proportion of that sum in models with the term."""
    scores: tuple[Ints, Floats] | None = None
    """Every mask and its log-likelihood, if they are few and a full fit may find higher ones."""


def enumerate_space(shortlist: Shortlist) -> Walk[Outcome]:
    """Walk through all the masks in order, keeping only sums and the shortlist."""
    space = shortlist.space
    terms, criteria = len(space.candidates.order), len(shortlist.penalties)
    log_weight, importance = np.full(criteria, -np.inf), np.zeros((criteria, terms))
    kept: list[tuple[Ints, Floats]] = []
    for start in range(0, 1 << space.bits, _ROUND):
        masks = np.arange(start, min(start + _ROUND, 1 << space.bits))
        masks = masks[space.allowed(masks)]
        if not len(masks):
            continue
        loglik, _ = yield masks
        shortlist.offer(masks, loglik)
        if space.may_be_multimodal and space.size <= _ROUND:
            kept.append((masks, loglik))

        logs = -shortlist.values(loglik, space.df(masks)) / 2
        highest = logs.max(axis=1)
        weights = np.exp(logs - highest[:, None])
        total = np.logaddexp(log_weight, highest + np.log(weights.sum(axis=1)))
        importance *= np.exp(log_weight - total)[:, None]
        either = masks | masks >> terms
        for bit in range(terms):
            importance[:, bit] += weights @ (either >> bit & 1) * np.exp(highest - total)
        log_weight = total
    scores = (np.hstack([m for m, _ in kept]), np.hstack([v for _, v in kept])) if kept else None
    return Outcome(space.size, "exact", log_weight, importance, scores)
