"""Give the log-likelihoods that the strategies ask for, in bulk and on all workers."""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from ...core.arrays import Flags, Floats, Ints
from ...core.likelihood.newton import EXACT, ROUGH
from ...core.likelihood.problem import COUNT, INFLATED, NEGBIN, Rows, make_rows, standardise
from ...core.parallel import map_tasks
from ..engine import CountData, fit_counts
from .candidates import Candidates
from .kernel import MINOR_BITS, fit_subsets
from .progress import unseen
from .refitting import Refit, refit
from .space import TYPES, Component, Space, Spec

T = TypeVar("T")
Scores = tuple[Floats, Flags]
"""Log-likelihoods, and whether each is sound enough to bound the subsets of its model."""
Walk = Generator[Ints, Scores, T]
"""A strategy's way through one space. It yields the masks it wants, and is sent their scores."""

_TASK_SECONDS = 0.25
_WORTH_SHARING = 0.03


@dataclass(frozen=True, eq=False)
class Screen:
    """The data of a search, and the means to fit any of its models."""

    candidates: Candidates
    data: CountData
    """The whole design, in the rows that have weight, zeros first."""
    jobs: int | None = None
    exact: bool = False
    """Whether the search is so small that every fit can be taken to full precision."""
    in_full: frozenset[Component] = frozenset()
    """Zero-inflated likelihoods with so few models that each gets all of a single fit's starts."""
    advance: Callable[[int], None] = unseen
    refits: dict[Spec, Refit] = field(default_factory=dict)

    @cached_property
    def unit(self) -> float:
        return 1.0 if self.data.weights is None else float(self.data.weights.mean())

    @cached_property
    def rows(self) -> Rows:
        data = self.data
        weights = None if data.weights is None else data.weights / self.unit
        return make_rows(COUNT, standardise(data.count)[0], data.y, weights, data.count_offset)

    def seconds(self, component: Component, *, apart: bool) -> float:
        """Guess the CPU time of one fit, among its neighbours or ``apart`` from them.

        It is a formula and not a measurement, so that a search takes the same course everywhere.
        """
        rows, columns = self.data.count.shape
        kept = int((self.candidates.column_bits == 0).sum())
        work = max(rows, 150) / 459 * (0.4 + 0.6 * ((columns + kept) / 28) ** 1.6)
        usual = (
            45e-6
            if component.may_be_multimodal
            else 20e-6
            if component.family == INFLATED
            else 8e-6
        )
        return work * usual * (8 if apart else 1)

    def run(self, walks: Mapping[Space, Walk[T]]) -> dict[Space, T]:
        """Take all the walks in step, so that each round has work for all the workers."""
        results: dict[Space, T] = {}
        replies: dict[Space, Any] = dict.fromkeys(walks)
        while replies:
            wanted: dict[Space, Ints] = {}
            for space, reply in replies.items():
                try:
                    wanted[space] = walks[space].send(reply)
                except StopIteration as end:
                    results[space] = end.value
            replies = self.score(wanted)
        return results

    def score(self, wanted: Mapping[Space, Ints]) -> dict[Space, Scores]:
        """Return the scores of some masks in each space."""
        lists = defaultdict(list)
        for space, masks in wanted.items():
            for component in space.components:
                lists[component].append(masks)
        distinct = {component: _distinct(each) for component, each in lists.items()}
        fitted = self._fit({c: m for c, m in distinct.items() if c not in self.in_full})
        fitted |= {c: self._fit_in_full(c, m) for c, m in distinct.items() if c in self.in_full}
        scores = {}
        for space, masks in wanted.items():
            loglik, sound = np.zeros(len(masks)), np.ones(len(masks), dtype=bool)
            for component in space.components:
                position = np.searchsorted(distinct[component], masks)
                loglik += fitted[component][0][position]
                sound &= fitted[component][1][position]
            scores[space] = loglik, sound
        return scores

    def refit(self, specs: Iterable[Spec]) -> None:
        """Fit models in full, into ``refits``."""
        new = [spec for spec in dict.fromkeys(specs) if spec not in self.refits]
        # Below this size most of a full fit is Python, which threads cannot share.
        jobs = self.jobs if len(self.data.y) > 5000 else 1
        tasks = ((spec.type, self._data_for(spec)) for spec in new)
        for spec, fit in zip(new, map_tasks(refit, tasks, jobs=jobs), strict=True):
            self.refits[spec] = fit

    def full_loglik(self, spec: Spec) -> float:
        """Return the log-likelihood of a model's full fit, without keeping the fit."""
        known = self.refits.get(spec)
        return (known or fit_counts(TYPES[spec.type], self._data_for(spec))).loglik

    def refit_from_screening(self, component: Component, spec: Spec) -> None:
        """Refit a zero-inflated model whose screening found a maximum that its refit did not."""
        masks = np.array([spec.mask]), np.array([spec.zero_mask])
        rest = fit_subsets(*self._task(component, *masks))[2]
        data, pieces = self._data_for(spec), []
        for (mask,), matrix in zip(masks, (data.count, data.zero), strict=True):
            columns = self.candidates.columns(mask, aliased=True)
            own, rest = np.split(rest, [len(columns)])
            eta = own @ self.rows.columns[columns, : len(data.y)]
            pieces.append(np.linalg.lstsq(np.asarray(matrix), eta)[0])
        start = np.concatenate([*pieces, rest[: int(component.dist == NEGBIN)]])
        self.refits[spec] = refit(spec.type, data, start)

    def _data_for(self, spec: Spec) -> CountData:
        matrix, columns = self.data.count, self.candidates.columns
        zero = None if spec.zero_mask is None else matrix[:, columns(spec.zero_mask)]
        return replace(self.data, count=matrix[:, columns(spec.mask)], zero=zero)

    def _task(self, component: Component, masks: Ints, zero_masks: Ints) -> tuple[Any, ...]:
        bits, tolerance = self.candidates.column_bits, EXACT if self.exact else ROUGH
        return self.rows, bits, component.family, component.dist, masks, zero_masks, tolerance

    def _fit(self, wanted: Mapping[Component, Ints]) -> dict[Component, Scores]:
        pieces, seconds = [], 0.0
        for component, masks in wanted.items():
            anchors = np.cumsum(np.diff(masks >> MINOR_BITS, prepend=-1) != 0)
            cost = anchors * self.seconds(component, apart=True)
            cost += np.arange(len(masks)) * self.seconds(component, apart=False)
            starts = np.flatnonzero(np.diff(cost // _TASK_SECONDS, prepend=-1)).tolist()
            pieces += [(component, slice(*ends)) for ends in pairwise([*starts, len(masks)])]
            seconds += cost.max(initial=0.0)
        terms = len(self.candidates.order)
        tasks = (self._task(c, *c.split(wanted[c][part], terms)) for c, part in pieces)
        scores = {c: (np.empty(len(m)), np.empty(len(m), dtype=bool)) for c, m in wanted.items()}
        jobs = self.jobs if seconds > _WORTH_SHARING else 1
        for (component, part), fits in zip(
            pieces, map_tasks(fit_subsets, tasks, jobs=jobs), strict=True
        ):
            scores[component][0][part], scores[component][1][part] = self.unit * fits[0], fits[1]
            self.advance(len(fits[0]))
        return scores

    def _fit_in_full(self, component: Component, masks: Ints) -> Scores:
        type = "zinb" if component.dist == NEGBIN else "zip"
        count, zero = component.split(masks, len(self.candidates.order))
        specs = [Spec(type, *pair) for pair in zip(count.tolist(), zero.tolist(), strict=True)]
        self.refit(specs)
        self.advance(len(specs))
        return np.array([self.refits[spec].loglik for spec in specs]), np.zeros(len(specs), bool)


def by_importance(screen: Screen) -> Screen:
    """Renumber the terms so that the lowest bits are the least important, as the kernel likes."""
    candidates = screen.candidates
    space = Space(candidates, (Component(COUNT, NEGBIN),))
    whole = (1 << space.bits) - 1
    without = screen.score({space: whole ^ (1 << np.arange(space.bits))})[space][0]
    order = tuple(candidates.order[bit] for bit in np.argsort(-without.round(4), kind="stable"))
    return replace(screen, candidates=replace(candidates, order=order))


def _distinct(lists: Sequence[Ints]) -> Ints:
    masks = np.sort(np.concatenate(lists), kind="stable")
    return masks[np.diff(masks, prepend=-1) != 0]
