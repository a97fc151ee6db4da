"""A column as R would hold it: numbers, or a factor."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..arrays import Flags, Floats, Ints
from ..contrasts import StoredContrasts
from ..errors import InputError
from .spelling import collation_key, number_label

LARGEST_INTEGER = 2**31 - 1


@dataclass(frozen=True, eq=False, slots=True)
class Numbers:
    """Numbers or logicals, with NaN where one is missing."""

    values: Floats
    kind: Literal["double", "integer", "logical"] = "double"

    def __len__(self) -> int:
        return len(self.values)

    def missing(self) -> Flags:
        return np.isnan(self.values)

    def take(self, rows: Ints) -> "Numbers":
        return Numbers(self.values[rows], self.kind)

    def label(self, value: float) -> str:
        """Write one of the values as R's ``as.character`` does."""
        if self.kind == "logical":
            return "TRUE" if value else "FALSE"
        return str(int(value)) if self.kind == "integer" else number_label(value)

    def to_pandas(self) -> Any:
        return self.values.astype(bool) if self.kind == "logical" else self.values


@dataclass(frozen=True, eq=False, slots=True)
class Factor:
    """Positions in a list of levels, with -1 where one is missing."""

    codes: Ints
    levels: tuple[str, ...]
    kind: Literal["factor", "ordered", "character"] = "factor"
    contrasts: StoredContrasts | None = None

    def __len__(self) -> int:
        return len(self.codes)

    def missing(self) -> Flags:
        return self.codes < 0

    def take(self, rows: Ints) -> "Factor":
        return Factor(self.codes[rows], self.levels, self.kind, self.contrasts)

    def with_levels(self, levels: Sequence[str]) -> "Factor":
        """Match the values to other levels. A value that is not among them becomes missing."""
        place = {level: position for position, level in enumerate(levels)}
        recoded = np.array([*(place.get(level, -1) for level in self.levels), -1])
        return Factor(recoded[self.codes], tuple(levels), self.kind)

    def extending(self, levels: Sequence[str]) -> "Factor":
        """Put these levels first, and keep any others after them."""
        if tuple(levels) == self.levels:
            return self
        return self.with_levels(list(dict.fromkeys([*levels, *self.levels])))

    def relabelled(self, labels: Sequence[str]) -> "Factor":
        """Rename the levels, merging those that get the same name."""
        renamed, distinct = replace(self, levels=tuple(labels)), list(dict.fromkeys(labels))
        return renamed if len(distinct) == len(labels) else renamed.with_levels(distinct)

    def numbers(self) -> Floats:
        """Read the labels as numbers, with NaN for any that is not one."""
        return np.array([*map(_number, self.levels), np.nan])[self.codes]

    def counts(self) -> Ints:
        return np.bincount(self.codes + 1, minlength=len(self.levels) + 1)[1:]

    def without_unused(self) -> "Factor":
        counts = self.counts().tolist()
        if all(counts):
            return self
        return self.with_levels([level for level, n in zip(self.levels, counts, strict=True) if n])

    def to_pandas(self) -> Any:
        dtype_of = _few_categories if len(self.levels) <= _FEW else pd.CategoricalDtype
        return pd.Categorical.from_codes(
            self.codes, dtype=dtype_of(self.levels, self.kind == "ordered"), validate=False
        )


Vector = Numbers | Factor


def to_vector(series: pd.Series) -> Vector:
    """Take a column as R receives it. Text becomes a factor; a Categorical keeps its order."""
    dtype = series.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        labels = _labels(dtype.categories)
        codes = np.asarray(series.array.codes, dtype=np.int64)
        return Factor(codes, labels, "ordered" if dtype.ordered else "factor").relabelled(labels)
    if dtype.kind in "fiub":
        return _numbers(series, dtype.kind)
    if dtype.kind not in "OU":
        raise InputError(
            f"column {series.name!r} holds {dtype} values, which are neither numbers nor text. "
            "Convert it first; dates and times can become a number of days."
        )
    try:
        codes, found = series.array.factorize()
    except (TypeError, NotImplementedError):
        raise InputError(f"column {series.name!r} holds lists or tables, not values.") from None
    distinct = found.tolist()
    if all(isinstance(each, str) for each in distinct):
        return text_factor(codes, distinct)
    return _objects(series, distinct)


def text_factor(codes: Ints, texts: Sequence[str]) -> Factor:
    """Return ``texts[codes]`` as a factor with R's order of levels."""
    levels, recoded = (_few_sorted if len(texts) <= _FEW else _sorted)(tuple(texts))
    return Factor(recoded[codes], levels)


def to_factor(vector: Vector) -> Factor:
    """Do as R's ``as.factor``."""
    if isinstance(vector, Factor):
        return text_factor(vector.codes, vector.levels) if vector.kind == "character" else vector
    codes, distinct = pd.factorize(vector.values, sort=True)
    labels = tuple(vector.label(value) for value in distinct.tolist())
    return Factor(codes, labels).relabelled(labels)


def _sorted(texts: tuple[str, ...]) -> tuple[tuple[str, ...], Ints]:
    levels = tuple(sorted(map(str, set(texts)), key=collation_key))
    place = {level: position for position, level in enumerate(levels)}
    return levels, np.array([*(place[text] for text in texts), -1])


# The same few levels come back call after call. Long lists would only hold memory.
_FEW = 50
_few_sorted = lru_cache(maxsize=1024)(_sorted)
_few_categories = lru_cache(maxsize=1024)(pd.CategoricalDtype)


def _numbers(series: pd.Series, kind: str) -> Numbers:
    if isinstance(series.dtype, np.dtype):
        values = np.asarray(series.values, dtype=np.float64)
    else:
        values = series.to_numpy(dtype=np.float64, na_value=np.nan)
    if kind == "b":
        return Numbers(values, "logical")
    whole = kind in "iu" and not (np.abs(values) > LARGEST_INTEGER).any()
    return Numbers(values, "integer" if whole else "double")


def _objects(series: pd.Series, distinct: list[Any]) -> Vector:
    for kind, types in (("b", bool | np.bool_), ("i", Integral), ("f", Real | Decimal)):
        if all(isinstance(each, types) for each in distinct):
            return _numbers(series.astype(object).where(series.notna()).astype(float), kind)
    for each in distinct:
        if not isinstance(each, str | Real | np.bool_):
            raise InputError(
                f"column {series.name!r} holds {type(each).__name__} values, which are neither "
                "numbers nor text. Convert it first; dates and times can become a number of days."
            )
    return text_factor(series.array.factorize()[0], [level_label(each) for each in distinct])


def _number(text: str) -> float:
    try:
        return float(text) if text.isascii() and "_" not in text else np.nan
    except ValueError:
        return np.nan


def _labels(categories: pd.Index) -> tuple[str, ...]:
    return tuple(level_label(each) for each in categories.tolist())


def level_label(value: object) -> str:
    """Spell a category as R does."""
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    return number_label(float(value)) if isinstance(value, float | np.floating) else str(value)
