"""Turn a Python result into named quantities.

Each library's folder holds one ``ADAPTER``. Other packages add theirs through the entry
point group ``rparity.adapters``.
"""

from collections.abc import Iterator
from importlib import import_module
from importlib.metadata import entry_points
from pkgutil import iter_modules

from .adapter import Adapter, Entry, Question, Reading, Unsupported

__all__ = ["Adapter", "Entry", "Question", "Reading", "Unsupported", "adapter_for", "all_adapters"]


def all_adapters() -> Iterator[Adapter]:
    """Yield every adapter. None imports its library until it runs."""
    for module in iter_modules(__path__):
        if module.ispkg:
            yield import_module(f"{__name__}.{module.name}").ADAPTER
    for entry in entry_points(group="rparity.adapters"):
        yield entry.load()


def adapter_for(fitted: object, method: str | None = None) -> Adapter | None:
    """Return the adapter for the library that an object, or else a base class of it, comes from."""
    adapters = list(all_adapters())
    by_package = {adapter.package: adapter for adapter in adapters}
    for kind in type(fitted).__mro__:
        if adapter := by_package.get(kind.__module__.partition(".")[0]):
            return adapter
    is_array = hasattr(fitted, "__array__")
    return next((adapter for adapter in adapters if is_array and method in adapter.arrays), None)
