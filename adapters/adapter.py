"""What an adapter is."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any

import pandas as pd

from ..methods.core.errors import InputError


class Unsupported(InputError):
    """A case asks a library for something that it does not have."""


@dataclass(frozen=True)
class Reading:
    """A Python result as named quantities."""

    values: Mapping[str, Any]
    call: str = ""
    """The code that gave the result, where it is known. For a library run by name, it is a whole
    script without rparity: given ``data``, it leaves what is worth printing in ``result``."""
    library: str = ""
    """The name under which pip installs the library, so that reports can give its version."""
    conversions: tuple[str, ...] = ()
    """A sentence for each change of notation, such as alpha to theta."""
    converged: bool | None = None
    """What the library says of its own optimiser."""
    penalised: bool | None = None
    """Whether the fit has a penalty, where its settings show that."""
    restart: Mapping[str, Any] = field(default_factory=dict)
    """Finite estimates for R to climb from, where those in ``values`` are infinite limits."""
    fixes: Mapping[str, str] = field(default_factory=dict)
    """By cause code, the change to make in this library's own terms."""
    gradient_tolerance: float | None = None
    """Where the optimiser stops on the gradient, the largest slope per row that it accepts."""


@dataclass(frozen=True)
class Adapter:
    """Runs a library as its manual does, and reads its results.

    An adapter renames and converts what is only notation, and says so. It never repairs a number or
    changes one of the library's defaults.
    """

    name: str
    """What ``python = "..."`` calls it."""
    package: str
    """The library's top-level module, by which its fitted objects are recognised."""
    run: Mapping[str, Callable[..., Reading]]
    """By method, ``f(data, **options)``."""
    read: Callable[[Any, str, pd.DataFrame, Mapping[str, Any]], Reading]
    """``f(fitted, method, data, options)``, for an object that the user has fitted."""
    arrays: Collection[str] = ()
    """The methods for which a bare array is this library's result, as a linkage matrix is."""

    @property
    def installed(self) -> bool:
        """The library can be imported."""
        return find_spec(self.package) is not None
