"""Two tables with their columns and rows paired."""

from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
import pandas as pd

from ....methods.core.arrays import Ints
from ...base.labels import with_text_labels
from ...base.pairing import paired_names
from ...model.paired import Paired
from .columns import Column, alike, read_column, unit_taken
from .keys import Matching, match_by_position, match_rows
from .layout import Layout, Side, lay_out
from .people import people_among


@dataclass(eq=False)
class Matched:
    """Columns are converted when they are asked for, so that no second copy of a table is held."""

    paired: Paired
    units: dict[str, tuple[int, str]] = field(default_factory=dict)
    """The columns where a bare number met a duration: its side, and the unit that it was given."""

    @cached_property
    def layout(self) -> Layout:
        """Which column is which."""
        return lay_out(self.paired.python, self.paired.r, partial(people_among, self.paired))

    @property
    def sides(self) -> tuple[Side, Side]:
        """Python's table and R's."""
        return self.layout.python, self.layout.r

    @cached_property
    def rows(self) -> Matching:
        """Which row is which."""
        layout, stated = self.layout, self.paired.key
        sizes = layout.python.rows, layout.r.rows
        if layout.by_position or not layout.shared or not min(sizes):
            return match_by_position(sizes)
        found = list(paired_names(stated, layout.shared).values())
        # Part of a key, as a summary may have, need not identify rows.
        key = found if len(found) == len(stated) else []
        if sizes == (1, 1) and not (key or layout.python.labels or layout.r.labels):
            return match_by_position(sizes)
        preferred = [*found, *layout.python.labels, *layout.r.labels]
        return match_rows(self.whole, layout.shared, sizes, key, preferred, self._sample)

    def whole(self, name: str) -> tuple[Column, Column]:
        """Return a shared column of each side, with all its rows."""
        columns = [read_column(side.columns[name]) for side in self.sides]
        if {each.kind for each in columns} == {"number", "duration"}:
            bare = int(columns[1].kind == "number")
            self.units[name] = bare, unit_taken(columns[1 - bare], columns[bare])
        return alike(*columns)

    def column(self, name: str) -> tuple[Column, Column]:
        """Return a shared column of each side, in the rows that are paired."""
        ours, theirs = self.whole(name)
        return ours.take(self.rows.paired[0]), theirs.take(self.rows.paired[1])

    def labels(self, side: int, rows: Ints) -> pd.Index:
        """Name some of a side's rows by their keys, or else by their numbers."""
        columns = self.sides[side].columns
        parts = [
            read_column(columns[name].iloc[rows]).as_text().cells.fill_null("NA").to_pylist()
            for name in self.rows.key
        ]
        names = [", ".join(each) for each in zip(*parts, strict=True)] if parts else rows + 1
        return with_text_labels(pd.Series(0.0, pd.Index(names))).index

    def paired_labels(self, positions: Ints) -> pd.Index:
        """Name some of the paired rows."""
        rows = self.rows.paired[1]
        return self.labels(1, positions if isinstance(rows, slice) else np.take(rows, positions))

    def _sample(self, name: str) -> Column:
        return read_column(self.layout.r.columns[name].iloc[:200])
