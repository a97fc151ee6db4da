"""``verify``: check the statistical calls of an unchanged script or notebook."""

from __future__ import annotations

import os
import shlex
import subprocess
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from ... import reference
from .launch import launched
from .spool import Spool

if TYPE_CHECKING:
    from ..model.case import FailOn, Mode
    from .found import Found

_SECONDS_BETWEEN_LOOKS = 0.02
_MOST_THREADS = 4


def verify(
    script: str | Path,
    args: Sequence[str] = (),
    *,
    fail_on: FailOn = "material",
    timeout: float = 600,
    mode: Mode = "live",
    progress: Callable[[int, int], None] | None = None,
) -> Found:
    """Run a script or a notebook in a process of its own, and check its statistical calls.

    Args:
        script: A ``.py`` or ``.ipynb`` file.
        args: The script's arguments. A string is split as a shell would split it.
        fail_on: The least severe difference that fails: ``"any"``, ``"material"`` or
            ``"conclusion"``.
        timeout: Seconds for each call to R.
        mode: Whether to run R live, record its answers or replay them. They are kept beside the
            script, under ``recordings/``.
        progress: Once the script has ended, it is told how many calls are done, and of how many.

    Raises:
        InputError: The file cannot be run. A script that fails raises nothing: the result covers
            the calls before that, and is not ``ok``.
    """
    words = shlex.split(args) if isinstance(args, str) else list(map(str, args))
    path, counts = Path(script), dict[int, int]()
    started: list[Future[None]] = []
    with (
        _threads() as threads,
        TemporaryDirectory(prefix="rparity-") as folder,
        launched(path, words, Path(folder)) as process,
    ):
        # The script, R and the imports below all start at once.
        if mode != "replay":
            reference.prewarm()
        from ..recording.file import RECORDINGS
        from .checking import Checks

        recordings = path.parent / RECORDINGS / path.name.removesuffix(".py")
        checks, spool = Checks(fail_on, timeout, mode, recordings, str(path)), Spool(Path(folder))
        while True:
            status = process.poll()
            for message in spool.receive():
                if isinstance(message, dict):
                    counts = message
                else:
                    checks.add(message)
            if status is not None:
                checks.close()
            started += map(threads.submit, checks.jobs())
            if status is not None:
                break
            with suppress(subprocess.TimeoutExpired):
                process.wait(_SECONDS_BETWEEN_LOOKS)
        for done, _ in enumerate(as_completed(started), 1):
            if progress:
                progress(done, len(started))
    ending = f"exit status {status}" if status > 0 else f"signal {-status}"
    return checks.finish(counts, f"{path} stopped with {ending}." if status else "")


@contextmanager
def _threads() -> Iterator[ThreadPoolExecutor]:
    """Each thread has an R of its own to wait for. An interrupt must not wait with them."""
    threads = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS))
    try:
        yield threads
    except KeyboardInterrupt:
        threads.shutdown(wait=False, cancel_futures=True)
        reference.stop_workers()
        raise
    finally:
        threads.shutdown(cancel_futures=True)
