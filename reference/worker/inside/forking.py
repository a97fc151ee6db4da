"""The worker that stays warm, and forks for every call.

Whatever a call does to R, or to its process, goes when the fork does.
"""

import json
import os
import select
import shutil
import signal
import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NoReturn

from . import output
from .family import end_group
from .session import LIBC, Session, private_pipes

_POLL_SECONDS = 0.2
_PR_SET_PDEATHSIG = 1
# SIGTERM only writes here. An exception could land anywhere, as between a fork and its clean-up.
_TERMINATED, _TERMINATE = os.pipe()


def main(host: str, *packages: str) -> None:
    private = Path.cwd()
    # After any other error the folder stays, for the host to read the log in it.
    with suppress(SystemExit, BrokenPipeError):
        serve(int(host), list(packages))
    shutil.rmtree(private, ignore_errors=True)
    os._exit(0)


def serve(host: int, packages: list[str]) -> None:
    orders, outcomes = private_pipes()
    session = Session()
    scratch = [Path("work").absolute(), *Path.cwd().glob("Rtmp*")]

    def prepare(key: str, packages: list[str]) -> bool:
        # Python's handlers wait until R returns, which can take seconds.
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        changed = session.prepare(key, packages)
        signal.signal(signal.SIGTERM, lambda *_: os.write(_TERMINATE, b"!"))
        return changed

    def answer(key: str) -> None:
        orders.close()
        outcomes.close()
        session.answer(key)

    prepare("", packages)
    order = None
    while True:
        for folder in scratch:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(exist_ok=True)
        # Forking before the order comes keeps that cost out of the caller's wait.
        with closing(Fork(answer)) as fork:
            if order is None:
                while not wait_for([orders], _POLL_SECONDS, host):
                    pass
                order = json.loads(orders.readline() or sys.exit())
                if prepare(order["key"], order["packages"]):
                    continue
            # Should the worker be killed now, the host ends the fork's group in its place.
            outcomes.write(b"%d " % fork.pid)
            outcomes.flush()
            outcome = fork.run(order["key"], order["timeout"], host)
            outcomes.write(json.dumps(outcome).encode() + b"\n")
            outcomes.flush()
            order = None


def wait_for(pipes: list[Any], seconds: float, host: int) -> list[Any]:
    """Give the pipes that can be read, or exit if the worker is told to or its host has died."""
    ready = select.select([*pipes, _TERMINATED], [], [], seconds)[0]
    # The end of the host's pipe is no sure sign: a fork of the host may still hold it open.
    if _TERMINATED in ready or os.getppid() != host:
        sys.exit()
    return ready


class Fork:
    """A copy of the worker that waits to run one call, in a process group that ends with it."""

    def __init__(self, task: Callable[[str], None]) -> None:
        waiting, self.start = os.pipe()
        self.output, printing = os.pipe()
        self.finished, finishing = os.pipe()
        self.printed = bytearray()
        self.status: int | None = None
        self.pid = os.fork()
        if self.pid == 0:
            self._live(task, waiting, printing, finishing)
        os.setpgid(self.pid, self.pid)
        for descriptor in (waiting, printing, finishing):
            os.close(descriptor)

    def _live(
        self, task: Callable[[str], None], waiting: int, printing: int, finishing: int
    ) -> NoReturn:
        try:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            if sys.platform == "linux":
                LIBC.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
            os.close(self.start)
            os.dup2(printing, 1)
            os.dup2(printing, 2)
            if line := os.read(waiting, 1024):
                task(line.decode().strip())
                os.write(finishing, b"!")
        finally:
            os._exit(1)

    def run(self, argument: str, timeout: float, host: int) -> dict[str, Any]:
        """Start the call, and collect its output until it answers, ends or runs out of time."""
        with suppress(BrokenPipeError):
            os.write(self.start, f"{argument}\n".encode())
        deadline = time.monotonic() + timeout
        pipes = [self.output, self.finished]
        end = None
        while end is None:
            ended = self._has_ended()
            wait = _POLL_SECONDS if self.finished in pipes else 0.002
            ready = wait_for(pipes, 0 if ended else wait, host)
            if self.output in ready and not self._collect():
                pipes.remove(self.output)
            if self.finished in ready:
                pipes.remove(self.finished)
            if self.finished in ready and os.read(self.finished, 1):
                end = "answered"
            elif ended:
                end = "ended"
            elif time.monotonic() > deadline:
                end = "timeout"
        if select.select([self.output], [], [], 0)[0]:
            self._collect()
        end_group(self.pid)
        return {"end": end, "status": self.status, "output": self.printed.decode(errors="replace")}

    def close(self) -> None:
        end_group(self.pid)
        if self.status is None:
            os.waitpid(self.pid, 0)
        for descriptor in (self.start, self.output, self.finished):
            os.close(descriptor)

    def _collect(self) -> bool:
        chunk = os.read(self.output, 1 << 20)
        output.append(self.printed, chunk)
        return bool(chunk)

    def _has_ended(self) -> bool:
        pid, status = os.waitpid(self.pid, os.WNOHANG)
        if pid:
            self.status = os.waitstatus_to_exitcode(status)
        return bool(pid)
