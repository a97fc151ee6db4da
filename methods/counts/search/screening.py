"""Give the log-likelihoods that the strategies ask for, in bulk and on all workers.

A subset's own value comes from an anchor that the subset alone fixes: itself with all the least
important terms, fitted from scratch. So it is the same under any strategy. A bound needs less, and
comes from the subset's parent in the tree.
"""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ...core.arrays import Flags, Floats, Ints
from ...core.formula import aliased_columns
from ...core.likelihood.newton import EXACT, ROUGH
from ...core.likelihood.problem import COUNT, INFLATED, NEGBIN, Rows, make_rows, standardise
from ...core.parallel import map_tasks
from ..engine import CountData, fit_counts
from .candidates import Candidates
from .kernel import fit_subsets
from .progress import unseen
from .refitting import Refit, refit
from .space import TYPES, Component, Space, Spec


class Children(NamedTuple):
    """Subsets whose likelihoods are wanted only as bounds. Those of one parent are together."""

    masks: Ints
    parents: Ints
    starts: Floats
    """By subset and component: the parent's estimates, or NaN."""
    tolerance: float


T = TypeVar("T")
Scores = tuple[Floats, Flags]
"""Log-likelihoods, and whether each is sound enough to bound the subsets of its model."""
Fits = tuple[Floats, Flags, Floats]
"""Scores, and the estimates."""
Walk = Generator[Ints | Children, Any, T]
"""A strategy's way through one space. It yields masks for their scores, or children for fits."""

_MINOR = (1 << 6) - 1
"""The lowest bits of a mask, which stand for the least important terms."""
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

    @cached_property
    def ridge(self) -> Floats:
        """Some information for each column that stands for a level with only zeros.

        The likelihood is flat that way. But unlike a theta at infinity, the limit is the same in
        every subset that has the term, so it need not keep a parent from starting its children.
        """
        positive, assign = self.data.count[self.data.y > 0], self.candidates.design.assign
        ridge = np.zeros(len(assign))
        for term in np.unique(assign[1:]):
            own = np.flatnonzero(assign == term)
            ridge[own] = 0.1 * aliased_columns(positive[:, [0, *own]])[1:]
        return ridge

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
            wanted: dict[Space, Ints | Children] = {}
            for space, reply in replies.items():
                try:
                    wanted[space] = walks[space].send(reply)
                except StopIteration as end:
                    results[space] = end.value
            children = {s: each for s, each in wanted.items() if isinstance(each, Children)}
            masks = {s: each for s, each in wanted.items() if not isinstance(each, Children)}
            replies = {**self.score(masks), **self.bound(children)}
        return results

    def score(self, wanted: Mapping[Space, Ints]) -> dict[Space, Scores]:
        """Return the scores of some masks in each space."""
        lists = defaultdict(list)
        for space, masks in wanted.items():
            for component in space.components:
                lists[component].append(masks)
        distinct = {component: _distinct(each) for component, each in lists.items()}
        screened = {c: self._anchored(c, m) for c, m in distinct.items() if c not in self.in_full}
        fitted = {
            c: fits[:2] for c, fits in zip(screened, self._fit(screened.items()), strict=True)
        }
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

    def bound(self, wanted: Mapping[Space, Children]) -> dict[Space, Fits]:
        """Fit some children in each space, starting from their parents."""
        fitted = self._fit(
            (component, Children(masks, parents, own, tolerance / max(self.unit, 1.0)))
            for space, (masks, parents, starts, tolerance) in wanted.items()
            for component, own in zip(space.components, starts.swapaxes(0, 1), strict=True)
        )
        fits = {}
        for space in wanted:
            loglik, sound, ends = zip(*(fitted.pop(0) for _ in space.components), strict=True)
            fits[space] = np.sum(loglik, axis=0), np.all(sound, axis=0), np.stack(ends, axis=1)
        return fits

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
        masks, terms = (spec.mask, spec.zero_mask or 0), len(self.candidates.order)
        joint = masks[0] | masks[1] << terms if component.zero_part == "free" else masks[0]
        rest = self._fit([(component, self._anchored(component, np.array([joint])))])[0][2][0]
        data, pieces = self._data_for(spec), []
        for mask, matrix in zip(masks, (data.count, data.zero), strict=True):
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

    def _anchored(self, component: Component, masks: Ints) -> Children:
        terms = len(self.candidates.order)
        minor = _MINOR & ((1 << terms) - 1)
        minor |= minor << terms if component.zero_part == "free" else 0
        starts = np.full((1, 2 * len(self.ridge) + 1), np.nan)
        return Children(masks, masks | minor, starts, EXACT if self.exact else ROUGH)

    def _task(self, component: Component, children: Children, part: slice) -> tuple[Any, ...]:
        masks, parents, starts, tolerance = children
        terms, (family, dist, _) = len(self.candidates.order), component
        halves = *component.split(masks[part], terms), *component.split(parents[part], terms)
        starts = np.ascontiguousarray(starts[part] if len(starts) > 1 else starts)
        columns = self.candidates.column_bits, self.ridge
        return self.rows, *columns, family, dist, np.column_stack(halves), starts, tolerance

    def _fit(self, wanted: Iterable[tuple[Component, Children]]) -> list[Fits]:
        batches, pieces, seconds = list(wanted), [], 0.0
        for k, (component, children) in enumerate(batches):
            anchors = np.cumsum(np.diff(children.parents, prepend=-1) != 0)
            cost = anchors * self.seconds(component, apart=True)
            cost += np.arange(len(anchors)) * self.seconds(component, apart=False)
            firsts = np.flatnonzero(np.diff(cost // _TASK_SECONDS, prepend=-1)).tolist() or [0]
            pieces += [(k, slice(*ends)) for ends in pairwise([*firsts, len(anchors)])]
            seconds += cost.max(initial=0.0)
        tasks = (self._task(*batches[k], part) for k, part in pieces)
        jobs = self.jobs if seconds > _WORTH_SHARING else 1
        found: list[list[Fits]] = [[] for _ in batches]
        for (k, _), fits in zip(pieces, map_tasks(fit_subsets, tasks, jobs=jobs), strict=True):
            found[k].append(fits)
            self.advance(len(fits[0]))
        joined = (map(np.concatenate, zip(*each, strict=True)) for each in found)
        return [(self.unit * loglik, sound, ends) for loglik, sound, ends in joined]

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
