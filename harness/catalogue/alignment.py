"""Undo what the mathematics leaves free: the order and signs of factors, and cluster labels.

One rearrangement is chosen from one quantity, and applied to all. Nothing is rotated, rescaled or
moved between clusters, so a result that is wrong, or inconsistent with itself, still differs.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...methods.core.arrays import Floats, Ints
from ...methods.core.numerics.matching import best_pairing
from ..base.values import label_text, with_nan_as_missing
from .declaration import Alignment, Values


def factor_alignment(
    columns: Sequence[str],
    *,
    vectors: Sequence[str] = (),
    squares: Sequence[str] = (),
    may_reorder: Callable[[Ints, Values], bool] = lambda order, r: True,
) -> Alignment:
    """Align factors on the first of ``columns`` that both sides give.

    ``columns`` have a column for each factor, ``vectors`` a cell that has no sign, and ``squares``
    a row and a column. ``may_reorder`` says whether the mathematics allows an order, given as the
    position of Python's factor for each of R's.
    """

    def align(python: Values, r: Values) -> tuple[Values, list[str]]:
        shared = [name for name in (*columns, *squares, *vectors) if _alike(python, r, name)]
        anchor = next((name for name in shared if name in columns), None)
        if anchor is None:
            return python, []
        ours, theirs = python[anchor].columns, r[anchor].columns
        products = _finite(r[anchor]).T @ _finite(python[anchor])
        order, in_place = best_pairing(-np.abs(products)), np.arange(len(products))
        order = order if may_reorder(order, r) else in_place
        signs = np.where(products[in_place, order] < 0, -1.0, 1.0)
        aligned = dict(python)
        for name in shared:
            value = python[name]
            for axis in (0, 1) if name in squares else (value.ndim - 1,):
                value = _rearranged(value, axis, ours, order, theirs)
                value = value if name in vectors else value.mul(signs, axis=axis)
            aligned[name] = value
        return aligned, _factor_sentences(ours[order], theirs, order, signs)

    return align


def cluster_alignment(partition: str = "cluster", per_cluster: Sequence[str] = ()) -> Alignment:
    """Align cluster labels on the ``partition``, or else on the first of ``per_cluster`` given.

    Each of ``per_cluster`` has a row for each cluster: under its label, or in the labels' order.
    """

    def align(python: Values, r: Values) -> tuple[Values, list[str]]:
        shared = [name for name in per_cluster if _alike(python, r, name)]
        aligned = dict(python)
        if _same_rows_and_count(python.get(partition), r.get(partition)):
            our_codes, ours = _codes(python[partition])
            their_codes, theirs = _codes(r[partition])
            overlap = np.zeros((len(theirs), len(ours)))
            np.add.at(overlap, (their_codes.to_numpy(), our_codes.to_numpy()), 1)
            order = best_pairing(-overlap)
            renamed = theirs.to_numpy()[np.argsort(order)][our_codes.to_numpy()]
            aligned[partition] = pd.Series(renamed, our_codes.index)
            ours, theirs = ours.map(label_text), theirs.map(label_text)
        elif shared:
            ours, theirs = python[shared[0]].index, r[shared[0]].index
            order = _match_rows([python[name] for name in shared], [r[name] for name in shared])
        else:
            return python, []
        for name in shared:
            # A vector that also counts empty clusters cannot be followed through the partition.
            if len(python[name]) == len(ours):
                aligned[name] = _rearranged(python[name], 0, ours, order, theirs)
        pairs = [f"{a} as {b}" for a, b in zip(ours[order], theirs, strict=True) if a != b]
        return aligned, [f"Python's clusters were relabelled: {', '.join(pairs)}."] if pairs else []

    return align


def nan_as_missing(python: Values, r: Values) -> tuple[Values, list[str]]:
    """Read NaN as NA, for a method that passes missing values on: numpy has one mark for both."""
    return {
        name: with_nan_as_missing(value) if np.ndim(value) else value
        for name, value in python.items()
    }, []


def _alike(python: Values, r: Values, name: str) -> bool:
    """Say whether both sides give a vector or matrix of numbers, of one shape."""
    ours, theirs = np.asarray(python.get(name)), np.asarray(r.get(name))
    same_shape = theirs.ndim > 0 and ours.shape == theirs.shape
    return same_shape and ours.dtype.kind == theirs.dtype.kind == "f"


def _same_rows_and_count(ours: Any, theirs: Any) -> bool:
    """Say whether two partitions put the same rows into as many clusters.

    A missing label is no cluster, and must not be renamed into one.
    """
    if not (isinstance(ours, pd.Series) and isinstance(theirs, pd.Series)):
        return False
    same_count = ours.nunique() == theirs.nunique() and not (ours.hasnans or theirs.hasnans)
    return same_count and ours.index.equals(theirs.index)


def _finite(value: Any) -> Floats:
    cells = np.asarray(value, dtype=float).reshape(len(value), -1)
    return np.where(np.isfinite(cells), cells, 0.0)


def _match_rows(python: Sequence[Any], r: Sequence[Any]) -> Ints:
    """Return the order that brings Python's rows nearest to R's, over all the quantities."""
    cost = np.zeros((len(r[0]), len(r[0])))
    for ours, theirs in zip(map(_finite, python), map(_finite, r), strict=True):
        if len(ours) == len(cost):
            ranges = np.ptp(theirs, axis=0)
            # A column that is constant but for rounding tells no row from another.
            telling = ranges > 1e-12 * np.maximum(np.abs(theirs).max(axis=0), 1e-3 * ranges.max())
            gaps = (theirs[:, None] - ours[None])[..., telling] / ranges[telling]
            cost += (gaps**2).sum(axis=2)
    return best_pairing(cost)


def _codes(partition: pd.Series) -> tuple[pd.Series, pd.Index]:
    codes, labels = pd.factorize(partition, sort=True)
    return pd.Series(codes, partition.index), pd.Index(labels)


def _rearranged(value: Any, axis: int, ours: pd.Index, order: Ints, theirs: pd.Index) -> Any:
    labels = value.axes[axis]
    positions = labels.get_indexer(ours[order]) if labels.isin(ours).all() else order
    return value.take(positions, axis=axis).set_axis(theirs, axis=axis)


def _factor_sentences(ours: pd.Index, theirs: pd.Index, order: Ints, signs: Floats) -> list[str]:
    sentences = []
    if not ours.equals(theirs):
        verb = "renamed" if (np.diff(order) > 0).all() else "reordered"
        pairs = ", ".join(f"{a} as {b}" for a, b in zip(ours, theirs, strict=True))
        sentences.append(f"Python's factors were {verb}: {pairs}.")
    if (signs < 0).any():
        sentences.append(f"The sign of Python's {', '.join(theirs[signs < 0])} was reversed.")
    return sentences
