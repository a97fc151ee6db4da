"""Look at a call's arguments and result without leaving a trace in the user's program."""

import sys
import threading
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from types import MethodType, ModuleType
from typing import Any

import numpy as np
import pandas as pd


def snapshot(argument: Any) -> Any:
    """Copy an argument that the call itself might overwrite."""
    with suppress(Exception):  # The call must go ahead even if it is too large to copy.
        if isinstance(argument, np.ndarray | pd.Series | pd.DataFrame):
            return argument.copy()
    return argument


def stand_in(value: Any, libraries: Collection[str], memo: dict[int, Any]) -> Any:
    """Copy the libraries' objects but share their data, since reading a fit fills its caches.

    ``deepcopy`` would go through their pickling, which evaluates formulas again or refuses.
    """
    kind = type(value)
    if id(value) in memo:
        return memo[id(value)]
    if kind is MethodType:
        return MethodType(value.__func__, stand_in(value.__self__, libraries, memo))
    if kind in (list, tuple):
        return kind(stand_in(each, libraries, memo) for each in value)
    if kind is dict:
        copy = memo[id(value)] = {}
        copy.update({key: stand_in(each, libraries, memo) for key, each in value.items()})
        return copy
    is_theirs = any(str(x.__module__).partition(".")[0] in libraries for x in kind.__mro__)
    if not is_theirs or kind.__module__.startswith(("pandas", "numpy")) or _has_slots(kind):
        return value
    try:
        copy = memo[id(value)] = object.__new__(kind)
    except TypeError:  # It is built on a tuple or on compiled code.
        return value
    state = object.__getattribute__(value, "__dict__")
    object.__getattribute__(copy, "__dict__").update(stand_in(state, libraries, memo))
    return copy


def _has_slots(kind: type) -> bool:
    return not kind.__dictoffset__ or any(vars(x).get("__slots__") for x in kind.__mro__)


class _ThisThread:
    """Stands where a filter has its pattern for the message."""

    def __init__(self) -> None:
        self.thread = threading.get_ident()

    def match(self, message: str) -> bool:
        return threading.get_ident() == self.thread


@contextmanager
def quietly() -> Iterator[None]:
    """Ignore this thread's warnings.

    ``catch_warnings`` would silence other threads too. Any use of it, as within pandas, also makes
    Python forget which warnings it has shown, so that memory is carried over.
    """
    filters: Any = warnings.filters
    ignore = ("ignore", _ThisThread(), Warning, None, 0)
    filters.insert(0, ignore)
    before = _filters_version()
    try:
        with np.errstate(all="ignore"):
            yield
    finally:
        if (after := _filters_version()) != before:
            for module in list(sys.modules.values()):
                if issubclass(type(module), ModuleType):  # isinstance would wake a lazy proxy.
                    shown = object.__getattribute__(module, "__dict__").get("__warningregistry__")
                    if shown and shown.get("version") == before:
                        shown["version"] = after
        with suppress(ValueError):
            filters.remove(ignore)


def _filters_version() -> Any:
    registry: dict[Any, Any] = {}
    warnings.warn_explicit("", Warning, "", 0, registry=registry)
    return registry.get("version")
