"""Which R is in use, how a worker starts on it, and how it comes by packages."""

import importlib.util
import os
import re
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import ClassVar, Literal

from ..errors import RFailure
from . import locations
from .finding import find_rscript
from .installation import run_installer
from .pins import BASE_PACKAGES, PACKAGE_NAME, conda_name, pins

Kind = Literal["pinned", "system", "none"]

# What the user's Python and R need to start. The second line is for Windows.
_INHERITED = (
    *("HOME", "PYTHONPATH", "PYTHONUSERBASE", "RPY2_CFFI_MODE"),
    *("APPDATA", "COMSPEC", "PATHEXT", "PROCESSOR_ARCHITECTURE", "SYSTEMROOT", "USERPROFILE"),
)

# Why each package that is not pinned could not be installed, so that each is tried only once.
_unavailable: dict[str, str] = {}


@dataclass(frozen=True)
class PinnedR:
    """conda-forge's R, in the user's cache."""

    advice: ClassVar[str] = "If it happens again, run `rparity env repair`."
    prefix: Path

    def command(self) -> list[str]:
        return [str(locations.plain_path(self.prefix) / "bin" / "python"), "-I"]

    def variables(self) -> dict[str, str]:
        prefix = locations.plain_path(self.prefix)
        return {"R_HOME": f"{prefix}/lib/R", "PATH": f"{prefix}/bin{os.pathsep}{os.defpath}"}

    def is_ready(self) -> bool:
        return bool(locations.installed())

    def preloadable(self, packages: Iterable[str]) -> frozenset[str]:
        installed = locations.installed()
        return frozenset(name for name in packages if conda_name(name) in installed)

    def provide(self, packages: Iterable[str]) -> bool:
        """Install R and the packages, and say whether any of them is there now."""
        installed = locations.installed()
        valid = {name for name in packages if re.fullmatch(PACKAGE_NAME, name)} - BASE_PACKAGES
        names = set(map(conda_name, valid))
        missing = {name for name in names if name not in installed}
        pinned = {name for name in missing if name in pins()}
        if pinned or not installed:
            run_installer("install", sorted(pinned))
        # The code may get by without the others, so only R's own complaint makes it a failure.
        for name in sorted(missing - pinned - _unavailable.keys()):
            try:
                run_installer("install", [name])
            except RFailure as failure:
                _unavailable[name] = str(failure)
        return bool(names - _unavailable.keys())

    def why_missing(self, package: str) -> str:
        reason = _unavailable.get(conda_name(package)) or (
            "Package names are case-sensitive; if this one is right, run `rparity env repair`."
        )
        return f"There is no R package '{package}' in rparity's R. {reason}"


@dataclass(frozen=True)
class SystemR:
    """The user's own R and packages, with the rpy2 of the Python that is running."""

    advice: ClassVar[str] = "Check that `python -m rpy2.situation` finds your R and rpy2."
    prefix: Path
    programs: str
    version: str
    libraries: tuple[str, ...]
    settings: tuple[tuple[str, str], ...]

    def command(self) -> list[str]:
        # Not -I: rpy2 may be in the user's site-packages.
        return [sys.executable, "-P"]

    def variables(self) -> dict[str, str]:
        return {
            **{name: os.environ[name] for name in _INHERITED if name in os.environ},
            # Windows looks for R's own libraries on the PATH.
            "PATH": os.pathsep.join([self.programs, os.environ.get("PATH", os.defpath)]),
            **dict(self.settings),
            "R_HOME": str(self.prefix),
            "R_LIBS": os.pathsep.join(self.libraries),
        }

    def is_ready(self) -> bool:
        return True

    def preloadable(self, packages: Iterable[str]) -> frozenset[str]:
        return frozenset(packages)

    def provide(self, packages: Iterable[str]) -> bool:
        """Install nothing: the user's libraries are theirs."""
        return False

    def why_missing(self, package: str) -> str:
        return (
            f"There is no R package '{package}' in your R at {self.prefix}. Run "
            f'install.packages("{package}") there{_or_pinned()}.'
        )


Runtime = PinnedR | SystemR


def kind() -> Kind:
    """Read RPARITY_R."""
    match os.environ.get("RPARITY_R", "").strip().lower():
        case "":
            return "system" if sys.platform == "win32" else "pinned"
        case "pinned":
            return "pinned"
        case "system":
            return "system"
        case "none":
            return "none"
        case other:
            raise RFailure(f"RPARITY_R is '{other}', but it must be pinned, system or none.")


def runtime() -> Runtime:
    """The R that RPARITY_R chooses."""
    chosen = kind()
    if chosen == "none":
        raise RFailure(
            "This needs R, but RPARITY_R=none turns R off. Unset it, or replay a recording."
        )
    if chosen == "pinned":
        if sys.platform == "win32":
            raise RFailure("rparity installs no R on Windows. Unset RPARITY_R to use your own.")
        return PinnedR(locations.prefix())
    rscript = find_rscript()
    if rscript is None:
        home = os.environ.get("R_HOME")
        where = f"in R_HOME ({home})" if home else "on the PATH or in R's usual folders"
        raise RFailure(f"There is no Rscript {where}. Install R or set R_HOME{_or_pinned()}.")
    if importlib.util.find_spec("rpy2") is None:
        raise RFailure(
            "Using your own R needs rpy2 in this Python. Install rparity with its [system-r] "
            f"extra{_or_pinned()}."
        )
    return _ask_system_r(rscript)


def _or_pinned() -> str:
    return "" if sys.platform == "win32" else ", or unset RPARITY_R to use rparity's own R"


@cache
def _ask_system_r(rscript: str) -> SystemR:
    # R's launcher sets these, and an embedded R starts without the launcher.
    names = ("R_SHARE_DIR", "R_INCLUDE_DIR", "R_DOC_DIR", "LD_LIBRARY_PATH")
    question = (
        "writeLines(c(R.home(), R.home('bin'), format(getRversion()),"
        " Sys.getenv(commandArgs(TRUE)), .libPaths()))"
    )
    try:
        answer = subprocess.run(
            [rscript, "--no-init-file", "--default-packages=base", "-e", question, *names],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            timeout=60,
            check=True,
        )
        home, programs, version, *rest = answer.stdout.splitlines()
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        detail = getattr(error, "stderr", None) or error
        raise RFailure(f"Your R, {rscript}, does not run: {detail}") from None
    settings = tuple((name, value) for name, value in zip(names, rest, strict=False) if value)
    return SystemR(Path(home), programs, version, tuple(rest[len(names) :]), settings)
