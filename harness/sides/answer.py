"""R's answer to one call, as the harness uses it."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ...methods.core.arrays import Flags
from ..base.failure import SideFailure
from ..base.labels import is_unlabelled, with_text_labels
from ..base.values import UnreadableValue, as_value, axes, label_text, with_nan_as_missing
from ..catalogue.declaration import Values
from ..model.findings import Cause, RSource

if TYPE_CHECKING:
    from ...reference import RReply
    from .objects import Part


@dataclass(frozen=True)
class Undetermined:
    """R's evidence that the data do not fix some cells."""

    reason: str
    cells: Mapping[str, Any]
    """By quantity: True, some row labels, or a flag for each cell."""


@dataclass(frozen=True)
class Objective:
    """R's objective at its answer, and at the start that it was given, if any."""

    value: float
    converged: bool
    at_start: float | None = None


@dataclass(frozen=True)
class Approximation:
    """Quantities that R's default call computes only to a relative error of ``within``."""

    reason: str
    quantities: Collection[str]
    within: float


@dataclass(frozen=True)
class Answer:
    """R's quantities, and what R found on the way. See ``scripts/core/answer.R``."""

    values: Values
    unnamed_axes: Mapping[str, Collection[int]] = field(default_factory=dict)
    per_row: Collection[str] = ()
    """The quantities that are labelled by row number."""
    default: Values = field(default_factory=dict)
    undetermined: tuple[Undetermined, ...] = ()
    findings: tuple[Cause, ...] = ()
    notes: tuple[str, ...] = ()
    objective: Objective | None = None
    call: str = ""
    rows: pd.Index | None = None
    """The numbers of the rows that R used."""
    reply: RReply | None = None
    approximations: tuple[Approximation, ...] | None = None
    """None in a recording made before scripts accounted for the gaps from their default."""
    objectives: tuple[float, ...] | None = None
    """The package's objective at ``default`` and at ``values``, where that is not ``loglik``."""
    sources: Mapping[str, RSource] = field(default_factory=dict)
    """Where each value came from, if the script says."""
    printing: tuple[str, ...] = ()
    """The statements that print the results of ``call``."""
    outdated: bool = False
    """Another version of the method's script gave it, so it may have other quantities or labels."""
    parts: tuple[Part, ...] = ()
    """The objects that a user's function returned, each with the question that R reads from it."""

    @classmethod
    def from_script(
        cls, raw: Mapping[str, Any], row_level: Collection[str], positions: pd.Index
    ) -> Answer:
        """Read what a method's script, or a user's function wrapped as one, returned."""
        if raw.get("rows") is not None:
            positions = positions[np.atleast_1d(raw["rows"]).astype(np.int64) - 1]
        row_numbers = positions + 1
        values, unnamed, per_row = _labelled(raw["values"], row_level, row_numbers)
        objective, objectives = raw.get("objective"), raw.get("objectives")
        return cls(
            values,
            unnamed,
            per_row,
            _labelled(raw.get("default") or {}, row_level, row_numbers)[0],
            tuple(
                Undetermined(each["reason"], each["cells"] or {})
                for each in raw.get("undetermined", ())
            ),
            tuple(Cause(each["code"], each["text"]) for each in raw.get("findings", ())),
            tuple(raw.get("notes", ())),
            Objective(**{key: _scalar(each) for key, each in objective.items()})
            if objective
            else None,
            "\n".join(np.atleast_1d(raw.get("call", ""))),
            row_numbers,
            approximations=tuple(
                Approximation(each["reason"], list(each["quantities"]), _scalar(each["within"]))
                for each in raw["approximations"]
            )
            if "approximations" in raw
            else None,
            sources=raw.get("sources") or {},
            printing=tuple(raw.get("printing", ())),
            objectives=None if objectives is None else tuple(map(float, objectives)),
        )

    def changed(self, values: Values) -> Answer:
        """Return the answer with some of its values replaced."""
        converted = {name: as_value(value) for name, value in values.items()}
        labelled = {
            name: value if name in self.per_row else with_text_labels(value)
            for name, value in converted.items()
        }
        return replace(self, values={**self.values, **labelled})

    def lacks(self, name: str) -> bool:
        """Say whether a quantity may be absent only because the answer is older than it."""
        return self.outdated and name not in self.values and self.undetermined_cells(name) is None

    def undetermined_cells(self, name: str) -> Flags | None:
        """Mark a quantity's cells that the data do not fix."""
        picks = [each.cells[name] for each in self.undetermined if each.cells.get(name) is not None]
        if not picks:
            return None
        value = self.values.get(name, 0.0)
        marked: Flags = np.zeros(np.shape(value), dtype=bool)
        for pick in map(np.asarray, picks):
            if pick.dtype.kind in "bf" and pick.size in (1, marked.size):
                marked |= (pick == 1).reshape(marked.shape if pick.size > 1 else ())
                continue
            if not axes(value):
                continue
            if pick.dtype.kind in "bf" and pick.shape == marked.shape[:1]:
                chosen = pick == 1
            else:
                chosen = value.index.astype(str).isin([label_text(each) for each in pick.flat])
            marked[chosen] = True
        return marked


def read_values(raw: Any, side: str, *, nan_is_missing: bool = False) -> dict[str, Any]:
    """Convert each of a side's quantities. ``nan_is_missing`` applies to pandas objects alone."""
    values = {}
    for name, value in raw.items():
        try:
            converted = as_value(value)
        except UnreadableValue as error:
            raise SideFailure(f"{side}'s {name!r} cannot be compared: {error}.") from None
        missing = nan_is_missing and isinstance(value, pd.Series | pd.DataFrame)
        values[str(name)] = with_nan_as_missing(converted) if missing else converted
    return values


def _labelled(
    raw: Mapping[str, Any], row_level: Collection[str], rows: pd.Index
) -> tuple[Values, dict[str, list[int]], set[str]]:
    values, unnamed, per_row = read_values(raw or {}, "R"), {}, set()
    for name, value in values.items():
        unnamed[name] = [j for j, axis in enumerate(axes(value)) if is_unlabelled(axis)]
        if name in row_level and 0 in unnamed[name] and len(value) == len(rows):
            if value.ndim == 2:
                value = value.set_axis(with_text_labels(value.iloc[:0]).columns, axis=1)
            values[name] = value.set_axis(rows)
            unnamed[name].remove(0)
            per_row.add(name)
        else:
            values[name] = with_text_labels(value)
    return values, unnamed, per_row


def _scalar(raw: Any) -> Any:
    return None if raw is None or np.size(raw) == 0 else np.asarray(raw).item()
