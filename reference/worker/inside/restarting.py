"""The worker that needs no fork. It keeps an R in another process, and replaces it when it must.

That is after any call but a tidy one, so that nothing is left for the next call to find.
"""

import json
import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from . import output
from .family import end_group

_POLL_SECONDS = 0.05
_told_to_stop = threading.Event()


class NoStart(Exception):
    """R ended before it could take a call. The message is what it printed."""


def main(host: str, *packages: str) -> None:
    private, orders = Path.cwd(), SimpleQueue[bytes]()
    threading.Thread(target=_listen, args=(orders,), daemon=True).start()
    r = R(packages)
    try:
        while order := orders.get():
            try:
                r.start(order)
            except NoStart:  # It may have been killed while it was idle.
                r = r.replaced(packages)
                r.start(order)
            # Should the worker be killed now, the host ends R's group in its place.
            _tell(b"%d " % r.process.pid)
            _tell(json.dumps(r.outcome(json.loads(order)["timeout"])).encode() + b"\n")
            packages = json.loads(order)["packages"]
            if not r.is_clean:
                r = r.replaced(packages)
    except NoStart as failure:
        # The folder stays, for the host to read the log in it.
        os.write(2, str(failure).encode())
        os._exit(1)
    except (SystemExit, OSError):
        pass
    r.end()
    os.chdir(private.parent)
    shutil.rmtree(private, ignore_errors=True)
    os._exit(0)


def _listen(orders: SimpleQueue[bytes]) -> None:
    """A blank line says to stop. So does the end of the pipe, which comes if the host dies."""
    while (line := sys.stdin.buffer.readline()).strip():
        orders.put(line)
    _told_to_stop.set()
    orders.put(b"")


def _tell(text: bytes) -> None:
    sys.stdout.buffer.write(text)
    sys.stdout.buffer.flush()


class R:
    """A process that runs ``serving``."""

    def __init__(self, packages: Sequence[str]) -> None:
        Path("work").mkdir(exist_ok=True)
        self.is_clean = True
        self.mark = os.urandom(16).hex()
        self.printed = bytearray()
        self.said: SimpleQueue[tuple[str, bytes]] = SimpleQueue()
        python = [sys.executable, "-I" if sys.flags.isolated else "-P"]
        self.process = subprocess.Popen(
            [*python, str(Path(__file__).parents[1]), "serving", self.mark, *packages],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
            start_new_session=True,
        )
        self.reader = threading.Thread(target=self._read, daemon=True)
        self.reader.start()

    def start(self, order: bytes) -> None:
        """Pass on an order, and wait until R has begun it."""
        assert self.process.stdin
        with suppress(OSError):
            self.process.stdin.write(order)
        word, printed = self._wait(float("inf"))
        if word != "started":
            raise NoStart(printed.decode(errors="replace"))

    def outcome(self, timeout: float) -> dict[str, Any]:
        """Wait until R answers, ends or runs out of time."""
        word, printed = self._wait(timeout)
        self.is_clean = word == "clean"
        if not self.is_clean:
            self.end()
        end = "answered" if word in ("clean", "spent") else word
        status = self.process.returncode
        return {"end": end, "status": status, "output": printed.decode(errors="replace")}

    def end(self) -> None:
        """End R and all that it started."""
        assert self.process.stdin
        if not self.process.stdin.closed:
            self.process.kill()
            end_group(self.process.pid)
            self.process.wait()
            self.process.stdin.close()
            # A program that got away may hold the pipe open.
            self.reader.join(1)

    def replaced(self, packages: Sequence[str]) -> "R":
        """Start the next R now, to keep that cost out of the caller's wait."""
        self.end()
        for folder in (Path("work"), *Path().glob("Rtmp*")):
            shutil.rmtree(folder, ignore_errors=True)
        return R(packages)

    def _wait(self, seconds: float) -> tuple[str, bytes]:
        """Give R's next word, or else "ended" or "timeout", and what it printed before that."""
        deadline = time.monotonic() + seconds
        while not _told_to_stop.is_set():
            with suppress(Empty):
                return self.said.get(timeout=_POLL_SECONDS)
            has_ended = self.process.poll() is not None
            if has_ended or time.monotonic() > deadline:
                self.end()
                if has_ended and not self.said.empty():
                    return self.said.get()
                return "ended" if has_ended else "timeout", bytes(self.printed)
        sys.exit()

    def _read(self) -> None:
        assert self.process.stdout
        with self.process.stdout as pipe:
            while chunk := pipe.read(1 << 14):
                output.append(self.printed, chunk)
                while True:
                    before, _, rest = self.printed.partition(self.mark.encode())
                    word, is_whole, after = rest.partition(b"\n")
                    if not is_whole:
                        break
                    self.printed = after
                    self.said.put((word.decode(), bytes(before)))
