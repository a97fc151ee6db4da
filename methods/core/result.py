"""What every method returns."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

import pandas as pd

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False)
class Call:
    """The method, data and options that gave a result, so that it can be run again."""

    method: str
    data: pd.DataFrame | None
    options: Mapping[str, Any]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Result:
    """A frozen result. Its attributes carry the names of the method's quantities."""

    notes: tuple[str, ...] = ()
    """Plain facts about the run, such as how many rows were dropped."""
    diagnoses: tuple[str, ...] = ()
    """Why some numbers cannot be trusted. Each is also raised as a ``StatisticalWarning``."""
    call: Call | None = field(default=None, init=False)

    def heading(self) -> str:
        """Return the lines that open the printed summary."""
        return self.call.method if self.call else type(self).__name__

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the tables that a paper would print, by title. None has a row per subject."""
        scalars = {
            each.name: value
            for each in fields(self)
            if isinstance(value := getattr(self, each.name), int | float)
        }
        return {"Summary": pd.DataFrame([scalars], index=[""])} if scalars else {}

    def figures(self) -> dict[str, Figure]:
        """Return the pictures that the method's users expect, by title."""
        return {}

    def __repr__(self) -> str:
        tables = [
            f"{title}\n{table.to_string(na_rep='NA', float_format='{:.6g}'.format)}"
            for title, table in self.tables().items()
        ]
        remarks = "\n".join([*self.notes, *(f"Warning: {text}" for text in self.diagnoses)])
        return "\n\n".join(part for part in (self.heading(), *tables, remarks) if part)
