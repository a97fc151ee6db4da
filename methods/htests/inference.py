"""What the family's hypothesis tests share: tails, intervals and the printed result."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
import pandas as pd

from ..core.errors import InputError
from ..core.options import Spellings
from ..core.result import Result

Alternative = Annotated[Literal["two.sided", "less", "greater"], Spellings()]
ENDS = pd.Index(["lower", "upper"])


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Significance(Result):
    """A test statistic and its p-value. Each is NA where the data give the test no meaning.

    Attributes:
        n: The number of observations used, or of pairs.
        statistic, p: The test statistic and its p-value.
        df: The degrees of freedom, or None if the test has none.
    """

    _internal = "title"

    title: str
    n: int
    statistic: float
    df: float | None = None
    p: float

    def heading(self) -> str:
        return self.title


def tail_probability(
    cdf: Callable[[float], float], statistic: float, alternative: Alternative
) -> float:
    """Return the p-value of a statistic whose distribution is symmetric about zero."""
    if alternative == "two.sided":
        return float(2 * cdf(-abs(statistic)))
    return float(cdf(statistic if alternative == "less" else -statistic))


def interval(lower: float, upper: float) -> pd.Series:
    """Label the two ends of an interval."""
    return pd.Series(np.array([lower, upper], dtype=float), ENDS)


def check_proportion(name: str, value: float) -> None:
    """Refuse a level or a probability that is not strictly between 0 and 1."""
    if not 0 < value < 1:
        hint = f" For {value:g}%, write {value / 100:g}." if 1 < value < 100 else ""
        raise InputError(f"option {name!r} is {value:g}, but must lie between 0 and 1.{hint}")
