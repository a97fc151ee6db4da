"""The models of a search, split into spaces that can each be searched alone."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from ...core.arrays import Flags, Ints
from ...core.likelihood.problem import BINARY, COUNT, INFLATED, NEGBIN, POISSON, TRUNCATED
from ..engine import CountModel
from .candidates import Candidates
from .kernel import INTERCEPT_ONLY

CountType = Literal["poisson", "negbin", "zip", "zinb", "hurdle_poisson", "hurdle_negbin"]
ZeroPart = Literal["same", "intercept", "free"]
Criterion = Literal["aic", "bic"]

TYPES: dict[str, CountModel] = {
    "poisson": CountModel("glm", "poisson"),
    "negbin": CountModel("glm", "negbin"),
    "zip": CountModel("zeroinfl", "poisson"),
    "zinb": CountModel("zeroinfl", "negbin"),
    "hurdle_poisson": CountModel("hurdle", "poisson"),
    "hurdle_negbin": CountModel("hurdle", "negbin"),
}


class Component(NamedTuple):
    """One likelihood, as a function of a mask. Types that share one share its fits."""

    family: int
    dist: int = POISSON
    zero_part: str = "none"
    """For ``INFLATED``. If it is free, a mask's upper half is the zero part's."""

    @property
    def may_be_multimodal(self) -> bool:
        return self.zero_part in ("same", "free")

    def split(self, masks: Ints, terms: int) -> tuple[Ints, Ints]:
        """Return the masks of the first predictor and of the zero part."""
        if self.zero_part == "free":
            return masks & ((1 << terms) - 1), masks >> terms
        return masks, masks if self.zero_part == "same" else np.full(len(masks), INTERCEPT_ONLY)


@dataclass(frozen=True)
class Space:
    """The subsets of the candidates, scored by the sum of some likelihoods."""

    candidates: Candidates
    components: tuple[Component, ...]

    @property
    def halves(self) -> int:
        return 2 if self.components[0].zero_part == "free" else 1

    @property
    def bits(self) -> int:
        return self.halves * len(self.candidates.order)

    @property
    def size(self) -> int:
        return int(self.candidates.subset_count**self.halves)

    @property
    def may_be_multimodal(self) -> bool:
        return self.components[0].may_be_multimodal

    def split(self, masks: Ints) -> tuple[Ints, Ints]:
        return self.components[0].split(masks, len(self.candidates.order))

    def allowed(self, masks: Ints) -> Flags:
        """Mark the masks that are models."""
        count, zero = self.split(masks)
        return self.candidates.allowed(count) & self.candidates.allowed(zero)

    def df(self, masks: Ints) -> Ints:
        count, zero = self.split(masks)
        df = len(self.components) * self.candidates.rank(count)
        if self.components[0].family == INFLATED:
            df += self.candidates.rank(zero) if self.may_be_multimodal else 1
        return df + (self.components[0].dist == NEGBIN)


class Spec(NamedTuple):
    """One model."""

    type: str
    mask: int
    zero_mask: int | None


@dataclass(frozen=True)
class Group:
    """The models of one type and zero part, which are ranked together."""

    candidates: Candidates
    type: str
    zero_part: str

    @property
    def model(self) -> CountModel:
        return TYPES[self.type]

    @cached_property
    def spaces(self) -> tuple[Space, ...]:
        """One space, or for a free hurdle two: its likelihood splits, so its parts are apart."""
        kind, dist = self.model.kind, NEGBIN if self.model.dist == "negbin" else POISSON
        positive, crossing = Component(TRUNCATED, dist), Component(BINARY)
        sums: list[tuple[Component, ...]]
        if kind == "glm":
            sums = [(Component(COUNT, dist),)]
        elif kind == "zeroinfl":
            sums = [(Component(INFLATED, dist, self.zero_part),)]
        elif self.zero_part == "same":
            sums = [(positive, crossing)]
        else:
            sums = [(positive,), (crossing,)] if self.zero_part == "free" else [(positive,)]
        return tuple(Space(self.candidates, components) for components in sums)

    @property
    def size(self) -> int:
        return math.prod(space.size for space in self.spaces)

    @property
    def has_constant_hurdle(self) -> bool:
        """Whether an intercept-only hurdle, which is in no space, is part of every model."""
        return self.model.kind == "hurdle" and self.zero_part == "intercept"

    def spec(self, *masks: int) -> Spec:
        """Return the model that has one mask from each space."""
        if len(masks) == 2:
            return Spec(self.type, *masks)
        if self.model.kind == "hurdle":
            return Spec(
                self.type, masks[0], INTERCEPT_ONLY if self.has_constant_hurdle else masks[0]
            )
        count, zero = self.spaces[0].split(np.array(masks))
        return Spec(self.type, int(count[0]), None if self.model.kind == "glm" else int(zero[0]))
