"""The methods that the harness knows.

Each is the ``METHOD`` of ``<family>/<name>.py``. Other packages add theirs through the entry point
group ``rparity.methods``, where each entry is a ``Method``.
"""

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from pkgutil import iter_modules

from ...methods.core.errors import InputError
from .declaration import Convention, Kind, Method, Quantity, Rule
from .suggestion import meant_methods

__all__ = [
    "FAMILIES",
    "Convention",
    "Kind",
    "Method",
    "Quantity",
    "Rule",
    "all_methods",
    "find_method",
]


FAMILIES = {
    "descriptive": "Describing the data",
    "htests": "Hypothesis tests",
    "regression": "Regression",
    "counts": "Count models",
    "mixed": "Clustered and repeated measurements",
    "survival": "Survival",
    "roc": "ROC analysis",
    "multivariate": "Components, factors and clusters",
    "sem": "Structural equation models",
    "irt": "Item response",
    "workflows": "The papers' workflows",
}
"""Each family's title. Every tree of the project files its methods under these names."""


def all_methods() -> Iterator[Method]:
    """Yield every method."""
    return _declared("")


def _declared(name: str) -> Iterator[Method]:
    """Import the declaration of that name, or else each in turn. Then other packages' follow."""
    for family in FAMILIES:
        for module in iter_modules([f"{__path__[0]}/{family}"]):
            if name in ("", module.name):
                declaration = import_module(f"{__name__}.{family}.{module.name}")
                yield from [declaration.METHOD] if hasattr(declaration, "METHOD") else ()
    for entry in entry_points(group="rparity.methods"):
        yield entry.load()


@cache
def find_method(name: str) -> Method:
    """Return the method of that name."""
    for method in _declared(name):
        if method.name == name:
            return method
    meant = " or ".join(map(repr, meant_methods(name, list(all_methods()))))
    hint = f"Did you mean {meant}? " if meant else ""
    raise InputError(
        f"unknown method {name!r}. {hint}`rparity list` shows all methods. For "
        "any other analysis, name no method, and give your own function for both python and r.",
        option="method",
    )
