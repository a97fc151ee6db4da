"""What an adapter is."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any, NoReturn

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


@dataclass(frozen=True, eq=False)
class Question:
    """A method, data and options that ask R what Python was asked.

    What nobody means, such as a penalty that was not named, has no place here, and so differs.
    """

    method: str
    data: pd.DataFrame
    """A copy, since scripts change their data afterwards."""
    options: Mapping[str, Any]
    """What the caller stated, as the method's options. None leaves one out."""
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """The library's documented defaults where they are not R's, for options left out above."""
    definitions: Sequence[str] = ()
    """The names of the method's conventions that the library documents as its own."""
    plain: Mapping[str, Any] = field(default_factory=dict)
    """Options that a reviewer would write otherwise, such as a formula with its intercept."""
    labels: Sequence[str] | None = None
    """R's name for each column of the model matrix, for the reader."""
    notes: Sequence[str] = ()
    reading: Reading | None = None
    """The values that the user's code got. By default the method's reader takes them."""

    @property
    def stated(self) -> dict[str, Any]:
        """The options that the caller gave."""
        return {name: value for name, value in self.options.items() if value is not None}

    @property
    def asked(self) -> dict[str, Any]:
        """The options that R is given."""
        return {**self.defaults, **self.stated}

    @property
    def assumed(self) -> dict[str, Any]:
        """The options that R is given but that a reviewer's plain call would not have."""
        unstated = {k: v for k, v in self.defaults.items() if k not in self.stated}
        return unstated | {name: self.asked.get(name) for name in self.plain}


@dataclass(frozen=True)
class Given:
    """The case for which a result is read."""

    method: str
    data: pd.DataFrame
    options: Mapping[str, Any]
    features: pd.DataFrame | None = None
    """What the library was fitted to, where a script left that in ``X``."""
    labels: Sequence[str] | None = None
    """R's name for each column of the model matrix, where the question has settled them."""

    def refuse(self, found: str, wanted: str) -> NoReturn:
        """Say that the result is of another model than the case's."""
        raise InputError(f"{found} cannot be read as {self.method}. Give {wanted}.")

    def require(self, fitted: object, *classes: str) -> None:
        """Refuse an object that is of none of these classes."""
        if not is_a(fitted, *classes):
            self.refuse(f"a {type(fitted).__name__}", f"the result of {' or '.join(classes)}")


Writer = Callable[..., None]
"""``f(script, **options)``. It takes the options that the library can honour, and passes on only
those that the case sets, so that the library's own defaults stand. Its script leaves in ``result``
what the method's reader takes, or a dict of quantities."""
Reader = Callable[[Any, Given], Reading]


def is_a(fitted: object, *classes: str) -> bool:
    """Test an object's class by name, which needs no import and outlives a moved module."""
    return any(kind.__name__ in classes for kind in type(fitted).__mro__)


@dataclass(frozen=True)
class Entry:
    """How one library meets one method. A family's module lists them as ``ENTRIES``."""

    method: str
    write: Writer | None = None
    read: Reader | None = None
    classes: Collection[str] = ()
    """The names of the classes that ``read`` takes, or of their ``model``."""
    describe: Callable[[Any], Question | None] | None = None
    """For such an object that keeps its data: what it was asked, or None if it is another method's.
    It raises ``Unsupported`` for an option that changes the answer and that R cannot be given."""
    calls: Mapping[str, Callable[..., Question]] = field(default_factory=dict)
    """By ``module:function`` or ``module:Class.method``: ``f(result, **arguments)``. It gets the
    arguments that the caller gave. One that it does not name makes the call unchecked.
    Reading a cached attribute counts as calling its method."""


@dataclass(frozen=True)
class Adapter:
    """Runs a library as its manual does, and reads its results.

    An adapter renames and converts what is only notation, and says so. It never repairs a number or
    changes one of the library's defaults, except a tolerance whose effect cannot be proved.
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
    entries: Sequence[Entry] = ()
    """They let a fit or a call be checked with no question stated."""
    ignored: Callable[[Any, Mapping[str, Any]], Sequence[str]] | None = None
    """``f(fitted, the keywords of its fit)`` names the arguments that the library did not use."""

    @property
    def installed(self) -> bool:
        """The library can be imported."""
        return find_spec(self.package) is not None
