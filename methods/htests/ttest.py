"""Student's and Welch's t tests."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from ...documentation import documented
from ..core.arrays import Floats
from ..core.errors import InputError
from ..core.method import formula_may_lead, method
from .inference import Alternative, Significance, check_proportion, interval, tail_probability
from .samples import Samples, check_mu, read_samples


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class TTest(Significance):
    """A t test of one mean, or of the first mean less the second.

    Attributes:
        estimate, se: That mean or difference, and its standard error.
        conf_int: The ``lower`` and ``upper`` ends of its interval.
        means: Each sample's mean.
    """

    estimate: float
    se: float
    conf_int: pd.Series
    means: pd.Series

    def tables(self) -> dict[str, pd.DataFrame]:
        summary = super().tables()["Summary"].assign(**self.conf_int)
        return {"Summary": summary, "Means": self.means.to_frame("mean")}


@formula_may_lead
@method
@documented(read_samples)
def ttest(
    data: pd.DataFrame,
    *,
    formula: str | None = None,
    x: str | None = None,
    y: str | None = None,
    paired: bool = False,
    subset: str | None = None,
    alternative: Alternative = "two.sided",
    mu: float = 0.0,
    var_equal: bool = False,
    conf_level: float = 0.95,
) -> TTest:
    """Test a mean or a difference of means, as ``t.test`` does: Welch's test by default.

    Args:
        alternative: ``"less"`` and ``"greater"`` say how the mean or difference lies from ``mu``.
        mu: Its value under the null hypothesis.
        var_equal: Pool the variances, as Student's test does, and scipy by default.
        conf_level: The level of the interval.

    Example:
        >>> import rparity
        >>> acids = rparity.load_data("builtin:periodontitis")
        >>> test = rparity.methods.ttest("arachidonic ~ periodontitis", acids)
        >>> round(test.estimate, 1), round(test.p, 3)
        (-37.1, 0.011)
    """
    check_proportion("conf_level", conf_level)
    check_mu(mu)
    samples = read_samples(data, formula, x, y, paired, subset)
    title, estimate, se, df = _estimate(samples, var_equal)
    if se <= 10 * np.finfo(float).eps * max(abs(each.mean()) for each in samples.values):
        what = "differences" if samples.paired else "values"
        raise InputError(
            f"the {what} of {samples.subject} are constant, so there is no variance to test "
            "against. A t test needs values that vary."
        )
    statistic = (estimate - mu) / se
    reach = se * stdtrit(df, (1 + conf_level) / 2 if alternative == "two.sided" else conf_level)
    return TTest(
        title=f"{title} of {samples.subject}",
        n=samples.n,
        statistic=statistic,
        df=df,
        p=tail_probability(partial(stdtr, df), statistic, alternative),
        estimate=estimate,
        se=se,
        conf_int=interval(
            -math.inf if alternative == "less" else estimate - reach,
            math.inf if alternative == "greater" else estimate + reach,
        ),
        means=pd.Series([each.mean() for each in samples.values], list(samples.labels)),
        notes=samples.notes,
    )


def mean_difference(first: Floats, second: Floats, var_equal: bool) -> tuple[float, float, float]:
    """Return the difference of two samples' means, its standard error, and its df."""
    m, n = len(first), len(second)
    squares = first.var() * m, second.var() * n
    difference = float(first.mean() - second.mean())
    if var_equal:
        return difference, math.sqrt(sum(squares) / (m + n - 2) * (1 / m + 1 / n)), m + n - 2.0
    parts = squares[0] / (m * (m - 1)), squares[1] / (n * (n - 1))
    proportion = parts[0] / (sum(parts) or 1.0)
    df = 1 / (proportion**2 / (m - 1) + (1 - proportion) ** 2 / (n - 1))
    return difference, math.sqrt(sum(parts)), float(df)


def _estimate(samples: Samples, var_equal: bool) -> tuple[str, float, float, float]:
    pooled = samples.independent and var_equal and samples.n > 2
    for label, values in zip(samples.labels, samples.values, strict=True):
        if len(values) < 2 and not pooled:
            raise InputError(
                f"{label!r} has only one usable value, but a t test needs two to estimate its "
                "variance."
            )
    if samples.independent:
        title = "Two-sample t test" if var_equal else "Welch two-sample t test"
        return title, *mean_difference(samples.values[0], samples.values[1], var_equal)
    values = samples.differences()
    title = "Paired t test" if samples.paired else "One-sample t test"
    se = math.sqrt(values.var(ddof=1) / len(values))
    return title, float(values.mean()), se, len(values) - 1.0
