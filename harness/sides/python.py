"""Run a case's Python side: rparity's own method, a library, a fitted object or a function."""

import contextlib
import copy
import inspect
import pickle
import traceback
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd

from ...adapters import Reading, Unsupported, adapter_for, all_adapters
from ...adapters.native import read_native
from ...methods.core.errors import InputError, suggestion
from ...methods.core.result import Result
from ..base.captured import captured_warnings
from ..base.failure import SideFailure
from ..catalogue import find_method
from ..catalogue.declaration import Method
from ..model.case import Case
from .answer import Answer, read_values
from .asked import Asked, described, of_another_family
from .bare import with_name
from .imports import import_file, own_imports
from .names import under_r_names
from .objects import Part
from .summaries import restatement


@dataclass(frozen=True)
class PythonRun:
    """What the Python side gave."""

    reading: Reading
    result: Result | None = None
    """Where rparity's own method ran, its whole result."""
    warnings: tuple[str, ...] = ()
    named: Collection[str] = ()
    """The quantities that its code gave by name. A whole fit offers more than was asked."""
    method: Method | None = None
    """As which it was read."""
    asked: Asked = field(default_factory=Asked)


def run_python(
    case: Case,
    method: Method | None,
    data: pd.DataFrame,
    own_r: Callable[[], Answer | None] = lambda: None,
) -> PythonRun:
    """Run the side. Input that rparity's own method refuses raises ``InputError``.

    ``own_r`` gives what the user's R function returned, which says how to read Python's result.
    """
    with _imports(case.python, case.folder), captured_warnings() as caught:
        produce = _producer(case, method, data)
        with _as_side_failure(case):
            produced = produce()
    is_empty = isinstance(produced, Mapping) and not produced
    answer = None if is_empty else own_r()
    parts = answer.parts if answer else ()
    if answer and answer.reply and not (parts or method):
        produced = with_name(produced, answer.reply.value)
    with captured_warnings() as in_reading, _as_side_failure(case):
        if parts and parts[0].prefix:
            method = None
            reading, named = _read_several(produced, parts, data)
        else:
            method = parts[0].method if parts else method
            options = {**(parts[0].options if parts else {}), **case.options}
            in_r = parts[0].r.values if parts else {}
            if parts and not method and (question := described(produced)):
                method, options = find_method(question.method), question.asked
            reading = _read_as_asked(produced, method, data, options, case.options, in_r)
            named = _named(produced, reading)
    values = read_values(reading.values, "Python", nan_is_missing=not (method and case.method))
    reading = replace(reading, values=values, call=reading.call or _call_text(case))
    texts = (str(each) for each in (*caught, *in_reading) if not isinstance(each, ResourceWarning))
    result = produced if isinstance(produced, Result) else None
    if len(parts) == 1 and not parts[0].prefix and named:
        assert answer is not None
        renamed = under_r_names(values, answer.values, method)
        conversions = (*reading.conversions, *renamed.sentences)
        reading = replace(reading, values=renamed.values, conversions=conversions)
        named, method = list(renamed.values), method and renamed.judged_by(method)

    def again() -> None:
        with _imports(case.python, case.folder):
            _producer(case, None, data)()

    is_own = callable(case.python) or (isinstance(case.python, str) and ":" in case.python)
    asked = Asked(produced, again if is_own else None, case.called)
    return PythonRun(reading, result, tuple(dict.fromkeys(texts)), named, method, asked)


@contextmanager
def _as_side_failure(case: Case) -> Iterator[None]:
    try:
        yield
    # A function that calls sys.exit(0) must not end the run as a success.
    except (Exception, SystemExit) as error:
        refused = InputError if case.is_native else Unsupported
        if isinstance(error, (SideFailure, refused)):
            raise
        raise SideFailure(_in_script(case, error) or _describe(error)) from error


def _in_script(case: Case, error: BaseException) -> str | None:
    """Describe a failure in a library's by-name script, of which the user wrote no line."""
    files = {frame.filename for frame in traceback.extract_tb(error.__traceback__)}
    if not (isinstance(case.python, str) and f"<{case.python}>" in files):
        return None
    return (
        f"Python failed: {case.python} itself could not compute {case.method} on these data "
        f"({type(error).__name__}: {error}). Call it with other settings, and give the result "
        "or your own function as python."
    )


def side_name(python: object) -> str:
    """Return a short name for a Python side."""
    if isinstance(python, str):
        return python
    if isinstance(python, Reading) and python.library:
        return python.library
    return getattr(python, "__name__", None) or type(python).__name__


def accepted_options(python: Any, method: Method) -> Collection[str] | None:
    """Return the options that a Python side takes, or None if it takes any."""
    with _imports(python, Path()):
        function = _function(python, method, Path())
    if function is None:
        raise InputError("python must be code that can run on other data, not a fitted result.")
    parameters = inspect.signature(function).parameters
    return None if any(p.kind is p.VAR_KEYWORD for p in parameters.values()) else list(parameters)


def _producer(case: Case, method: Method | None, data: pd.DataFrame) -> Callable[[], Any]:
    function = _function(case.python, method, case.folder)
    if function is None:
        return lambda: case.python
    if case.python_is("native"):
        return lambda: function(data=data, **case.options)
    is_library = isinstance(case.python, str) and ":" not in case.python
    if is_library and (restated := restatement(method, data, case.options)):
        data, case = restated.data, replace(case, options=restated.options)
    _require_signature(function, case)
    options = dict(case.options)
    if method and is_library:
        # An option at R's default asks a library for nothing that leaving it out would not.
        usual, takes = method.defaults, inspect.signature(function).parameters
        options = {k: v for k, v in options.items() if k in takes or repr(v) != repr(usual.get(k))}
    # Copies, so that nothing the function does can change what R is given.
    return lambda: function(data.copy(), **copy.deepcopy(options))


def _require_signature(function: Callable[..., Any], case: Case) -> None:
    try:
        inspect.signature(function, follow_wrapped=False).bind(None, **case.options)
    except ValueError:
        return  # Compiled functions may have no signature.
    except TypeError as error:
        raise SideFailure(f"Python's function is called as {_call_text(case)}: {error}.") from None


def _function(python: Any, method: Method | None, folder: Path) -> Callable[..., Any] | None:
    """Return the side's function, or None if the side is a result."""
    if not isinstance(python, str):
        is_code = callable(python) and (inspect.isroutine(python) or not adapter_for(python))
        return python if is_code else None
    if method and python == "native":
        return method.native_function()
    return _load_function(python, folder) if ":" in python else _library_function(python, method)


def _library_function(name: str, method: Method | None) -> Callable[..., Any]:
    adapters = {adapter.name: adapter for adapter in all_adapters()}
    if name not in adapters or method is None:
        known = suggestion(name, ["native", *adapters]) if method else "Name a method, too."
        raise InputError(
            f"python = {name!r} is neither a library for a method nor 'file.py:function'. {known}",
            option="python",
        )
    if method.name not in adapters[name].run:
        others = [each for each in adapters if method.name in adapters[each].run]
        known = suggestion("", ["native"] * method.has_native + others)
        raise InputError(f"{name} has no {method.name}. {known}", option="python")
    if not adapters[name].installed:
        raise SideFailure(f"{name} is not installed. Install it with: pip install {name}")
    return adapters[name].run[method.name]


def _load_function(spec: str, folder: Path) -> Callable[..., Any]:
    where, _, name = spec.rpartition(":")
    path = (folder / where).resolve()
    if where.endswith(".py") and not path.is_file():
        raise InputError(
            f"python = {spec!r}, but there is no file {folder / where}.", option="python"
        )
    try:
        module = import_file(path) if where.endswith(".py") else resolve_name(where)
    except (Exception, SystemExit) as error:
        raise SideFailure(_describe(error)) from error
    function: Callable[..., Any] | None = getattr(module, name, None)
    if not callable(function):
        names = [key for key, each in vars(module).items() if inspect.isfunction(each)]
        raise InputError(
            f"{where} has no function {name!r}. {suggestion(name, names)}", option="python"
        )
    return function


def _imports(python: Any, folder: Path) -> AbstractContextManager[None]:
    """A function may import its helpers only when it is called, so this must span the call."""
    where = python.rpartition(":")[0] if isinstance(python, str) else ""
    path = folder / where
    is_file = where.endswith(".py") and path.is_file()
    return own_imports(path.resolve().parent) if is_file else nullcontext()


def _named(produced: Any, reading: Reading) -> list[str]:
    return [] if isinstance(produced, Result) or reading.library else list(map(str, reading.values))


def _read_several(
    produced: Any, parts: Sequence[Part], data: pd.DataFrame
) -> tuple[Reading, list[str]]:
    """Read a mapping that has a fit, or its quantities, under the name of each of R's objects."""
    if len(parts) == 1 and not isinstance(produced, Mapping | pd.Series):
        produced = {parts[0].r.name: produced}
    whole = _read(produced, None, data, {})
    values = dict(whole.values)
    named = [str(name) for name in values]
    for part in (each for each in parts if each.r.name in whole.values):
        given = values.pop(part.r.name)
        reading = _read_as_asked(given, part.method, data, part.options, {}, part.r.values)
        values |= {f"{part.prefix}{name}": value for name, value in reading.values.items()}
        named += [part.prefix + name for name in _named(given, reading)]
        conversions = (*whole.conversions, *reading.conversions)
        whole = replace(whole, library=whole.library or reading.library, conversions=conversions)
    return replace(whole, values=values), named


def _read_as_asked(
    produced: Any,
    method: Method | None,
    data: pd.DataFrame,
    options: Mapping[str, Any],
    stated: Collection[str],
    in_r: Mapping[str, Any],
) -> Reading:
    """An interval at a level that only R's object names would be R's choice, not Python's.

    So it cannot count as agreeing. If it differs even at that level, it shows a real difference.
    """
    reading = _read(produced, method, data, options)
    if "conf_level" in stated or options.get("conf_level", 0.95) == 0.95:
        return reading
    usual = _read(produced, method, data, {**options, "conf_level": 0.95}).values

    def tells(name: str, value: Any) -> bool:
        if pickle.dumps(value) == pickle.dumps(usual.get(name)):
            return True
        ours, theirs = np.ravel(value), np.ravel(in_r.get(name, ()))
        return len(ours) == len(theirs) and not np.allclose(ours, theirs, 1e-6, 0, equal_nan=True)

    return replace(reading, values={k: x for k, x in reading.values.items() if tells(k, x)})


def _read(
    produced: Any, method: Method | None, data: pd.DataFrame, options: Mapping[str, Any]
) -> Reading:
    if isinstance(produced, Reading):
        return produced
    if isinstance(produced, Mapping | pd.Series):
        if len(set(map(str, produced.keys()))) < len(produced):
            raise SideFailure("Python returned two quantities of the same name.")
        absent_is_na = method is None
        return Reading({k: v for k, v in produced.items() if v is not None or absent_is_na})
    if method and isinstance(produced, Result):
        return read_native(produced, [quantity.name for quantity in method.quantities])
    if method and (adapter := adapter_for(produced, method.name)):
        try:
            return adapter.read(produced, method.name, data, options)
        except InputError:
            if (reading := of_another_family(produced, method)) is None:
                raise
            return reading
    # A table does not tell which library made it, but each has its own names for the columns.
    for adapter in all_adapters() if method and isinstance(produced, pd.DataFrame) else ():
        with suppress(InputError, LookupError, AttributeError):
            assert method is not None
            return adapter.read(produced, method.name, data, options)
    fitted = ", or a fitted object that an adapter knows" if method else ""
    raise SideFailure(
        f"Python gave a {type(produced).__name__}. It must give a mapping from each quantity's "
        f"name to its value{fitted}."
    )


def _describe(error: BaseException) -> str:
    if isinstance(error, InputError):
        return f"Python failed: {error}"
    harness = str(Path(__file__).parent)
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith((harness, "<", contextlib.__file__))
    ]
    place = f" ({Path(frames[0].filename).name}, line {frames[0].lineno})" if frames else ""
    return f"Python failed{place}: {type(error).__name__}: {error}"


def _call_text(case: Case) -> str:
    options = case.option_texts()
    if case.python_is("native"):
        return f"rparity.methods.{case.method}({', '.join(['data=data', *options])})"
    if isinstance(case.python, str) or callable(case.python):
        return f"{side_name(case.python)}({', '.join(['data', *options])})"
    return f"a {side_name(case.python)} that was already computed"
