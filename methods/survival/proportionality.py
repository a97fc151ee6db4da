"""The test of proportional hazards, as ``cox.zph`` of survival 3 has it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from ..core.arrays import Floats, Ints
from ..core.na import NA
from .likelihood import Hazards
from .risk_sets import FollowUp, RiskSets

Transform = Literal["km", "rank", "identity", "log"]


def proportionality_test(
    hazards: Hazards, terms: Mapping[str, Ints], transform: Transform
) -> pd.DataFrame:
    """Return Grambsch and Therneau's score test of adding x g(t), for each term and for all."""
    follow_up = hazards.sets.follow_up
    g = time_scale(follow_up, transform)[follow_up.stop[hazards.sets.events]]
    g = g - g.mean()
    score, crossed, whole = hazards.gradient(g), hazards.information(g), hazards.information(g * g)
    left = whole - crossed @ np.linalg.solve(hazards.information(), crossed)
    rows = {}
    for name, columns in [*terms.items(), ("GLOBAL", np.arange(len(score)))]:
        block, chisq = left[np.ix_(columns, columns)], NA
        # With too few distinct event times, x g(t) is no different from x.
        if np.isfinite(block).all() and np.linalg.eigvalsh(block)[0] > 1e-11 * whole.max() > 0:
            chisq = score[columns] @ np.linalg.solve(block, score[columns])
        rows[name] = chisq, len(columns), NA if chisq is NA else chdtrc(len(columns), chisq)
    return pd.DataFrame(list(rows.values()), list(rows), ["chisq", "df", "p"], dtype=float)


def time_scale(follow_up: FollowUp, transform: Transform) -> Floats:
    """Return g at each distinct time. Weights and strata play no part."""
    if transform == "identity":
        return follow_up.times
    if transform == "log":
        return np.log(follow_up.times)
    if transform == "rank":
        counts = np.bincount(follow_up.stop, minlength=len(follow_up.times))
        return np.cumsum(counts) - (counts - 1) / 2
    ones = np.ones(len(follow_up.stop))
    pooled = RiskSets(replace(follow_up, stratum=0 * follow_up.stratum, weights=ones))
    survivors, step = pooled.among_survivors(ones), np.ones(len(follow_up.times) + 1)
    step[pooled.keys + 1] = survivors / (survivors + pooled.tied)
    # Kaplan and Meier's estimate just before each time.
    return 1 - np.cumprod(step)[:-1]
