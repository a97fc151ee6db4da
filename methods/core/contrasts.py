"""The contrasts that R stores on a factor, which a frame carries in ``attrs["contrasts"]``."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import TypedDict

import numpy as np
import pandas as pd

from .arrays import Floats

MOST_POLYNOMIAL_LEVELS = 20
"""With more, R's own polynomial contrasts are inaccurate."""


class StoredContrasts(TypedDict):
    """Plain lists, since pandas copies and compares ``attrs``, and recordings store them."""

    levels: list[str]
    names: list[str]
    """What R appends to the factor's name for each column of the model matrix."""
    columns: list[list[float]]
    """For each name, a value for each level."""


def stored_contrasts(
    levels: Sequence[str], columns: Floats, names: Sequence[str] = ()
) -> StoredContrasts:
    """Describe contrasts. Columns without names are numbered, as in R."""
    numbers = [str(number) for number in range(1, len(columns) + 1)]
    return {"levels": list(levels), "names": list(names) or numbers, "columns": columns.tolist()}


def contrasts_of(data: pd.DataFrame, name: str) -> StoredContrasts | None:
    """Return a column's contrasts. As in R, they lapse when its levels change."""
    stored: StoredContrasts | None = data.attrs.get("contrasts", {}).get(name)
    if stored is None or not isinstance(dtype := data[name].dtype, pd.CategoricalDtype):
        return None
    return stored if dtype.categories.tolist() == stored["levels"] else None


@cache
def polynomial_contrasts(levels: int) -> tuple[Floats, tuple[str, ...]]:
    """Return the columns of R's ``contr.poly``, and their names."""
    from .formula.polynomials import Polynomials

    scores = np.arange(float(levels))
    names = (".L", ".Q", ".C", *(f"^{degree}" for degree in range(4, levels)))
    return Polynomials.over(scores, levels - 1).at(scores).T, names[: levels - 1]


def _helmert(size: int) -> Floats:
    return (np.diag(np.arange(size)) - np.tri(size, k=-1))[1:]


NAMED_CONTRASTS: dict[str, Callable[[Sequence[str]], tuple[Floats, Sequence[str]]]] = {
    "contr.treatment": lambda levels: (np.eye(len(levels))[1:], levels[1:]),
    "contr.SAS": lambda levels: (np.eye(len(levels))[:-1], levels[:-1]),
    "contr.sum": lambda levels: (np.eye(len(levels))[:-1] - np.eye(len(levels))[-1], ()),
    "contr.helmert": lambda levels: (_helmert(len(levels)), ()),
    "contr.poly": lambda levels: polynomial_contrasts(len(levels)),
}
