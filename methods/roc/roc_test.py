"""DeLong's test that two scores of the same subjects have equal areas under their ROC curves."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import ndtr

from ..core.method import method
from ..core.na import NA
from ..core.numerics.wald import wald_margin
from ..core.outcome import Level
from ..htests.inference import (
    Alternative,
    Significance,
    check_proportion,
    interval,
    tail_probability,
)
from .curve import Curve, Direction, delong_variance
from .scores import read_scores

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class RocTest(Significance):
    """The first score's area less the second's."""

    auc: pd.Series
    estimate: float
    conf_int: pd.Series
    """Two-sided whatever the alternative, as in pROC."""
    curves: Mapping[str, Curve]

    def tables(self) -> dict[str, pd.DataFrame]:
        directions = [each.direction for each in self.curves.values()]
        return {
            "Areas": self.auc.to_frame("auc").assign(direction=directions),
            "Difference": super().tables()["Summary"].assign(**self.conf_int),
        }

    def figures(self) -> dict[str, Figure]:
        from .plots import compared_curves

        return {"ROC curves": compared_curves(self.curves)}


@method
def roc_test(
    formula: str,
    data: pd.DataFrame,
    *,
    direction: Direction = "auto",
    levels: Sequence[Level] | None = None,
    alternative: Alternative = "two.sided",
    conf_level: float = 0.95,
) -> RocTest:
    """Compare the two scores of ``class ~ first + second``, as ``pROC::roc.test`` does."""
    check_proportion("conf_level", conf_level)
    scores = read_scores(formula, data, levels, count=2)
    curves = {name: Curve.of(scores.cases, each, direction) for name, each in scores.values.items()}
    first, second = curves.values()
    statistic, se = delong_test(first, second)
    difference, reach = first.auc - second.auc, wald_margin(se, conf_level)
    notes, diagnoses = scores.notes, scores.diagnoses
    if first.direction != second.direction:
        notes += ("The scores run in opposite directions, and each is taken in its own.",)
    if se == 0:
        diagnoses += ("The difference of the areas has no variance, so there is nothing to test.",)
    undefined = np.isnan(statistic)
    return RocTest(
        title=f"DeLong's test of the areas of {' and '.join(curves)}",
        n=len(scores.cases),
        statistic=statistic,
        p=NA if undefined else tail_probability(ndtr, statistic, alternative),
        auc=pd.Series([first.auc, second.auc], list(curves)),
        estimate=difference,
        conf_int=interval(NA, NA)
        if undefined
        else interval(difference - reach, difference + reach),
        curves=curves,
        notes=notes,
        diagnoses=diagnoses,
    )


def delong_test(first: Curve, second: Curve) -> tuple[float, float]:
    """Return z and the standard error of the difference. Two equivalent scores have a z of 0."""
    se = delong_variance(first.placements() - second.placements(), first.cases) ** 0.5
    if se > 0:
        return (first.auc - second.auc) / se, se
    return (0.0 if se == 0 and first.auc == second.auc else NA), se
