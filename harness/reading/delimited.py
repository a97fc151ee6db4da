"""CSV, TSV and other delimited text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, zip_longest
from pathlib import Path

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.csv

from ...methods.core.arrays import Ints
from ...methods.core.errors import InputError, at_row
from ...methods.core.rtypes.stray_text import is_number
from .header import HEAD_ROWS, find_header
from .layout import grid_table
from .raw import Cells, RawTable, cleaned
from .settings import Format, Settings, advice
from .source import check_shape, read_bytes

_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}
_NO_SEPARATOR = "\x1f"
# Short files cannot tell one single-byte encoding from another, so only the usual one is listed.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_HEAD_BYTES = 1 << 22
_BATCH_CELLS = 500_000


def read(path: Path, kind: Format, settings: Settings) -> RawTable:
    content, encoding = _as_utf8(read_bytes(path), settings.encoding)
    declared = re.match(rb'"?sep=([\t!#-~])"?[,;\t ]*\n', content[:_HEAD_BYTES], re.IGNORECASE)
    if declared:
        content = content[declared.end() - 1 :]
    sep = settings.sep or (declared[1].decode() if declared else _separator(content))
    header = find_header(_head(content, sep, settings.header or 0), settings)
    rows = _Records(content, sep)
    names = [*islice(rows, header)][-1] if header else []
    columns, lengths = _regular_body(rows, len(names)) or _any_body(rows, len(names))
    cells = [Cells.of(each) for each in columns]
    table = grid_table(names, cells, header, settings, lengths=lengths, sep=sep)
    layout = {**_SEPARATORS, " ": "spaces"}.get(sep, repr(sep))
    layout = "in one column" if sep == _NO_SEPARATOR else f"separated by {layout}"
    doubt = f" If letters look wrong, {advice('encoding')}." * (encoding == "Windows-1252")
    table.notes.insert(0, f"Read as {encoding} text, {layout}.{doubt}")
    return table


def _as_utf8(content: bytes, encoding: str | None) -> tuple[bytes, str]:
    """Return the content in UTF-8 with plain line ends, and the encoding that it was in."""
    if not encoding:
        found = chardet.detect(content, max_bytes=len(content) or 1, include_encodings=_ENCODINGS)
        encoding = found["encoding"]
    remedy = advice('its encoding, such as encoding = "cp1251",')
    if not encoding:
        raise InputError(f"it does not seem to be text. If it is, {remedy}.")
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding).read()
        return text.removeprefix("\ufeff").encode(), encoding
    except LookupError:
        raise InputError(
            f'unknown encoding {encoding!r} in [read]. Try "utf-8" or "cp1252".'
        ) from None
    except ValueError as error:
        row = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(at_row(row) + f": this is not {encoding} text; {remedy}.") from None


class _Records(Iterator[list[str]]):
    """The rows of a file, one at a time. A quoted cell may run over several lines."""

    def __init__(self, content: bytes, sep: str, *, watch_quotes: bool = True) -> None:
        self.content, self.sep, self.watch_quotes = content, sep, watch_quotes
        self.row, self.stream = 0, io.BytesIO(content)
        self.lines: list[str] = []
        self.reader = csv.reader(self._lines(), delimiter=sep, skipinitialspace=True)

    def _lines(self) -> Iterator[str]:
        for line in self.stream:
            text = line.decode(errors="ignore")
            self.lines.append(text.strip() + "\n" if self.sep == " " else text)
            yield self.lines[-1]

    def __next__(self) -> list[str]:
        self.row += 1
        self.lines.clear()
        try:
            record = next(self.reader)
        except csv.Error:
            record = None
        if record is None or (self.watch_quotes and len(self.lines) > 1 and self._ran_on(record)):
            raise InputError(
                at_row(self.row) + f": a quote is never closed, or a cell is longer than "
                f'{csv.field_size_limit():,} characters. Inside a cell, a quote is written "".'
            )
        return record

    def _ran_on(self, record: list[str]) -> bool:
        """Tell a stray quote that swallowed whole rows from a cell with a line break."""
        first, last = self.lines[0], self.lines[-1]
        whole_rows = first.count(self.sep) == last.count(self.sep) >= max(len(record) - 1, 1)
        alike = is_number(first.partition(self.sep)[0]) == is_number(last.partition(self.sep)[0])
        return (whole_rows and (alike or first[0] == '"')) or '"' not in last


def _head(content: bytes, sep: str, header: int = 0) -> list[list[str]]:
    records = _Records(content[:_HEAD_BYTES], sep, watch_quotes=False)
    head = [[cleaned(cell) for cell in row] for row in islice(records, header + HEAD_ROWS)]
    check_shape(1, max(map(len, head), default=0))
    return head


def _separator(content: bytes) -> str:
    """Choose a separator that splits the rows evenly, and leaves few others inside cells."""

    def score(sep: str) -> float:
        rows = [row for row in _head(content, sep) if any(row)]
        split = [row for row in rows if len(row) > 1]
        if len(split) <= len(rows) / 2 and len(split) < 2 + len(rows) / 4:
            return 0
        cells = [cell for row in split for cell in row[:50]]
        others = re.compile("[\t;|,]".replace(sep, ""))
        clean = sum(not others.search(cell) or is_number(cell) for cell in cells)
        is_even = len(set(map(len, rows))) == 1
        return is_even + len(split) / len(rows) * (clean + 1) / (len(cells) + 1)

    present = [sep for sep in _SEPARATORS if sep.encode() in content[:_HEAD_BYTES]]
    scores = {sep: score(sep) for sep in present}
    if any(scores.values()):
        return max(scores, key=scores.__getitem__)
    # Words have spaces too, so only even rows with numbers among them count as split by spaces.
    rows = [row for row in _head(content, " ") if row]
    lengths = {len(row) for row in rows[1:]}
    is_even = len(lengths) == 1 and len(rows[0]) > 1 and lengths.pop() - len(rows[0]) in (0, 1)
    has_numbers = any(is_number(cell) for row in rows[1:] for cell in row)
    return " " if is_even and has_numbers else _NO_SEPARATOR


def _regular_body(rows: _Records, named: int) -> tuple[list[pa.Array], Ints] | None:
    """Split a body at Arrow's speed, if each of its lines is a row of the same length."""
    start = rows.stream.tell()
    lines = rows.content.count(b"\n", start) + (not rows.content.endswith(b"\n"))
    first = _head(rows.content[start : start + _HEAD_BYTES], rows.sep)
    width = (
        Counter(map(len, filter(any, first))).most_common(1)[0][0] if any(map(any, first)) else 0
    )
    check_shape(lines, max(width, named, 1))
    if not width or rows.sep == " " or rows.content.find(f'{rows.sep} "'.encode(), start) >= 0:
        return None
    names = [str(position) for position in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(rows.content).slice(start),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=rows.sep, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    if table.num_rows != lines:
        return None
    return [column.combine_chunks() for column in table.columns], np.full(lines, width)


def _any_body(rows: _Records, width: int) -> tuple[list[pa.Array], Ints]:
    batches: list[list[pa.Array]] = []
    lengths: list[int] = []
    while batch := list(islice(rows, _BATCH_CELLS // max(width, 10))):
        lengths += map(len, batch)
        width = max(width, *map(len, batch), 1)
        check_shape(len(lengths), width)
        batch[0] = batch[0] or [""]
        batches.append([pa.array(each, pa.string()) for each in zip_longest(*batch)])
    columns = [
        [
            each[place] if place < len(each) else pa.nulls(len(each[0]), pa.string())
            for each in batches
        ]
        for place in range(width if batches else 0)
    ]
    return [pa.concat_arrays(each) for each in columns], np.array(lengths, dtype=np.int64)
