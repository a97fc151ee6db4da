"""Load a case's data once, for both sides."""

import hashlib
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from ... import cases, reference
from ...methods.core.errors import InputError, Message, suggestion
from ...methods.core.rtypes.frame import as_data
from ...methods.core.rtypes.vectors import to_factor, to_vector
from . import read_table
from .table import ColumnSummary, Table, describe_columns

_CASE_SETTINGS = ("python", "r", "tolerance", "published")


@dataclass(frozen=True, eq=False)
class DataSummary:
    """A case's data, and how it was read."""

    frame: pd.DataFrame
    source: str
    """A file's name, ``builtin:NAME``, ``r:package::name``, or "" for a frame from Python."""
    notes: tuple[str, ...] = ()
    table: Table | None = None
    """What the reader returned, for data from a file."""
    restated: tuple[str, ...] = ()
    """Where the frame is a matrix or a table in its standard form, how the given one was read."""

    @cached_property
    def columns(self) -> tuple[ColumnSummary, ...]:
        """How each column was read."""
        return self.table.columns if self.table else describe_columns(self.frame)

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of the names and values that both sides were given."""
        digest = hashlib.sha256(repr(list(self.frame.columns)).encode())
        digest.update(pd.util.hash_pandas_object(self.frame, index=False).to_numpy().tobytes())
        if contrasts := self.frame.attrs.get("contrasts"):
            digest.update(repr(contrasts).encode())
        return digest.hexdigest()

    def locate(self, text: str) -> str:
        """Number the rows that a text names as their file does."""
        return str(Message(text).renumbered(self.table.lines if self.table else ()))

    def located(self, error: InputError) -> InputError:
        """Return an error about the data with its place in their source."""
        if not self.source or error.option in _CASE_SETTINGS:
            return error
        if self.table and error.row:
            return error.within(self.table.name, self.table.lines)
        return error.within(self.source)


def load_data(source: Any, **settings: Any) -> pd.DataFrame:
    """Load data as a check would, so that both sides' values can be seen.

    The settings are for a file, and are those of a case file's ``[read]`` table. The format and
    layout are detected unless they are set, and a file that is ambiguous is refused with the
    setting that settles it. Rows are numbered as a spreadsheet shows them.

        format      "csv", "excel", "spss", "stata", "sas", "parquet", "feather" or "rds"
        encoding    such as "cp1251"; only UTF-8, UTF-16 and Windows-1252 are detected
        sep         the character between cells
        decimal     "." or ","
        thousands   ".", ",", " ", "'", or "" for none
        header      the row of column names, or 0 for none: they are then V1, V2, ...
        skip        the rows to leave out; it turns off the search for units, totals and remarks
        fill        True takes a short row's last cells as missing
        sheet       a sheet's name, or its number from 1; by default the first with a table
        object      a data frame's name in an .RData file that has several
        catalog     a SAS catalog beside the file; by default it is found by name
        labels      False gives the codes, and not their value labels
        na          more missing codes or labels: a list for all columns, or a mapping by column
        default_na  False keeps the text NA as data
        columns     the columns to read; by default all
        types       by column: "number", "text", "factor", "ordered", "logical", "date", or a
                    factor's levels in order

    Args:
        source: A file; ``"r:package::name"`` for a data set of R's; or ``"builtin:NAME"`` for
            simulated data: ``beverage-children``, ``beverages``, ``caries``, ``caries-recruited``,
            ``diet``, ``periodontitis``, ``quality-of-life`` or ``quality-of-life-pilot``.
        **settings: As above.

    Returns:
        A pandas data frame, with factors as Categoricals.

    Raises:
        InputError: The data cannot be found, or cannot be read without a guess.

    Example:
        >>> import rparity
        >>> rparity.load_data("builtin:caries").shape
        (459, 19)
    """
    return load_source(source, Path(), settings, reference.load_dataset).frame


def load_source(
    source: Any,
    folder: Path,
    settings: Mapping[str, Any],
    from_r: Callable[[str], pd.DataFrame],
) -> DataSummary:
    """Load whatever a case names as its data."""
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else ""
    is_file = bool(name) and not name.startswith(("builtin:", "r:"))
    if is_file:
        table = read_table(folder / name, settings)
        return DataSummary(table.frame, name, table.notes, table)
    if settings:
        raise InputError("[read] tells how to read a file, but this data does not come from one.")
    if name.startswith("builtin:"):
        return DataSummary(_simulated(name.removeprefix("builtin:")), name, ("Simulated data.",))
    try:
        frame = as_data(from_r(name.removeprefix("r:")) if name else source)
    except reference.DatasetError as error:
        raise InputError(str(error)) from None
    # As from a file. Python's formula libraries cannot take nullable integers.
    gappy = [
        x for x, column in frame.items() if name and column.dtype.kind == "i" and column.hasnans
    ]
    return DataSummary(frame.astype(dict.fromkeys(gappy, float)) if gappy else frame, name)


def with_factors(frame: pd.DataFrame, *, row_names: bool = False) -> pd.DataFrame:
    """Return the frame as R gets it: text as factors, with the levels in R's order.

    With ``row_names`` its index is kept, and becomes R's row names if it is of distinct texts.
    """
    frame = frame.copy(deep=False) if row_names else frame.reset_index(drop=True)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind in "OU" and not isinstance(dtype, pd.CategoricalDtype):
            column = frame.iloc[:, position]
            if pd.api.types.infer_dtype(column) == "string":
                frame.isetitem(position, to_factor(to_vector(column)).to_pandas())
    return frame


def _simulated(name: str) -> pd.DataFrame:
    if name not in cases.dataset_names():
        known = suggestion(name, cases.dataset_names())
        raise InputError(f"there is no built-in data called {name!r}. {known}")
    return cases.simulate(name)
