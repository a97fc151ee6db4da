"""How a family declares its benchmarks."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

Workload = tuple[pd.DataFrame, dict[str, Any]]


@dataclass(frozen=True)
class Benchmark:
    """One method, timed from a data frame to its full result beside R and other libraries."""

    method: str
    workload: Callable[[int, int], Workload]
    """From a seed and a multiple of the paper's rows: the data and the options."""
    r: str
    """``function(data, <options>)``: the plain calls that a user of R would make, unpolished.

    Where R would take too long, it may do a random share of the work and return
    ``list(share = <fraction done>)``; its time is then scaled up, and marked as an estimate.
    """
    peers: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    """``f(data, **options)`` for each Python library that gives the same answer."""
    target: float = 2.0
    """How many times faster than the fastest peer the method should be."""
    multiples: tuple[int, ...] = (1, 100)
    when_larger: Mapping[str, Any] = field(default_factory=dict)
    """Options for both sides above the paper's size, such as fewer resamples."""
    r_rows: int | None = None
    """The most rows that R is given. Its time is scaled up in proportion, as an estimate."""
    variant: str = ""
    """Tells apart several benchmarks of one method."""
