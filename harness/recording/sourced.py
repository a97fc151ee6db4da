"""Notice a change in the files that a user's R code read."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from pathlib import Path


def file_digests(paths: Iterable[Path], folder: Path | None) -> dict[str, str]:
    """Return each file's digest, by its path from R's folder, so that a project can move.

    A file that R sought in vain has an empty digest, since creating it may change the answer.
    """
    return {_relative(path, folder or Path()): _digest(path) for path in paths}


def changed_file(digests: Mapping[str, str], folder: Path | None) -> str | None:
    """Say which file has changed, or return None if none has."""
    for name, recorded in digests.items():
        if (digest := _digest(Path(folder or "", name))) != recorded:
            return f"{name}, which the R code reads, {'has changed' if digest else 'is missing'}"
    return None


def _relative(path: Path, folder: Path) -> str:
    if path.drive != folder.absolute().drive:  # On Windows, no relative path leads there.
        return path.as_posix()
    # relpath would cancel a ".." against a link.
    inside = path.is_relative_to(folder)
    return Path(path.relative_to(folder) if inside else os.path.relpath(path, folder)).as_posix()


def _digest(path: Path) -> str:
    if not (os.access(path, os.R_OK) and path.is_file()):
        return ""
    # Git may change a file's line endings when it checks it out.
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
