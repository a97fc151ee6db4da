"""Check a method's options against its signature."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np
import pandas as pd

from .errors import InputError, described, suggestion

RUN_OPTIONS = ("jobs", "progress")
"""They say how a method runs, and change nothing in its answer."""

_SCALARS: dict[Any, tuple[str, Any]] = {
    bool: ("true or false", bool | np.bool_),
    int: ("a whole number", Integral),
    float: ("a number", Real),
    str: ("text", str),
    NoneType: ("left out", NoneType),
}


@cache
def option_types(function: Callable[..., Any]) -> dict[str, Any]:
    """Return the annotation of each of a method's options."""
    hints = get_type_hints(inspect.unwrap(function))
    names = inspect.signature(function).parameters
    return {name: hints.get(name, Any) for name in names if name != "data"}


@cache
def option_defaults(function: Callable[..., Any]) -> dict[str, Any]:
    """Return the default of each option that has one."""
    parameters = inspect.signature(function).parameters
    return {
        name: parameters[name].default
        for name in option_types(function)
        if parameters[name].default is not inspect.Parameter.empty
    }


def check_options(
    function: Callable[..., Any], options: Mapping[str, Any], method: str = ""
) -> None:
    """Refuse an unknown option, a value of the wrong type, and a missing option."""
    types, method = option_types(function), method or function.__name__
    for name, value in options.items():
        if name not in types:
            raise InputError(
                f"unknown option {name!r} for {method}. {suggestion(name, types)}", option=name
            )
        if not _fits(value, types[name]):
            raise InputError(
                f"option {name!r} of {method} is {described(value)}, "
                f"but must be {_wanted(types[name])}.",
                option=name,
            )
    for name in types:
        if name not in options and name not in option_defaults(function):
            raise InputError(f"{method} needs the option {name!r}.", option=name)


def _fits(value: Any, hint: Any) -> bool:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return any(_fits(value, each) for each in arguments)
    if origin is Literal:
        return any(_fits(value, type(each)) and value == each for each in arguments)
    if origin is Sequence:
        listed = isinstance(value, list | tuple | range | np.ndarray | pd.Index | pd.Series)
        return listed and all(_fits(each, arguments[0]) for each in value)
    if origin is Mapping:
        return isinstance(value, Mapping) and all(
            _fits(key, arguments[0]) and _fits(each, arguments[1]) for key, each in value.items()
        )
    if hint in _SCALARS:
        mistaken_flag = isinstance(value, bool) and hint is not bool
        return isinstance(value, _SCALARS[hint][1]) and not mistaken_flag
    return hint is Any or not isinstance(hint, type) or isinstance(value, hint)


def _wanted(hint: Any) -> str:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return " or ".join(_wanted(each) for each in arguments if each is not NoneType)
    if origin is Literal:
        return f"one of {', '.join(map(repr, arguments))}"
    if origin is Sequence:
        return f"a list whose items are each {_wanted(arguments[0])}"
    if origin is Mapping:
        return "a table" if arguments[1] is Any else f"a table, each entry {_wanted(arguments[1])}"
    return _SCALARS[hint][0] if hint in _SCALARS else f"a {getattr(hint, '__name__', hint)}"
