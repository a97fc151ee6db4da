"""Turn a model frame into the arrays of a count model, refusing what cannot be counts."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from ..core.errors import InputError
from ..core.formula import Design, ModelFrame
from ..core.limits import check_limit
from .engine import CountData

_LARGEST_COUNT = 2.0**53
_MOST_COLUMNS = 2_500


def checked_counts(frame: ModelFrame, model: str, *, needs_zeros: bool) -> Floats:
    """Return a response to which a model can be fitted."""
    y, name = whole_counts(frame, model), frame.response_name
    used = y if frame.weights is None else y[frame.weights > 0]
    if not used.any():
        raise InputError(
            f"{name!r} is 0 in all {len(used):,} rows used, but {model} needs a positive count."
        )
    if needs_zeros and used.all():
        raise InputError(
            f"{name!r} is never 0 in the {len(used):,} rows used, but {model} needs zeros. "
            "Use a Poisson or negative binomial model."
        )
    return y


def whole_counts(frame: ModelFrame, model: str) -> Floats:
    """Return the response. ``model`` names the method in messages, as in "a hurdle model"."""
    response, name = frame.response, frame.response_name
    if response is None:
        raise InputError(f'{model} needs a count on the left of the formula, as in "y ~ x".')
    if isinstance(response, pd.DataFrame):
        raise InputError(f"the response {name!r} has several columns, but {model} takes one.")
    if isinstance(response.dtype, pd.CategoricalDtype):
        texts = response.astype(str)
        first = int(pd.to_numeric(texts, errors="coerce").isna().to_numpy().argmax())
        raise InputError(
            frame.where(first) + f": {name!r} is the text {texts.iloc[first]!r}, "
            f"but {model} needs counts. Make the column numeric.",
            column=name,
        )
    given = response.to_numpy(dtype=np.float64)
    y = given.round()
    for wrong, need in (
        (y < 0, "counts of 0 or more"),
        (np.abs(given - y) > 1e-7, "whole counts. For a rate, give the count and an offset()"),
        (y > _LARGEST_COUNT, "counts that a float holds exactly, up to 9e15"),
    ):
        if wrong.any():
            first = int(wrong.argmax())
            raise InputError(
                frame.where(first)
                + f": {name!r} is {given[first]:.10g}, but {model} needs {need}.",
                column=name,
            )
    return y


def count_data(frame: ModelFrame, y: Floats) -> CountData:
    """Return the rows that were fitted, without aliased columns."""
    columns = sum(len(design.names) for design in frame.designs)
    advice = "Use fewer terms, or factors with fewer levels."
    check_limit(columns, _MOST_COLUMNS, "the model would have {} coefficients", advice)
    parts = [(design.matrix, design.offset) for design in frame.designs]
    return _assemble(frame.designs, parts, y, frame.weights)


def new_count_data(frame: ModelFrame, new: object) -> CountData:
    """Return new rows, coded as the fitted ones were. They have no response."""
    parts = [design.for_data(new) for design in frame.designs]
    return _assemble(frame.designs, parts, np.full(len(parts[0][0]), np.nan), None)


def _assemble(
    designs: Sequence[Design],
    parts: Sequence[tuple[Floats, Floats | None]],
    y: Floats,
    weights: Floats | None,
) -> CountData:
    (count, count_offset), *others = (
        (matrix[:, ~design.aliased] if design.aliased.any() else matrix, offset)
        for design, (matrix, offset) in zip(designs, parts, strict=True)
    )
    zero, zero_offset = others[0] if others else (None, None)
    return CountData(y, count, zero, weights, count_offset, zero_offset)
