"""Show, install and repair the R environment."""

import re
import sys
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ...documentation import documented
from ..errors import MissingPackage, RFailure
from ..worker.pool import stop_workers
from . import locations
from .installation import run_installer
from .pins import BASE_PACKAGES, METHOD_PACKAGES, PACKAGE_NAME, conda_name, pins
from .runtime import Kind, PinnedR, SystemR, kind, runtime

_ROW = textwrap.TextWrapper(88, " " * 11, " " * 11, break_long_words=False, break_on_hyphens=False)


@dataclass(frozen=True)
class Status:
    """The R in use, and its packages. It prints as ``rparity env`` does.

    Attributes:
        kind: ``"pinned"``, ``"system"`` or ``"none"``, as ``RPARITY_R`` chooses.
        prefix: Its folder.
        ready: Whether it is installed.
        r_version: Its version, or the one that will be installed.
        installed: The version of every installed package other than R's own.
        available: The methods' packages that are not installed yet.
    """

    kind: Kind
    prefix: Path | None = None
    ready: bool = False
    r_version: str | None = None
    installed: dict[str, str] = field(default_factory=dict)
    available: tuple[str, ...] = ()

    def __str__(self) -> str:
        if self.kind == "none":
            return "R is turned off (RPARITY_R=none)."
        ours = [name for name in METHOD_PACKAGES if name in self.installed]
        listed = [f"{name}={self.installed[name]}" for name in ours]
        if others := len(self.installed) - len(ours):
            listed.append(f"and {others} more")
        state = "ready" if self.ready else "not installed yet; it installs on first use"
        rows = {
            "R": f"{self.r_version or '4.5'} ({self.kind}, {state})",
            "folder": str(self.prefix),
            "installed": ", ".join(listed),
            "on demand" if self.kind == "pinned" else "missing": ", ".join(self.available),
        }
        return "\n".join(
            _ROW.fill(text).replace(" " * len(title), title, 1)
            for title, text in rows.items()
            if text
        )


@documented()
def status() -> Status:
    """Describe the R that RPARITY_R chooses, without installing anything.

    Example:
        >>> from rparity.reference import status
        >>> status().r_version.startswith("4.")
        True
    """
    if kind() == "none":
        return Status("none")
    r = runtime()
    if isinstance(r, SystemR):
        version: str | None = r.version
        installed = _versions(map(Path, r.libraries))
    else:
        ready = locations.installed()
        base = {**pins(), **ready}.get("r-base")
        version = base["version"] if base else None
        found = _versions([r.prefix / "lib" / "R" / "library"])
        installed = {name: found[name] for name in found if conda_name(name) in ready}
    available = tuple(name for name in METHOD_PACKAGES if name not in installed)
    return Status(kind(), r.prefix, r.is_ready(), version, installed, available)


def install(packages: Literal["all"] | Iterable[str] | None = None) -> None:
    """Install the pinned R now, and not when a check first needs it. What is there is kept.

    Args:
        packages: The names of R packages to install with it, or ``"all"`` for those of the methods.
            By default, none.

    Raises:
        RFailure: R is your own; or conda-forge lacks a named package, once the others are
            installed. ``"all"`` only says which it lacks, since those differ between platforms.

    Example:
        >>> from rparity.reference import install, status
        >>> if status().kind == "pinned":
        ...     install(["pscl"])
    """
    _require_pinned()
    is_all = isinstance(packages, str) and packages == "all"
    if isinstance(packages, str):
        packages = METHOD_PACKAGES if is_all else [packages]
    names = [name for name in packages or () if name not in BASE_PACKAGES]
    for name in names:
        if not re.fullmatch(PACKAGE_NAME, name):
            raise ValueError(f"{name!r} is not the name of an R package.")
    installed = locations.installed()
    missing = sorted({conda_name(name) for name in names} - installed.keys())
    if missing or not installed:
        try:
            run_installer("install", missing)
        except MissingPackage as lacking:
            if not is_all:
                raise
            print(f"rparity: {lacking}", file=sys.stderr)


def repair() -> None:
    """Build the pinned R again, downloading only the packages that fail their checksums.

    Calls to R that are running are stopped.

    Raises:
        RFailure: R is your own, or a download failed.

    Example:
        >>> from rparity.reference import repair
        >>> repair()  # doctest: +SKIP
    """
    _require_pinned()
    stop_workers()
    run_installer("repair", [])


def _require_pinned() -> None:
    if not isinstance(runtime(), PinnedR):
        raise RFailure(
            "rparity installs nothing into your own R (RPARITY_R=system, as always on Windows). "
            "Use install.packages() there; `rparity env` lists what is missing."
        )


def _versions(libraries: Iterable[Path]) -> dict[str, str]:
    versions: dict[str, str] = {}
    for library in libraries:
        for path in library.glob("*/DESCRIPTION"):
            found = re.search(r"^Version:\s*(\S+)", path.read_text("latin-1"), re.MULTILINE)
            if found and path.parent.name not in BASE_PACKAGES | {"translations"}:
                versions.setdefault(path.parent.name, found[1])
    return dict(sorted(versions.items(), key=lambda item: item[0].lower()))
