"""Turn the user's statistical calls into questions for R, while any watcher is open."""

import os
import pickle
import re
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from types import FrameType, TracebackType
from typing import Any

from ...methods.core.errors import InputError
from ..base.calls import Location, UncheckedCall
from .callers import InnerCall, cell_of, location_of, users_frame
from .isolation import quietly, snapshot, stand_in
from .libraries import Libraries, Target
from .sampling import Site

NO_METHOD = "rparity has no method for it."
_OTHER_PROCESS = (
    "it starts another process, whose calls cannot be watched. Run that work in this process, as "
    "with n_jobs=1, or in threads."
)
_PYTHON_COMMAND = re.compile(r"python|\.py\b|\.ipynb\b", re.IGNORECASE)
_UNWATCHED = nullcontext(lambda result: result)


@dataclass(frozen=True)
class Captured:
    """One call that was kept."""

    site: int
    slot: int
    run: int
    """Which of its site's calls it was, from 1."""
    function: str
    location: Location
    question: bytes | UncheckedCall
    """Pickled, so that nothing which the script does later can change it."""


@dataclass(eq=False)
class Watcher:
    """Receives the calls that are made, in any thread, while it is open."""

    keep: Callable[[Captured], None]
    sites: dict[tuple[Any, ...], Site] = field(default_factory=dict)
    thread: int = field(default_factory=threading.get_ident)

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
_HOOKED = threading.Event()


@contextmanager
def intercepting() -> Iterator[None]:
    """Keep the libraries intercepted for a block, so that watchers within it open at once."""
    with _LOCK:
        if not _HOOKED.is_set():  # Neither hook can be removed.
            _HOOKED.set()
            sys.addaudithook(_audit)
            if hasattr(os, "register_at_fork"):
                os.register_at_fork(after_in_child=_WATCHERS.clear)
        libraries = _LIBRARIES[0] if _LIBRARIES else Libraries(_observe, _observe_process)
        _LIBRARIES.append(libraries)
    try:
        yield
    finally:
        with _LOCK:
            _LIBRARIES.pop()
            if not _LIBRARIES:
                libraries.release()


Slots = list[tuple[Watcher, Site, int, int]]


def _slots(libraries: Libraries, function: str, caller: FrameType | None, name: str = "") -> Slots:
    """Count a call, if it is the user's, and return where each watcher would keep it."""
    try:
        frame = users_frame(caller, libraries.packages, name)
        if frame is None:
            # A pool's thread was handed the function itself, so take the line that waits for it.
            frame = users_frame(sys._current_frames().get(_WATCHERS[-1].thread), libraries.packages)
    except (InnerCall, IndexError):
        return []
    with _LOCK:
        sites = [(watcher, watcher.site(function, frame)) for watcher in _WATCHERS]
        return [(w, x, slot, x.calls) for w, x in sites if (slot := x.next_slot()) is not None]


def _keep(slots: Slots, question: bytes | str, *, failed: bool = False) -> None:
    for watcher, site, slot, run in slots:
        outcome = (
            UncheckedCall(site.function, site.location, question, failed)
            if isinstance(question, str)
            else question
        )
        watcher.keep(Captured(site.number, slot, run, site.function, site.location, outcome))


class _Call:
    """The context in which an intercepted function runs."""

    def __init__(self, returned: Callable[[Any], Any] = _UNWATCHED.enter_result) -> None:
        self.returned = returned

    def __enter__(self) -> Callable[[Any], Any]:
        return self.returned

    def __exit__(self, kind: Any, error: BaseException | None, trace: TracebackType | None) -> None:
        if error is not None and trace is not None:
            error.__traceback__ = trace.tb_next  # Leave out the stub's frame.


_PLAIN_CALL = _Call()


def _observe(
    libraries: Libraries, target: Target, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> _Call:
    if not _WATCHERS:
        return _PLAIN_CALL
    caller = sys._getframe(1).f_back
    function = target.name_for(args)
    slots = function and _slots(libraries, function, caller, target.own_name)
    if not slots:
        return _PLAIN_CALL
    key = target.key_for(args)
    if key:
        args, kwargs = tuple(map(snapshot, args)), {k: snapshot(v) for k, v in kwargs.items()}

    def describe(result: Any) -> bytes | str:
        fitted = (
            None if key or target.own_name != "fit" else libraries.describable(result, *args[:1])
        )
        if key is None and fitted is None:
            return NO_METHOD
        with quietly():
            copies = stand_in(
                [fitted] if key is None else [args, kwargs, result], libraries.packages, {}
            )
            if key is None:
                return pickle.dumps(libraries.describers.fit(*copies))
            return pickle.dumps(libraries.describers.call(key, *copies))

    def returned(result: Any) -> Any:
        try:
            _keep(slots, describe(result))
        except InputError as refusal:
            _keep(slots, str(refusal))
        except Exception as error:
            _keep(slots, our_fault(error), failed=True)
        return result

    return _Call(returned)


def our_fault(error: Exception) -> str:
    """Word an exception that rparity should not have raised."""
    last = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{last.filename.rpartition(os.sep)[2]}:{last.lineno}"
    return f"rparity failed on it, with {type(error).__name__}: {error} ({place})."


def _observe_process(args: tuple[Any, ...], kwargs: dict[str, Any]) -> _Call:
    _note_process(sys._getframe(1))
    return _PLAIN_CALL


def _audit(event: str, args: tuple[Any, ...]) -> None:
    if event in ("os.fork", "os.forkpty"):
        _note_process(sys._getframe().f_back)
    elif event in (
        "subprocess.Popen",
        "os.system",
        "os.exec",
        "os.spawn",
    ) and _PYTHON_COMMAND.search(str(args[:2] if event != "os.spawn" else args[1:3])):
        _note_process(sys._getframe().f_back)


def _note_process(caller: FrameType | None) -> None:
    if _WATCHERS and _LIBRARIES:
        _keep(_slots(_LIBRARIES[0], "subprocess", caller), _OTHER_PROCESS)
