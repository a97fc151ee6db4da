"""Refit each group's shortlist in full, and rank it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from .refitting import Refit
from .screening import Screen
from .shortlist import SLACK, Shortlist
from .space import Group, Space, Spec

TIE = 1e-5
"""Values that are closer than this are equal."""


class Ranked(NamedTuple):
    """One row of the best models."""

    group: Group
    criterion: str
    rank: int
    spec: Spec
    fit: Refit
    value: float


def contenders(group: Group, shortlists: Mapping[Space, Shortlist]) -> dict[Spec, float]:
    """Return the models that may have a place, with their log-likelihoods from screening."""
    first, *other = (shortlists[space] for space in group.spaces)
    if not other:
        return dict(zip(map(group.spec, first.masks.tolist()), first.loglik.tolist(), strict=True))
    second, found = other[0], {}
    rows = first.values(first.loglik, first.df), second.values(second.loglik, second.df)
    for own, others in zip(*rows, strict=True):
        by_own, by_other = np.argsort(own), np.argsort(others)
        # The i-th best of one part with the j-th of the other has i * j pairs at least as good.
        sums = [
            value + others[by_other[: first.top // i]] for i, value in enumerate(own[by_own], 1)
        ]
        cutoff = np.sort(np.concatenate(sums))[: first.top][-1] + SLACK
        for i, count in enumerate(np.searchsorted(others[by_other], cutoff - own, side="right")):
            for j in by_other[:count]:
                spec = group.spec(int(first.masks[i]), int(second.masks[j]))
                found[spec] = float(first.loglik[i] + second.loglik[j])
    return found


def refit_contenders(screen: Screen, group: Group, screened: Mapping[Spec, float]) -> bool:
    """Refit a group's contenders. Return whether any reached a higher maximum."""
    screen.refit(screened)
    if group.model.kind != "zeroinfl":
        return False
    for spec, loglik in screened.items():
        if screen.refits[spec].loglik < loglik - TIE:
            screen.refit_from_screening(group.spaces[0].components[0], spec)
    return any(screen.refits[spec].loglik > loglik + 1e-3 for spec, loglik in screened.items())


def rank(
    screen: Screen, group: Group, specs: Sequence[Spec], criterion: str, penalty: float, top: int
) -> Iterator[Ranked]:
    """Yield the best of some refitted models. A tie goes to fewer terms, then to earlier ones."""
    fits = [screen.refits[spec] for spec in specs]
    values = np.array([penalty * fit.df - 2 * fit.loglik for fit in fits])
    order = np.argsort(values)
    level = np.empty(len(specs), dtype=np.int64)
    level[order] = np.cumsum(np.diff(values[order], prepend=-np.inf) > TIE)

    def precedence(k: int) -> tuple[int, int, list[int]]:
        _, mask, zero_mask = specs[k]
        terms, after = screen.candidates.terms, len(screen.candidates.design.terms)
        used = terms(mask) + [after + j for j in ([] if zero_mask is None else terms(zero_mask))]
        return int(level[k]), len(used), used

    for place, k in enumerate(sorted(range(len(specs)), key=precedence)[:top], 1):
        yield Ranked(group, criterion, place, specs[k], fits[k], float(values[k]))
