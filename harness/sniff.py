"""Tell case files from the TOML files of other tools, even when a case file is broken."""

import re
from pathlib import Path

_TABLE = re.compile(rb"^\s*\[\[?\s*([\w-]+)", re.MULTILINE)
_KEY = re.compile(rb"""^(?:\xef\xbb\xbf)?\s*([\w-]+)\s*=\s*["']?([\w:]*)""", re.MULTILINE)
_CASE_KEYS = {"method", "data", "python", "r"}


def may_be_case(path: Path) -> bool:
    """In a folder that the user named, pass over only what is plainly something else."""
    keys, tables = _outline(path)
    return bool(keys.keys() & _CASE_KEYS or "options" in tables or not (keys or tables))


def is_surely_case(path: Path) -> bool:
    """In any project that pytest walks, claim only what is plainly a case."""
    keys, tables = _outline(path)
    signs = len(keys.keys() & _CASE_KEYS) + len(tables & {"options", "expect", "published"})
    if signs != 2 or "method" not in keys:
        return signs > 2
    from .catalogue import all_methods

    return any(method.name == keys["method"] for method in all_methods())


def _outline(path: Path) -> tuple[dict[str, str], set[str]]:
    """Return the top-level keys with the first word of each value, and the tables' names."""
    content = path.read_bytes() if path.is_file() else b""
    first_table = _TABLE.search(content)
    head = content[: first_table.start()] if first_table else content
    keys = {key.decode(): word.decode() for key, word in _KEY.findall(head)}
    return keys, {name.decode() for name in _TABLE.findall(content)}
