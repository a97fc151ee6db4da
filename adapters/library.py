"""Make an adapter from a script and a reader for each method."""

import inspect
import re
import sys
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import partial
from importlib import import_module
from pkgutil import walk_packages
from typing import Any

import pandas as pd

from ..methods.core.options import RUN_OPTIONS
from ..methods.core.rtypes.columns import quote_name
from .adapter import Adapter, Entry, Given, Reader, Reading, Writer
from .script import Script
from .subsets import write_subset


def library(name: str, package: str, module: str, arrays: Collection[str] = ()) -> Adapter:
    """Return the adapter for the library that pip installs as ``name``, from ``module``'s files."""
    entries: list[Entry] = [
        entry
        for found in walk_packages(sys.modules[module].__path__, f"{module}.")
        for entry in getattr(import_module(found.name), "ENTRIES", ())
    ]
    readers = {entry.method: entry.read for entry in entries if entry.read}

    def read(fitted: Any, method: str, data: pd.DataFrame, options: Mapping[str, Any]) -> Reading:
        given = Given(method, data, options)
        if method not in readers:
            given.refuse(f"a {type(fitted).__name__} from {name}", "a mapping of its quantities")
        return replace(readers[method](fitted, given), library=name)

    runners = {x.method: _runner(name, x.method, x.write, x.read) for x in entries if x.write}
    return Adapter(name, package, runners, read, arrays, tuple(entries))


def _runner(name: str, method: str, write: Writer, read: Reader | None) -> Callable[..., Reading]:
    signature = inspect.signature(write)

    def run(data: pd.DataFrame, **options: Any) -> Reading:
        script = Script(name, method, data)
        if (subset := options.pop("subset", None)) is not None:
            write_subset(script, subset)
        write(script, **_honoured(script, options, signature.parameters))
        variables = script.run()
        result = variables["result"]
        if read is None or type(result) is dict:
            reading = Reading(result)
        else:
            reading = read(result, Given(method, script.data, options, variables.get("X")))
        labels = {key: quote_name(x) for key, x in script.renamed.items()} | script.labels
        return replace(
            reading,
            values={key: _renamed(value, labels) for key, value in reading.values.items()},
            call=script.text,
            library=name,
            conversions=tuple(dict.fromkeys([*script.conversions, *reading.conversions])),
        )

    # A hunt draws only the options that a side takes.
    run.__wrapped__ = _with_subset(write) if "formula" in signature.parameters else write  # type: ignore[attr-defined]
    return run


def _with_subset(write: Writer) -> Writer:
    """Return the writer under a signature that has ``subset``, which its runner takes for it."""
    signature, shown = inspect.signature(write), partial(write)
    subset = inspect.Parameter("subset", inspect.Parameter.KEYWORD_ONLY, default=None)
    parameters = sorted([*signature.parameters.values(), subset], key=lambda each: each.kind)
    shown.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    return shown


def _honoured(script: Script, options: Mapping[str, Any], known: Collection[str]) -> dict[str, Any]:
    given = {name: value for name, value in options.items() if value is not None}
    for name in given.keys() - {*known, *RUN_OPTIONS}:
        script.refuse(f"{name} = {given[name]!r}")
    return {name: value for name, value in given.items() if name in known}


def _renamed(value: Any, names: Mapping[str, str]) -> Any:
    if not (names and isinstance(value, pd.Series | pd.DataFrame)):
        return value
    stand_in = re.compile("|".join(map(re.escape, sorted(names, key=len, reverse=True))))

    def restore(label: Any) -> Any:
        if not isinstance(label, str):
            return label
        return stand_in.sub(lambda match: names[match[0]], label)

    value = value.rename(index=restore)
    return value.rename(columns=restore) if value.ndim == 2 else value
