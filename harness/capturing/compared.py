"""Know a value again that some check compares, so that asking a result for it is not listed."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd


@dataclass
class Compared:
    """The quantities of the questions so far, each known by its numbers in any order."""

    _marks: set[int | None] = field(default_factory=set)

    def add(self, quantities: Iterable[Any]) -> None:
        """Remember each quantity, and each column of a table."""
        for value in quantities:
            columns = [x for _, x in value.items()] if isinstance(value, pd.DataFrame) else []
            self._marks |= {_mark(_numbers(each)) for each in (value, *columns)} - {None}

    def holds(self, value: Any) -> bool:
        """Say whether a value is one of them, as it is or as a ratio such as a hazard ratio."""
        numbers = _numbers(value)
        return numbers is not None and bool({_mark(numbers), _mark(np.exp(numbers))} & self._marks)


def is_numeric(value: Any) -> bool:
    """Tell a statistic from a name, a switch or a helper object."""
    return _numbers(value) is not None


def _numbers(value: Any) -> Any:
    if hasattr(value, "low") and hasattr(value, "high"):
        value = [value.low, value.high]
    if not isinstance(value, float | int | list | tuple | np.number) and not hasattr(value, "ndim"):
        return None
    try:
        return None if isinstance(value, bool) else np.asarray(value, dtype=float)
    except (TypeError, ValueError):
        return None


def _mark(numbers: Any) -> int | None:
    """Adapters turn a limit that is not reached from infinite to missing."""
    if numbers is None:
        return None
    return hash(np.sort(np.where(np.isfinite(numbers), numbers, np.inf), axis=None).tobytes())
