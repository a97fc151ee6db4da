"""Read item columns as ordered categories, and say what had to be done to them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from ..core.arrays import Floats, Ints
from ..core.errors import InputError, listed, quoted
from ..core.limits import GRM_ANSWERS, GRM_CATEGORIES, GRM_ITEMS, check_limit
from ..core.rtypes.columns import column, numeric_columns, row_name

Merge = Sequence[float | str] | Sequence[Sequence[float | str]] | None
"""Neighbouring answers to count as one, such as ``[3, 4]``, or several such groups."""

FEWEST_ITEMS = 3


@dataclass(frozen=True, eq=False)
class Answers:
    """One item column as numbers in the answers' order, with NaN for none."""

    name: str
    codes: Floats
    levels: tuple[str, ...] = ()
    """The labels of an ordered Categorical, whose codes count from 0."""
    merged: Mapping[float, float] = field(default_factory=dict)
    """The codes that were given a neighbour's code, with that code."""

    def take(self, rows: Ints) -> "Answers":
        return replace(self, codes=self.codes[rows])

    @cached_property
    def used(self) -> Floats:
        return np.unique(self.codes[~np.isnan(self.codes)])

    def label(self, code: float) -> str:
        codes = [code, *(old for old, new in self.merged.items() if new == code)]
        return "/".join(self.levels[int(each)] if self.levels else f"{each:g}" for each in codes)

    def categories(self, kept: Floats) -> Ints:
        """Number the ``kept`` codes from 0, and none as -1. Any other joins the one below it."""
        places = np.maximum(np.searchsorted(kept, self.codes, side="right") - 1, 0)
        return np.where(np.isnan(self.codes), -1, places)


def read_answers(data: pd.DataFrame, names: Sequence[str], merge: Merge) -> list[Answers]:
    """Read each item, with its groups of answers merged."""
    check_limit(len(names), GRM_ITEMS, "there are {} item columns", "Name the items in `items`.")
    advice = "Use a sample of the rows."
    check_limit(len(names) * len(data), GRM_ANSWERS, "there are {} answers", advice)
    for name, times in Counter(names).items():
        if times > 1:
            raise InputError(f"column {name!r} is listed {times} times among the items.")
    answers = [_read(data, name) for name in names]
    given = [] if merge is None else list(merge)
    for group in given if given and not np.isscalar(given[0]) else [given] * bool(given):
        merged = [_merged(each, list(group)) for each in answers]  # type: ignore[arg-type]
        if all(new is old for new, old in zip(merged, answers, strict=True)):
            raise InputError(f"merge names the answers {group!r}, but no item has any of them.")
        answers = merged
    return answers


def _read(data: pd.DataFrame, name: str) -> Answers:
    series = column(data, name)
    if isinstance(series.dtype, pd.CategoricalDtype):
        levels = series.cat.categories
        if not (
            series.cat.ordered or (levels.dtype.kind in "iuf" and levels.is_monotonic_increasing)
        ):
            raise InputError(
                f"the categories of item {name!r} have no order. Make it an ordered Categorical, "
                "or code its answers as numbers."
            )
        labels = tuple(map(_text, levels))
        answers = Answers(name, np.where(series.isna(), np.nan, series.cat.codes), labels)
    else:
        answers = Answers(name, numeric_columns(data, [name]).to_numpy()[:, 0])
    if len(fractions := np.flatnonzero(answers.codes % 1 > 0)):
        raise InputError(
            row_name(fractions[0])
            + f": {name!r} is {answers.codes[fractions[0]]:g}, but an item's "
            "answers are whole numbers. If that column is no item, name the items in `items`.",
            column=name,
        )
    advice = "If that column is no item, name the items in `items`."
    check_limit(len(answers.used), GRM_CATEGORIES, f"item {name!r} has {{}} categories", advice)
    return answers


def _text(answer: object) -> str:
    return f"{answer:g}" if isinstance(answer, float) else str(answer)


def _merged(answers: Answers, group: Sequence[float | str]) -> Answers:
    codes: list[float]
    if answers.levels:
        codes = [answers.levels.index(each) for each in map(_text, group) if each in answers.levels]
    else:
        codes = [each for each in group if not isinstance(each, str)]
    chosen = np.isin(answers.codes, codes)
    if not chosen.any():
        return answers
    between = answers.codes[~chosen & (answers.codes > min(codes)) & (answers.codes < max(codes))]
    if len(between):
        raise InputError(
            f"merge joins {list(group)!r}, but {answers.name!r} has the answer "
            f"{answers.label(between[0])} between them. Merge only neighbours."
        )
    merged = {**answers.merged, **dict.fromkeys(sorted(codes)[1:], min(codes))}
    return replace(answers, codes=np.where(chosen, min(codes), answers.codes), merged=merged)


def check_enough(varying: int) -> None:
    if varying < FEWEST_ITEMS:
        raise InputError(
            f"the model needs {FEWEST_ITEMS} items whose answers vary, to tell the trait from each "
            f"item's own noise, but has {varying}. Name more in `items`."
        )


def constant_items(names: Sequence[str]) -> list[str]:
    """Return the diagnosis of items that were left out, if any were."""
    return [
        f"Left out {quoted(names)}: an item whose answers do not vary says nothing of the trait."
    ] * bool(names)


def unused_categories(answers: Sequence[Answers], kept: Sequence[Floats]) -> list[str]:
    """Diagnose the gaps in each item's ``kept`` codes."""
    # Codes such as 0, 25 and 50 have no gaps.
    unit = np.diff(np.unique(np.concatenate(kept))).min()
    found = []
    for item, codes in zip(answers, kept, strict=True):
        spans = [(low + unit, high - unit) for low, high in pairwise(codes)]
        gaps = [
            item.label(low) + (f" to {item.label(high)}" if high > low else "")
            for low, high in spans
            if low <= high and not {low, high} <= set(item.merged)
        ]
        if gaps:
            found.append(f"{' or '.join(gaps)} for {item.name!r}")
    return [
        f"Nobody answered {listed(found)}. Thresholds are numbered over the answers "
        "that were given. If a code stands for no answer, make it missing."
    ] * bool(found)


def short_items(categories: Mapping[str, Sequence[str]]) -> list[str]:
    """Note the items whose answers span fewer categories than most do."""
    usual = np.median([len(answers) for answers in categories.values()])
    short = [
        f"{name!r} ({', '.join(answers)})"
        for name, answers in categories.items()
        if len(answers) < usual
    ]
    return [
        f"Fewer categories are in use, so there are fewer thresholds, for {listed(short)}."
    ] * bool(short)


def first_loadings(categories: Ints) -> Floats:
    """Return each item's loading on the first principal component, most of them positive."""
    correlations = pd.DataFrame(np.where(categories < 0, np.nan, categories)).corr()
    loadings = np.linalg.eigh(correlations.fillna(0).to_numpy())[1][:, -1]
    return np.asarray(loadings * orientation(loadings))


def orientation(slopes: Floats) -> float:
    """Return the sign that points the trait the way that most items do."""
    votes = (np.sign(slopes).sum(), slopes.sum(), slopes[0], 1.0)
    return float(np.sign(next(vote for vote in votes if abs(vote) > 1e-8)))


def slope_diagnoses(slopes: Mapping[str, float]) -> list[str]:
    """Diagnose the items that run against the trait, or hardly follow it."""
    weak = [name for name, slope in slopes.items() if abs(slope) < 0.3]
    backwards = [name for name, slope in slopes.items() if slope <= -0.3]
    return [
        f"Answers to {quoted(backwards)} fall as the trait rises, as for a reverse-coded item. The "
        "discrimination is negative and the thresholds descend; recoding changes nothing else."
    ] * bool(backwards) + [
        f"Answers to {quoted(weak)} hardly follow the trait (discrimination under 0.3), so the "
        "thresholds are poorly determined. Consider leaving such items out."
    ] * bool(weak)
