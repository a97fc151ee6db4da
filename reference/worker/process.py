"""The host's handle on one worker.

Orders and outcomes are lines of JSON on pipes. The code, the request and the reply are files in the
worker's private folder, which R reads and writes without a copy in between.
"""

import errno
import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from ..environment.locations import temporary_folder
from ..environment.runtime import Runtime
from ..errors import RFailure
from .inside.family import KILL, end_group

_PROGRAMS = str(Path(__file__).parent)
# The worker enforces a call's timeout. This is how much longer it has to start and load packages.
_SECONDS_TO_START = 180
# On Windows, Ctrl-C is noticed only between waits.
_POLL_SECONDS = 0.2
# There, a crash ends a process with a code from this one up.
_WINDOWS_FAULTS = 0x8000_0000


def forks() -> bool:
    """Say whether workers fork: where the system can, unless RPARITY_FORK is 0."""
    setting = os.environ.get("RPARITY_FORK", "").strip()
    if setting not in ("", "0", "1"):
        raise RFailure(f"RPARITY_FORK is '{setting}', but it must be 0 or 1.")
    return setting != "0" and hasattr(os, "fork")


class Worker:
    """A warm R that runs one call at a time, each in a fork of itself or in a fresh process."""

    def __init__(self, r: Runtime, packages: frozenset[str]) -> None:
        self.r = r
        self.packages = packages
        self.forks = forks()
        program = "forking" if self.forks else "restarting"
        self._stopped = False
        self._folder = temporary_folder()
        try:
            with (self._folder / "log").open("wb") as log:
                self._process = subprocess.Popen(
                    [*r.command(), _PROGRAMS, program, str(os.getpid()), *sorted(packages)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=log,
                    bufsize=0,
                    cwd=self._folder,
                    env={**_variables(self._folder), **r.variables()},
                    # Out of the reach of Ctrl-C. Each system ignores the other's setting.
                    start_new_session=True,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
        except OSError as error:
            shutil.rmtree(self._folder, ignore_errors=True)
            raise RFailure(f"R did not start ({error}). {r.advice}") from None
        assert self._process.stdin
        assert self._process.stdout
        self._orders, self._outcomes = self._process.stdin, self._process.stdout

    def exchange(
        self, code: str, request: Iterable[Any], timeout: float, *, keep: bool, tidy: bool
    ) -> tuple[bytes, str]:
        """Run one call, and give R's reply and what it printed."""
        text = code.encode()
        order = {
            "packages": sorted(self.packages),
            "key": hashlib.sha256(text).hexdigest() if keep else "",
            "timeout": float(timeout),
            "tidy": tidy,
        }
        try:
            (self._folder / "code").write_bytes(text)
            with (self._folder / "request").open("wb") as file:
                file.writelines(request)
            self._orders.write(json.dumps(order).encode() + b"\n")
            outcome = self._await_outcome(timeout + _SECONDS_TO_START)
            reply = (self._folder / "reply").read_bytes() if outcome["end"] == "answered" else None
            for name in ("code", "request", "reply"):
                (self._folder / name).unlink(missing_ok=True)
        except (OSError, EOFError) as error:
            failure = RFailure(self._why_lost(error))
            self.stop()
            raise failure from None
        except BaseException:
            self.stop()
            raise
        if reply is None:
            raise RFailure(_why_unanswered(outcome, timeout), output=outcome["output"])
        return reply, outcome["output"]

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def stop(self) -> None:
        """End the worker and all that it started. Any thread may call this."""
        self._stopped = True
        if self.forks:
            self._process.terminate()
        else:
            with suppress(OSError, ValueError):  # It has ended, or the pipe is closed.
                self._orders.write(b"\n")
        try:
            self._process.wait(timeout=5)
        except subprocess.TimeoutExpired:
            self._process.kill()
            end_group(self._process.pid)
            self._process.wait()
        shutil.rmtree(self._folder, ignore_errors=True)

    def close(self) -> None:
        """Stop the worker and free its pipes. Only the thread that holds it may call this."""
        self.stop()
        self.disown()

    def disown(self) -> None:
        """Let go of the worker without stopping it."""
        self._orders.close()
        self._outcomes.close()
        self._process.poll()

    def _await_outcome(self, seconds: float) -> dict[str, Any]:
        # Windows cannot wait on a pipe with a time limit, so a thread does the reading.
        lines: SimpleQueue[bytes] = SimpleQueue()
        threading.Thread(target=self._read_line, args=(lines,), daemon=True).start()
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            with suppress(Empty):
                line = lines.get(timeout=_POLL_SECONDS)
                leader, _, outcome = line.partition(b" ")
                if outcome.endswith(b"\n"):
                    return json.loads(outcome)
                if leader:
                    end_group(int(leader))
                raise EOFError
        raise TimeoutError("it does not respond")

    def _read_line(self, lines: SimpleQueue[bytes]) -> None:
        line = b""
        with suppress(OSError, ValueError):  # The caller gave up, and closed the pipe.
            while not line.endswith(b"\n") and (chunk := self._outcomes.read(1 << 16)):
                line += chunk
        lines.put(line)

    def _why_lost(self, error: Exception) -> str:
        if self._stopped:
            return "R was stopped before it answered."
        # Windows calls a broken pipe an invalid argument.
        if getattr(error, "errno", errno.EPIPE) not in (errno.EPIPE, errno.EINVAL):
            return f"Could not exchange data with R in {self._folder}: {error}."
        log = self._folder / "log"
        said = _last_words(log.read_text("utf-8", "replace")) if log.exists() else ""
        return f"R's process ended unexpectedly.{said} {self.r.advice}"


def _variables(folder: Path) -> dict[str, str]:
    """The worker's whole environment: nothing of the user's can change an answer."""
    return {
        "HOME": str(folder),
        **dict.fromkeys(("TMPDIR", "TMP", "TEMP"), str(folder)),
        "TZ": "UTC",
        "LANGUAGE": "en",
        # C.UTF-8 needs no generated locale, and ICU then collates as English does.
        "LANG": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",
        **({"LC_ALL": "English_United States.utf8"} if sys.platform == "win32" else {}),
        "R_ICU_LOCALE": "en_US",
        **dict.fromkeys(("R_PROFILE", "R_PROFILE_USER", "R_ENVIRON_USER"), os.devnull),
        **dict.fromkeys(("R_LIBS_USER", "R_LIBS_SITE"), "NULL"),
        # A pool of threads does not survive a fork, and its size changes the last bits of a sum.
        **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
        # These pick another processor's kernels, which crash without that processor's cache size.
        **{x: os.environ[x] for x in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE") if x in os.environ},
        # Collecting garbage in a fork copies the whole heap, so leave small calls room to avoid it.
        "R_NSIZE": "3000000",
        "R_VSIZE": "128M",
        "R_ENABLE_JIT": "0",
    }


def _why_unanswered(outcome: dict[str, Any], timeout: float) -> str:
    said = _last_words(outcome["output"])
    if outcome["end"] == "timeout":
        return (
            f"R timed out after {timeout:g} s and was stopped. Raise `timeout` if it needs longer."
        )
    status = outcome["status"]
    if status == -KILL:
        return f"R was killed, perhaps because the machine ran out of memory.{said}"
    if status < 0:
        return f"R crashed ({signal.strsignal(-status)}).{said}"
    if status >= _WINDOWS_FAULTS:
        return f"R crashed (code 0x{status:X}).{said}"
    return f"R quit (status {status}) without giving an answer.{said}"


def _last_words(output: str) -> str:
    words = " ".join(output[-400:].split())
    return f" Its last output: {words}" if words else ""
