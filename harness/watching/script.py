"""``verify``: check the statistical calls of an unchanged script or notebook."""

from __future__ import annotations

import os
import shlex
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from ... import reference
from ...documentation import documented
from .found import Found
from .launch import launched
from .spool import Spool

if TYPE_CHECKING:
    from ..model.case import FailOn, Mode

_SECONDS_BETWEEN_LOOKS = 0.02
_THREADS = min(os.cpu_count() or 1, 4)


@documented()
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

    R is asked each question that the code asks of statsmodels, scipy.stats, scikit-learn,
    lifelines, pingouin or semopy. The steps before a call, such as cleaning the data, are not
    checked.

    Args:
        script: A ``.py`` or ``.ipynb`` file, which runs unchanged.
        args: The script's arguments. A string is split as a shell would split it.
        fail_on: The least severe difference that fails: ``"any"``, ``"material"`` or
            ``"conclusion"``.
        timeout: Seconds for each call to R.
        mode: ``"live"`` runs R, ``"record"`` also stores its answers beside the script, under
            ``recordings/``, and ``"replay"`` uses those, with no R.
        progress: A function that is told, once the script has ended, how many calls are done, and
            of how many.

    Raises:
        InputError: The file cannot be run. A script that fails raises nothing: the result covers
            the calls before that, and is not ``ok``.

    Example:
        >>> import rparity
        >>> with open("example_analysis.py", "x") as script:
        ...     print("from scipy import stats", file=script)
        ...     print("stats.ttest_ind([4.1, 5.3, 6.0, 5.8], [6.2, 7.4, 6.9, 8.1])", file=script)
        >>> found = rparity.verify("example_analysis.py")
        >>> [(each.case.location.line, each.method, each.verdict) for each in found.reports]
        [(2, 'ttest', 'agree')]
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
        from .foresight import prepare_for

        recordings = path.parent / RECORDINGS / path.name.removesuffix(".py")
        checks, spool = Checks(fail_on, timeout, mode, recordings, str(path)), Spool(Path(folder))
        while True:
            status = process.poll()
            for message in spool.receive():
                if isinstance(message, dict):
                    counts = message
                elif not isinstance(message, frozenset):
                    checks.add(message)
                elif mode != "replay":
                    prepare_for(message, _THREADS)
            if status is not None:
                checks.close()
            started += map(threads.submit, checks.jobs())
            if status is not None:
                break
            time.sleep(_SECONDS_BETWEEN_LOOKS)
        for done, _ in enumerate(as_completed(started), 1):
            if progress:
                progress(done, len(started))
    ending = f"exit status {status}" if status > 0 else f"signal {-status}"
    return checks.finish(counts, f"{path} stopped with {ending}." if status else "")


@contextmanager
def _threads() -> Iterator[ThreadPoolExecutor]:
    """Each thread has an R of its own to wait for. An interrupt must not wait with them."""
    threads = ThreadPoolExecutor(_THREADS)
    try:
        yield threads
    except KeyboardInterrupt:
        threads.shutdown(wait=False, cancel_futures=True)
        reference.stop_workers()
        raise
    finally:
        threads.shutdown(cancel_futures=True)
