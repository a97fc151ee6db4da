"""The classes and scores that a formula names for ROC analysis."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..core.arrays import Flags, Floats
from ..core.errors import InputError
from ..core.formula import model_frame
from ..core.formula.terms import expand
from ..core.outcome import Level, read_cases


@dataclass(frozen=True, eq=False)
class Scores:
    """The complete rows of two classes."""

    cases: Flags
    values: dict[str, Floats]
    notes: tuple[str, ...]
    diagnoses: tuple[str, ...]
    classes: tuple[str, str]


def read_scores(
    formula: str,
    data: pd.DataFrame,
    levels: Sequence[Level] | None,
    count: int,
    subset: str | None = None,
) -> Scores:
    """Read ``class ~ score``, or with a ``count`` of 2, ``class ~ first + second``."""
    frame = model_frame(formula, data, subset=subset)
    kept, cases, (control, case) = read_cases(frame, levels)
    _, *names = frame.variables
    if len(names) != count or [len(term) for term in frame.design.term_variables] != [1] * count:
        wanted = 'one score: "y ~ score"' if count == 1 else 'two scores: "y ~ first + second"'
        raise InputError(f"{formula!r} must name {wanted}. To combine predictors, see logistic.")
    notes = [*frame.notes, f"Controls are {control!r} and cases {case!r}."]
    if not kept.all():
        notes.append(f"Left out {int((~kept).sum()):,} rows of other classes.")
    lonely = "A class has a single row, so the area has no standard error."
    diagnoses = (lonely,) if min(cases.sum(), (~cases).sum()) < 2 else ()
    values = {name: _numbers(name, frame.variables[name])[kept] for name in names}
    return Scores(cases, values, tuple(notes), diagnoses, (control, case))


def read_unpaired_scores(
    formula: str, data: pd.DataFrame, levels: Sequence[Level] | None, subset: str | None
) -> list[Scores]:
    """Read each score of ``class ~ first + second`` on the rows that have it."""
    model = expand(formula, tuple(data.columns), 1)
    (right,) = model.parts
    if model.response is None or [len(term) for term in right.terms] != [1, 1] or right.offsets:
        raise InputError(f'{formula!r} must name two scores: "y ~ first + second".')
    singly = (f"{model.response.label} ~ {right.variables[j].label}" for (j,) in right.terms)
    first, second = (read_scores(each, data, levels, 1, subset) for each in singly)
    if first.classes != second.classes:
        raise InputError("the two scores are of different classes. Name two in 'levels'.")
    return [first, second]


def _numbers(name: str, score: pd.Series | pd.DataFrame) -> Floats:
    if score.ndim == 2 and score.shape[1] > 1:
        raise InputError(f"the score {name} has {score.shape[1]} columns, but must have one.")
    if score.ndim == 2 or not isinstance(score.dtype, pd.CategoricalDtype):
        return np.asarray(score.to_numpy(dtype=float).ravel())
    if not score.dtype.ordered:
        raise InputError(
            f"the score {name!r} holds text or categories, which have no order. Make it numbers, "
            "or an ordered factor."
        )
    return np.asarray(score.array.codes + 1.0)
