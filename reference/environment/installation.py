"""Run the installer, and say what to do when it fails."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from ..errors import RFailure
from . import locations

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
    if process.returncode > 0:
        raise RFailure(_explain(" ".join(complaint.split()), names))


def stop_installers() -> None:
    """Stop the installers that other threads are waiting for."""
    for process in list(_running):
        process.kill()


def _explain(complaint: str, names: Sequence[str]) -> str:
    what = ", ".join(names) or "R"
    if complaint.startswith("SolverError"):
        return (
            f"conda-forge has no {what} that fits this R and platform. Check the spelling, or "
            "install it in your own R and set RPARITY_R=system."
        )
    reason = complaint[:600] or "the installer's own error is above"
    return (
        f"Could not install {what} into {locations.prefix()} ({reason}). Check the network "
        "and the free space. RPARITY_MIRROR chooses a mirror of conda-forge, RPARITY_CACHE another "
        "folder, and RPARITY_R=system your own R."
    )


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_running.clear)
