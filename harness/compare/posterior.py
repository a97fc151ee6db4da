"""Compare two tables of posterior summaries, allowing for both sides' Monte Carlo error.

A cell differs when Monte Carlo error cannot explain its gap. It agrees only when the gap, plus all
the error that could be hiding a larger one, is inside the margin. Otherwise it is inconclusive.
"""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ...methods.core.arrays import Flags, Floats
from ...methods.core.errors import listed
from ..base.failure import SideFailure

FALSE_ALARMS = 0.001
"""The chance that two right samplers differ anywhere in a case, or that a cell off by the whole
margin agrees."""
DEFAULT_MARGIN = 0.3
"""In posterior SDs. A shift of this size takes a 95% interval's coverage down to 94%."""
FEWEST_EFFECTIVE_DRAWS = 100
LARGEST_RHAT = 1.05

# An interval's end moves with the mean and with 1.96 SDs, so it has the margin of them all.
_MARGINS = {"mean": 1.0, "sd": 1.0, "lower": 2.96, "upper": 2.96}
# Each summary's error over the mean's, for independent draws from a normal posterior.
_NORMAL_ERRORS = {"mean": 1.0, "sd": 0.71, "lower": 2.67, "upper": 2.67}
# Errors are estimates too. This many effective draws give one a degree of freedom.
_DRAWS_PER_DEGREE = {"mean": 5, "sd": 20, "lower": 20, "upper": 20}
# Samplers are often tuned for the mean, and explore the spread less well.
_UNSTATED_ERROR = 1.5
# Agreement may rest on an error of Python's own stating up to this many times R's.
_MOST_CREDITED = 2.0
# As ArviZ, Stan, NumPyro, brms and coda write them, in lower case and without punctuation.
_SPELLINGS = {
    "mean": ("estimate",),
    "sd": ("std", "stddev", "esterror"),
    "lower": ("2.5%", "q2.5", "eti2.5%", "eti95lb", "l95%ci"),
    "upper": ("97.5%", "q97.5", "eti97.5%", "eti95ub", "u95%ci"),
    "mcse": ("mcsemean", "semean", "timeseriesse"),
    "ess_bulk": ("ess", "neff", "bulkess"),
    "ess_tail": ("tailess",),
    "rhat": (),
    "mcse_sd": (),
    "mcse_lower": ("mcseq2.5",),
    "mcse_upper": ("mcseq97.5",),
}
_COLUMNS = {
    spelling: name
    for name, others in _SPELLINGS.items()
    for spelling in (name.replace("_", ""), *others)
}


@dataclass(frozen=True, eq=False)
class PosteriorJudgement:
    """The verdict on each summary of each parameter."""

    verdicts: pd.DataFrame
    allowed: pd.DataFrame
    """The largest difference that Monte Carlo error explains."""
    margin: float
    """The margin asked for, in posterior SDs. An interval's end has 2.96 times as much."""
    supported_margin: float
    """The smallest margin that these draws exclude; infinite if they cannot be trusted."""
    reason: str
    """Why some cell is inconclusive; empty if none is."""


@dataclass(frozen=True)
class _Side:
    """One side's table, with what it says of its own accuracy."""

    table: pd.DataFrame
    sd: Floats

    def column(self, name: str) -> Floats:
        if name not in self.table:
            return np.full(len(self.table), np.nan)
        return np.asarray(pd.to_numeric(self.table[name], errors="coerce"), dtype=float)

    def positive(self, name: str) -> Floats:
        values = self.column(name)
        return np.where(values > 0, values, np.nan)

    @property
    def effective(self) -> Floats:
        """The more modest of the two ways to state an effective size; NaN if neither is given."""
        return np.fmin(self.positive("ess_bulk"), (self.sd / self.positive("mcse")) ** 2)

    @property
    def few(self) -> Flags:
        return self.effective < FEWEST_EFFECTIVE_DRAWS

    @property
    def unmixed(self) -> Flags:
        return ~(self.column("rhat") <= LARGEST_RHAT) & ("rhat" in self.table)

    def error(self, summary: str, shape: Floats) -> Floats:
        """Return a summary's standard error. ``shape`` is its ratio to the mean's, if unstated."""
        of_mean = self.sd / np.sqrt(self.draws)
        if summary == "mean":
            return np.asarray(of_mean)
        stated = self.positive(f"mcse_{summary}")
        return np.where(np.isnan(stated), _UNSTATED_ERROR * shape * of_mean, stated)

    @property
    def draws(self) -> Floats:
        """The effective size to reckon with: never under one, and one for unmixed chains."""
        stated = np.nan_to_num(self.effective, nan=FEWEST_EFFECTIVE_DRAWS)
        return np.where(self.unmixed, 1.0, np.maximum(stated, 1.0))


def with_known_columns(table: pd.DataFrame, side: str) -> pd.DataFrame:
    """Give a table of summaries our column names. A column that would go unread is refused."""
    keys = [re.sub(r"[\s_-]|\.(?!\d)", "", str(column).lower()) for column in table.columns]
    names = pd.Index([_COLUMNS.get(key, "") for key in keys], dtype=object)
    if (unknown := names == "").any():
        raise SideFailure(
            f"{side}'s posterior has columns that cannot be checked: "
            f"{listed(table.columns[unknown], 8)}. Leave them out, or use {', '.join(_SPELLINGS)}. "
            "lower and upper are the 2.5% and 97.5% quantiles, which an HDI's ends are not."
        )
    if not names.is_unique:
        twice = listed(table.columns[names.duplicated(keep=False)], 8)
        raise SideFailure(f"{side}'s posterior gives a column twice: {twice}. Keep one.")
    return table.set_axis(names, axis=1)


def judge_posterior(
    python: pd.DataFrame,
    r: pd.DataFrame,
    *,
    margin: float | None = None,
    tests: int | None = None,
) -> PosteriorJudgement:
    """Judge the summaries that both tables have. Their rows must be in the same order.

    ``tests`` is the number of cells in the whole case, where it has more tables than this one.
    """
    margin = DEFAULT_MARGIN if margin is None else margin
    compared = [summary for summary in _MARGINS if summary in python and summary in r]
    level = FALSE_ALARMS / max(tests or len(r) * len(compared), 1)
    sd = _Side(r, np.empty(0)).positive("sd")
    ours, theirs = _Side(python, sd), _Side(r, sd)
    r_doubts = {
        "R gives no posterior SD or no Monte Carlo error": np.isnan(sd + theirs.effective),
        f"R's chains have not mixed (R-hat above {LARGEST_RHAT})": theirs.unmixed,
        f"R has under {FEWEST_EFFECTIVE_DRAWS} effective draws": theirs.few,
    }
    doubts = r_doubts | {
        "Python gives neither mcse nor ess_bulk": np.isnan(ours.effective),
        f"Python's chains have not mixed (R-hat above {LARGEST_RHAT})": ours.unmixed,
        f"Python has under {FEWEST_EFFECTIVE_DRAWS} effective draws": ours.few,
    }
    r_doubtful, doubtful = (np.any(list(each.values()), axis=0) for each in (r_doubts, doubts))

    verdicts, allowed, supported = {}, {}, np.zeros(len(r))
    excused = np.zeros(len(r), dtype=bool)
    for summary in compared:
        gap, allowed[summary], credited, bound = _limits(summary, ours, theirs, level)
        differs = ~(gap <= allowed[summary]) & ~r_doubtful
        needs = np.where(doubtful | np.isnan(gap), np.inf, bound / (sd * _MARGINS[summary]))
        agrees = (gap <= credited) & (needs <= margin)
        verdicts[summary] = np.select([differs, agrees], ["differ", "agree"], "inconclusive")
        supported = np.maximum(supported, needs)
        excused |= (gap > credited) & ~differs

    table = pd.DataFrame(verdicts, index=r.index, dtype=object)
    supported_margin = float(supported.max()) if table.size else np.inf
    doubts["only Python's own large Monte Carlo error explains the gap"] = excused
    doubts[
        f"the draws exclude a difference of {supported_margin:.2g} posterior SDs, not {margin:g},"
    ] = supported > margin
    open_rows = (table == "inconclusive").any(axis=1).to_numpy()
    return PosteriorJudgement(
        table,
        pd.DataFrame(allowed, index=r.index),
        margin,
        supported_margin,
        _reason({text: rows & open_rows for text, rows in doubts.items()}, r.index),
    )


def _limits(
    summary: str, ours: _Side, theirs: _Side, level: float
) -> tuple[Floats, Floats, Floats, Floats]:
    """Return the gap, the most that error explains, the most that it may excuse, and a bound."""
    sd = theirs.sd
    normal = np.full(len(sd), _NORMAL_ERRORS[summary])
    r_error = theirs.error(summary, normal)
    # R's errors tell how heavy the posterior's tails are.
    shape = np.fmax(normal, r_error / theirs.error("mean", normal))
    # No summary is less certain than a single draw, whatever Python states.
    python_error = np.minimum(ours.error(summary, shape), shape * sd)
    stated = _combined(summary, (python_error, ours.draws), (r_error, theirs.draws))
    credited = _combined(
        summary,
        (
            np.minimum(python_error, _MOST_CREDITED * r_error),
            np.maximum(ours.draws, theirs.draws / _MOST_CREDITED**2),
        ),
        (r_error, theirs.draws),
    )
    limits = [-stdtrit(degrees, level / 2) * error for error, degrees in (stated, credited)]
    signed = ours.column(summary) - theirs.column(summary)
    if summary == "sd":
        # An SD's error is relative, and one far draw can multiply it.
        ratios = (np.minimum(each / sd, 5.0) for each in limits)
        limits = [sd * np.where(signed > 0, np.expm1(each), -np.expm1(-each)) for each in ratios]
    gap = np.abs(signed)
    error, degrees = stated
    return gap, limits[0], np.minimum(*limits), gap - stdtrit(degrees, FALSE_ALARMS) * error


def _combined(summary: str, *sides: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
    """From each side's error and draws: a gap's error, and its degrees of freedom by Welch."""
    error = np.hypot(*(own for own, _ in sides))
    noise = np.add(
        *((own / error) ** 4 / np.maximum(draws, FEWEST_EFFECTIVE_DRAWS) for own, draws in sides)
    )
    return error, np.maximum(1 / (noise * _DRAWS_PER_DEGREE[summary]), 10)


def _reason(doubts: dict[str, Flags], labels: pd.Index) -> str:
    for text, rows in doubts.items():
        if rows.any():
            more = f" and {rows.sum() - 1} more" if rows.sum() > 1 else ""
            advice = (
                "Add one" if text.startswith(("Python gives", "R gives")) else "Take more draws"
            )
            return f"{text[0].upper()}{text[1:]} for {labels[rows][0]}{more}. {advice}."
    return ""
