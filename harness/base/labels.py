"""Give both sides R's labels, so that cells are compared by name."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from ...methods.core.arrays import Ints
from .spelling import respellings
from .values import Value, axes, label_text


@dataclass(frozen=True)
class Matched:
    """Python's value under R's labels and in R's order, as far as its own labels allow."""

    value: Value
    respelled: dict[str, str]
    relabelled: bool = False
    """R has no labels where Python has, so they were matched by position."""
    reordered: bool = False


def is_unlabelled(axis: pd.Index) -> bool:
    """Say whether an axis only counts positions."""
    return (
        isinstance(axis, pd.RangeIndex) and (axis.start, axis.step) == (0, 1) and axis.name is None
    )


def with_text_labels(value: Value) -> Value:
    """Make labels unique text, and number an unlabelled axis from "1"."""
    for position, axis in enumerate(axes(value)):
        value = value.set_axis(_text_labels(axis), axis=position)
    return value


def by_row_number(value: Value, rows: Ints, data_index: pd.Index) -> Value:
    """Label Python's cell for each row by the row's number in the data, as ``rows`` does for R."""
    index = value.index
    if index.equals(data_index):
        return value.set_axis(pd.RangeIndex(1, len(index) + 1))
    found = data_index.get_indexer(index) + 1 if data_index.is_unique else np.zeros(1, dtype=int)
    identified = bool(found.all()) and index.is_unique
    # A table numbered from 1, such as one row for each event time, may be as long by chance.
    numbered = index.equals(pd.RangeIndex(1, len(index) + 1)) and not np.array_equal(found, rows)
    if len(index) == len(rows) and (is_unlabelled(index) or numbered or not identified):
        return value.set_axis(pd.Index(rows))
    return value.set_axis(pd.Index(found)) if identified and not is_unlabelled(index) else value


def names_same_rows(python: Value, r: Value, data_index: pd.Index) -> bool:
    """Say whether Python's index and R's row numbers pick the same rows of the data, in order."""
    if not (axes(python) and axes(r) and data_index.is_unique):
        return False
    ours, theirs = python.index, r.index
    # An index with a name of its own holds groups or values.
    if is_unlabelled(ours) or ours.names != data_index.names or len(ours) != len(theirs):
        return False
    numbers = data_index.get_indexer(ours) + 1
    same = numbers.all() and _own_labels(pd.Index(numbers)).equals(_own_labels(theirs))
    return bool(same) and not _same_set(_own_labels(ours), _own_labels(theirs))


def match_labels(
    python: Value, r: Value, unnamed_in_r: Collection[int] = (), *, terms: bool = True
) -> Matched:
    """Match labelled axes by label, and the rest by position. ``terms`` are those of a model."""
    python = _in_same_dimensions(python, r)
    if len(axes(python)) != len(axes(r)):
        return Matched(with_text_labels(python), {})
    respelled: dict[str, str] = {}
    relabelled = reordered = False
    for position, (ours, theirs) in enumerate(zip(axes(python), axes(r), strict=True)):
        if ours.equals(theirs):
            continue
        labels = ours if ours.dtype.kind == theirs.dtype.kind == "i" else _own_labels(ours)
        if theirs.dtype.kind == "i" and labels.dtype.kind != "i":
            theirs = _own_labels(theirs)
        if not _same_set(labels, theirs):
            if is_unlabelled(ours) or position in unnamed_in_r:
                relabelled |= not is_unlabelled(ours) and len(ours) == len(theirs) > 1
                labels = theirs if len(ours) == len(theirs) else _text_labels(ours)
            elif labels.dtype.kind != "i":
                renamed = respellings(labels, theirs, terms=terms)
                labels = pd.Index([renamed.get(label, label) for label in labels], dtype=object)
                respelled |= renamed
        if _same_set(labels, theirs):
            reordered |= not labels.equals(theirs)
            python = python.take(labels.get_indexer(theirs), axis=position)
            labels = axes(r)[position]
        python = python.set_axis(labels, axis=position)
    return Matched(python, respelled, relabelled, reordered)


def _in_same_dimensions(python: Value, r: Value) -> Value:
    """R has no scalars, and often keeps a vector as a matrix of one row or column."""
    ours, theirs = np.shape(python), np.shape(r)
    if len(ours) == len(theirs) or [n for n in ours if n != 1] != [n for n in theirs if n != 1]:
        return python
    if not theirs:
        return python.to_numpy().item()
    if len(theirs) == 1:
        return pd.Series([python]) if not ours else python.squeeze(axis=int(ours[1] == 1))
    if not ours:
        return pd.DataFrame([[python]])
    column = python.to_frame().set_axis(pd.RangeIndex(1), axis=1)
    return column if theirs[1] == 1 else column.T


def _same_set(ours: pd.Index, theirs: pd.Index) -> bool:
    return len(ours) == len(theirs) and ours.is_unique and bool(theirs.isin(ours).all())


def _text_labels(axis: pd.Index) -> pd.Index:
    return _numbered(len(axis)) if is_unlabelled(axis) else _own_labels(axis)


@lru_cache(maxsize=64)
def _numbered(count: int) -> pd.Index:
    numbers = pd.RangeIndex(1, count + 1)
    # A million texts would cost more than the comparison, and no alignment reads them.
    return numbers if count > 10_000 else _own_labels(numbers)


def _own_labels(axis: pd.Index) -> pd.Index:
    labels = [label_text(label) for label in axis.to_list()]
    taken, repeats = set(labels), Counter[str]()
    for position, label in enumerate(labels if len(taken) < len(labels) else ()):
        if label in repeats:
            while f"{label}.{repeats[label]}" in taken:
                repeats[label] += 1
            labels[position] = f"{label}.{repeats[label]}"
            taken.add(labels[position])
        else:
            repeats[label] = 1
    return pd.Index(labels, dtype=object)
