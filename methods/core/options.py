"""Check a method's options against its signature."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np
import pandas as pd

from .errors import InputError, described, suggestion

RUN_OPTIONS = ("jobs", "progress")
"""They say how a method runs, and change nothing in its answer."""

T = TypeVar("T")

OWN_FUNCTIONS = "To check it, give your own functions as both python and r."

_SCALARS: dict[Any, tuple[str, Any]] = {
    bool: ("true or false", bool | np.bool_),
    int: ("a whole number", Integral),
    float: ("a number", Real),
    str: ("text", str),
    NoneType: ("left out", NoneType),
}


@dataclass(frozen=True, eq=False)
class Spellings:
    """R's other spellings of the choices, as in ``Annotated[Literal[...], Spellings()]``."""

    aliases: Mapping[Any, str | None] = field(default_factory=dict)
    abbreviated: bool = True
    """A beginning that only one choice has stands for it. Set where R's manual says so."""

    def standard(self, given: str | bool, choices: Sequence[str]) -> str | bool | None:
        """Return the choice that is meant, or else what was given."""
        known = {**{choice: choice for choice in choices}, **self.aliases}
        if given in known or not (self.abbreviated and given and isinstance(given, str)):
            return known.get(given, given)
        begun = {choice for name, choice in known.items() if name.startswith(given)}
        return begun.pop() if len(begun) == 1 else given


def lacks(**ways: str) -> Callable[[T], T]:
    """Name R's options that a method lacks, wholly or in some values, each with the way round."""

    def mark(function: T) -> T:
        function.lacks = ways  # type: ignore[attr-defined]
        return function

    return mark


def also_takes(renamed: Mapping[str, str] | None = None, **implied: Any) -> Callable[[T], T]:
    """Take R's other names for options, and R's arguments at the one value that a method has."""

    def mark(function: T) -> T:
        function.also_takes = renamed or {}, implied  # type: ignore[attr-defined]
        return function

    return mark


def _under_own_names(function: Callable[..., Any], options: Mapping[str, Any]) -> dict[str, Any]:
    renamed, implied = getattr(function, "also_takes", None) or (dict[str, str](), dict[str, Any]())
    known, own = {*option_types(function), *getattr(function, "lacks", ())}, {}
    for given, value in options.items():
        snake = str(given).replace(".", "_").lower()
        name = renamed.get(given, snake if given not in known and snake in known else given)
        if name != given and name in options:
            raise InputError(f"{given!r} and {name!r} are one option. Give one.", option=given)
        if name not in implied or repr(value) != repr(implied[name]):
            own[name] = value
    return own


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


@cache
def _spellings(function: Callable[..., Any]) -> dict[str, tuple[Spellings, Sequence[str]]]:
    hints = get_type_hints(inspect.unwrap(function), include_extras=True)
    return {
        name: (marker, get_args(get_args(each)[0]))
        for name, hint in hints.items()
        for each in (hint, *get_args(hint))
        for marker in getattr(each, "__metadata__", ())
        if isinstance(marker, Spellings)
    }


def check_options(
    function: Callable[..., Any], options: Mapping[str, Any], method: str = ""
) -> dict[str, Any]:
    """Return the options in their standard spellings.

    An unknown option, a value of the wrong type, and a missing option are refused.
    """
    types, method = option_types(function), method or function.__name__
    options, ways = _under_own_names(function, options), getattr(function, "lacks", {})
    for name, (spellings, choices) in _spellings(function).items():
        if isinstance(options.get(name), str | bool):
            options[name] = spellings.standard(options[name], choices)
    for name, value in options.items():
        if name in ways and name not in types:
            raise InputError(f"{method} lacks R's option {name!r}. {ways[name]}", option=name)
        if name == "subset" and name not in types:
            raise InputError(f"{method} takes no subset. Choose the rows beforehand.", option=name)
        if name not in types:
            raise InputError(
                f"unknown option {name!r} for {method}. {suggestion(name, types)}", option=name
            )
        if not _fits(value, types[name]):
            raise InputError(
                f"option {name!r} of {method} is {described(value)}, "
                f"but must be {_wanted(types[name])}. {ways.get(name, '')}".rstrip(),
                option=name,
            )
    for name in types:
        if name not in options and name not in option_defaults(function):
            raise InputError(f"{method} needs the option {name!r}.", option=name)
    return options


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
