"""conda-forge, through py-rattler: specs to pins, and pins to downloadable records."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import rattler

from . import locations
from .pins import CORE, Pin, with_dependencies
from .stalls import bytes_in, unless_stalled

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
    subdir: str,
    system: Sequence[Any] | None = None,
) -> dict[str, Pin]:
    """Pin the core and the named packages, without moving any package in ``fixed``."""
    roots = {**dict.fromkeys(names, "*"), **CORE}
    cache = locations.cache_folder() / "repodata"
    solving = rattler.solve(
        [channel()],
        [f"{name} {version}" for name, version in roots.items()],
        # Unlike the gateway's own, this client tries again after a server's passing error.
        gateway=rattler.Gateway(cache_dir=cache, client=rattler.Client.default_client()),
        platforms=[rattler.Subdir(subdir), "noarch"],
        constraints=[f"{name} =={pin['version']} {pin['build']}" for name, pin in fixed.items()],
        virtual_packages=system or rattler.VirtualPackage.detect(),
    )
    records = await unless_stalled(solving, lambda: bytes_in(cache))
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
