"""Take a model's variables from the data, and split the rows into groups."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..core.arrays import Floats, Ints
from ..core.errors import InputError, suggestion
from ..core.rtypes.columns import as_factor, column, numeric_columns
from .incomplete import IncompleteSample
from .samples import CompleteSample, Sample
from .syntax import Statement
from .table import Variables


@dataclass(frozen=True, eq=False)
class Rows:
    """The rows that a model uses."""

    values: Floats
    index: pd.Index
    labels: list[str]
    """The groups, in order of first appearance, as in lavaan. Without groups, one empty label."""
    members: list[Ints]
    """Each group's positions among these rows."""
    notes: tuple[str, ...]

    def where(self, group: int) -> str:
        """Return the words that place a remark in a group."""
        return f" in group {self.labels[group]!r}" if len(self.labels) > 1 else ""


def check_names(statements: Sequence[Statement], variables: Variables, data: pd.DataFrame) -> None:
    """Point at the first name in the model that is neither a factor nor a column."""
    unknown = {name for name in variables.observed if name not in data.columns}
    for each in statements if unknown else ():
        for name in unknown & {each.lhs} or unknown & {each.rhs}:
            hint = suggestion(name, [*data.columns, *variables.latent])
            each.place.refuse(f"{name!r} is neither a column of the data nor a factor. {hint}")


def model_rows(data: pd.DataFrame, names: Sequence[str], group: str | None, *, fiml: bool) -> Rows:
    """Keep the complete rows, or with ``fiml`` all that have a value, and say how many are lost."""
    if group in names:
        raise InputError(f"{group!r} defines the groups, so it cannot be in the model too.")
    values = numeric_columns(data, names).to_numpy()
    # pandas lends the array read-only, but it is a fresh copy, and samples centre it in place.
    values.flags.writeable = True
    absent = np.isnan(values)
    kept = ~(absent.all(axis=1) if fiml else absent.any(axis=1))
    labels, codes = [""], np.zeros(len(data), dtype=np.int64)
    if group is not None:
        codes, levels = pd.factorize(as_factor(column(data, group)))
        labels, kept = [str(level) for level in levels], kept & (codes >= 0)
    if not kept.any():
        empty = [name for name, lost in zip(names, absent.all(axis=0), strict=True) if lost]
        cause = f"{empty[0]!r} has no values" if empty and len(data) else "no row is complete"
        raise InputError(f"there are no rows to analyse: {cause}.")
    index, notes = data.index, []
    if dropped := int((~kept).sum()):
        advice = "" if fiml or not absent.any() else ' missing="fiml" would use the values in them.'
        notes.append(f"{dropped} of {len(data)} rows were dropped for missing values.{advice}")
        values, codes, index = values[kept], codes[kept], index[kept]
    ends = np.cumsum(np.bincount(codes, minlength=len(labels)))
    members = np.split(np.argsort(codes, kind="stable"), ends[:-1])
    return Rows(values, index, labels, members, tuple(notes))


def group_samples(rows: Rows, names: Sequence[str], *, fiml: bool) -> list[Sample]:
    """Summarise each group, once its every variable is seen to vary."""
    samples: list[Sample] = []
    for group, members in enumerate(rows.members):
        values = rows.values[members] if len(rows.members) > 1 else rows.values
        if len(values) < 2:
            raise InputError(
                f"cfa needs several rows, but {len(values)} can be used{rows.where(group)}."
            )
        highest, lowest = np.fmax.reduce(values), np.fmin.reduce(values)
        for name, width in zip(names, highest - lowest, strict=True):
            if not width > 0:
                state = "is constant" if width == 0 else "has no values"
                raise InputError(
                    f"column {name!r} {state}{rows.where(group)}, so it can measure no factor. "
                    "Leave it out of the model."
                )
            if not 1e-30 < width < 1e30:
                raise InputError(f"column {name!r} is too large or too small. Rescale it.")
        samples.append(IncompleteSample(values) if fiml else CompleteSample.of(values))
    return samples
