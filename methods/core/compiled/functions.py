"""The functions that a kernel calls, and the globals that they read."""

import dis
from collections.abc import Callable
from functools import cache
from types import CodeType, FunctionType
from typing import Any, TypeVar

T = TypeVar("T")


def routine(**options: Any) -> Callable[[T], T]:
    """Let kernels call a function, compiled with these options of ``numba.njit``.

    Its arguments go by position, and have no defaults. To Python it stays a plain function.
    """

    def mark(function: T) -> T:
        vars(function)["jit_options"] = options
        return function

    return mark


def compiled_as(value: T, module: str, name: str) -> T:
    """Say that in compiled code, ``name`` from ``module`` takes the place of a value."""
    vars(value)["stand_in"] = module, name
    return value


def is_routine(value: Any) -> bool:
    """Say whether it is a routine or a kernel."""
    return hasattr(value, "jit_options")


def source_of(value: Any) -> FunctionType:
    """Return a routine's or a kernel's Python function."""
    function: FunctionType = getattr(value, "py_func", value)
    return function


def globals_read(function: FunctionType) -> dict[str, Any]:
    """Return the globals that a function names."""
    known = function.__globals__
    return {name: known[name] for name in _global_names(function.__code__) if name in known}


@cache
def _global_names(code: CodeType) -> list[str]:
    names = [each.argval for each in dis.get_instructions(code) if each.opname == "LOAD_GLOBAL"]
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return names + [name for each in inner for name in _global_names(each)]


def reached(kernel: Any) -> list[Any]:
    """Return a kernel, and all the routines that it calls, however indirectly."""
    found = [kernel]
    for each in found:
        values = globals_read(source_of(each)).values()
        found += [value for value in values if is_routine(value) and value not in found]
    return found


def with_globals(function: FunctionType, replace: Callable[[Any], Any]) -> FunctionType:
    """Return a copy of a function, in which each global is replaced."""
    replaced = {name: replace(value) for name, value in globals_read(function).items()}
    return FunctionType(function.__code__, {"__name__": function.__module__, **replaced})
