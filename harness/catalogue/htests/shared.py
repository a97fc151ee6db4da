"""What the declarations of hypothesis tests share."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from ....methods.core.errors import InputError
from ....methods.core.formula import model_frame
from ....methods.core.outcome import single_response
from ....methods.core.rtypes.columns import numeric_columns
from ....methods.htests.samples import Samples, read_samples
from ..declaration import Context, Convention, Kind, Quantity, Rule, Values
from ..problem import Awkward, Draw, Problem, with_missing
from ..scales import CLOSED_FORM_P, EXACT, exponential, one

DEVIATE = Quantity("statistic", Rule(Kind.CLOSED_FORM, one, conclusion="sign"))
CHI_SQUARE = Quantity("statistic", Rule(Kind.CLOSED_FORM, one))
P = Quantity("p", CLOSED_FORM_P)
DF = Quantity("df", EXACT, bookkeeping=True)
OBSERVED = Quantity("observed", EXACT)
_RATIO = Rule(Kind.CLOSED_FORM, exponential(one), conclusion="ratio")


def normal_p(z: float, context: Context) -> float:
    """Return a normal deviate's p-value under the case's alternative."""
    tails = {"less": ndtr(z), "greater": ndtr(-z), "two.sided": 2 * ndtr(-abs(z))}
    return float(tails[context.options["alternative"]])


def ratio(name: str) -> tuple[Quantity, Quantity]:
    """Declare a ratio and its interval."""
    return Quantity(name, _RATIO, intervals=(f"{name}_ci",)), Quantity(f"{name}_ci", _RATIO)


def _inverted_odds(context: Context) -> Values:
    """Return the odds ratio of the table with its rows exchanged."""
    ends = context.r["odds_ratio_ci"]
    inverse = 1 / ends.iloc[::-1].set_axis(ends.index)
    return {"odds_ratio": np.reciprocal(context.r["odds_ratio"]), "odds_ratio_ci": inverse}


OTHER_ODDS = Convention(
    "reference-level",
    "with the odds ratio inverted, as when the table's rows or its columns change places",
    "put the rows and the columns in the order of R's levels.",
    transform=_inverted_odds,
)


def check_level(options: Mapping[str, Any]) -> None:
    """Refuse a confidence level that is no probability."""
    if not 0 < (level := options.get("conf_level", 0.95)) < 1:
        raise InputError(
            f"conf_level is {level}, but must lie between 0 and 1.", option="conf_level"
        )


def grouped(data: pd.DataFrame, options: Mapping[str, Any]) -> tuple[pd.Series, pd.Series]:
    """Return the response and the groups of ``y ~ g``, in the complete rows."""
    formula = options["formula"]
    frame = model_frame(formula, data, subset=options.get("subset"))
    name, *others = frame.variables
    if len(others) != 1 or not isinstance(groups := frame.variables[others[0]], pd.Series):
        raise InputError(
            f'{formula!r} must name one grouping variable, as "y ~ group" does.'
            + " Combine several in a column of the data." * (len(others) > 1)
        )
    if groups.nunique() < 2:
        raise InputError(f"{others[0]!r} has fewer than two groups among the complete rows.")
    return numeric_columns(single_response(frame).to_frame(name)).iloc[:, 0], groups


def refuse_ungrouped(data: pd.DataFrame, options: Mapping[str, Any]) -> None:
    """Refuse a formula that does not give several groups of numbers."""
    grouped(data, options)


def samples_of(context: Context) -> Samples:
    """Read the case's one or two samples."""
    names = "formula", "x", "y", "paired", "subset"
    return read_samples(context.data, *(context.options[name] for name in names))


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

NO_CORRECTION = Convention(
    "default-option",
    "with correct = FALSE; by default R corrects for continuity",
    "turn on the continuity correction, or set correct to false in the case.",
    options={"correct": False},
)


def _rounded_interval(context: Context) -> Values | None:
    return {"conf_int": context.r["conf_int"].round(2)} if "conf_int" in context.r else None


ROUNDED_INTERVAL = Convention(
    "default-option",
    "with the interval rounded to two decimals",
    "set pingouin.options['round.column.CI95'] to None.",
    transform=_rounded_interval,
    name="rounded_interval",
    rounding=True,
)


ALTERNATIVES = ["two.sided", "two.sided", "less", "greater"]
LEVELS = [0.95, 0.9, 0.99]


def measurements(draw: Draw, awkward: Collection[Awkward], fewest: int = 8) -> pd.DataFrame:
    """Draw two related measurements ``a`` and ``b``, and a group ``g``."""
    rng, n = draw.generator(), draw.integer(fewest, 120)
    group = rng.permutation(np.arange(n) % 3 == 0)
    if "rare_levels" in awkward:
        group = np.arange(n) < 2
    first = rng.gamma(draw.choice([2, 50]), size=n) + 0.5 * group
    first += 20 * group * ("near_separation" in awkward)
    values = np.column_stack([first, first + rng.normal(0.2, 1, n)])
    values = values.round(draw.integer(0, 1) if "ties" in awkward else 4)
    if "extreme_scales" in awkward:
        shift, factor = draw.choice([(2000, 1), (0, 1e5), (0, 1e-5), (1e4, 100)])
        values = shift + factor * values
    data = pd.DataFrame(values, columns=["a", "b"]).assign(g=np.where(group, "Treated", "control"))
    return with_missing(data, rng) if "missing" in awkward else data


def several_groups(draw: Draw, awkward: Collection[Awkward]) -> pd.DataFrame:
    """Draw measurements whose group ``g`` has two to four levels."""
    data = measurements(draw, awkward, fewest=24)
    levels = np.resize(["control", "Placebo", "usual"][: draw.integer(1, 3)], len(data))
    return data.assign(g=data["g"].mask(data["g"] == "control", levels))


def sample_options(draw: Draw) -> dict[str, Any]:
    """Draw the options that name one sample, two or pairs among the measurements."""
    designs: list[dict[str, Any]] = [
        {"formula": "a ~ g"},
        {"x": "a", "y": "b", "paired": True},
        {"x": "a", "y": "b"},
        {"x": "a"},
    ]
    return dict(draw.choice(designs))


def ratings(draw: Draw, awkward: Collection[Awkward], most: int) -> pd.DataFrame:
    """Draw two ratings ``a`` and ``b`` that often agree."""
    rng, n, size = draw.generator(), draw.integer(80, 300), draw.integer(2, most)
    first = rng.integers(size, size=n)
    agrees = rng.random(n) < (0.97 if "near_separation" in awkward else 0.3)
    second = np.where(agrees, first, rng.integers(size, size=n))
    if "rare_levels" in awkward:
        second[0] = size
    labels = draw.choice([[1, 2, 10, 11, 20], ["low", "Mild", "none", "Severe", "worst"]])
    data = pd.DataFrame(np.array(labels)[np.column_stack([first, second])], columns=["a", "b"])
    return with_missing(data, rng) if "missing" in awkward else data


def as_counts(draw: Draw, problem: Problem) -> Problem:
    """Replace the subjects by their table of counts, in a usual layout."""
    options = dict(problem.options)
    names = [options.pop(role) for role in ("x", "y", "strata") if role in options]
    keys = problem.data[names].dropna()
    cells = keys.astype("category").groupby(names, observed=False).size()
    layouts = [cells.reset_index(name="Freq")]
    if len(names) == 2:
        table = pd.crosstab(*(keys[name] for name in names))
        layouts += [table, table.rename(index=str).reset_index()]
    elif len(names) == 1:
        layouts.append(keys[names[0]].value_counts().to_frame())
        options |= {"p": list(range(1, len(cells) + 1)), "rescale_p": True} if draw.flag() else {}
    return Problem(draw.choice(layouts), options)


def as_paired_counts(draw: Draw, problem: Problem) -> Problem:
    """Do the same with the categories that both ratings use, so that the table is square."""
    pairs = problem.data[[problem.options[role] for role in "xy"]].dropna()
    shared = set.intersection(*(set(column) for _, column in pairs.items()))
    return as_counts(draw, Problem(pairs[pairs.isin(shared).all(axis=1)], problem.options))
