"""Read a file, or a folder of files, as named tables."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from ...methods.core.errors import InputError
from ..base.pairing import is_among
from ..reading import read_table
from ..reading.source import TABLE_SUFFIXES
from .workspace import Unreadable, Workspace

_PACKED = re.compile(r"(?i)\.(gz|bz2|xz|zst|zip)$")
_DIFFTIME = {"secs": "s", "mins": "min", "hours": "h", "days": "D", "weeks": "W"}


def table_name(path: Path) -> str:
    """Return a file's name without its format, so that a CSV file pairs with an RDS file."""
    return Path(_PACKED.sub("", path.as_posix())).with_suffix("").as_posix()


def read_file(left: Workspace, name: str, path: Path, settings: Mapping[str, Any]) -> None:
    """Add a file's table to a workspace."""
    table = read_table(path, settings)
    frame = table.frame.assign(
        **{x: _with_padding(table.frame[x], text) for x, text in table.padded.items()}
    )
    for column in frame:
        for word, unit in _DIFFTIME.items():
            if f"{column}: in {word}." in table.notes:
                frame[column] = frame[column] * pd.Timedelta(f"1{unit}")
    # R and pandas write their row names as a first column that has no name.
    if "Column 1 has no name, and is called X." in table.notes and frame.shape[1] > 1:
        frame = frame.set_index("X").rename_axis(None)
    left.objects[name], left.written[name] = frame, table.decimals
    left.notes[name] = tuple(f"{path.name}: {note}" for note in table.notes)


def _with_padding(column: pd.Series, written: pa.Array) -> pd.Series:
    """Padding is part of a text, unless it lays the file out, with all texts padded or as wide."""
    if pd.api.types.infer_dtype(column.dropna()) != "string":
        return column
    text = written.to_pandas().set_axis(column.index)
    given, is_padded = column.notna(), text != text.str.strip()
    if is_padded[given].all() or text[given].str.len().nunique() == 1:
        return column
    return column.mask(given & is_padded, text)


def read_folder(folder: Path, settings: Mapping[str, Any], only: Collection[str]) -> Workspace:
    """Read the tables in a folder and below it, oldest first. Other files are passed over."""
    paths = [
        path.relative_to(folder)
        for path in sorted(folder.rglob("*"), key=lambda each: (each.lstat().st_mtime, each))
        if path.is_file() and Path(_PACKED.sub("", path.name)).suffix.lower() in TABLE_SUFFIXES
    ]
    paths = [path for path in paths if not any(x.startswith((".", "~$")) for x in path.parts)]
    left, times = Workspace(), Counter(map(table_name, paths))
    for path in paths:
        name = table_name(path) if times[table_name(path)] == 1 else path.as_posix()
        if only and not is_among(name, only):
            continue
        try:
            read_file(left, name, folder / path, settings)
        except InputError as error:
            left.objects[name] = Unreadable(str(error))
    return left
