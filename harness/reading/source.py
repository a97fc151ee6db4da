"""A file's format, and its bytes after decompression."""

import bz2
import gzip
import lzma
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from ...methods.core import limits
from ...methods.core.errors import InputError, suggestion
from .settings import Format, advice

_SUFFIXES: dict[Format, str] = {
    "excel": ".xlsx .xlsm .xlsb .xls .ods",
    "spss": ".sav .zsav .por",
    "stata": ".dta",
    "sas": ".sas7bdat .xpt",
    "parquet": ".parquet .pq",
    "feather": ".feather .arrow",
    "rds": ".rds .rdata .rda",
}
TABLE_SUFFIXES = frozenset(" ".join([".csv .tsv .tab", *_SUFFIXES.values()]).split())
_SIGNATURES: dict[bytes, Format] = {
    b"\xd0\xcf\x11\xe0": "excel",
    b"$FL2@": "spss",
    b"$FL3@": "spss",
    b"<stata_dta>": "stata",
    b"ARROW1\0": "feather",
    b"PAR1\x15": "parquet",
}
_NOT_TABLES = ".json .jsonl .xml .html .pdf .doc .docx .pkl .pickle .npy .npz .h5 .db .sqlite .toml"
_ZIP = b"PK\x03\x04"
_SAVE_LESS = "Save only the rows and columns that the analysis needs."
_CHUNK = 1 << 24


def file_format(path: Path, declared: Format | None) -> Format:
    """Go by the setting, then by the first bytes, then by the name. The rest is delimited text."""
    if not path.exists():
        beside = [each.name for each in path.parent.iterdir()] if path.parent.is_dir() else []
        hint = suggestion(path.name, beside)
        folder = path.parent if path.parent != Path() else "the working folder"
        raise InputError(
            f"there is no such file in {folder}. {hint * hint.startswith('Did')}".strip()
        )
    if not path.is_file():
        raise InputError("this is a folder or a device, not a file.")
    limits.check_limit(path.stat().st_size, limits.FILE_BYTES, "it has {} bytes", _SAVE_LESS)
    with path.open("rb") as file:
        start = file.read(16)
    if not start:
        raise InputError("the file is empty.")
    if declared:
        return declared
    for signature, kind in _SIGNATURES.items():
        if start.startswith(signature):
            return kind
    if start.startswith(_ZIP) and path.suffix.lower() != ".zip":
        return "excel"
    for kind, suffixes in _SUFFIXES.items():
        if (path.suffix or path.name).lower() in suffixes.split():  # R's own is just ".RData".
            return kind
    if path.suffix.lower() in _NOT_TABLES.split():
        raise InputError(
            f"{path.suffix} files are not read. Save the data as CSV, Excel, SPSS, Stata, SAS, "
            "Parquet or RDS."
        )
    return "csv"


@contextmanager
def reading_as(kind: str) -> Iterator[None]:
    """Report whatever a format's library raises on a damaged file as bad input."""
    try:
        yield
    except (InputError, MemoryError, PermissionError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in a Rust library is not an Exception.
        cause = (str(error).strip() or type(error).__name__).splitlines()[0][:200].rstrip(".")
        raise InputError(
            f"it cannot be read as {kind} ({cause}). It may be damaged or encrypted. "
            f"If it is another kind of file, {advice('format')}."
        ) from None


def wrong_encoding() -> InputError:
    """Return the error for a binary format whose text cannot be decoded."""
    remedy = advice('its encoding, such as encoding = "cp1252",')
    return InputError(f"its text is not in the encoding expected; {remedy}.")


def read_bytes(path: Path) -> bytes:
    """Return the content of a file that may be compressed."""
    with path.open("rb") as file:
        start = file.read(10)
    opener: Callable[[Path], Any]
    if start.startswith(b"\x1f\x8b"):
        opener = gzip.open
    elif start.startswith(b"BZh") and start.endswith(b"1AY&SY"):
        opener = bz2.open
    elif start.startswith(b"\xfd7zXZ"):
        opener = lzma.open
    elif start.startswith(b"\x28\xb5\x2f\xfd"):
        opener = partial(pa.input_stream, compression="zstd")
    elif start.startswith(_ZIP):
        opener = _only_member
    else:
        return path.read_bytes()
    chunks: list[bytes] = []
    with reading_as("a compressed file"), opener(path) as file:
        while chunk := file.read(_CHUNK):
            chunks.append(chunk)
            check_unpacked(sum(map(len, chunks)))
    return b"".join(chunks)


def check_unpacked(size: int) -> None:
    limits.check_limit(
        size, limits.UNPACKED_BYTES, "unpacked, it has at least {} bytes", _SAVE_LESS
    )


def check_shape(rows: int, columns: int, most_cells: int = limits.TABLE_CELLS) -> None:
    limits.check_limit(columns, limits.TABLE_COLUMNS, "it has {} columns", _SAVE_LESS)
    what = f"its {rows:,} rows by {columns:,} columns make {{}} cells"
    limits.check_limit(rows * columns, most_cells, what, _SAVE_LESS)


def _only_member(path: Path) -> Any:
    with zipfile.ZipFile(path) as archive:
        members = [
            member
            for member in archive.infolist()
            if not member.is_dir() and not member.filename.startswith("__MACOSX/")
        ]
        if len(members) != 1:
            raise InputError(f"the archive holds {len(members)} files. Unpack it, and name one.")
        check_unpacked(members[0].file_size)
        return archive.open(members[0])
