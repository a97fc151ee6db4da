"""Tell case files from the TOML files of other tools, even when a case file is broken.

pytest calls this in every suite, so it imports nothing heavy.
"""

import re
from contextlib import suppress
from difflib import get_close_matches
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path

_TABLE = re.compile(rb"^[ \t]*\[\[?[ \t]*([\w-]+)", re.MULTILINE)
_KEY = re.compile(rb"""^(?:\xef\xbb\xbf)?[ \t]*([\w-]+)[ \t]*=[ \t]*["']*(\w*)""", re.MULTILINE)
_CASE_KEYS = {"method", "data", "python", "r"}
_CASE_TABLES = {"options", "read", "tolerance", "expect", "published"}
_ONLY_IN_A_CASE = re.compile(
    rb"""^[ \t]*(?:data[ \t]*=[ \t]*["'](?:builtin:|r:[\w.]+::)|formula[ \t]*=.*~"""
    rb"""|r[ \t]*=[ \t]*(?:"{3}|'{3}|["'].*(?:\.[Rr]\b|function|\\\()))""",
    re.MULTILINE,
)
_HEAD_BYTES = 16_384


def may_be_case(path: Path) -> bool:
    """In a folder that the user named, pass over only what is plainly something else."""
    keys, tables = _outline(_head(path))
    return bool(keys.keys() & _CASE_KEYS or "options" in tables or not (keys or tables))


def is_surely_case(path: Path) -> bool:
    """In any project that pytest walks, claim only what is plainly a case.

    Other tools have keys called ``method``, ``data`` and ``python`` too, so the values decide.
    """
    head = _head(path)
    keys, tables = _outline(head)
    signs = len(keys.keys() & _CASE_KEYS) + len(tables & _CASE_TABLES)
    if signs < 2:
        return False
    if _ONLY_IN_A_CASE.search(head):
        return True
    if "method" not in keys or (tables and not tables & _CASE_TABLES):
        return False
    method = keys["method"]
    is_misspelt = signs > 2 and get_close_matches(method.lower(), _method_names(), cutoff=0.8)
    return method in _method_names() or bool(is_misspelt)


@cache
def _method_names() -> set[str]:
    """The catalogue would import pandas, so the names come from its files."""
    files = Path(__file__).parents[1].glob("catalogue/*/*.py")
    declared = (path.stem for path in files if b"\nMETHOD" in path.read_bytes())
    return {*declared, *entry_points(group="rparity.methods").names}


def _head(path: Path) -> bytes:
    """Return the start of a file, where a case's keys are. Loading it reports any fault."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(_HEAD_BYTES)
    return b""


def _outline(head: bytes) -> tuple[dict[str, str], set[str]]:
    """Return the top-level keys with the first word of each value, and the tables' names."""
    first_table = _TABLE.search(head)
    top = head[: first_table.start()] if first_table else head
    keys = {key.decode(): word.decode() for key, word in _KEY.findall(top)}
    return keys, {name.decode() for name in _TABLE.findall(head)}
