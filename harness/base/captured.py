"""Capture the warnings of one thread. ``warnings.catch_warnings`` acts on the whole process."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any


@dataclass(eq=False)
class _Capture:
    thread: threading.Thread = field(default_factory=threading.current_thread)
    older_threads: list[threading.Thread] = field(default_factory=threading.enumerate)
    caught: list[Warning] = field(default_factory=list)


_LOCK = threading.Lock()
_OPEN: list[_Capture] = []
_RESTORE = ExitStack()


@contextmanager
def captured_warnings() -> Iterator[list[Warning]]:
    """Collect, instead of showing, every warning of this thread and of those that it starts."""
    capture = _Capture()
    with _LOCK:
        if not _OPEN:
            _RESTORE.enter_context(warnings.catch_warnings(action="always"))
            warnings.showwarning = partial(_deliver, warnings.showwarning)
        _OPEN.append(capture)
    try:
        yield capture.caught
    finally:
        with _LOCK:
            _OPEN.remove(capture)
            if not _OPEN:
                _RESTORE.close()


def _deliver(show: Any, warning: Any, *details: Any) -> None:
    thread, captures = threading.current_thread(), list(_OPEN)
    own = [each for each in captures if each.thread is thread]
    parents = [each for each in captures if thread not in each.older_threads]
    if own or len(parents) == 1:
        (own or parents)[-1].caught.append(warning)
    else:
        show(warning, *details)
