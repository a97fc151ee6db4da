"""What a strategy draws, and the pieces from which the families build theirs."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import numpy as np
import pandas as pd

from ...methods.core.arrays import Floats

T = TypeVar("T")
Awkward = Literal[
    "ties", "missing", "rare_levels", "extreme_scales", "collinearity", "near_separation"
]


@dataclass(frozen=True, eq=False)
class Problem:
    """Data and options for one method: ``check(method, problem.data, **problem.options)``."""

    data: pd.DataFrame
    options: dict[str, Any]

    def __repr__(self) -> str:
        return f"Problem({len(self.data)} rows of {list(self.data.columns)}, {self.options})"


@dataclass(frozen=True, eq=False)
class Predictors:
    """Explanatory columns, and a linear predictor of modest size to simulate a response from."""

    data: pd.DataFrame
    terms: list[str]
    linear: Floats
    rng: np.random.Generator


class Draw:
    """Makes a strategy's choices. It keeps hypothesis, which is slow to import, out of checks."""

    def __init__(self, draw: Callable[[Any], Any]) -> None:
        from hypothesis import strategies

        self._draw, self._strategies = draw, strategies

    def __call__(self, strategy: Any) -> Any:
        """Draw from any hypothesis strategy."""
        return self._draw(strategy)

    def integer(self, lowest: int, highest: int) -> int:
        """Draw a whole number, either end included."""
        return int(self._draw(self._strategies.integers(lowest, highest)))

    def choice(self, items: Sequence[T]) -> T:
        """Draw one of the items."""
        return items[self.integer(0, len(items) - 1)]

    def flag(self) -> bool:
        """Draw true or false."""
        return bool(self._draw(self._strategies.booleans()))

    def some(self, **choices: Sequence[Any]) -> dict[str, Any]:
        """Draw values for some of these options, and leave out the rest."""
        return {name: self.choice(values) for name, values in choices.items() if self.flag()}

    def generator(self) -> np.random.Generator:
        """Draw a seeded generator. Cells drawn one by one would shrink to ill-posed problems."""
        return np.random.default_rng(self.integer(0, 2**32 - 1))


def predictors(
    draw: Draw,
    awkward: Collection[Awkward] = (),
    *,
    rows: tuple[int, int] = (80, 300),
    most: int = 3,
) -> Predictors:
    """Draw up to ``most`` numeric predictors and perhaps a text one, awkward in the ways asked."""
    rng, n = draw.generator(), draw.integer(*rows)
    numeric = rng.normal(size=(n, draw.integer(1, most)))
    numeric = numeric.round(0 if "ties" in awkward else 4)
    linear = numeric @ rng.uniform(-0.5, 0.5, numeric.shape[1])
    data = pd.DataFrame(numeric, columns=[f"x{j + 1}" for j in range(numeric.shape[1])])
    if draw.flag() or "rare_levels" in awkward:
        levels = np.array(["control", "Drug", "placebo", "rare"])
        codes = rng.permutation(np.arange(n) % draw.integer(2, 3))
        if "rare_levels" in awkward:
            codes[rng.choice(n, draw.integer(1, 3), replace=False)] = 3
        data["g"] = levels[codes]
        linear = linear + rng.uniform(-0.4, 0.4, 4)[codes]
    if "near_separation" in awkward:
        linear = linear + 3 * np.sign(numeric[:, 0])
    if "extreme_scales" in awkward:
        shift, factor = draw.choice([(2000, 1), (0, 1e5), (0, 1e-5), (1e4, 100)])
        data["x1"] = shift + factor * data["x1"]
    if "collinearity" in awkward:
        data["twin"] = 2 * data["x1"] + draw.choice([0, 1e-2]) * rng.normal(size=n)
    if "missing" in awkward:
        data = with_missing(data, rng)
    return Predictors(data, list(data.columns), linear, rng)


def with_missing(data: pd.DataFrame, rng: np.random.Generator, share: float = 0.04) -> pd.DataFrame:
    """Return the data with about ``share`` of its cells blanked at random."""
    return data.mask(rng.random(data.shape) < share)
