"""Read a data file as people save it, and say how it was read."""

import os
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from ...methods.core.errors import InputError
from .settings import Settings
from .source import file_format
from .table import ColumnSummary, Table, describe_columns

__all__ = ["ColumnSummary", "Table", "describe_columns", "read_table"]

_READERS = {
    "csv": "delimited",
    "excel": "workbook",
    "spss": "labelled",
    "stata": "labelled",
    "sas": "labelled",
    "parquet": "arrow_files",
    "feather": "arrow_files",
    "rds": "r_files",
}


def read_table(path: str | os.PathLike[str], settings: Mapping[str, Any] | None = None) -> Table:
    """Read a file. ``settings`` is a case file's ``[read]`` table."""
    from .assembly import assemble

    path = Path(path)
    try:
        checked = Settings.checked(settings or {})
        kind = file_format(path, checked.format)
        checked.refuse_inapplicable(kind)
        reader = import_module(f".{_READERS[kind]}", __name__)
        return assemble(reader.read(path, kind, checked), checked, path.name)
    except InputError as error:
        raise error.within(path.name) from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror or error}.") from None
    except MemoryError:
        raise InputError(f"{path.name} does not fit in memory. Save fewer columns.") from None
