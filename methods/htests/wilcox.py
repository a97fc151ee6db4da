"""Wilcoxon's rank sum (Mann-Whitney) and signed rank tests."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...documentation import documented
from ..core.arrays import Floats
from ..core.errors import InputError
from ..core.method import formula_may_lead, method
from ..core.na import NA
from .inference import Alternative, Significance, check_proportion, interval
from .rank_sums import RankSum, rank_sum, signed_rank
from .samples import Samples, check_mu, read_samples
from .shift import hodges_lehmann
from .ties import merge_ties


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Wilcoxon(Significance):
    """The statistic is R's W for two samples, or else its V, the sum of the positive ranks.

    Attributes:
        estimate, conf_int: Hodges and Lehmann's estimate of the shift, and its interval, where the
            option ``conf_int`` asks for them.
        samples: The median and standard deviation of each.
    """

    estimate: float | None = None
    conf_int: pd.Series | None = None
    samples: pd.DataFrame

    def tables(self) -> dict[str, pd.DataFrame]:
        ends = {} if self.conf_int is None else self.conf_int
        return {"Summary": super().tables()["Summary"].assign(**ends), "Samples": self.samples}


@formula_may_lead
@method
@documented(read_samples)
def wilcox(
    data: pd.DataFrame,
    *,
    formula: str | None = None,
    x: str | None = None,
    y: str | None = None,
    paired: bool = False,
    subset: str | None = None,
    alternative: Alternative = "two.sided",
    mu: float = 0.0,
    exact: bool | None = None,
    correct: bool = True,
    conf_int: bool = False,
    conf_level: float = 0.95,
    digits_rank: float | None = None,
) -> Wilcoxon:
    """Test for a shift by ranks, as ``wilcox.test`` does: Mann-Whitney, or signed ranks.

    Args:
        alternative: ``"less"`` and ``"greater"`` say how the shift lies from ``mu``.
        mu: The shift under the null hypothesis.
        exact: Whether the p-value is exact: by default with under 50 values in each sample, and
            never with ties or zeros.
        correct: Correct the normal approximation for continuity.
        conf_int: Estimate the shift too, with its interval.
        conf_level: The level of that interval.
        digits_rank: Round to this many significant digits before ranking. By default, values that
            differ only by rounding error, as 3.5 - 3.4 and 2.3 - 2.2 do, are tied. R's default
            splits such ties, and so does ``float("inf")``.

    Example:
        >>> import rparity
        >>> acids = rparity.load_data("builtin:periodontitis")
        >>> test = rparity.methods.wilcox("epa ~ periodontitis", acids)
        >>> test.statistic, round(test.p, 3)
        (508.0, 0.057)
    """
    check_proportion("conf_level", conf_level)
    check_mu(mu)
    if digits_rank is not None and not digits_rank >= 1:
        raise InputError(f"option 'digits_rank' is {digits_rank:g}, but must be at least 1.")
    samples = read_samples(data, formula, x, y, paired, subset)
    values = shifted_values(samples, mu, digits_rank)
    ranked = rank_statistic(values)
    notes, diagnoses = samples.notes, []
    if not ranked.variance:
        what = "all values are tied" if samples.independent else "every difference is zero"
        diagnoses.append(f"In {samples.subject}, {what}, so ranks say nothing about a shift.")
    elif ranked.tied and (exact or (exact is None and max(ranked.sizes) < 50)):
        notes += ("Ties or zeros rule out the exact p-value, so it is approximate.",)
    estimate, ends = (NA, interval(NA, NA)) if conf_int else (None, None)
    if conf_int and ranked.variance:
        kept = values if samples.independent else (values[0][values[0] != 0],)
        shift, ends = hodges_lehmann(kept, alternative, ranked.is_exact(exact), correct, conf_level)
        estimate, ends = shift + mu, ends + mu
    kind = "rank sum" if samples.independent else "signed rank"
    return Wilcoxon(
        title=f"Wilcoxon {kind} {'exact ' * ranked.is_exact(exact)}test of {samples.subject}",
        n=samples.n,
        statistic=ranked.statistic,
        p=ranked.p(alternative, exact, correct) if ranked.variance else NA,
        estimate=estimate,
        conf_int=ends,
        samples=_described(samples),
        notes=notes,
        diagnoses=tuple(diagnoses),
    )


def shifted_values(
    samples: Samples, mu: float = 0.0, digits: float | None = None
) -> tuple[Floats, ...]:
    """Return the one or two samples to rank, with ``mu`` taken from the first."""
    if samples.independent:
        first, second = samples.values
        values = np.concatenate([first - mu, second])
        if digits is None:
            values = merge_ties(values, _noise(values, np.abs(values) + 2 * abs(mu)))
        return tuple(np.split(_rounded(values, digits), [len(first)]))
    values = samples.differences() - mu
    if digits is None:
        noise = _noise(values, np.abs(samples.values).sum(axis=0) + abs(mu))
        sizes = merge_ties(np.append(np.abs(values), 0.0), np.append(noise, 0.0))
        values = np.sign(values) * sizes[:-1]
    return (_rounded(values, digits),)


def rank_statistic(values: tuple[Floats, ...]) -> RankSum:
    """Return the signed rank statistic of one sample, or the rank sum statistic of two."""
    if len(values) == 1:
        return signed_rank(values[0])
    return rank_sum(np.concatenate(values), len(values[0]))


def _described(samples: Samples) -> pd.DataFrame:
    rows = [(np.median(each), each.std(ddof=1) if len(each) > 1 else NA) for each in samples.values]
    return pd.DataFrame(np.array(rows), list(samples.labels), ["median", "sd"])


def _noise(values: Floats, operands: Floats) -> Floats:
    # The first term is our own subtraction's error. The second allows for one made before the data
    # came here, as in a column of changes, yet keeps apart values on a far origin, such as dates.
    return 2 * np.finfo(float).eps * operands + 1e-12 * np.minimum(np.abs(values), np.ptp(values))


def _rounded(values: Floats, digits: float | None) -> Floats:
    if digits is None or digits > 22:
        return values
    magnitude = np.floor(np.log10(np.maximum(np.abs(values), 1e-280)))
    places = math.floor(digits + 0.5) - 1 - magnitude
    up, down = 10 ** np.maximum(places, 0), 10 ** np.maximum(-places, 0)
    return np.asarray(np.round(values * up / down) * down / up)
