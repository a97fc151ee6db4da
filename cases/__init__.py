"""Simulated data shaped like the five papers', and the built-in case files."""

from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

_HERE = Path(__file__).parent
BUILTIN_CASES = _HERE / "builtin"


def dataset_names() -> list[str]:
    """Return the names that ``builtin:`` takes as data."""
    return [module.name.replace("_", "-") for module in iter_modules([str(_HERE / "datasets")])]


def simulate(name: str, **options: Any) -> "pd.DataFrame":
    """Return simulated data. Each set takes ``n`` and ``seed``; defaults give the built-in."""
    module = import_module(f".datasets.{name.replace('-', '_')}", __name__)
    frame: pd.DataFrame = module.simulate(**options)
    return frame


def group_names() -> list[str]:
    """Return the names that ``builtin:`` takes as groups of cases."""
    return sorted({path.parent.name for path in BUILTIN_CASES.glob("*/*.toml")})
