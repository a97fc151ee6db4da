"""The host's handle on one worker.

Orders and outcomes are lines of JSON on pipes. The code, the request and the reply are files in the
worker's private folder, which R reads and writes without a copy in between.
"""

import hashlib
import json
import os
import selectors
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..environment.locations import temporary_folder
from ..environment.runtime import Runtime
from ..errors import RFailure

_PROGRAM = Path(__file__).with_name("program.py")
# The worker enforces a call's timeout. This is how much longer it has to start and load packages.
_SECONDS_TO_START = 180


class Worker:
    """A warm R that runs one call at a time, each in a fork of itself."""

    def __init__(self, r: Runtime, packages: frozenset[str]) -> None:
        self.r = r
        self.packages = packages
        self._stopped = False
        self._folder = temporary_folder()
        try:
            with (self._folder / "log").open("wb") as log:
                self._process = subprocess.Popen(
                    [*r.command(), str(_PROGRAM), str(os.getpid()), *sorted(packages)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=log,
                    bufsize=0,
                    cwd=self._folder,
                    env={**_variables(self._folder), **r.variables()},
                    start_new_session=True,
                )
        except OSError as error:
            shutil.rmtree(self._folder, ignore_errors=True)
            raise RFailure(f"R did not start ({error}). {r.advice}") from None
        assert self._process.stdin
        assert self._process.stdout
        self._orders, self._outcomes = self._process.stdin, self._process.stdout

    def exchange(
        self, code: str, request: Iterable[Any], timeout: float, *, keep: bool
    ) -> tuple[bytes, str]:
        """Run one call, and give R's reply and what it printed."""
        text = code.encode()
        order = {
            "packages": sorted(self.packages),
            "key": hashlib.sha256(text).hexdigest() if keep else "",
            "timeout": float(timeout),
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
        self._process.terminate()
        try:
            self._process.wait(timeout=5)
        except subprocess.TimeoutExpired:
            os.killpg(self._process.pid, signal.SIGKILL)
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
        deadline = time.monotonic() + seconds
        line = b""
        with selectors.DefaultSelector() as selector:
            selector.register(self._outcomes, selectors.EVENT_READ)
            while not line.endswith(b"\n"):
                if selector.select(1):
                    if not (chunk := self._outcomes.read(1 << 16)):
                        _kill_group(line.partition(b" ")[0])
                        raise EOFError
                    line += chunk
                elif time.monotonic() > deadline:
                    raise TimeoutError("it does not respond")
        return json.loads(line.lstrip(b"0123456789"))

    def _why_lost(self, error: Exception) -> str:
        if self._stopped:
            return "R was stopped before it answered."
        if not isinstance(error, EOFError | BrokenPipeError):
            return f"Could not exchange data with R in {self._folder}: {error}."
        log = self._folder / "log"
        said = _last_words(log.read_text(errors="replace")) if log.exists() else ""
        return f"R's process ended unexpectedly.{said} {self.r.advice}"


def _kill_group(leader: bytes) -> None:
    if leader:
        with suppress(OSError):
            os.killpg(int(leader), signal.SIGKILL)


def _variables(folder: Path) -> dict[str, str]:
    """The worker's whole environment: nothing of the user's can change an answer."""
    return {
        "HOME": str(folder),
        "TMPDIR": str(folder),
        "TZ": "UTC",
        "LANGUAGE": "en",
        # C.UTF-8 needs no generated locale, and ICU then collates as English does.
        "LANG": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",
        "R_ICU_LOCALE": "en_US",
        **dict.fromkeys(("R_PROFILE_USER", "R_ENVIRON_USER"), os.devnull),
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
    if status == -signal.SIGKILL:
        return f"R was killed, perhaps because the machine ran out of memory.{said}"
    if status < 0:
        return f"R crashed ({signal.strsignal(-status)}).{said}"
    return f"R quit (status {status}) without giving an answer.{said}"


def _last_words(output: str) -> str:
    words = " ".join(output[-400:].split())
    return f" Its last output: {words}" if words else ""
