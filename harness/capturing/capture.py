"""Pass the user's statistical calls to each watcher that is open."""

import os
import pickle
import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from types import FrameType
from typing import Any

from ...adapters import Question
from ..base.calls import Location
from .callers import caller_of, cell_of, location_of
from .intercept import Returned
from .libraries import Libraries, Target
from .questions import question_of
from .sampling import Captured, Refusal, Site

_OTHER_PROCESS = Refusal(
    "it starts another process, whose calls cannot be watched. Run that work in this process, as "
    "with n_jobs=1, or in threads."
)
# Their own calls are steps of a plot or of a table, which nobody would look for in the report.
_INCIDENTAL = {"matplotlib", "pandas", "plotly", "plotnine", "seaborn"}
_FORKS = {"os.fork", "os.forkpty"}
_COMMANDS = {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn"}
_PYTHON_COMMAND = re.compile(r"python|\.(py|ipynb|sh)\b|\['(ba|z)?sh'\]", re.IGNORECASE)


@dataclass(eq=False)
class Watcher:
    """Receives the calls that are made, in any thread, while it is open."""

    keep: Callable[[Captured], None]
    sites: dict[tuple[Any, ...], Site] = field(default_factory=dict)
    thread: int = field(default_factory=threading.get_ident)
    results: dict[int, tuple[Any, bytes]] | None = None
    """If given, it gathers each result that is of one test, with its question, by its identity."""

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Open it for a block."""
        with intercepting():
            _WATCHERS.append(self)
            try:
                yield
            finally:
                with suppress(ValueError):  # A forked child has none.
                    _WATCHERS.remove(self)

    def counts(self) -> dict[int, int]:
        """Return the number of calls at each site."""
        return {site.number: site.calls for site in list(self.sites.values())}

    def question_for(self, result: Any) -> Question | None:
        """Return what was asked of the call that gave a result, if that was gathered."""
        known = (self.results or {}).get(id(result))
        return known and pickle.loads(known[1])

    def site(self, function: str, frame: FrameType | None) -> Site:
        """Return the site of a call."""
        file = frame.f_code.co_filename if frame else ""
        key = (function, file, frame and frame.f_lineno, cell_of(file))
        if key not in self.sites:
            place = location_of(frame) if frame else Location("<thread>", 0)
            self.sites[key] = Site(function, place, len(self.sites))
        return self.sites[key]


_WATCHERS: list[Watcher] = []
_LOCK = threading.RLock()
_LIBRARIES: list[Libraries] = []
"""The same one, once for each block that needs it."""
_Slots = list[tuple[Watcher, Site, int, int]]


@contextmanager
def intercepting() -> Iterator[Libraries]:
    """Keep the libraries intercepted for a block, so that watchers within it open at once."""
    with _LOCK:
        _listen_for_processes()
        libraries = _LIBRARIES[0] if _LIBRARIES else Libraries(_observe, _observe_process)
        _LIBRARIES.append(libraries)
    try:
        yield libraries
    finally:
        with _LOCK:
            _LIBRARIES.pop()
            if not _LIBRARIES:
                libraries.release()


def _observe(
    libraries: Libraries, target: Target, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Returned | None:
    caller = _WATCHERS and caller_of(sys._getframe(1), libraries.packages, target.own_name)
    if not caller or caller.inside in _INCIDENTAL or not (function := target.name_for(args)):
        return None
    frame = caller.frame or _waiting_frame()
    if not (slots := _count(function, frame)):
        return None
    if caller.inside:
        refusal = Refusal(f"{caller.inside} makes this call, and may change what it returns.")
        return lambda result: _keep(slots, refusal)
    describe = question_of(libraries, target, args, kwargs)

    def returned(result: Any) -> None:
        with _LOCK:
            libraries.follow(result)
        # A call that tests each column of a table counts, and is sampled, as a loop over them.
        questions = describe(result)
        for at, question in enumerate(questions):
            if kept := _count(function, frame) if at else slots:
                _keep(kept, question(), result if len(questions) == 1 else None)

    return returned


def _waiting_frame() -> FrameType | None:
    """A pool's thread that was handed the function itself has no line, so take the watcher's."""
    threads = sys._current_frames()
    callers = (caller_of(threads.get(watcher.thread), ()) for watcher in reversed(_WATCHERS))
    return next((caller.frame for caller in callers if caller), None)


def _count(function: str, frame: FrameType | None) -> _Slots:
    """Count a call, and return where each watcher would keep it."""
    with _LOCK:
        sites = [(watcher, watcher.site(function, frame)) for watcher in _WATCHERS]
        return [(w, x, slot, x.calls) for w, x in sites if (slot := x.next_slot()) is not None]


def _keep(slots: _Slots, question: bytes | Refusal, result: Any = None) -> None:
    for watcher, site, slot, run in slots:
        if watcher.results is not None and result is not None and isinstance(question, bytes):
            watcher.results[id(result)] = result, question
        watcher.keep(Captured(site.number, slot, run, site.function, site.location, question))


@cache
def _listen_for_processes() -> None:
    """Neither hook can be removed, so each is added once."""

    def audit(event: str, args: tuple[Any, ...]) -> None:
        if event in _FORKS or (event in _COMMANDS and _PYTHON_COMMAND.search(str(args[:2]))):
            _observe_process()

    sys.addaudithook(audit)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_WATCHERS.clear)


def _observe_process(*arguments: Any) -> None:
    if not _WATCHERS:
        return
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_globals is globals():
        frame = frame.f_back
    caller = caller_of(frame, _LIBRARIES[0].packages)
    if caller and (frame := caller.frame or _waiting_frame()):
        _keep(_count("subprocess", frame), _OTHER_PROCESS)
