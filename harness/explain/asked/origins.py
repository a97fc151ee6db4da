"""Trace the columns that Python was given to those of the case's data."""

from collections.abc import Callable, Iterator
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ....methods.core.arrays import Floats

_FEW_LEVELS = 12
_FEW_COLUMNS = 30
_RECIPES: dict[str, Callable[[Any], Any]] = {
    "log({})": np.log,
    "log10({})": np.log10,
    "log2({})": np.log2,
    "log1p({})": np.log1p,
    "sqrt({})": np.sqrt,
    "{}^2": np.square,
    "{}^3": lambda x: x**3,
    "1 / {}": lambda x: 1 / x,
    "{} centred": lambda x: x - np.nanmean(x),
    "{} standardised": lambda x: (x - np.nanmean(x)) / np.nanstd(x, ddof=1),
    "{} standardised by N": lambda x: (x - np.nanmean(x)) / np.nanstd(x),
}


class UntracedError(Exception):
    """Python's data are not the case's, in a way that has no name. The text says where."""


def same(one: Floats, other: Floats) -> bool:
    """Say whether two arrays differ only by rounding."""
    size = np.abs(other[np.isfinite(other)]).max(initial=0.0)
    return one.shape == other.shape and np.allclose(one, other, rtol=1e-10, atol=1e-13 * size)


def origin(column: pd.Series, data: pd.DataFrame) -> str:
    """Say what a column is in terms of the data, whose rows are in the same order."""
    name, given = str(column.name), column.notna().to_numpy()
    column, data = column[given], data[given]
    sources = sorted(data.columns, key=lambda each: each != name)
    if column.dtype.kind in "biuf":
        values = column.to_numpy(dtype=float)
        with np.errstate(all="ignore"):
            for text, made in _derived(
                data[sources].select_dtypes(["number", "bool"], "timedelta")
            ):
                if same(values, made):
                    return text
    codes = pd.factorize(column)[0]
    for source in sources:
        levels, labels = pd.factorize(data[source])
        is_text = source == name and column.dtype.kind not in "iuf"
        few = is_text or len(labels) <= min(_FEW_LEVELS, len(column) / 3)
        # Each level of the source has one value: codes, a dummy, or levels that were merged.
        if few and levels.min() >= 0 and len(set(zip(levels, codes, strict=True))) == len(labels):
            return name
    raise UntracedError(f"its {name} has other values than the data's")


def _derived(numeric: pd.DataFrame) -> Iterator[tuple[str, Floats]]:
    columns = {str(k): x.to_numpy(dtype=float, na_value=np.nan) for k, x in numeric.items()}
    yield from columns.items()
    for text, recipe in _RECIPES.items():
        yield from ((text.format(name), recipe(x)) for name, x in columns.items())
    for one, other in combinations(list(columns)[:_FEW_COLUMNS], 2):
        yield f"{one}:{other}", columns[one] * columns[other]
        yield f"{one} - {other}", columns[one] - columns[other]
        yield f"{other} - {one}", columns[other] - columns[one]
