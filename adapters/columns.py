"""Give R's names to the columns of a model matrix that the user built."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from ..methods.core.arrays import Floats
from ..methods.core.errors import InputError
from ..methods.core.formula import Design, model_frame
from ..methods.core.rtypes.columns import quote_name
from .adapter import Given

INTERCEPT = "(Intercept)"


def column_labels(
    given: Given, names: Sequence[str | None], matrix: Floats | None = None, part: int = 0
) -> tuple[list[str], tuple[str, ...]]:
    """Return a label for each column, and a sentence if any was found by more than its name.

    A column that has no name, or one that tells nothing, is known by its values, or failing that
    by its position.
    """
    if given.labels is not None and part == 0:
        return list(given.labels), ()
    labels = [name and _by_name(given, name) for name in names]
    found = {name: x for name, x in zip(names, labels, strict=True) if name and x and name != x}
    if None in labels and (design := _design(given, part)):
        for j in (j for j, label in enumerate(labels) if label is None and matrix is not None):
            labels[j] = _by_values(design, np.asarray(matrix)[:, j], labels)
        rest = [name for name in design.names if name not in (*labels, INTERCEPT)]
        nameless = [j for j, label in enumerate(labels) if label is None and names[j] is None]
        for j, name in zip(nameless, rest, strict=True) if len(rest) == len(nameless) else ():
            labels[j] = name
        found = {names[j] or f"column {j + 1}": x for j, x in enumerate(labels) if x}
    final = [label or names[j] or f"column {j + 1}" for j, label in enumerate(labels)]
    pairs = ", ".join([f"{old} as {new}" for old, new in found.items() if old != new][:6])
    return final, (f"The model matrix's columns were read: {pairs}.",) if pairs else ()


def _by_name(given: Given, name: str) -> str | None:
    if name in given.data:
        return quote_name(name)
    if name == "const":
        return INTERCEPT
    if name == "Intercept" or re.search(r"[\[(:]", name):
        return name  # A formula library's spelling, which the harness knows.
    # pandas.get_dummies and OneHotEncoder join a column and its level with an underscore.
    for variable in sorted(given.data.columns, key=len, reverse=True):
        level = name.removeprefix(f"{variable}_")
        if level != name and level in set(map(str, given.data[variable].unique())):
            numeric = given.data[variable].dtype.kind in "iuf"
            return (
                f"C({quote_name(variable)})[{level}]" if numeric else quote_name(variable) + level
            )
    return None


def _design(given: Given, part: int) -> Design | None:
    # A case with its own R function need not have a formula that can be read.
    with suppress(InputError, KeyError):
        formula, weights = given.options["formula"], given.options.get("weights")
        specials = ("strata", "cluster")
        subset = given.options.get("subset")
        frame = model_frame(
            formula, given.data, weights=weights, subset=subset, parts=2, specials=specials
        )
        return frame.designs[part]
    return None


def _by_values(design: Design, values: Floats, taken: Sequence[str | None]) -> str | None:
    if (values == 1).all():
        return INTERCEPT
    for name, column in zip(design.names, design.matrix.T, strict=True):
        if (
            name not in taken
            and len(column) == len(values)
            and np.allclose(column, values, 1e-9, 0)
        ):
            return name
    return None
