"""The empirical ROC curve of a score, its area, and DeLong's (1988) variance."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
import pandas as pd

from ..core.arrays import Flags, Floats, Ints
from ..core.na import NA
from ..core.numerics.wald import wald_margin
from ..core.options import Spellings
from ..htests.inference import interval

Direction = Literal["auto", "<", ">"]
"""As in pROC: "<" says that controls score below cases, and "auto" compares their medians."""
BestMethod = Literal["youden", "closest.topleft"]
Focus = Annotated[Literal["specificity", "sensitivity"], Spellings()]


@dataclass(frozen=True)
class Confusion:
    """How a rule classifies cases and controls."""

    tp: float
    fn: float
    fp: float
    tn: float

    @classmethod
    def of(cls, cases: Flags, called: Flags) -> "Confusion":
        """Count the rows that are called cases, rightly and wrongly."""
        tn, fp, fn, tp = np.bincount(2 * cases + called, minlength=4).tolist()
        return cls(tp, fn, fp, tn)

    def rates(self) -> dict[str, float]:
        """Return the usual proportions. One that has no rows to count is NA."""
        counts = {
            "sensitivity": (self.tp, self.fn),
            "specificity": (self.tn, self.fp),
            "ppv": (self.tp, self.fp),
            "npv": (self.tn, self.fn),
            "accuracy": (self.tp + self.tn, self.fp + self.fn),
        }
        return {name: a / (a + b) if a + b > 0 else NA for name, (a, b) in counts.items()}


@dataclass(frozen=True, eq=False)
class Curve:
    """The cases and controls at each distinct score, from the least to the most like a case."""

    cases: Flags
    direction: Literal["<", ">"]
    levels: Floats
    level_of_row: Ints
    case_counts: Ints
    control_counts: Ints

    @classmethod
    def of(cls, cases: Flags, scores: Floats, direction: Direction = "<") -> "Curve":
        """Trace the curve. Both classes must be present; scores may be infinite."""
        if direction == "auto":
            direction = "<" if np.median(scores[~cases]) <= np.median(scores[cases]) else ">"
        sign = 1.0 if direction == "<" else -1.0
        levels, rows = np.unique(sign * scores, return_inverse=True)
        counts = np.bincount(2 * rows + cases, minlength=2 * len(levels))
        return cls(cases, direction, sign * levels, rows, counts[1::2], counts[::2])

    @cached_property
    def true_positives(self) -> Ints:
        """At each threshold, from the one that calls every row a case."""
        return np.append(self.case_counts[::-1].cumsum()[::-1], 0)

    @cached_property
    def true_negatives(self) -> Ints:
        """At each threshold."""
        return np.append(0, self.control_counts.cumsum())

    @cached_property
    def thresholds(self) -> Floats:
        """Midway between neighbouring scores, and beyond them all at either end."""
        end = np.inf if self.direction == "<" else -np.inf
        return np.concatenate([[-end], self.levels[:-1] / 2 + self.levels[1:] / 2, [end]])

    @property
    def sensitivity(self) -> Floats:
        """At each threshold."""
        return np.asarray(self.true_positives / self.true_positives[0])

    @property
    def specificity(self) -> Floats:
        """At each threshold."""
        return np.asarray(self.true_negatives / self.true_negatives[-1])

    @cached_property
    def auc(self) -> float:
        """The proportion of pairs of a case and a control in the right order; a tie is half."""
        below = self.true_negatives[:-1] + self.control_counts / 2
        return float(self.case_counts @ below / self.true_positives[0] / self.true_negatives[-1])

    def partial_auc(self, focus: Focus, low: float, high: float) -> float:
        """Return the area under the other rate, where the one in focus is between two bounds."""
        x, y = self.specificity, self.sensitivity
        x, y = (x, y) if focus == "specificity" else (y[::-1], x[::-1])
        ends = np.clip(x, low, high)
        inside = np.flatnonzero(np.diff(ends))
        middles, slopes = (
            (ends[inside] + ends[inside + 1]) / 2,
            np.diff(y)[inside] / np.diff(x)[inside],
        )
        return float(np.diff(ends)[inside] @ (y[inside] + slopes * (middles - x[inside])))

    def placements(self) -> Floats:
        """Return the proportion of the other class with which each row is in the right order."""
        below = (self.true_negatives[:-1] + self.control_counts / 2) / self.true_negatives[-1]
        above = (self.true_positives[1:] + self.case_counts / 2) / self.true_positives[0]
        return np.where(self.cases, below[self.level_of_row], above[self.level_of_row])

    def best(self, how: BestMethod = "youden", among: Flags | bool = True) -> Ints:
        """Return the best threshold's position, and then those of any that are as good."""
        if how == "youden":
            merit = self.sensitivity + self.specificity
        else:
            merit = -((1 - self.sensitivity) ** 2 + (1 - self.specificity) ** 2)
        merit = np.where(among, merit, -np.inf)
        first = merit.argmax()
        others = np.flatnonzero(merit >= merit[first] - 1e-15)
        return np.append(first, others[others != first])

    def confusion(self, position: int) -> Confusion:
        """Return the counts at one threshold."""
        tp, tn = int(self.true_positives[position]), int(self.true_negatives[position])
        return Confusion(
            tp, int(self.true_positives[0]) - tp, int(self.true_negatives[-1]) - tn, tn
        )

    def to_frame(self) -> pd.DataFrame:
        """Return the curve as ``pROC::coords`` does."""
        points = np.column_stack([self.thresholds, self.specificity, self.sensitivity])
        return pd.DataFrame(points, columns=["threshold", "specificity", "sensitivity"])


def delong_variance(placements: Floats, cases: Flags) -> float:
    """Return the variance of an area, or from the placements' differences, that of a difference."""
    groups = placements[cases], placements[~cases]
    if min(map(len, groups)) < 2:
        return NA
    variance = float(sum(group.var(ddof=1) / len(group) for group in groups))
    # Placements are multiples of 1 / 2n, so anything this small is rounding error.
    return variance if variance > 1e-30 else 0.0


def auc_interval(curve: Curve, conf_level: float) -> tuple[float, pd.Series]:
    """Return the area's standard error, and its interval, cut off at 0 and 1."""
    se = delong_variance(curve.placements(), curve.cases) ** 0.5
    if np.isnan(se):
        return NA, interval(NA, NA)
    reach = wald_margin(se, conf_level)
    return se, interval(max(curve.auc - reach, 0.0), min(curve.auc + reach, 1.0))
