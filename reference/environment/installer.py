"""The program that installs packages into the pinned environment.

It has a process of its own, so that it can be stopped at any moment, and so that rattler's threads
and event loop stay out of the user's. Progress goes to stderr, and any complaint to stdout.
"""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress

import rattler
from filelock import FileLock, Timeout
from rattler.exceptions import SolverError

from . import channel, locations
from .installation import UNAVAILABLE
from .pins import CORE, METHOD_PACKAGES, Pin, conda_name, pins, with_dependencies
from .stalls import Downloads, unless_stalled


def install(names: list[str], *, repair: bool) -> list[str]:
    """Install the core and the named conda packages; to repair, also all that was there.

    Give the names that conda-forge has no fitting build of. The rest are installed without them.
    """
    lock = FileLock(locations.cache_folder() / "install.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        _say("waiting for an installation of R that is under way")
        lock.acquire()
    try:
        return asyncio.run(_install(names, repair))
    finally:
        lock.release()


async def _install(names: list[str], repair: bool) -> list[str]:
    before = locations.installed()
    known = {**pins(), **before} or await _first_solution()
    known = await _with_solvable([name for name in names if name not in known], known)
    lacking = [name for name in names if name not in known]
    names = [name for name in names if name in known]
    after = with_dependencies([*CORE, *names, *before], known)
    if repair or not before:
        # The marker goes first: what is left of an environment can still start R.
        locations.marker().unlink(missing_ok=True)
        shutil.rmtree(locations.prefix(), ignore_errors=True)
        before = {}
    if missing := {name: pin for name, pin in after.items() if name not in before}:
        what = ", ".join(names) if before else f"R {after['r-base']['version']}"
        megabytes = sum(pin["size"] for pin in missing.values()) / 1e6
        _say(f"installing {what} ({megabytes:.1f} MB, once) into {locations.prefix()}")
        await _link(missing, after, verify=repair)
        unfinished = locations.marker().with_suffix(".new")
        unfinished.write_text(json.dumps(after))
        unfinished.replace(locations.marker())
    return lacking


async def _first_solution() -> dict[str, Pin]:
    """Pin the core. On Apple Silicon it is the Intel build, if only that has all that we need."""
    here = str(rattler.Subdir.current())
    if here == "osx-arm64" and _runs_intel_programs():
        for subdir in (here, "osx-64"):
            with suppress(SolverError):
                return await channel.solve(map(conda_name, METHOD_PACKAGES), {}, subdir)
    return await channel.solve([], {}, here)


def _runs_intel_programs() -> bool:
    return subprocess.run(["arch", "-x86_64", "true"], capture_output=True).returncode == 0


async def _with_solvable(names: list[str], known: dict[str, Pin]) -> dict[str, Pin]:
    """Add the pins of all of these packages or, failing that, of as many as can be had."""
    if not names:
        return known
    with suppress(SolverError):
        return {**await channel.solve(names, known, known["r-base"]["subdir"]), **known}
    if half := len(names) // 2:
        return await _with_solvable(names[half:], await _with_solvable(names[:half], known))
    return known


async def _link(missing: Mapping[str, Pin], after: Mapping[str, Pin], *, verify: bool) -> None:
    prefix = locations.prefix()
    prefix.mkdir(parents=True, exist_ok=True)
    # Records of packages that the marker does not list are left from an interrupted install.
    for path in prefix.glob("conda-meta/*.json"):
        if path.name.rsplit("-", 2)[0] in missing:
            path.unlink()
    downloads = Downloads()  # type: ignore[abstract]  # The callbacks that it inherits do nothing.
    installing = rattler.install(
        [channel.record(name, pin) for name, pin in after.items()],
        prefix,
        platform=rattler.Subdir(after["r-base"]["subdir"]),
        alternative_target_prefix=locations.plain_path(prefix),
        # Packages that are ready may be in use by other processes.
        ignored_packages=set(after) - set(missing),
        package_cache=rattler.PackageCache.new_layered(
            [locations.cache_folder() / "packages"],
            validation_mode=rattler.ValidationMode.full() if verify else None,
        ),
        client=rattler.Client.default_client(),
        execute_link_scripts=False,
        reporter=downloads,
    )
    await unless_stalled(installing, downloads.progress)


def _say(text: str) -> None:
    print(f"rparity: {text}", file=sys.stderr, flush=True)


def _exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.1)
    os._exit(1)


def main(parent: str, action: str, *names: str) -> None:
    threading.Thread(target=_exit_with, args=(int(parent),), daemon=True).start()
    try:
        lacking = install(list(names), repair=action == "repair")
    except Exception as error:
        print(f"{type(error).__name__}: {error}", flush=True)
        os._exit(1)
    print(*lacking, flush=True)
    # rattler's threads can crash an interpreter that is shutting down.
    os._exit(UNAVAILABLE if lacking else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
