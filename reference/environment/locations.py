"""The folders of the pinned environment, and the marker that says what is ready in it."""

import hashlib
import json
import os
import re
import stat
import sys
import tempfile
from functools import cache, lru_cache
from pathlib import Path

from ...cache import cache_folder
from ..errors import RFailure
from .pins import PINS_FILE, Pin

# R's shell scripts do not quote paths, and conda can patch only so long a prefix into a binary.
_PLAIN_PATH = re.compile(r"[A-Za-z0-9_./+-]{1,180}")


def prefix() -> Path:
    """The environment's folder."""
    return _prefix_in(cache_folder())


@cache
def _prefix_in(folder: Path) -> Path:
    # Releases with other pins can share a cache. An environment has its path built into it, so a
    # cache that has been moved gets a new one, from the packages already downloaded.
    identity = hashlib.sha256(PINS_FILE.read_bytes() + os.fsencode(folder))
    return folder / f"r-{identity.hexdigest()[:10]}"


def marker() -> Path:
    """The list of the packages that are completely installed."""
    return prefix() / "ready.json"


def installed() -> dict[str, Pin]:
    """The packages that are completely installed, by conda name."""
    try:
        return _parse(marker().read_bytes())
    except (OSError, ValueError):
        return {}


_parse = lru_cache(maxsize=1)(json.loads)


def plain_path(folder: Path) -> Path:
    """A path to ``folder`` that R can cope with: itself, or a link that is the same every time."""
    if _PLAIN_PATH.fullmatch(str(folder)):
        return folder
    links = Path(f"/tmp/rparity-{os.getuid()}")
    link = links / hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]
    try:
        links.mkdir(mode=0o700, exist_ok=True)
        found = links.lstat()
        # Whoever can write there chooses the programs that we run.
        if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o22:
            raise PermissionError(f"{links} is not a private folder of yours")
        link.symlink_to(folder)
    except OSError as error:
        if not (isinstance(error, FileExistsError) and error.filename2):
            raise RFailure(
                f"R cannot run from {folder}, and no link to it could be made ({error}). "
                "Set RPARITY_CACHE to a short path without spaces."
            ) from None
    return link


def temporary_folder() -> Path:
    """A new private folder, with a path that R can cope with."""
    parent = tempfile.gettempdir()
    usable = parent if sys.platform == "win32" or _PLAIN_PATH.fullmatch(parent) else "/tmp"
    try:
        return Path(tempfile.mkdtemp(prefix="rparity-r-", dir=usable))
    except OSError as error:
        raise RFailure(f"R needs a temporary folder ({error}). Set TMPDIR to one.") from None
