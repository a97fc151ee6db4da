"""What the results of all graded response models share."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import expit

from ..core.arrays import Floats
from ..core.errors import InputError, suggestion
from ..core.na import NA
from ..core.result import Result
from .model import Model

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ItemFit(Result):
    """Item parameters and person scores: P(Y >= k) = logistic(a (trait - b_k)).

    Attributes:
        n: The number of people. A row without any answer, or without a covariate, is dropped.
        discrimination: Each item's a. A reverse-coded item's is negative.
        thresholds: Its b, in columns ``b1``, ``b2``, ..., on a scale whose zero is the mean where
            all covariates are 0. NA where an item has fewer.
        categories: Each item's answers in order. Threshold k lies between the kth and the next.
        scores, se_scores: The mean and SD of each person's trait, given their answers and
            covariates.
        converged: Whether the maximum was reached.
    """

    n: int
    discrimination: pd.Series
    thresholds: pd.DataFrame
    categories: Mapping[str, Sequence[str]]
    scores: pd.Series | pd.DataFrame
    se_scores: pd.Series | pd.DataFrame
    converged: bool

    def probabilities(self, item: str, traits: Sequence[float] | Floats) -> pd.DataFrame:
        """Return the chance of each answer to an item, with a row for each value of the trait."""
        if item not in self.categories:
            raise InputError(f"the fit has no item {item!r}. {suggestion(item, self.categories)}")
        answers, points = list(self.categories[item]), np.asarray(traits, dtype=float)
        thresholds = self.thresholds.loc[item].to_numpy(dtype=float)[: len(answers) - 1]
        with np.errstate(invalid="ignore"):
            at_least = expit(self.discrimination[item] * (points[:, None] - thresholds))
        chances = -np.diff(at_least, prepend=1.0, append=0.0)
        return pd.DataFrame(chances, pd.Index(points, name="trait"), answers)

    def figures(self) -> dict[str, Figure]:
        from .plots import item_curves

        return {"Item curves": item_curves(self)}


def item_table(discrimination: pd.Series, thresholds: pd.DataFrame) -> pd.DataFrame:
    """Put each item's ``a`` before its thresholds."""
    return pd.concat([discrimination.rename("a"), thresholds], axis=1)


def by_item(model: Model, cells: Floats, names: Sequence[str], prefix: str = "b") -> pd.DataFrame:
    """Lay out a value for each cut point with a row per item, and NA where an item has fewer."""
    places = np.arange(len(cells)) - model.first[model.owner]
    table = np.full((len(names), places.max() + 1), NA)
    table[model.owner, places] = cells
    return pd.DataFrame(table, list(names), [f"{prefix}{k + 1}" for k in range(table.shape[1])])


def item_labels(model: Model, names: Sequence[str]) -> list[str]:
    """Name the discriminations and then the thresholds, as in ``a[q1]`` and ``b[q1,2]``."""
    return [f"a[{name}]" for name in names] + [
        f"b[{name},{k + 1}]"
        for name, count in zip(names, np.diff(model.first), strict=True)
        for k in range(count)
    ]


def item_parameters(model: Model, natural: Floats, origin: Floats) -> Floats:
    """Return discriminations and thresholds, a row for each row of ``natural``.

    ``origin`` is the sample's mean trait, which the fitted model took as zero.
    """
    slopes = natural[:, model.slopes]
    return np.hstack([slopes, natural[:, model.cuts] / slopes[:, model.owner] + origin[:, None]])
