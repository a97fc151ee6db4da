"""Inside a script's process: send what the script leaves, once it has ended."""

import ast
import atexit
import io
import os
import sys
import traceback
from collections.abc import Iterator, Mapping, Set
from contextlib import ExitStack
from dataclasses import replace
from datetime import date, timedelta
from numbers import Number
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle
import numpy as np
import pandas as pd
import wrapt

from ...adapters.describing import Describers
from ..capturing.capture import Watcher
from ..capturing.isolation import quietly
from ..watching.spool import Spool
from ..watching.watched import never_block
from .workspace import Fitted, NoResult, Unreadable

_CELLS = (Number, str, date, timedelta, np.generic, type(pd.NA))
_DEEPEST = 4
_PLOTTING = {"matplotlib", "seaborn", "plotnine", "plotly", "altair"}
_SCOPES = (ast.FunctionDef, ast.ClassDef, ast.Lambda, ast.comprehension)


def start(spool: str) -> None:
    """Arrange to send each object as ``(name, value)``, after any failure as a text."""
    # Its output goes to no terminal, so Windows would choose cp1252, and fail on printing a β.
    for stream in (sys.stdout, sys.stderr):
        assert isinstance(stream, io.TextIOWrapper)
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    sys.dont_write_bytecode = True
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
    wrapt.register_post_import_hook(never_block, "matplotlib.pyplot")
    outbox, process, describers = Spool(Path(spool)), os.getpid(), Describers()
    script = Path(sys.argv[0]).absolute()
    # A test's result keeps no data, so its call is watched.
    watcher, watching = Watcher(lambda call: None, results={}), ExitStack()
    watching.enter_context(watcher.watching())

    def send() -> None:
        if os.getpid() != process:
            return
        watching.close()
        if error := getattr(sys, "last_value", None):
            outbox.send(_failure(error, script))
        left = dict(vars(sys.modules["__main__"]))
        counters = _loop_variables(script) if not isinstance(error, SyntaxError) else set()
        with quietly():
            for top in (x for x in left if not x.startswith("__")):
                if top in counters:
                    outbox.send((top, NoResult()))
                    continue
                for name, value in _members(top, left[top]):
                    try:
                        portable = _portable(value, describers)
                        if isinstance(portable, Fitted):
                            called = portable.question or watcher.question_for(value)
                            portable = replace(portable, called=called)
                        outbox.send((name, portable))
                    except Exception:  # Anything may be left, and may fail in any way.
                        outbox.send((name, Unreadable(f"a {type(value).__name__} cannot be read")))
        outbox.send(None)

    atexit.register(send)


def _failure(error: BaseException, script: Path) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [each.lineno for each in frames if Path(each.filename).name == script.name]
    line = lines[-1] if lines else getattr(error, "lineno", None)
    place = script.name + f", line {line}" * bool(line)
    return f"Python failed ({place}): {type(error).__name__}: {error}"


def _loop_variables(script: Path) -> set[str]:
    """A loop's last value is no result, and Python's counts from 0."""
    is_counter: dict[str, bool] = {}

    def visit(node: ast.AST, in_target: bool) -> None:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            is_counter[node.id] = in_target  # The last binding decides.
        for child in () if isinstance(node, _SCOPES) else ast.iter_child_nodes(node):
            visit(child, in_target or (isinstance(node, ast.For) and child is node.target))

    visit(ast.parse(script.read_bytes()), False)
    return {name for name in is_counter if is_counter[name]}


def _members(name: str, value: Any, depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Yield an object or, where it only holds others, each of them as ``name.key``."""
    is_code = isinstance(value, ModuleType) or (callable(value) and not hasattr(value, "params"))
    if value is None or is_code:
        return
    if isinstance(value, dict) and type(value).__module__ in ("builtins", "collections"):
        items = list(value.items())
    elif type(value) in (list, tuple):
        items = list(enumerate(value, 1))
    else:
        items = []
    given = [each for _, each in items if each is not None]
    is_mixed = len({isinstance(each, str | date) for each in given}) > 1
    if depth == _DEEPEST or (all(isinstance(each, _CELLS) for each in given) and not is_mixed):
        yield name, value
        return
    for key, each in items:
        yield from _members(f"{name}.{key}", each, depth + 1)


def _portable(value: Any, describers: Describers) -> Any:
    """Return it in types that need none of the script's own code to unpickle."""
    packages = {kind.__module__.partition(".")[0] for kind in type(value).__mro__}
    if any(adapter.package in packages for adapter in describers.adapters):
        return _fitted(value, describers)
    if packages & _PLOTTING or isinstance(value, os.PathLike | io.IOBase):
        return NoResult("a plot or a file")
    if isinstance(value, Set) and all(isinstance(each, _CELLS) for each in value):
        return frozenset(value)
    if hasattr(value, "to_pandas"):
        value = value.to_pandas()
    if isinstance(value, pd.DataFrame):
        return pd.DataFrame(value)
    if isinstance(value, Mapping):
        return pd.Series(list(value.values()), list(value), dtype=object)
    if isinstance(value, pd.Series):
        return pd.Series(value)
    if type(value) in (list, tuple, range) or isinstance(
        value, pd.Index | pd.api.extensions.ExtensionArray
    ):
        return pd.Series(value)
    if isinstance(value, _CELLS) or (isinstance(value, np.ndarray) and value.ndim <= 2):
        return value
    return Unreadable(f"a {type(value).__name__} cannot be read")


def _fitted(value: Any, describers: Describers) -> Fitted:
    if describers.takes(value):
        try:
            return Fitted(describers.fit(value))
        except ValueError:  # It has an option that R cannot be asked, which does not matter here.
            pass
    # Some results hold a module, which plain pickling refuses.
    return Fitted(None, cloudpickle.dumps(value))
