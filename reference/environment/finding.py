"""Find the user's own R."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

# Where R's installer for Windows puts it, for one user and for all.
_FOLDERS = {"LOCALAPPDATA": "Programs/R", "PROGRAMFILES": "R"}


def find_rscript() -> str | None:
    """Look in R_HOME if it is set, or else on the PATH, and then where Windows installs R."""
    if home := os.environ.get("R_HOME"):
        return _rscript_in(Path(home))
    installed = map(_rscript_in, _windows_homes())
    return shutil.which("Rscript") or next(filter(None, installed), None)


def _rscript_in(home: Path) -> str | None:
    return shutil.which("Rscript", path=home / "bin")


def _windows_homes() -> Iterator[Path]:
    """The installer leaves the PATH alone. Give the R that it registered, then the newest."""
    if sys.platform == "win32":
        import winreg

        for root in (winreg.HKEY_CURRENT_USER, winreg.HKEY_LOCAL_MACHINE):
            with suppress(OSError), winreg.OpenKey(root, r"Software\R-core\R") as key:
                yield Path(winreg.QueryValueEx(key, "InstallPath")[0])
    folders = [Path(os.environ[x], _FOLDERS[x]) for x in _FOLDERS if x in os.environ]
    homes = [home for folder in folders for home in folder.glob("R-*")]
    yield from sorted(homes, key=lambda x: [*map(int, re.findall(r"\d+", x.name))], reverse=True)
