"""DeLong's test that two scores have equal areas under their ROC curves."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
import pandas as pd
from scipy.special import ndtr, stdtr

from ..core.method import method
from ..core.na import NA
from ..core.numerics.wald import wald_margin
from ..core.options import OWN_FUNCTIONS, Spellings, lacks
from ..core.outcome import Level
from ..htests.inference import (
    Alternative,
    Significance,
    check_proportion,
    interval,
    tail_probability,
)
from .curve import Curve, Direction, delong_variance
from .scores import read_scores, read_unpaired_scores

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_RESAMPLED = (
    f"The tests that resample, as partial and smoothed areas need, stay out. {OWN_FUNCTIONS}"
)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class RocTest(Significance):
    """A test of the first score's area less the second's.

    Attributes:
        auc, estimate: Both areas, and their difference.
        conf_int: Its interval. As in pROC, it is two-sided whatever the alternative, and only the
            paired test has one.
    """

    _internal = "curves"

    auc: pd.Series
    estimate: float
    conf_int: pd.Series | None
    curves: Mapping[str, Curve]

    def tables(self) -> dict[str, pd.DataFrame]:
        ends = {} if self.conf_int is None else self.conf_int
        directions = [each.direction for each in self.curves.values()]
        return {
            "Areas": self.auc.to_frame("auc").assign(direction=directions),
            "Difference": super().tables()["Summary"].assign(**ends),
        }

    def figures(self) -> dict[str, Figure]:
        """Return the two ROC curves, by title."""
        from .plots import compared_curves

        return {"ROC curves": compared_curves(self.curves)}


@method
@lacks(method=_RESAMPLED, boot_n=_RESAMPLED, partial_auc=_RESAMPLED, smooth=_RESAMPLED)
def roc_test(
    formula: str,
    data: pd.DataFrame,
    *,
    direction: Direction = "auto",
    levels: Sequence[Level] | None = None,
    subset: str | None = None,
    alternative: Alternative = "two.sided",
    conf_level: float = 0.95,
    paired: bool = True,
    method: Annotated[Literal["delong"], Spellings()] = "delong",
) -> RocTest:
    """Compare the areas of two scores by DeLong's test, as ``pROC::roc.test`` does.

    Args:
        formula: ``class ~ first + second``.
        direction: ``"<"`` says that controls score lower. ``"auto"`` compares the medians.
        levels: The controls' class, then the cases'. By default, the two classes in order.
        alternative: Of the first area against the second.
        conf_level: Of the paired test's interval.
        paired: False takes each score on the rows that have it, as an independent sample.
        method: DeLong's is the only one.

    Example:
        >>> import rparity
        >>> acids = rparity.load_data("builtin:periodontitis")
        >>> test = rparity.methods.roc_test("periodontitis ~ dha + epa", acids)
        >>> test.auc.round(2).to_dict(), round(test.p, 2)
        ({'dha': 0.7, 'epa': 0.65}, 0.53)
    """
    check_proportion("conf_level", conf_level)
    if paired:
        samples = [read_scores(formula, data, levels, count=2, subset=subset)]
    else:
        samples = read_unpaired_scores(formula, data, levels, subset)
    curves = {
        name: Curve.of(sample.cases, values, direction)
        for sample in samples
        for name, values in sample.values.items()
    }
    first, second = curves.values()
    difference, df, ends = first.auc - second.auc, None, None
    if paired:
        statistic, se = delong_test(first, second)
        reach = wald_margin(se, conf_level)
        ends = interval(NA, NA) if np.isnan(statistic) else difference + interval(-reach, reach)
    else:
        statistic, se, df = _unpaired_test(first, second)
    notes = tuple(dict.fromkeys(text for sample in samples for text in sample.notes))
    diagnoses = tuple(dict.fromkeys(text for sample in samples for text in sample.diagnoses))
    if first.direction != second.direction:
        notes += ("The scores run in opposite directions, and each is taken in its own.",)
    if se == 0:
        diagnoses += ("The difference of the areas has no variance, so there is nothing to test.",)
    cdf = ndtr if df is None else partial(stdtr, df)
    return RocTest(
        title=f"DeLong's {'unpaired ' * (not paired)}test of the areas of {' and '.join(curves)}",
        n=sum(len(sample.cases) for sample in samples),
        statistic=statistic,
        df=df,
        p=NA if np.isnan(statistic) else tail_probability(cdf, statistic, alternative),
        auc=pd.Series([first.auc, second.auc], list(curves)),
        estimate=difference,
        conf_int=ends,
        curves=curves,
        notes=notes,
        diagnoses=diagnoses,
    )


def _unpaired_test(first: Curve, second: Curve) -> tuple[float, float, float]:
    """Return t, the standard error of the difference, and Welch's degrees of freedom."""
    variances = np.array([delong_variance(x.placements(), x.cases) for x in (first, second)])
    se = float(np.sqrt(sum(variances.tolist())))
    if not se > 0:
        return NA, se, NA
    df = se**4 / (variances**2 / [len(first.cases) - 1, len(second.cases) - 1]).sum()
    return (first.auc - second.auc) / se, se, float(df)


def delong_test(first: Curve, second: Curve) -> tuple[float, float]:
    """Return z and the standard error of the difference. Two equivalent scores have a z of 0."""
    se = delong_variance(first.placements() - second.placements(), first.cases) ** 0.5
    if se > 0:
        return (first.auc - second.auc) / se, se
    return (0.0 if se == 0 and first.auc == second.auc else NA), se
