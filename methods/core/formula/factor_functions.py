"""The functions that make factors, and those that convert between types."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from ..errors import suggestion
from ..rtypes.vectors import LARGEST_INTEGER, Factor, Numbers, Vector, to_factor
from .values import Arguments, Function, Value, as_text, common_length, logical

_MOST_INTERVALS = 10_000
_LONGEST_REPETITION = 10_000_000


def combine(factors: Sequence[Factor], join: Callable[[list[str]], str]) -> Factor:
    """Return the combinations that occur, ordered with the last factor changing fastest."""
    length = max(map(len, factors))
    codes = np.zeros(length, dtype=np.int64)
    combinations: list[list[str]] = [[]]
    for factor in factors:
        size = len(factor.levels)
        present = (codes >= 0) & ~factor.missing()
        found, distinct = pd.factorize((codes * size + factor.codes)[present], sort=True)
        codes = np.full(length, -1)
        codes[present] = found
        combinations = [
            [*combinations[each // size], factor.levels[each % size]] for each in distinct.tolist()
        ]
    labels = [join(each) for each in combinations]
    return Factor(codes, tuple(labels)).relabelled(labels)


def _known_levels(call: Arguments, factor: Factor) -> Factor:
    """Keep the fitted data's levels in their places, so that codes mean the same in new data."""
    return factor.extending(call.remember(lambda: factor.levels))


def _factor(call: Arguments, *, ordered: bool = False) -> Factor:
    factor = to_factor(call.vector("x"))
    if "levels" in call:
        levels = call.texts("levels")
        if len(set(levels)) < len(levels):
            raise call["levels"].error("a level is listed twice.")
        factor = factor.with_levels(levels)
    else:
        used = factor.without_unused()
        levels = list(call.remember(lambda: used.levels))
        factor = used.extending(levels)
    if "labels" in call:
        labels = call.texts("labels")
        if len(labels) == 1 and len(levels) > 1:
            labels = [f"{labels[0]}{number}" for number in range(1, len(levels) + 1)]
        if len(labels) != len(levels):
            raise call["labels"].error(f"there are {len(labels)} labels for {len(levels)} levels.")
        factor = factor.relabelled([*labels, *factor.levels[len(labels) :]])
    ordered = call.flag("ordered", ordered or factor.kind == "ordered")
    return replace(factor, kind="ordered" if ordered else "factor", contrasts=None)


def _as_ordered(call: Arguments) -> Factor:
    is_ordered = call.vector("x").kind == "ordered"
    return _as_factor(call) if is_ordered else _factor(call, ordered=True)


def _as_factor(call: Arguments) -> Factor:
    return _known_levels(call, to_factor(call.vector("x")))


def _relevel(call: Arguments) -> Factor:
    factor = call.vector("x")
    if not isinstance(factor, Factor) or factor.kind != "factor":
        raise call["x"].error("relevel() needs an unordered factor, as in relevel(factor(x), ...).")
    if isinstance(call.vector("ref"), Numbers):
        place = call.number("ref")
        if place not in range(1, len(factor.levels) + 1):
            raise call["ref"].error(
                f"a number here is a level's place, from 1 to {len(factor.levels)}. "
                "To name a level, put it in quotes."
            )
        first = factor.levels[int(place) - 1]
    else:
        first, *others = call.texts("ref")
        if others:
            raise call["ref"].error("there can be only one reference level.")
        if first not in factor.levels:
            raise call["ref"].error(f"{first!r} is not a level. {suggestion(first, factor.levels)}")
    return factor.with_levels([first, *(level for level in factor.levels if level != first)])


def _even_breaks(call: Arguments, count: float) -> list[float]:
    x = call.numbers("x")
    x = x[~np.isnan(x)]
    if not 2 <= count <= _MOST_INTERVALS:
        raise call["breaks"].error(f"the number of intervals is from 2 to {_MOST_INTERVALS:,}.")
    if not len(x) or not 0 < np.ptp(x) < np.inf:
        raise call["x"].error(f"{call['x'].label} is constant or infinite, so cannot be cut.")
    breaks = np.linspace(x.min(), x.max(), int(count) + 1)
    breaks[[0, -1]] += np.array([-1, 1]) * np.ptp(x) / 1000
    return list(breaks)


def _cut(call: Arguments) -> Vector:
    x, given = call.numbers("x"), call.numbers("breaks")
    breaks = call.remember(
        lambda: _even_breaks(call, given[0]) if len(given) == 1 else sorted(given)
    )
    if not 2 <= len(breaks) <= _MOST_INTERVALS + 1 or not (np.diff(breaks) > 0).all():
        raise call["breaks"].error(f"the breaks must be 2 to {_MOST_INTERVALS:,} distinct numbers.")
    right, closed = call.flag("right", True), call.flag("include.lowest")
    codes = np.searchsorted(breaks, x, side="left" if right else "right") - 1
    codes[codes >= len(breaks) - 1] = -1
    if closed:
        codes[x == breaks[0 if right else -1]] = 0 if right else len(breaks) - 2
    if "labels" in call and call["labels"].label in ("FALSE", "F"):
        return Numbers(np.where(codes < 0, np.nan, codes + 1), "integer")
    labels = call.texts("labels") if "labels" in call else _intervals(call, breaks, right, closed)
    if len(labels) != len(breaks) - 1:
        raise call["labels"].error(
            f"there are {len(labels)} labels for {len(breaks) - 1} intervals."
        )
    ordered = call.flag("ordered_result")
    return Factor(codes, tuple(labels), "ordered" if ordered else "factor").relabelled(labels)


def _intervals(call: Arguments, breaks: list[float], right: bool, closed: bool) -> list[str]:
    fewest = int(np.clip(call.number("dig.lab", 3), 1, 17))
    for digits in range(fewest, max(fewest, 12) + 1):
        ends = [f"{each + 0.0:.{digits}g}".replace("inf", "Inf") for each in breaks]
        if len(set(ends)) == len(ends):
            break
    else:
        return [f"Range_{number}" for number in range(1, len(breaks))]
    ends = [" Inf" if end == "Inf" else end for end in ends]
    opening, closing = "(]" if right else "[)"
    labels = [f"{opening}{a},{b}{closing}" for a, b in pairwise(ends)]
    if closed:
        outer = 0 if right else -1
        labels[outer] = f"[{labels[outer][1:-1]}]"
    return labels


def _interaction(call: Arguments) -> Factor:
    factors = [to_factor(vector) for vector in call.vectors()]
    common_length(factors, call.node)
    separator = call.texts("sep")[0] if "sep" in call else "."
    return _known_levels(call, combine(factors[::-1], lambda each: separator.join(each[::-1])))


def _as_numeric(call: Arguments) -> Numbers:
    vector = call.vector("x")
    if isinstance(vector, Numbers):
        return Numbers(vector.values)
    if vector.kind == "character":
        return Numbers(vector.numbers())
    if call["x"].calls("interaction"):
        raise call.node.error("the codes of interaction() are not supported. Use it as a factor.")
    return Numbers(np.where(vector.missing(), np.nan, vector.codes + 1))


def _as_integer(call: Arguments) -> Numbers:
    values = np.trunc(_as_numeric(call).values)
    return Numbers(np.where(np.abs(values) <= LARGEST_INTEGER, values, np.nan), "integer")


def _unclass(call: Arguments) -> Value:
    value = call.evaluate(call["x"])
    return _as_integer(call) if isinstance(value, Factor) and value.kind != "character" else value


def _repeat(call: Arguments) -> Vector:
    vector, times, each = call.vector("x"), call.number("times", 1), call.number("each", 1)
    length = len(vector) * times * each
    if times % 1 or each % 1 or min(times, each) < 1 or length > _LONGEST_REPETITION:
        raise call.node.error(
            f"rep() takes whole numbers from 1, and gives at most {_LONGEST_REPETITION:,} values."
        )
    return vector.take(np.tile(np.arange(len(vector)).repeat(int(each)), int(times)))


def _as_logical(call: Arguments) -> Numbers:
    values = call.numbers("x")
    return logical(values != 0, np.isnan(values))


def _shared_text(vectors: Sequence[Vector]) -> list[Factor]:
    texts = [as_text(vector) for vector in vectors]
    levels = list(dict.fromkeys(level for text in texts for level in text.levels))
    return [text.with_levels(levels) for text in texts]


def _refuse_factors(call: Arguments, vectors: Sequence[Vector]) -> None:
    if any(isinstance(vector, Factor) and vector.kind != "character" for vector in vectors):
        raise call.node.error(
            f"in R, {call.node.value}() turns a factor into its codes. "
            "Wrap the factor in as.character() or as.numeric()."
        )


def _widest(vectors: Sequence[Numbers]) -> Numbers:
    return max(vectors, key=lambda each: ("logical", "integer", "double").index(each.kind))


def _concatenate(call: Arguments) -> Vector:
    vectors = call.vectors()
    _refuse_factors(call, vectors)
    numbers = [vector for vector in vectors if isinstance(vector, Numbers)]
    if len(numbers) == len(vectors):
        return Numbers(np.concatenate([each.values for each in numbers]), _widest(numbers).kind)
    texts = _shared_text(vectors)
    return replace(texts[0], codes=np.concatenate([text.codes for text in texts]))


def _ifelse(call: Arguments) -> Vector:
    test, yes, no = call.numbers("test"), call.vector("yes"), call.vector("no")
    if common_length([Numbers(test), yes, no], call.node) != len(test):
        raise call["test"].error("the test of ifelse() needs one value for each row.")
    _refuse_factors(call, [yes, no])
    if isinstance(yes, Numbers) and isinstance(no, Numbers):
        values = np.where(np.isnan(test), np.nan, np.where(test != 0, yes.values, no.values))
        taken = [yes] * bool((np.abs(test) > 0).any()) + [no] * bool((test == 0).any())
        kind = _widest(taken or [yes]).kind
        return Numbers(values, call.remember(lambda: kind))
    yes, no = _shared_text([yes, no])
    codes = np.where(np.isnan(test), -1, np.where(test != 0, yes.codes, no.codes))
    return replace(yes, codes=codes).without_unused()


FUNCTIONS: dict[str, Function] = {
    "factor": ("x levels labels * ordered", _factor),
    "ordered": ("x levels labels", lambda call: _factor(call, ordered=True)),
    "as.factor": ("x", _as_factor),
    "as.ordered": ("x", _as_ordered),
    "droplevels": ("x", _factor),
    "relevel": ("x ref", _relevel),
    "cut": ("x breaks labels include.lowest right dig.lab ordered_result", _cut),
    "interaction": ("... drop sep", _interaction),
    "as.numeric": ("x", _as_numeric),
    "as.double": ("x", _as_numeric),
    "as.integer": ("x", _as_integer),
    "as.logical": ("x", _as_logical),
    "as.character": ("x", lambda call: as_text(call.vector("x")).without_unused()),
    "unclass": ("x", _unclass),
    "rep": ("x times * each", _repeat),
    "is.na": ("x", lambda call: logical(call.vector("x").missing())),
    "c": ("...", _concatenate),
    "ifelse": ("test yes no", _ifelse),
    "I": ("x", lambda call: call.evaluate(call["x"])),
}
