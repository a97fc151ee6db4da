"""Run an analysis in Python and in R, and learn whether the numbers agree, and if not, why.

Names are imported on first use, so the command line and the pytest plugin start quickly.
"""

from importlib import import_module
from typing import Any

__all__ = ["check", "compare", "load_data", "verify", "watch"]


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("rparity")
    if name == "compare":  # In the harness, that is the name of a package.
        return import_module("rparity.harness.programs.comparison").compare
    if name in __all__:
        return getattr(import_module("rparity.harness"), name)
    raise AttributeError(f"module 'rparity' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
