"""Hosmer and Lemeshow's test of a binary model's calibration."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from ..core.errors import InputError
from ..core.likelihood.links import probability
from ..core.method import method
from ..core.na import NA
from ..htests.inference import Significance
from ..htests.ties import merge_ties
from .fit import diagnose
from .glm_estimate import ConcaveLink, GlmEstimate, read_classifier

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Calibration(Significance):
    """Observed against expected cases, in groups of rising risk.

    The test is NA under separation, or with fewer than three groups.

    Attributes:
        groups: Each group's ``n``, and its ``observed`` and ``expected`` cases.
    """

    groups: pd.DataFrame

    def tables(self) -> dict[str, pd.DataFrame]:
        return super().tables() | {"Risk groups": self.groups}

    def figures(self) -> dict[str, Figure]:
        """Return the calibration plot, by title."""
        from .plots import calibration

        return {"Calibration": calibration(self.groups)}


@method
def hosmer_lemeshow(
    formula: str,
    data: pd.DataFrame,
    *,
    bins: int = 10,
    link: ConcaveLink = "logit",
    subset: str | None = None,
) -> Calibration:
    """Test the fit in quantiles of risk, as ``performance::performance_hosmer`` does.

    Args:
        formula: That of a binomial model, whose response has two classes.
        bins: The number of groups. Rows of equal risk stay in one.
        link: The model's link function.

    Example:
        >>> import rparity
        >>> acids = rparity.load_data("builtin:periodontitis")
        >>> test = rparity.methods.hosmer_lemeshow("periodontitis ~ arachidonic + dha", acids)
        >>> test.df, round(test.p, 2)
        (8, 0.65)
    """
    model = read_classifier(formula, data, link, subset)
    if not 3 <= bins <= len(model.y):
        raise InputError(
            f"option 'bins' is {bins}, but must be from 3 to the number of rows, {len(model.y):,}."
        )
    return calibrate(model.fit(), bins)


def calibrate(estimate: GlmEstimate, bins: int = 10) -> Calibration:
    """Group the rows by risk, keeping equal risks together, and test the groups' counts."""
    model, eta = estimate.model, merge_ties(estimate.eta)
    n = len(eta)
    # A quantile lies between two rows, so only the lower one matters; integers find it exactly.
    cuts = np.sort(eta)[(n - 1) * np.arange(1, bins) // bins]
    group = np.unique(np.searchsorted(cuts, eta), return_inverse=True)[1]
    sizes, observed = np.bincount(group), np.bincount(group, model.y)
    expected, spared = (
        np.bincount(group, probability(model.link, eta, complement=side)) for side in (False, True)
    )
    statistic = df = p = NA
    diagnoses = diagnose(estimate)
    if not diagnoses and len(sizes) < 3:
        diagnoses = (f"The model gives only {len(sizes)} risk group(s), and the test needs 3.",)
    elif not diagnoses:
        squares = np.square(observed - expected), np.square(sizes - observed - spared)
        contributions = squares / np.maximum([expected, spared], 1e-300)
        statistic, df = float(contributions.sum()), len(sizes) - 2
        p = float(chdtrc(df, statistic))
        if len(sizes) < bins:
            diagnoses = (
                f"Tied risks leave {bins - len(sizes)} of the {bins} groups empty. The test is of "
                f"the other {len(sizes)}.",
            )
    counts = {"n": sizes, "observed": observed, "expected": expected}
    return Calibration(
        title="Hosmer-Lemeshow test",
        n=n,
        statistic=statistic,
        df=df,
        p=p,
        groups=pd.DataFrame(counts, pd.RangeIndex(1, len(sizes) + 1)),
        notes=model.notes,
        diagnoses=diagnoses,
    )
