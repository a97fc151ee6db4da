"""The worker: it embeds R through rpy2, stays warm, and forks for every call.

Whatever a call does to R, or to its process, goes when the fork does. This file runs as a script in
the R environment's own Python, so it imports nothing from rparity.
"""

import ctypes
import json
import os
import select
import shutil
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

_POLL_SECONDS = 0.1
_OUTPUT_BYTES = 100_000
_PR_SET_PDEATHSIG = 1


def main(host: int, packages: list[str]) -> None:
    # C code reads and prints past R's console, so the protocol leaves descriptors 0 and 1 first.
    orders, outcomes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    session = start_r()
    session("prepare", "", *packages)
    scratch = [Path("work").absolute(), Path(session("temporary_folder")[0])]

    def answer(key: str) -> None:
        orders.close()
        outcomes.close()
        session("answer", key)

    while True:
        for folder in scratch:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(exist_ok=True)
        while not select.select([orders], [], [], 5 * _POLL_SECONDS)[0]:
            if os.getppid() != host:
                return
        if not (line := orders.readline()):
            return
        order = json.loads(line)
        session("prepare", order["key"], *order["packages"])
        with Fork(answer, order["key"]) as fork:
            outcome = fork.watch(order["timeout"], host)
            outcomes.write(json.dumps(outcome).encode() + b"\n")
            outcomes.flush()


def start_r() -> Callable[..., Any]:
    """Start R, and give a way to call the functions of session.R with texts as arguments."""
    import rpy2.situation

    # rpy2 would start two more Rs, to learn variables that the host has already set.
    rpy2.situation.r_ld_library_path_from_subprocess = lambda home: ""
    from rpy2 import rinterface
    from rpy2.rinterface_lib import embedded

    rinterface._setrenvvars = lambda actions: None
    embedded.set_initoptions(("rparity", "--vanilla", "--no-echo"))
    rinterface.initr(interactive=False, _want_setcallbacks=False, _c_stack_limit=0)
    # The session's functions see only base R, whatever a call defines or attaches.
    functions = rinterface.baseenv["new.env"](parent=rinterface.baseenv)
    for name in ("values.R", "session.R"):
        rinterface.baseenv["sys.source"](str(Path(__file__).with_name(name)), envir=functions)
    return lambda name, *arguments: functions[name](*arguments)


class Fork:
    """One call, in a process group of its own that ends with it."""

    def __init__(self, task: Callable[[str], None], argument: str) -> None:
        self.output, printing = os.pipe()
        self.finished, finishing = os.pipe()
        self.printed = bytearray()
        self.status: int | None = None
        self.terminated = False
        signal.signal(signal.SIGTERM, self._on_terminate)
        self.pid = os.fork()
        if self.pid == 0:
            self._run(task, argument, printing, finishing)
        # Both sides set the group, so that it exists whichever runs first.
        with suppress(OSError):
            os.setpgid(self.pid, self.pid)
        os.close(printing)
        os.close(finishing)

    def _on_terminate(self, *_: object) -> None:
        self.terminated = True

    @staticmethod
    def _run(task: Callable[[str], None], argument: str, printing: int, finishing: int) -> NoReturn:
        try:
            os.setpgid(0, 0)
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            if sys.platform == "linux":
                ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
            os.dup2(printing, 1)
            os.dup2(printing, 2)
            task(argument)
            ctypes.CDLL(None).fflush(None)
            os.write(finishing, b"!")
        finally:
            os._exit(1)

    def watch(self, timeout: float, host: int) -> dict[str, Any]:
        """Collect the output until the call answers, ends or runs out of time."""
        deadline = time.monotonic() + timeout
        pipes = [self.output, self.finished]
        end = None
        while end is None:
            if self.terminated or os.getppid() != host:
                sys.exit()
            ended = self._has_ended()
            wait = _POLL_SECONDS if self.finished in pipes else 0.002
            ready = select.select(pipes, [], [], 0 if ended else wait)[0]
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
        self._kill()
        if select.select([self.output], [], [], 0)[0]:
            self._collect()
        return {"end": end, "status": self.status, "output": self.printed.decode(errors="replace")}

    def _collect(self) -> bool:
        chunk = os.read(self.output, 1 << 20)
        self.printed += chunk
        if len(self.printed) > _OUTPUT_BYTES:
            self.printed[_OUTPUT_BYTES // 2 : -_OUTPUT_BYTES // 2] = b"\n[...]\n"
        return bool(chunk)

    def _has_ended(self) -> bool:
        pid, status = os.waitpid(self.pid, os.WNOHANG)
        if pid:
            self.status = os.waitstatus_to_exitcode(status)
        return bool(pid)

    def _kill(self) -> None:
        with suppress(OSError):
            os.killpg(self.pid, signal.SIGKILL)

    def __enter__(self) -> "Fork":
        return self

    def __exit__(self, *_: object) -> None:
        self._kill()
        if self.status is None:
            os.waitpid(self.pid, 0)
        os.close(self.output)
        os.close(self.finished)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        if self.terminated:
            sys.exit()


if __name__ == "__main__":
    private = Path.cwd()
    try:
        main(int(sys.argv[1]), sys.argv[2:])
    except (SystemExit, BrokenPipeError):
        pass
    # After any other error the folder stays, for the host to read the log in it.
    shutil.rmtree(private, ignore_errors=True)
    os._exit(0)
