"""The declaration of ``mcnemar``."""

from collections.abc import Collection

import numpy as np
from scipy.special import ndtr

from ....methods.htests.counted import restate_paired_counts
from ....methods.htests.tabulated import refuse_counted_pairs
from ..declaration import Context, Convention, Method, Values
from ..problem import Awkward, Draw, Problem
from ..properties import row_order, weights_as_duplicates
from ..scales import N
from .shared import CHI_SQUARE, DF, NO_CORRECTION, OBSERVED, P, as_paired_counts, ratings


def _corrected_past_zero(context: Context) -> Values | None:
    counts = context.r["observed"].to_numpy()
    if counts.shape != (2, 2) or counts[0, 1] != counts[1, 0]:
        return None
    statistic = 1 / (2 * counts[0, 1])
    return {"statistic": statistic, "p": 2 * ndtr(-np.sqrt(statistic))}


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw paired categories."""
    data, options = ratings(draw, awkward, 3), draw.some(correct=[False, True])
    if data["b"].nunique() == 2:
        options |= draw.some(exact=[False, True])
    return Problem(data, {"x": "a", "y": "b"} | options)


METHOD = Method(
    "mcnemar",
    "htests",
    "McNemar's and Bowker's tests of paired categories",
    "stats::mcnemar.test",
    (N, CHI_SQUARE, DF, P, OBSERVED),
    conventions=(
        Convention(
            "default-option",
            "with the exact binomial test; its default is a corrected chi-square",
            "pass exact=False to statsmodels' mcnemar, or set exact to true in the case.",
            options={"exact": True},
        ),
        NO_CORRECTION,
        Convention(
            "default-option",
            "when it corrects for continuity even where the discordant counts are equal",
            "report a statistic of 0 there; the correction would move it away from 0.",
            transform=_corrected_past_zero,
            name="corrected_past_zero",
        ),
    ),
    properties=(row_order(), weights_as_duplicates("n", "statistic", "p")),
    refuse=refuse_counted_pairs,
    restate=restate_paired_counts,
    strategy=_problem,
    summarise=as_paired_counts,
)
