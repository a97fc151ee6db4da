"""Run the installer, and say what to do when it fails."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from ..errors import MissingPackage, RFailure
from . import locations
from .pins import METHOD_PACKAGES, conda_name

UNAVAILABLE = 4
"""The installer's status when it installed all but the packages that it prints."""

_OWN_R = (
    "To use your own R and its packages, install rparity with its [system-r] extra and set "
    "RPARITY_R=system."
)

_running: set[subprocess.Popen[str]] = set()


def run_installer(action: Literal["install", "repair"], names: Sequence[str]) -> None:
    """Install R and the named conda packages. It is safe to interrupt, and to run twice at once."""
    with subprocess.Popen(
        [sys.executable, "-P", "-m", f"{__package__}.installer", str(os.getpid()), action, *names],
        env={
            **os.environ,
            "PYTHONPATH": os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path),
        },
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        text=True,
        # Ctrl-C is ours to handle, and should not print a second traceback.
        start_new_session=True,
    ) as process:
        _running.add(process)
        try:
            complaint, _ = process.communicate()
        finally:
            process.kill()
            process.wait()
            _running.discard(process)
    if process.returncode < 0:
        raise RFailure("Installing R's packages was interrupted. It resumes when R is next needed.")
    if process.returncode == UNAVAILABLE:
        raise MissingPackage(_unavailable(complaint.split()))
    if process.returncode > 0:
        raise RFailure(_explain(" ".join(complaint.split()), names))


def stop_installers() -> None:
    """Stop the installers that other threads are waiting for."""
    for process in list(_running):
        process.kill()


def _unavailable(names: Sequence[str]) -> str:
    subdir = locations.installed()["r-base"]["subdir"]
    advice = f"conda-forge has no {', '.join(names)} for this R on {subdir}. "
    if {*map(conda_name, METHOD_PACKAGES)}.isdisjoint(names):
        advice += "Check the spelling. "
    elif subdir == "osx-arm64":
        advice += (
            "For the Intel build, run `softwareupdate --install-rosetta` and delete "
            f"{locations.prefix()}. "
        )
    return advice + _OWN_R


def _explain(complaint: str, names: Sequence[str]) -> str:
    what = ", ".join(names) or "R"
    if complaint.startswith("SolverError"):
        return f"conda-forge has no R that fits this system. {_OWN_R}"
    reason = complaint[:600] or "the installer's own error is above"
    return (
        f"Could not install {what} into {locations.prefix()} ({reason}). Check that the "
        "folder can be written, its free space and the network, and try again: finished downloads "
        "are kept. RPARITY_MIRROR chooses a mirror of conda-forge, RPARITY_CACHE another folder, "
        "and RPARITY_R=system your own R."
    )


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_running.clear)
