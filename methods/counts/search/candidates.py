"""The terms among which a search chooses. A subset of them is a mask, with one bit for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from ...core.arrays import Flags, Floats, Ints
from ...core.errors import InputError
from ...core.formula import Design, ModelFrame, aliased_columns, build_formula
from ...core.rtypes.spelling import quote_name
from .kernel import INTERCEPT_ONLY

_MOST_MARGINS = 20


@dataclass(frozen=True, eq=False)
class Candidates:
    """A formula's terms, and the rules for combining them."""

    frame: ModelFrame
    order: tuple[int, ...]
    """The position in the formula of each bit's term. A term that is always kept has no bit."""
    margins: tuple[frozenset[int], ...]
    """For each term, those without which it does not enter, as ``a:b`` needs ``a`` and ``b``."""

    @property
    def design(self) -> Design:
        return self.frame.design

    @cached_property
    def term_bits(self) -> Ints:
        bits = np.zeros(len(self.design.terms), dtype=np.int64)
        bits[list(self.order)] = 1 << np.arange(len(self.order))
        return bits

    @cached_property
    def column_bits(self) -> Ints:
        return np.concatenate([[0], self.term_bits])[self.design.assign]

    @cached_property
    def needs(self) -> dict[int, int]:
        """For each bit that needs others, their mask."""
        pairs = zip(self.term_bits.tolist(), self.margins, strict=True)
        masks = {bit: int(self.term_bits[list(margins)].sum()) for bit, margins in pairs}
        return {bit: mask for bit, mask in masks.items() if mask}

    @cached_property
    def subset_count(self) -> int:
        """How many subsets have all their margins."""
        needed = [bit for bit in self.term_bits if any(bit & mask for mask in self.needs.values())]
        if len(needed) > _MOST_MARGINS:
            raise InputError(
                f"{len(needed)} terms are margins of interactions, but a search can take "
                f"{_MOST_MARGINS}. Name some of them in keep, or cross fewer terms."
            )
        masks = np.zeros(1, dtype=np.int64)
        for bit in needed:
            masks = np.concatenate([masks, masks | bit])
        masks = masks[self.allowed(masks)]
        optional = np.zeros(len(masks), dtype=np.int64)
        for bit in set(self.term_bits.tolist()) - {0, *needed}:
            optional += masks & self.needs.get(bit, 0) == self.needs.get(bit, 0)
        return sum(int(times) << free for free, times in enumerate(np.bincount(optional)))

    def allowed(self, masks: Ints) -> Flags:
        """Mark the subsets in which every term has its margins."""
        allowed = np.ones(len(masks), dtype=bool)
        for bit, margins in self.needs.items():
            allowed &= (masks & bit == 0) | (masks & margins == margins)
        return allowed

    def terms(self, mask: int) -> list[int]:
        """Return the positions in the formula of a subset's terms."""
        if mask == INTERCEPT_ONLY:
            return []
        return np.flatnonzero(self.term_bits & mask == self.term_bits).tolist()

    def columns(self, mask: int, *, aliased: bool = False) -> Ints:
        """Return a subset's columns, by default without those that the others determine."""
        if mask == INTERCEPT_ONLY:
            return np.zeros(1, dtype=np.int64)
        columns = np.flatnonzero(self.column_bits & mask == self.column_bits)
        if aliased or not self.design.aliased.any():
            return columns
        return columns[~aliased_columns(self._triangle[:, columns])]

    def rank(self, masks: Ints) -> Ints:
        """Return how many coefficients each subset has."""
        bits, widths = np.unique(self.column_bits, return_counts=True)
        rank = np.full(len(masks), widths[0])
        for width in np.unique(widths[1:]):
            rank += width * np.bitwise_count(masks & bits[1:][widths[1:] == width].sum())
        if self.design.aliased.any():
            patterns, position = np.unique(masks & self._entangled, return_inverse=True)
            lost = [len(self.columns(m, aliased=True)) - len(self.columns(m)) for m in patterns]
            rank -= np.array(lost, dtype=np.int64)[position]
        return rank

    def formula(self, mask: int, zero_mask: int | None) -> str:
        """Return a model's formula. Any offset belongs to the count part."""
        labels = self.design.terms
        count = [*(labels[j] for j in self.terms(mask)), *self.design.offset_terms]
        text = build_formula(self.frame.response_label, count)
        if zero_mask is None:
            return text
        return f"{text} | {' + '.join(labels[j] for j in self.terms(zero_mask)) or '1'}"

    @cached_property
    def _triangle(self) -> Floats:
        """A small matrix whose columns depend on each other just as the design's do."""
        weights = self.frame.weights
        rows = self.design.matrix if weights is None else self.design.matrix[weights > 0]
        return np.asarray(np.linalg.qr(rows, mode="r"))

    @cached_property
    def _entangled(self) -> int:
        """The mask of the terms that take part in some dependence."""
        whole = int(self.term_bits.sum())
        lost = self.design.aliased.sum()
        return sum(
            bit
            for bit in self.term_bits.tolist()
            if len(self.columns(whole ^ bit, aliased=True)) - len(self.columns(whole ^ bit)) < lost
        )


def find_candidates(frame: ModelFrame, keep: Sequence[str]) -> Candidates:
    """Take a formula's terms as candidates, apart from those in ``keep`` and their margins."""
    design = frame.design
    if not design.intercept:
        raise InputError("every model of a search has an intercept. Remove the - 1 or + 0.")
    margins, kept = _margins(frame), design.terms_with_margins(keep, "keep")
    order = tuple(j for j in range(len(design.terms)) if j not in kept)
    return Candidates(frame, order, tuple(margins))


def _margins(frame: ModelFrame) -> list[frozenset[int]]:
    design = frame.design
    variables = [frozenset(term) for term in design.term_variables]
    crossed = [j for j, term in enumerate(variables) if len(term) > 1]
    numeric = {
        label
        for name, value in (frame.variables.items() if len(crossed) > 1 else ())
        if value.to_numpy().dtype.kind == "f" and not hasattr(value, "cat")
        for label in (name, quote_name(name))
    }
    for first, second in combinations(crossed, 2):
        for factor in variables[second]:
            rest = variables[second] - {factor}
            if rest not in variables and rest < variables[first] and factor not in numeric:
                raise InputError(
                    f"R codes {design.terms[second]} differently with and without "
                    f"{design.terms[first]}. Add {':'.join(sorted(rest))} to the formula."
                )
    return [
        frozenset(j for j, other in enumerate(variables) if other < term)
        if len(term) > 1
        else frozenset()
        for term in variables
    ]
