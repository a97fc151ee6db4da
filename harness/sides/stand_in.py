"""Foretell R's answer with rparity's own method, where that is much faster. It proves nothing."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from ...adapters.native import read_native
from ...methods.core.effort import first_optimum
from ..base.captured import captured_warnings
from ..base.failure import SideFailure
from ..catalogue.declaration import Values
from .answer import Answer, read_values
from .r import RSide


@dataclass(kw_only=True)
class StandIn(RSide):
    """Answers as R's side does, and fails wherever R might answer otherwise."""

    usual: Answer
    """R's answer to the case, whose undetermined cells are taken to stay so."""
    warns: bool | None = None
    """Whether the first fit, which is that of the case itself, gave a warning."""

    def undefined(
        self,
        *,
        options: Mapping[str, Any] | None = None,
        data: pd.DataFrame | None = None,
        start: Values | None = None,
        wanted: Collection[str] | None = None,
    ) -> Answer:
        """Run the method. The index of ``data`` gives its rows' positions in the case's own."""
        assert self.method is not None
        frame = self.data.reset_index(drop=True) if data is None else data
        chosen = {**self.case.plain_options(), **(options or {})}
        chosen = {name: value for name, value in chosen.items() if value is not None}
        if chosen.keys() - self.method.option_types:
            raise SideFailure("only R has these options.")
        names = [
            x.name for x in self.method.quantities if not x.row_level or x.name in (wanted or ())
        ]
        with captured_warnings() as caught, first_optimum():
            fit = self.method.native_function()(data=frame, **chosen)
            values = read_values(read_native(fit, names).values, "Python")
        if self.warns is None:
            self.warns = bool(caught)
        if caught and not self.warns:
            raise SideFailure("R may find cells that the data do not determine.")
        for name in values.keys() & self.usual.per_row:
            values[name] = values[name].set_axis(values[name].index + 1)
        return replace(self.usual, values={}, default={}, reply=None).changed(values)
