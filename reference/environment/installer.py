"""The program that installs packages into the pinned environment.

It has a process of its own, so that it can be stopped at any moment, and so that rattler's threads
and event loop stay out of the user's. Progress goes to stderr, and any complaint to stdout.
"""

import asyncio
import json
import os
import shutil
import sys
import threading
import time
from collections.abc import Mapping

import rattler
from filelock import FileLock, Timeout

from . import channel, locations
from .pins import CORE, Pin, pins, with_dependencies


def install(names: list[str], *, repair: bool) -> None:
    """Install the core and the named conda packages; to repair, also all that was there."""
    lock = FileLock(locations.cache_folder() / "install.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        _say("waiting for another process to finish installing R")
        lock.acquire()
    try:
        asyncio.run(_install(names, repair))
    finally:
        lock.release()


async def _install(names: list[str], repair: bool) -> None:
    before = locations.installed()
    known = {**pins(), **before}
    wanted = [*CORE, *names, *before]
    if unknown := [name for name in wanted if name not in known]:
        solved = await channel.solve(unknown, known, locations.cache_folder() / "repodata")
        known = {**solved, **known}
    after = with_dependencies(wanted, known)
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


async def _link(missing: Mapping[str, Pin], after: Mapping[str, Pin], *, verify: bool) -> None:
    prefix = locations.prefix()
    prefix.mkdir(parents=True, exist_ok=True)
    # Records of packages that the marker does not list are left from an interrupted install.
    for path in prefix.glob("conda-meta/*.json"):
        if path.name.rsplit("-", 2)[0] in missing:
            path.unlink()
    await rattler.install(
        [channel.record(name, pin) for name, pin in after.items()],
        prefix,
        alternative_target_prefix=locations.plain_path(prefix),
        # Packages that are ready may be in use by other processes.
        ignored_packages=set(after) - set(missing),
        package_cache=rattler.PackageCache.new_layered(
            [locations.cache_folder() / "packages"],
            validation_mode=rattler.ValidationMode.full() if verify else None,
        ),
        client=rattler.Client.default_client(),
        execute_link_scripts=False,
        show_progress=sys.stderr.isatty(),
    )


def _say(text: str) -> None:
    print(f"rparity: {text}", file=sys.stderr, flush=True)


def _exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.1)
    os._exit(1)


def main(parent: str, action: str, *names: str) -> None:
    threading.Thread(target=_exit_with, args=(int(parent),), daemon=True).start()
    try:
        install(list(names), repair=action == "repair")
    except Exception as error:
        print(f"{type(error).__name__}: {error}", flush=True)
        os._exit(1)
    # rattler's threads can crash an interpreter that is shutting down.
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
