"""What every method returns."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from html import escape
from typing import TYPE_CHECKING, Any

import pandas as pd

from ...documentation import Printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_CELLS: dict[str, Any] = {"na_rep": "NA", "float_format": "{:.6g}".format}


@dataclass(frozen=True, eq=False)
class Call:
    """The method, data and options that gave a result, so that it can be run again."""

    method: str
    data: pd.DataFrame | None
    options: Mapping[str, Any]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Result(Printable):
    """A frozen result. Its attributes carry the names of the method's quantities.

    Attributes:
        notes: Plain facts about the run, such as how many rows were dropped.
        diagnoses: Why some numbers cannot be trusted. Each is also a ``StatisticalWarning``.
        call: The ``method``, ``data`` and ``options`` that gave it.
    """

    _internal = "heading"

    notes: tuple[str, ...] = ()
    diagnoses: tuple[str, ...] = ()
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
        """Return its matplotlib figures, if it has any, by title."""
        return {}

    def __repr__(self) -> str:
        tables = [f"{title}\n{each.to_string(**_CELLS)}" for title, each in self.tables().items()]
        return "\n\n".join(filter(None, (self.heading(), *tables, "\n".join(self._remarks()))))

    def _repr_html_(self) -> str:
        parts = [f"<p><b>{escape(line)}</b></p>" for line in self.heading().splitlines()]
        for title, table in self.tables().items():
            parts += [f"<p>{escape(title)}</p>", table.to_html(border=0, **_CELLS)]
        parts += [f"<p>{escape(text)}</p>" for text in self._remarks()]
        # Jupyter would otherwise typeset whatever lies between two dollar signs.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'

    def _remarks(self) -> list[str]:
        return [*self.notes, *(f"Warning: {text}" for text in self.diagnoses)]
