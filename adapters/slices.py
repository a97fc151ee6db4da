"""Take a call that tests each column of a table as one call for each column."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .adapter import Unsupported


class Several(Unsupported):
    """A call makes more than one test."""

    def __init__(self) -> None:
        super().__init__("it makes several tests at once, and R is asked for one at a time.")


@dataclass(frozen=True)
class Slices:
    """The arguments of a call along an axis, and its result."""

    arguments: Mapping[str, Any]
    axis: Any
    result: Any

    def count(self) -> int:
        """Return the number of tests. Arrays that were broadcast together raise ``Several``."""
        shapes = [np.shape(each) for each in _arrays(self.arguments)]
        if self.axis not in (0, 1, -1) or any(len(shape) != 2 for shape in shapes):
            raise Several
        if len(counts := {shape[0 if self.axis else 1] for shape in shapes}) != 1:
            raise Several
        return counts.pop()

    def at(self, position: int) -> tuple[dict[str, Any], Any]:
        """Return the arguments and the result of one test."""

        def cut(value: Any) -> Any:
            if not _is_array(value):
                return value
            cells = value.iloc if isinstance(value, pd.DataFrame) else np.asanyarray(value)
            # A row's label may name a person.
            return np.asanyarray(cells[position]) if self.axis else cells[:, position]

        arguments = {
            name: tuple(map(cut, value)) if name == _MANY else cut(value)
            for name, value in self.arguments.items()
        }
        return arguments, _Part(self.result, position)


_MANY = "samples"


def _arrays(arguments: Mapping[str, Any]) -> Iterator[Any]:
    for name, value in arguments.items():
        yield from filter(_is_array, value if name == _MANY else [value])


def _is_array(value: Any) -> bool:
    return isinstance(value, list | np.ndarray | pd.Series | pd.DataFrame) and np.size(value) > 1


@dataclass(frozen=True)
class _Part:
    """One test's cells of every array that a result holds or works out."""

    _whole: Any
    _position: int

    def __getattr__(self, name: str) -> Any:
        return self._of(getattr(self._whole, name))

    def __iter__(self) -> Iterator[Any]:
        return map(self._of, self._whole)

    def _of(self, value: Any) -> Any:
        if callable(value):
            return lambda *args, **kwargs: self._of(value(*args, **kwargs))
        if isinstance(value, tuple):
            return _Part(value, self._position)
        return np.ravel(value)[self._position] if np.size(value) > 1 else value
