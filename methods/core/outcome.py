"""Read a formula's response as cases and controls, or as successes in trials."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .arrays import Flags, Floats
from .errors import InputError, quoted, suggestion
from .formula import ModelFrame
from .rtypes.vectors import level_label, to_factor, to_vector

Level = str | float | bool


@dataclass(frozen=True, eq=False)
class Binomial:
    """A binomial response."""

    proportion: Floats
    """Of successes, in each row."""
    trials: Floats | None = None
    """From ``cbind(successes, failures)``."""
    notes: tuple[str, ...] = ()
    diagnoses: tuple[str, ...] = ()


def single_response(frame: ModelFrame) -> pd.Series:
    """Return a response of one column."""
    if frame.response is None:
        raise InputError('the formula needs a response on the left, as in "y ~ x".')
    if not isinstance(frame.response, pd.Series):
        raise InputError(f"the response {frame.response_name} must be a single column.")
    return frame.response


def read_binomial(frame: ModelFrame) -> Binomial:
    """Read a response as ``glm`` does: of text, the first level is failure."""
    name = frame.response_name
    if isinstance(frame.response, pd.DataFrame):
        return _successes_and_failures(frame, frame.response.to_numpy(dtype=float))
    response = single_response(frame)
    if isinstance(response.dtype, pd.CategoricalDtype):
        first, *rest = response.array.categories
        proportion = (response.array.codes > 0).astype(float)
        contrast = f"{quoted(rest)} against {first!r}"
        if len(rest) > 1:
            warning = f"{name!r} has {len(rest) + 1} categories. As in R, the model is of"
            return Binomial(proportion, diagnoses=(f"{warning} {contrast}. See multinom.",))
        return Binomial(proportion, notes=(f"The model is of {contrast}.",) if rest else ())
    proportion = response.to_numpy(dtype=float)
    if (outside := np.flatnonzero((proportion < 0) | (proportion > 1))).size:
        is_coded = response.nunique() == 2
        way_out = f", or write factor({frame.response_label}) in the formula" * is_coded
        raise InputError(
            frame.where(outside[0])
            + f": {name!r} is {proportion[outside[0]]:g}, but a binary response "
            f"is 0 or 1. Recode it{way_out}.",
            column=name,
        )
    return Binomial(proportion)


def read_cases(
    frame: ModelFrame, levels: Sequence[Level] | None = None
) -> tuple[Flags, Flags, tuple[str, str]]:
    """Return which rows are in one of two classes, which of those are cases, and the two labels."""
    factor, name = to_factor(to_vector(single_response(frame))), frame.response_name
    found = list(factor.levels)
    chosen = found if levels is None else [level_label(each) for each in levels]
    if levels is not None and (len(chosen) != 2 or chosen[0] == chosen[1]):
        raise InputError("option 'levels' must list two classes: the controls', then the cases'.")
    for level in chosen:
        if level not in found:
            raise InputError(
                f"no complete row has {name!r} equal to {level!r}, so that class is empty. "
                + suggestion(level, found)
            )
    if len(chosen) == 1:
        raise InputError(
            f"{name!r} has a single class ({quoted(found)}) among the complete rows, so there is "
            "nothing to discriminate. Both cases and controls are needed."
        )
    if len(chosen) > 2:
        raise InputError(
            f"{name!r} has {len(found)} classes ({quoted(found)}), but must have two. Recode it, "
            "or keep the rows of two classes."
        )
    controls, cases = (factor.codes == found.index(level) for level in chosen)
    return controls | cases, cases[controls | cases], (chosen[0], chosen[1])


def _successes_and_failures(frame: ModelFrame, counts: Floats) -> Binomial:
    name = frame.response_name
    if counts.shape[1] != 2 or str(name).startswith("Surv("):
        raise InputError(f"the response {name} must be one column, or cbind(successes, failures).")
    if (negative := np.flatnonzero((counts < 0).any(axis=1))).size:
        raise InputError(
            frame.where(negative[0]) + f": {name} has a negative count. It needs the successes "
            "and the failures."
        )
    trials = counts.sum(axis=1)
    return Binomial(counts[:, 0] / np.where(trials > 0, trials, 1.0), trials)
