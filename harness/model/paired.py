"""Two objects of one name, which two programs or two files hold."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd


@dataclass(frozen=True, eq=False)
class Paired:
    """A table, a vector or a single value from each side, and what is known around it."""

    name: str
    python: Any
    r: Any
    sides: tuple[str, str] = ("Python", "R")
    """What messages call the two."""
    key: Sequence[str] = ()
    """The columns that the user says identify rows. A table may lack some, or all."""
    written: tuple[Mapping[str, int] | None, Mapping[str, int] | None] = (None, None)
    """For a side that is a file, and so may be rounded: the decimals that columns are known to
    be written with."""
    notes: Sequence[str] = ()
    terms: Collection[str] = ()
    """The terms of the models that R fitted."""
    earlier: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """The tables that the programs made before it."""
    differing: Mapping[str, Collection[str]] = field(default_factory=dict)
    """Those of them that differ, each with the quantities in which it does."""
    held: Sequence[pd.DataFrame | pd.Series] = ()
    """All of R's tables and vectors."""

    @property
    def follows(self) -> str:
        """The first earlier table that differs."""
        return next(iter(self.differing), "")
