"""Read the results of rparity's own methods."""

from collections.abc import Iterable

from ..methods.core.result import Result
from .adapter import Reading


def read_native(result: Result, quantities: Iterable[str]) -> Reading:
    """Return those of the quantities that apply to the result."""
    values = {name: getattr(result, name, None) for name in quantities}
    return Reading(
        {name: value for name, value in values.items() if value is not None},
        restart=getattr(result, "restart", None) or {},
    )
