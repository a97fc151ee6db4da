"""Make an adapter from a script and a reader for each method."""

import inspect
import re
import sys
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from importlib import import_module
from pkgutil import iter_modules
from typing import Any, NoReturn

import pandas as pd

from ..methods.core.errors import InputError
from ..methods.core.options import RUN_OPTIONS
from ..methods.core.rtypes.columns import quote_name
from .adapter import Adapter, Reading
from .script import Script


@dataclass(frozen=True)
class Given:
    """The case for which a result is read."""

    method: str
    data: pd.DataFrame
    options: Mapping[str, Any]
    features: pd.DataFrame | None = None
    """What the library was fitted to, where a script left that in ``X``."""

    def refuse(self, found: str, wanted: str) -> NoReturn:
        """Say that the result is of another model than the case's."""
        raise InputError(f"{found} cannot be read as {self.method}. Give {wanted}.")

    def require(self, fitted: object, *classes: str) -> None:
        """Refuse an object that is of none of these classes."""
        if not is_a(fitted, *classes):
            self.refuse(f"a {type(fitted).__name__}", f"the result of {' or '.join(classes)}")


Writer = Callable[..., None]
"""``f(script, **options)``. It takes the options that the library can honour, and passes on only
those that the case sets, so that the library's own defaults stand. Its script leaves in ``result``
what the method's reader takes, or a dict of quantities."""
Reader = Callable[[Any, Given], Reading]


def is_a(fitted: object, *classes: str) -> bool:
    """Test an object's class by name, which needs no import and outlives a moved module."""
    return any(kind.__name__ in classes for kind in type(fitted).__mro__)


@dataclass(frozen=True)
class Entry:
    """How one library meets one method. A family's module lists them as ``ENTRIES``."""

    method: str
    write: Writer | None = None
    read: Reader | None = None


def library(name: str, package: str, module: str, arrays: Collection[str] = ()) -> Adapter:
    """Return the adapter for the library that pip installs as ``name``, from ``module``'s files."""
    entries: list[Entry] = [
        entry
        for family in iter_modules(sys.modules[module].__path__)
        for entry in getattr(import_module(f"{module}.{family.name}"), "ENTRIES", ())
    ]
    readers = {entry.method: entry.read for entry in entries if entry.read}

    def read(fitted: Any, method: str, data: pd.DataFrame, options: Mapping[str, Any]) -> Reading:
        given = Given(method, data, options)
        if method not in readers:
            given.refuse(f"a {type(fitted).__name__} from {name}", "a mapping of its quantities")
        return replace(readers[method](fitted, given), library=name)

    runners = {x.method: _runner(name, x.method, x.write, x.read) for x in entries if x.write}
    return Adapter(name, package, runners, read, arrays)


def _runner(name: str, method: str, write: Writer, read: Reader | None) -> Callable[..., Reading]:
    signature = inspect.signature(write)

    def run(data: pd.DataFrame, **options: Any) -> Reading:
        script = Script(name, method, data)
        write(script, **_honoured(script, options, signature.parameters))
        variables = script.run()
        result = variables["result"]
        if read is None or type(result) is dict:
            reading = Reading(result)
        else:
            reading = read(result, Given(method, data, options, variables.get("X")))
        return replace(
            reading,
            values={key: _renamed(value, script.renamed) for key, value in reading.values.items()},
            call=script.text,
            library=name,
            conversions=tuple(dict.fromkeys([*script.conversions, *reading.conversions])),
        )

    # A hunt draws only the options that a side takes.
    run.__wrapped__ = write  # type: ignore[attr-defined]
    return run


def _honoured(script: Script, options: Mapping[str, Any], known: Collection[str]) -> dict[str, Any]:
    given = {name: value for name, value in options.items() if value is not None}
    for name in given.keys() - {*known, *RUN_OPTIONS}:
        script.refuse(f"{name} = {given[name]!r}")
    return {name: value for name, value in given.items() if name in known}


def _renamed(value: Any, names: Mapping[str, str]) -> Any:
    if not (names and isinstance(value, pd.Series | pd.DataFrame)):
        return value
    stand_in = re.compile("|".join(names))

    def restore(label: Any) -> Any:
        if not isinstance(label, str):
            return label
        return stand_in.sub(lambda match: quote_name(names[match[0]]), label)

    value = value.rename(index=restore)
    return value.rename(columns=restore) if value.ndim == 2 else value
