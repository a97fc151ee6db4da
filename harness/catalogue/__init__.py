"""The methods that the harness knows.

Each family's module holds ``METHODS``. Other packages add theirs through the entry point group
``rparity.methods``, where each entry is a ``Method``.
"""

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from pkgutil import iter_modules

from ...methods.core.errors import InputError, suggestion
from .declaration import Convention, Kind, Method, Quantity, Rule

__all__ = ["Convention", "Kind", "Method", "Quantity", "Rule", "all_methods", "find_method"]


def all_methods() -> Iterator[Method]:
    """Yield every method, importing each family only when it is reached."""
    for module in iter_modules(__path__):
        yield from getattr(import_module(f"{__name__}.{module.name}"), "METHODS", ())
    for entry in entry_points(group="rparity.methods"):
        yield entry.load()


@cache
def find_method(name: str) -> Method:
    """Return the method of that name."""
    for method in all_methods():
        if method.name == name:
            return method
    known = [method.name for method in all_methods()]
    raise InputError(
        f"unknown method {name!r}. {suggestion(name, known)} `rparity list` shows all methods. For "
        "any other analysis, name no method, and give your own function for both python and r."
    )
