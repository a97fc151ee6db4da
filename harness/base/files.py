"""Write a file so that a kill or a full disk leaves the old one whole."""

import os
import shutil
import uuid
from pathlib import Path

from ...methods.core.errors import InputError


def write_atomically(path: str | Path, text: str | bytes) -> None:
    """Write bytes or UTF-8 text beside the file, then move it into place."""
    content = text if isinstance(text, bytes) else text.encode(errors="replace")
    try:
        if Path(path).exists() and not Path(path).is_file():
            # A pipe or a device, such as /dev/stdout, cannot be replaced.
            Path(path).write_bytes(content)
        else:
            _replace(Path(path).resolve(), content)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None


def _replace(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
