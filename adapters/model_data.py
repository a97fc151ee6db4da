"""The data and formula from which R fits the model that Python fitted."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ..methods.core.arrays import Flags
from ..methods.core.rtypes.columns import quote_name
from .adapter import Question, Unsupported
from .columns import INTERCEPT

GIVEN_MATRIX = "R was given Python's model matrix, so the coding of its terms was not checked."


@dataclass
class ModelData:
    """Columns for R, and the right-hand side of its formula."""

    data: pd.DataFrame
    used: Flags
    """The rows that Python fitted. R drops the others itself, since they are incomplete."""
    terms: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    """R's name for each column of Python's model matrix."""
    intercept: bool = True
    forgot_intercept: bool = False
    """The matrix was given as it is, with no constant; a reviewer's formula would have one."""
    response: str = ""
    notes: list[str] = field(default_factory=list)

    def add(self, name: str, values: Any) -> str:
        """Add a column with a value for each fitted row, and return the name that it got."""
        values = pd.Series(getattr(values, "array", values), np.flatnonzero(self.used), copy=True)
        column = values.reindex(range(len(self.used))).set_axis(self.data.index)
        while name in self.data and not self.data[name].equals(column):
            name += "_"
        self.data[name] = column
        return name

    def add_term(self, template: str, name: str, values: Any) -> None:
        """Add a column, and a term that holds it, such as ``offset({})``."""
        self.terms.append(template.format(quote_name(self.add(name, values))))

    def right(self, *, intercept: bool | None = None) -> str:
        """Write the right-hand side."""
        kept = self.intercept if intercept is None else intercept
        return " + ".join(self.terms if kept else ["0", *self.terms]) or "1"

    def question(self, method: str, options: dict[str, Any] | None = None, **more: Any) -> Question:
        """Return the question of this model, with further options and fields of ``Question``."""
        stated = {"formula": f"{self.response} ~ {self.right()}", **(options or {})}
        if self.forgot_intercept:
            reviewers = f"{self.response} ~ {self.right(intercept=True)}"
            more["plain"] = {"formula": reviewers, **more.get("plain", {})}
        notes = (*self.notes, *more.pop("notes", ()))
        return Question(method, self.data, stated, labels=self.labels, notes=notes, **more)


def from_matrix(
    matrix: Any, names: Sequence[Any] | None = None, *, intercept: bool = False, index: Any = None
) -> ModelData:
    """Take a model matrix as the data. ``intercept`` says that the library adds a constant."""
    try:
        values = np.asarray(matrix.toarray() if hasattr(matrix, "toarray") else matrix, dtype=float)
    except (TypeError, ValueError):
        raise Unsupported("its predictors are not all numbers.") from None
    values = values.reshape(len(values), -1)
    if names is None:
        names = getattr(matrix, "columns", [f"x{j + 1}" for j in range(values.shape[1])])
    rows = pd.RangeIndex(len(values)) if index is None else index
    model = ModelData(
        pd.DataFrame(index=rows), np.ones(len(values), dtype=bool), intercept=intercept
    )
    columns: dict[str, Any] = {}
    for name, column in zip(map(str, names), values.T, strict=True):
        if not model.intercept and (column == 1).all():
            model.intercept = True
            model.labels.append(INTERCEPT)
            continue
        while name in columns or name in ("", "."):
            name += "_"
        columns[name] = column
        model.terms.append(quote_name(name))
        model.labels.append(quote_name(name))
    model.data = pd.DataFrame(columns, index=rows, copy=True)
    model.notes.append(GIVEN_MATRIX)
    return model


def require_full_rank(matrix: Any) -> None:
    """Refuse aliased columns: R drops some, where Python's libraries share the effect among all."""
    values = np.asarray(matrix, dtype=float)
    lengths = np.linalg.norm(values, axis=0)
    if not np.isfinite(lengths).all():
        raise Unsupported("its predictors have missing or infinite values.")
    if np.linalg.matrix_rank(values / np.where(lengths, lengths, 1), rtol=1e-11) < len(lengths):
        raise Unsupported(
            "some of its columns are combinations of others, so the data do not fix their "
            "coefficients. Drop the redundant ones, such as one dummy of each factor."
        )
