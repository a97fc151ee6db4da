"""Cohen's kappa, with the variances of Fleiss, Cohen and Everitt (1969)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from ..core.errors import InputError, quoted
from ..core.method import method, takes_summaries
from ..core.na import NA
from ..core.numerics.wald import wald_margin
from ..core.options import OWN_FUNCTIONS, lacks
from ..core.outcome import Level
from ..core.result import Result
from .inference import check_proportion, interval
from .tables import square_table


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Kappa(Result):
    """Agreement beyond chance.

    Attributes:
        n: The number of subjects with both ratings.
        kappa, se, kappa_ci: Cohen's kappa, with its standard error and interval.
        weighted_kappa, weighted_se, weighted_kappa_ci: The same, with partial credit for near
            categories.
        observed: The table of counts.
    """

    n: int
    kappa: float
    se: float
    kappa_ci: pd.Series
    weighted_kappa: float
    weighted_se: float
    weighted_kappa_ci: pd.Series
    observed: pd.DataFrame

    def heading(self) -> str:
        return f"Cohen's kappa of {self.observed.index.name} and {self.observed.columns.name}"

    def tables(self) -> dict[str, pd.DataFrame]:
        rows = [
            [self.n, self.kappa, self.se, *self.kappa_ci],
            [self.n, self.weighted_kappa, self.weighted_se, *self.weighted_kappa_ci],
        ]
        columns = ["n", "kappa", "se", "lower", "upper"]
        agreement = pd.DataFrame(rows, ["unweighted", "weighted"], columns)
        return {"Agreement": agreement, "Observed": self.observed}


@method
@takes_summaries
@lacks(
    n_obs="Give a table of counts, not of proportions, and leave it out.",
    w=f"w_exp chooses linear or quadratic weights, and others are not supported. {OWN_FUNCTIONS}",
)
def kappa(
    data: pd.DataFrame,
    *,
    x: str | None = None,
    y: str | None = None,
    alpha: float = 0.05,
    w_exp: float = 2.0,
    levels: Sequence[Level] | None = None,
    weights: str | None = None,
) -> Kappa:
    """Measure the agreement of two ratings, as ``psych::cohen.kappa`` does.

    Args:
        data: A row for each subject or, with ``x`` and ``y`` left out, a table of counts,
            whose rows and columns are paired by position.
        x, y: The columns of ratings, whose categories are matched by label.
        alpha: One minus the intervals' level.
        w_exp: The power of the distance between categories in the weighted kappa: 1 for linear
            weights, and 2 for quadratic.
        levels: The categories, in order. By default text is in alphabetical order.
        weights: A column that says how many subjects each row stands for.

    Example:
        >>> import rparity
        >>> children = rparity.load_data("builtin:caries")
        >>> found = rparity.methods.kappa(children, x="mother_education", y="father_education")
        >>> round(found.kappa, 2), round(found.weighted_kappa, 2)
        (0.43, 0.45)
    """
    check_proportion("alpha", alpha)
    if not 0 < w_exp < math.inf:
        raise InputError(f"option 'w_exp' is {w_exp:g}, but must be positive: 1 or 2, usually.")
    table, notes = square_table(data, x, y, weights, levels)
    counts, places = table.to_numpy(), np.arange(len(table))
    distance = np.abs(places[:, None] - places) / max(len(table) - 1, 1)
    plain, plain_se = _agreement(counts, np.sign(distance))
    weighted, weighted_se = _agreement(counts, distance**w_exp)
    diagnoses = []
    if np.isnan(plain):
        diagnoses.append(
            f"Both ratings use a single category ({quoted(table.index[counts.any(axis=0)])}), so "
            "chance alone gives full agreement and kappa is undefined."
        )
    elif min(counts.any(axis=0).sum(), counts.any(axis=1).sum()) == 1:
        diagnoses.append(
            "One rating uses a single category, so kappa is 0 whatever the other says."
        )
    return Kappa(
        n=int(counts.sum()),
        kappa=plain,
        se=plain_se,
        kappa_ci=_interval(plain, plain_se, alpha),
        weighted_kappa=weighted,
        weighted_se=weighted_se,
        weighted_kappa_ci=_interval(weighted, weighted_se, alpha),
        observed=table,
        notes=notes,
        diagnoses=tuple(diagnoses),
    )


def _agreement(counts: Floats, cost: Floats) -> tuple[float, float]:
    """Return kappa and its standard error, given the cost of each kind of disagreement."""
    proportions = counts / counts.sum()
    rows, columns = proportions.sum(axis=1), proportions.sum(axis=0)
    by_chance = float(rows @ cost @ columns)
    if not by_chance:
        return NA, NA
    ratio = float((proportions * cost).sum()) / by_chance
    influence = (cost - ratio * np.add.outer(cost @ columns, rows @ cost)) / by_chance
    variance = (
        proportions * np.square(influence - (proportions * influence).sum())
    ).sum() / counts.sum()
    return 1 - ratio, math.sqrt(variance) if variance > 1e-24 else 0.0


def _interval(estimate: float, se: float, alpha: float) -> pd.Series:
    if np.isnan(estimate):
        return interval(NA, NA)
    reach = wald_margin(se, 1 - alpha)
    return interval(max(estimate - reach, -1.0), min(estimate + reach, 1.0))
