"""Make an adapter from a script and a reader for each method."""

import inspect
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any, NoReturn

import pandas as pd

from .. import methods
from ..methods.core.columns import quote_name
from ..methods.core.errors import InputError
from ..methods.core.options import RUN_OPTIONS, option_defaults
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


def library(
    name: str,
    package: str,
    writers: Mapping[str, Writer],
    readers: Mapping[str, Reader],
    arrays: Collection[str] = (),
) -> Adapter:
    """Return the adapter for the library that pip installs as ``name``."""

    def read(fitted: Any, method: str, data: pd.DataFrame, options: Mapping[str, Any]) -> Reading:
        given = Given(method, data, options)
        if method not in readers:
            given.refuse(f"a {type(fitted).__name__} from {name}", "a mapping of its quantities")
        return replace(readers[method](fitted, given), library=name)

    runners = {
        method: _runner(name, method, writer, readers.get(method))
        for method, writer in writers.items()
    }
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
    """An option at R's default asks for nothing that leaving it out would not."""
    given = {name: value for name, value in options.items() if value is not None}
    for name in given.keys() - {*known, *RUN_OPTIONS}:
        if repr(option_defaults(getattr(methods, script.method)).get(name)) != repr(given[name]):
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
