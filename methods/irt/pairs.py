"""The items of a model for two occasions: which share their parameters, and which may drift."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..core.arrays import Flags, Floats, Ints
from ..core.errors import InputError, listed, quoted, suggestion
from .model import Model, build_model
from .responses import (
    Answers,
    Merge,
    check_enough,
    constant_items,
    first_loadings,
    read_answers,
    unused_categories,
)

ENOUGH_ANCHORS = 3


@dataclass(frozen=True, eq=False)
class Pairs:
    """The items that are in the model. Those that may drift come again after all the others."""

    categories: Ints
    """By occasion, person and item."""
    free: Flags
    labels: dict[str, list[str]]
    """The answers that go with each set of parameters, under its column's name."""
    diagnoses: list[str]

    @property
    def later(self) -> Ints:
        """For each item, the set of parameters that it has at follow-up."""
        count = len(self.free)
        return np.where(self.free, count + np.cumsum(self.free) - 1, np.arange(count))

    def model(self, x: Sequence[Floats], priors: Mapping[str, float] | None) -> Model:
        before, after = map(first_loadings, self.categories)
        tied = ~self.free
        if before[tied] @ after[tied] < 0:
            after = -after
        clear = max(0.5 / np.sqrt(len(before)), 2.5 / np.sqrt(self.categories.shape[1]))
        turned = tied & (before * after < 0) & (np.minimum(abs(before), abs(after)) > clear)
        if turned.any():
            names = np.array(list(self.labels)[: len(tied)])[turned].tolist()
            raise InputError(
                f"{quoted(names)} runs with the trait at one occasion and against it at the other, "
                "so it cannot keep its parameters. Recode it, or let it drift."
            )
        loadings = np.concatenate([before + tied * after, after[self.free]])
        items = np.array([np.arange(len(tied)), self.later])
        return build_model(self.categories, items, np.where(loadings < 0, -1.0, 1.0), x, priors)


def read_both(
    data: pd.DataFrame, items: Sequence[str], followup: Sequence[str], merge: Merge
) -> list[Answers]:
    """Read the items at baseline, then at follow-up.

    Args:
        items: The items' columns at baseline: whole numbers or ordered Categoricals.
        followup: The same items' columns at follow-up, in the same order.
    """
    if len(items) != len(followup):
        raise InputError(
            f"`items` has {len(items)} columns and `followup` has {len(followup)}. "
            "List the same items in the same order."
        )
    check_enough(len(items))
    answers = read_answers(data, [*items, *followup], merge)
    for before, after in zip(answers, answers[len(items) :], strict=False):
        if before.levels != after.levels:
            raise InputError(
                f"{before.name!r} and {after.name!r} have different categories. Code them alike."
            )
    return answers


def named(
    option: str, chosen: Sequence[str], items: Sequence[str], followup: Sequence[str]
) -> Flags:
    """Mark the items that an option names, by their column at either occasion."""
    for name in chosen:
        if name not in (*items, *followup):
            raise InputError(
                f"`{option}` names {name!r}, which is not in `items` or `followup`. "
                + suggestion(name, [*items, *followup])
            )
    return np.array([bool({*pair} & {*chosen}) for pair in zip(items, followup, strict=True)])


def pair_items(answers: Sequence[Answers], rows: Ints, free: Flags) -> Pairs:
    """Give each item the same categories at both occasions, and leave out those with only one."""
    used = [item.take(rows) for item in answers]
    pairs = list(zip(used[: len(free)], used[len(free) :], strict=True))
    for time, name in enumerate(("items", "followup")):
        if not any(len(pair[time].used) > 1 for pair in pairs):
            raise InputError(f"no column in `{name}` has answers that vary, in the rows used.")
    pooled = [np.union1d(before.used, after.used) for before, after in pairs]
    # A threshold can be compared only if answers lie on both sides of it at both occasions.
    codes = [
        np.intersect1d(before.used, after.used) if drifts else either
        for (before, after), drifts, either in zip(pairs, free, pooled, strict=True)
    ]
    kept = [at for at, each in enumerate(codes) if len(each) > 1]
    check_enough(len(kept))
    joined = [
        f"{' and '.join(map(pairs[at][0].label, lone))} for {pairs[at][0].name!r}"
        for at in kept
        if len(lone := np.setdiff1d(pooled[at], codes[at]))
    ]
    diagnoses = [
        *constant_items([pair[0].name for at, pair in enumerate(pairs) if at not in kept]),
        *unused_categories([pairs[at][0] for at in kept], [pooled[at] for at in kept]),
        *[
            f"An answer given at only one occasion was merged with its neighbour: "
            f"{listed(joined)}. Use `merge` to treat all items alike."
        ]
        * bool(joined),
        *_anchor_diagnoses([pairs[at] for at in kept if not free[at]]),
    ]
    columns = [(at, 0) for at in kept] + [(at, 1) for at in kept if free[at]]
    return Pairs(
        np.array([[pairs[at][time].categories(codes[at]) for at in kept] for time in (0, 1)]).mT,
        free[kept],
        {pairs[at][time].name: list(map(pairs[at][0].label, codes[at])) for at, time in columns},
        diagnoses,
    )


def _anchor_diagnoses(tied: Sequence[tuple[Answers, Answers]]) -> list[str]:
    anchors = sum(len(before.used) > 1 and len(after.used) > 1 for before, after in tied)
    if not anchors:
        raise InputError(
            "no item keeps its parameters and has answers that vary at both occasions, so a change "
            "in the trait cannot be told from drift. Name anchors, three or more if you can."
        )
    return [
        f"Only {anchors} anchor{' links' if anchors == 1 else 's link'} the occasions. Drift in an "
        "anchor would pass for change in the trait, and for drift in every other item. "
        f"Use {ENOUGH_ANCHORS} or more."
    ] * (anchors < ENOUGH_ANCHORS)
