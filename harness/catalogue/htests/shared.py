"""What the declarations of hypothesis tests share."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from ....methods.htests.samples import Samples, read_samples
from ..declaration import Context, Convention, Kind, Quantity, Rule, Values
from ..problem import Awkward, Draw, with_missing
from ..scales import CLOSED_FORM_P, EXACT, one

DEVIATE = Quantity("statistic", Rule(Kind.CLOSED_FORM, one, conclusion="sign"))
CHI_SQUARE = Quantity("statistic", Rule(Kind.CLOSED_FORM, one))
P = Quantity("p", CLOSED_FORM_P)
DF = Quantity("df", EXACT, bookkeeping=True)
OBSERVED = Quantity("observed", EXACT)


def samples_of(context: Context) -> Samples:
    """Read the case's one or two samples."""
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

NO_CORRECTION = Convention(
    "default-option",
    "with correct = FALSE; by default R corrects for continuity",
    "turn on the continuity correction, or set correct to false in the case.",
    options={"correct": False},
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
