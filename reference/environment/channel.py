"""conda-forge, through py-rattler: specs to pins, and pins to downloadable records."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import rattler

from .pins import CORE, Pin, with_dependencies

# R depends on compilers only to build packages from source, and nlopt on numpy only for its Python
# binding. Together they are more than half of the download.
_UNUSED = re.compile(
    r"(gcc|gxx|gfortran|clang|clangxx|binutils|ld|ld64|cctools|sysroot)(_.*)?|make|numpy|pip|__.*"
)


def channel() -> rattler.Channel:
    """conda-forge, or the mirror of it that RPARITY_MIRROR names."""
    return rattler.Channel(os.environ.get("RPARITY_MIRROR") or "conda-forge")


async def solve(
    names: Iterable[str],
    fixed: Mapping[str, Pin],
    cache: Path | None = None,
    platforms: Sequence[Any] | None = None,
    system: Sequence[Any] | None = None,
) -> dict[str, Pin]:
    """Pin the core and the named packages, without moving any package in ``fixed``."""
    roots = {**dict.fromkeys(names, "*"), **CORE}
    records = await rattler.solve(
        [channel()],
        [f"{name} {version}" for name, version in roots.items()],
        gateway=rattler.Gateway(cache_dir=cache),
        platforms=platforms,
        constraints=[f"{name} =={pin['version']} {pin['build']}" for name, pin in fixed.items()],
        virtual_packages=system or rattler.VirtualPackage.detect(),
    )
    return with_dependencies(roots, {record.name.normalized: _pin(record) for record in records})


def _pin(record: Any) -> Pin:
    depends = {re.split(r"[ <>=!\[]", spec)[0] for spec in record.depends}
    return Pin(
        version=str(record.version),
        build=str(record.build),
        subdir=str(record.subdir),
        extension="conda" if record.file_name.endswith(".conda") else "tar.bz2",
        sha256=record.sha256.hex(),
        size=record.size,
        noarch="python" if record.noarch.python else "generic" if record.noarch.generic else None,
        depends=sorted(name for name in depends if not _UNUSED.fullmatch(name)),
    )


def record(name: str, pin: Pin) -> rattler.RepoDataRecord:
    """Give a pin its address on the channel in use. rattler verifies the checksum."""
    base = channel().base_url.rstrip("/")
    file_name = f"{name}-{pin['version']}-{pin['build']}.{pin['extension']}"
    package = rattler.PackageRecord(
        name,
        pin["version"],
        rattler.BuildString(pin["build"]),
        build_number=0,
        subdir=pin["subdir"],
        noarch=rattler.NoArchType(pin["noarch"]),  # type: ignore[arg-type]
        depends=pin["depends"],
        sha256=bytes.fromhex(pin["sha256"]),
        size=pin["size"],
    )
    return rattler.RepoDataRecord(package, file_name, f"{base}/{pin['subdir']}/{file_name}", base)
