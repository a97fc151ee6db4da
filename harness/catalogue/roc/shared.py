"""What the declarations of ROC analysis share."""

from collections.abc import Collection

from ..declaration import Context, Convention, Kind, Quantity, Rule, Values
from ..htests.shared import LEVELS, measurements
from ..problem import Awkward, Draw, Problem
from ..scales import one

PROPORTION = Rule(Kind.CLOSED_FORM, one)
"""Areas and rates are ratios of counts, even where the scores behind them were optimised."""

RATES = tuple(
    Quantity(name, PROPORTION) for name in ("sensitivity", "specificity", "ppv", "npv", "accuracy")
)

AREA = (Quantity("auc", PROPORTION, intervals=("auc_ci",)), Quantity("auc_ci", PROPORTION))


def _exchanged_rates(context: Context) -> Values:
    r = context.r
    pairs = (("sensitivity", "specificity"), ("ppv", "npv"))
    return {a: r[b] for pair in pairs for a, b in (pair, pair[::-1])}


HIGHER_IS_POSITIVE = Convention(
    "default-option",
    'with direction = "<"; by default pROC takes the direction from the medians',
    'negate a score that is lower in cases, or set direction to "<" in the case.',
    options={"direction": "<"},
)

EXCHANGED_RATES = Convention(
    "reference-level",
    "with cases and controls exchanged in the rates",
    "count the second class as the cases.",
    transform=_exchanged_rates,
)


def scores(draw: Draw, awkward: Collection[Awkward], formula: str) -> Problem:
    """Draw two classes ``g`` and the scores ``a`` and ``b``, with options for their curves."""
    data = measurements(draw, awkward)
    data["b"] *= draw.choice([1, -1])
    options = draw.some(
        direction=["<", ">"],
        levels=[["Treated", "control"]],
        conf_level=LEVELS,
    )
    return Problem(data, {"formula": formula} | options)
