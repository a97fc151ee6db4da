"""R's own files (.rds, .RData), read without R and without running anything in them."""

from collections import Counter
from pathlib import Path
from typing import Any

from ...methods.core.errors import InputError, listed, suggestion
from .r_arrays import array_frame, is_array
from .r_columns import RColumns
from .r_serialisation import RObject, unserialise
from .raw import RawTable
from .settings import Format, Settings, advice
from .source import check_shape, read_bytes, reading_as
from .stored import stored_table

# What R records where no locale is set. Text that is not ASCII is then UTF-8 in practice.
_NO_ENCODING = (None, "", "ASCII", "US-ASCII", "ANSI_X3.4-1968")


def read(path: Path, kind: Format, settings: Settings) -> RawTable:
    content = read_bytes(path)
    with reading_as("R data"):
        loaded, native = unserialise(content)
        reader = RColumns(settings.encoding or ("utf-8" if native in _NO_ENCODING else str(native)))
        name, frame = _chosen(reader, loaded, settings.object)
        array = None if _is_frame(reader, frame) else array_frame(reader, frame)
        if array is None and not _is_frame(reader, frame):
            classes = reader.attribute(frame, "class") or ["matrix"] * is_array(reader, frame)
            held = f", but an object of class {classes[0]}" if classes else ""
            raise InputError(
                f"it holds no data frame and no matrix of numbers{held}. In R, save "
                "as.data.frame() of the observations."
            )
        what = "data frame" if array is None else "array"
        reader.notes.append(f"Read the R {what}{f' {name!r}' if name else ''}.")
        columns, rows = [] if array is None else list(array.items()), 0
        for member in reader.members(frame):
            for column, series in reader.columns(*member):
                columns.append((column, series))
                rows = rows or (0 if series is None else len(series))
                if series is not None and len(series) != rows:
                    raise ValueError(f"column {column!r} has {len(series)} rows, not {rows}")
                check_shape(rows, len(columns))
    for column, times in Counter(column for column, _ in columns).items():
        if times > 1:
            raise InputError(f"{times} of its columns have the same name, {column!r}. Rename one.")
    table = stored_table(columns, reader.notes, reader.labels, has_null=True)
    table.contrasts = reader.contrasts
    names = reader.attribute(frame, "row.names")
    if array is not None:
        table.row_names = list(array.index) if array.index.inferred_type == "string" else None
    elif len(names) == rows and all(isinstance(each, str) and not each.isdigit() for each in names):
        table.row_names = names
    return table


def _is_frame(reader: RColumns, value: Any) -> bool:
    return "data.frame" in reader.attribute(value, "class")


def _chosen(reader: RColumns, loaded: Any, wanted: str | None) -> tuple[str, RObject]:
    """Return the file's data frame or, where it has none, its array; else all that it holds."""
    if _is_frame(reader, loaded):
        return "", loaded
    objects = loaded.items() if isinstance(loaded, dict) else reader.members(loaded)
    named = {str(reader.decoded(name)): each for name, each in objects}
    frames = {name: each for name, each in named.items() if _is_frame(reader, each)}
    # The matrices inside a model are not data.
    if (wanted or not frames) and not reader.attribute(loaded, "class"):
        frames |= {name: each for name, each in named.items() if is_array(reader, each)}
    if not frames:
        return "", loaded
    if wanted is None and len(frames) > 1:
        raise InputError(
            f"it holds several data frames ({listed(list(frames))}). To choose one, "
            + advice(f'object = "{next(iter(frames))}"')
            + "."
        )
    name = next(iter(frames)) if wanted is None else wanted
    if name not in frames:
        raise InputError(f"it holds no data frame {name!r}. {suggestion(name, frames)}")
    return name, frames[name]
