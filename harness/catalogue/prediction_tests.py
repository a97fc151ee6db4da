"""The prediction family's tests of one or two columns."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import ndtr, stdtr

from ...methods.prediction.samples import Samples, read_samples
from ...methods.prediction.tabulated import refuse_counted_pairs, refuse_counts
from ..properties.kinds import (
    common_rescaling,
    relabelled_levels,
    row_order,
    weights_as_duplicates,
)
from .declaration import Context, Convention, Kind, Method, Quantity, Rule, Values
from .scales import CLOSED_FORM, CLOSED_FORM_P, EXACT, N, one, p_value, quantity, small_cell

DEVIATE = Quantity("statistic", Rule(Kind.CLOSED_FORM, one, conclusion="sign"))
CHI_SQUARE = Quantity("statistic", Rule(Kind.CLOSED_FORM, one))
P = Quantity("p", CLOSED_FORM_P)
DF = Quantity("df", EXACT, bookkeeping=True)
_OBSERVED = Quantity("observed", EXACT)
_AGREEMENT = Rule(Kind.CLOSED_FORM, one)
_MOST_FOR_EXACT = 100


def _samples(context: Context) -> Samples:
    options = context.options
    return read_samples(context.data, *(options[name] for name in ("formula", "x", "y", "paired")))


def _reversed_difference(context: Context) -> Values:
    r = context.r
    ends = r["conf_int"]
    return {
        "statistic": -r["statistic"],
        "estimate": -r["estimate"],
        "conf_int": -ends.iloc[::-1].set_axis(ends.index),
    }


OTHER_ORDER = Convention(
    "reference-level",
    "with the difference taken the other way round",
    "subtract the second from the first: in a formula, groups are in the order of their levels.",
    transform=_reversed_difference,
)


def _variances_over_n(context: Context) -> Values:
    samples, r = _samples(context), context.r
    values = samples.values if samples.independent else (samples.differences(),)
    sizes = np.array([len(each) for each in values])
    variances, df = np.array([each.var() for each in values]), r["df"]
    if samples.independent and context.options["var_equal"]:
        variances[:] = variances @ (sizes - 1) / df
    elif samples.independent:
        df = (variances / sizes).sum() ** 2 / ((variances / sizes) ** 2 / (sizes - 1)).sum()
    se = np.sqrt((variances / sizes).sum())
    t = r["statistic"] * r["se"] / se
    tails = {"less": stdtr(df, t), "greater": stdtr(df, -t), "two.sided": 2 * stdtr(df, -abs(t))}
    return {"se": se, "statistic": t, "df": df, "p": tails[context.options["alternative"]]}


def _rank_total(context: Context) -> float:
    """Return the sum of the statistic and its mirror image."""
    samples = _samples(context)
    if samples.independent:
        return float(len(samples.values[0]) * len(samples.values[1]))
    n = np.count_nonzero(~np.isclose(samples.differences(), context.options["mu"], 1e-12, 0))
    return float(n * (n + 1) / 2)


def _other_rank_sum(context: Context) -> Values:
    return {"statistic": _rank_total(context) - context.r["statistic"]}


def _deviate_ignoring_ties(context: Context) -> Values | None:
    samples = _samples(context)
    if not samples.independent:
        return None
    pairs = _rank_total(context)
    z = (context.r["statistic"] - pairs / 2) / np.sqrt(pairs * (samples.n + 1) / 12)
    return {"statistic": z, "p": 2 * ndtr(-abs(z))}


def _exact_despite_ties(context: Context) -> Values | None:
    """Refer the statistic to the exact distribution of untied ranks, as scipy can be made to."""
    from scipy.stats import mannwhitneyu, wilcoxon

    samples, options = _samples(context), context.options
    if samples.n > _MOST_FOR_EXACT:
        return None
    common = {"method": "exact", "alternative": options["alternative"].replace(".", "-")}
    if samples.independent:
        first, second = samples.values
        return {"p": mannwhitneyu(first - options["mu"], second, **common).pvalue}
    return {"p": wilcoxon(samples.differences() - options["mu"], **common).pvalue}


def _rank_sum_itself(context: Context) -> Values | None:
    samples = _samples(context)
    m = len(samples.values[0])
    return {"statistic": context.r["statistic"] + m * (m + 1) / 2} if samples.independent else None


def _corrected_past_zero(context: Context) -> Values | None:
    counts = context.r["observed"].to_numpy()
    if counts.shape != (2, 2) or counts[0, 1] != counts[1, 0]:
        return None
    statistic = 1 / (2 * counts[0, 1])
    return {"statistic": statistic, "p": 2 * ndtr(-np.sqrt(statistic))}


def _shift_scale(value: Any, r: Values) -> float:
    """A shift of zero is a difference between values of about this size."""
    return small_cell(r["samples"].drop(columns="n", errors="ignore"), r) if "samples" in r else 0.0


def _shapiro_p_scale(value: Any, r: Values) -> Any:
    """With three values, p is a difference of angles, so rounding can leave 1e-15 of a zero."""
    return np.fmax(p_value(value, r), 1e-5 * (r.get("n") == 3))


_NO_CORRECTION = Convention(
    "default-option",
    "with correct = FALSE; by default R corrects for continuity",
    "turn on the continuity correction, or set correct to false in the case.",
    options={"correct": False},
)

METHODS = (
    Method(
        "ttest",
        "prediction",
        "Welch's, Student's, paired and one-sample t tests",
        "stats::t.test",
        (
            N,
            DEVIATE,
            Quantity("df", CLOSED_FORM, bookkeeping=True),
            P,
            Quantity(
                "estimate",
                Rule(Kind.CLOSED_FORM, quantity("se"), conclusion="sign"),
                intervals=("conf_int",),
            ),
            Quantity("se", CLOSED_FORM),
            Quantity("conf_int", Rule(Kind.CLOSED_FORM, quantity("se"), conclusion="sign")),
            Quantity("means", Rule(Kind.CLOSED_FORM, quantity("se"))),
        ),
        conventions=(
            Convention(
                "default-option",
                "with var.equal = TRUE; its default is Welch's test",
                "do not pool the variances: pass equal_var=False to scipy, or usevar='unequal' to "
                "statsmodels.",
                options={"var_equal": True},
            ),
            OTHER_ORDER,
            Convention(
                "divisor",
                "with each variance divided by N, not N - 1",
                "pass ddof=1 to numpy's var and std.",
                transform=_variances_over_n,
            ),
        ),
        properties=(row_order(), relabelled_levels("n", "df", "se")),
    ),
    Method(
        "wilcox",
        "prediction",
        "Wilcoxon's rank sum (Mann-Whitney) and signed rank tests",
        "stats::wilcox.test",
        (
            N,
            Quantity("statistic", EXACT),
            P,
            Quantity(
                "estimate",
                Rule(Kind.CLOSED_FORM, _shift_scale, conclusion="sign"),
                intervals=("conf_int",),
            ),
            Quantity("conf_int", Rule(Kind.CLOSED_FORM, _shift_scale)),
            Quantity("samples", Rule(Kind.CLOSED_FORM, _shift_scale), bookkeeping=True),
        ),
        conventions=(
            Convention(
                "ties",
                "when rounding error is left to split tied values, as its own default does too",
                "round the values or differences before ranking them, as in (x - y).round(7).",
                options=lambda case: (
                    {"digits_rank": np.inf} if case.options["digits_rank"] != np.inf else None
                ),
            ),
            _NO_CORRECTION,
            Convention(
                "parameterisation",
                "as the other rank sum: that of the second sample, or of the negative differences",
                "report the first sample's U, or the sum of the positive ranks. scipy's wilcoxon "
                "reports the smaller sum.",
                transform=_other_rank_sum,
            ),
            Convention(
                "ties",
                "as a normal deviate that is corrected neither for ties nor for continuity",
                "use scipy's mannwhitneyu instead of ranksums.",
                transform=_deviate_ignoring_ties,
            ),
            Convention(
                "parameterisation",
                "as the first sample's rank sum, from which R subtracts its least possible value",
                "subtract m (m + 1) / 2, where m is the first sample's size.",
                transform=_rank_sum_itself,
            ),
            Convention(
                "default-option",
                "with exact = FALSE; by default R is exact below 50 values without ties",
                "ask for the exact p-value: scipy takes method='exact'.",
                options={"exact": False},
            ),
            Convention(
                "default-option",
                "with exact = FALSE and correct = FALSE",
                "ask for the exact p-value below 50 values, and else correct for continuity.",
                options={"exact": False, "correct": False},
            ),
            Convention(
                "default-option",
                "with exact = TRUE; by default R approximates from 50 values",
                "ask for the normal approximation, or set exact to true in the case.",
                options={"exact": True},
            ),
            Convention(
                "ties",
                "with the exact distribution of untied ranks; with ties, R approximates",
                "ask for the normal approximation: scipy takes method='asymptotic'.",
                transform=_exact_despite_ties,
            ),
        ),
        properties=(row_order(),),
    ),
    Method(
        "shapiro",
        "prediction",
        "The Shapiro-Wilk test of normality",
        "stats::shapiro.test",
        (
            N,
            # scipy takes its normal scores from algorithm AS 111, and R from the exact quantiles.
            Quantity("statistic", Rule(Kind.APPROXIMATED)),
            Quantity("p", Rule(Kind.APPROXIMATED, _shapiro_p_scale, conclusion="p")),
        ),
        properties=(row_order(), common_rescaling("n", "statistic", "p")),
    ),
    Method(
        "chisq",
        "prediction",
        "Pearson's chi-square tests of independence and of given probabilities",
        "stats::chisq.test",
        (
            N,
            CHI_SQUARE,
            DF,
            P,
            _OBSERVED,
            Quantity("expected", CLOSED_FORM),
            Quantity("residuals", Rule(Kind.CLOSED_FORM, one)),
        ),
        conventions=(
            replace(
                _NO_CORRECTION,
                fix="use scipy's chi2_contingency, which corrects by default, or set correct to "
                "false in the case.",
            ),
        ),
        properties=(row_order(), weights_as_duplicates("n", "statistic", "p", "expected")),
        refuse=refuse_counts,
    ),
    Method(
        "mcnemar",
        "prediction",
        "McNemar's and Bowker's tests of paired categories",
        "stats::mcnemar.test",
        (N, CHI_SQUARE, DF, P, _OBSERVED),
        conventions=(
            Convention(
                "default-option",
                "with the exact binomial test; its default is a corrected chi-square",
                "pass exact=False to statsmodels' mcnemar, or set exact to true in the case.",
                options={"exact": True},
            ),
            _NO_CORRECTION,
            Convention(
                "default-option",
                "when it corrects for continuity even where the discordant counts are equal",
                "report a statistic of 0 there; the correction would move it away from 0.",
                transform=_corrected_past_zero,
            ),
        ),
        properties=(row_order(), weights_as_duplicates("n", "statistic", "p")),
        refuse=refuse_counted_pairs,
    ),
    Method(
        "kappa",
        "prediction",
        "Cohen's kappa and weighted kappa",
        "psych::cohen.kappa",
        (
            N,
            Quantity("kappa", _AGREEMENT, intervals=("kappa_ci",)),
            Quantity("se", CLOSED_FORM),
            Quantity("kappa_ci", _AGREEMENT),
            Quantity("weighted_kappa", _AGREEMENT, intervals=("weighted_kappa_ci",)),
            Quantity("weighted_se", CLOSED_FORM),
            Quantity("weighted_kappa_ci", _AGREEMENT),
            _OBSERVED,
        ),
        conventions=(
            Convention(
                "default-option",
                "with linear weights (w.exp = 1); psych's default is quadratic",
                "use quadratic weights, or set w_exp to 1 in the case.",
                options={"w_exp": 1},
            ),
        ),
        properties=(row_order(), weights_as_duplicates("n", "kappa", "se", "weighted_kappa")),
        refuse=refuse_counted_pairs,
    ),
)
