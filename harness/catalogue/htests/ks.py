"""The declaration of ``ks``."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, get_args

import pandas as pd

from ....methods.core.errors import InputError
from ....methods.core.options import OWN_FUNCTIONS, Spellings, lacks
from ....methods.htests.inference import Alternative
from ....methods.htests.samples import read_samples
from ..declaration import Convention, Kind, Method, Quantity, Rule
from ..inputs import Formula, NumericColumn, Subset
from ..problem import Awkward, Draw, Problem
from ..properties import row_order
from ..scales import CLOSED_FORM, N, p_value
from .shared import ALTERNATIVES, measurements

Distribution = Literal["norm", "lnorm", "exp", "gamma", "unif", "t", "chisq"]
_AS_FUNCTIONS = Spellings({f"p{name}": name for name in get_args(Distribution)}, abbreviated=False)


@lacks(
    distribution=f"No other is supported. {OWN_FUNCTIONS}",
    **dict.fromkeys(("simulate_p_value", "b"), f"No p-value is simulated. {OWN_FUNCTIONS}"),
)
@dataclass(frozen=True)
class Options:
    formula: Formula | None = None
    x: NumericColumn | None = None
    y: NumericColumn | None = None
    distribution: Annotated[Distribution, _AS_FUNCTIONS] = "norm"
    parameters: Sequence[float] = ()
    alternative: Alternative = "two.sided"
    exact: bool | None = None
    lilliefors: bool = False
    subset: Subset | None = None


def _refuse(data: pd.DataFrame, options: Mapping[str, Any]) -> None:
    formula, x, y, subset = map(options.get, ("formula", "x", "y", "subset"))
    samples = read_samples(data, formula, x, y, False, subset)
    if samples.paired:
        raise InputError("ks has no paired form. Test the differences, as in I(x - y) ~ 1.")
    named = options.get("parameters") or options.get("distribution", "norm") != "norm"
    if samples.independent and (named or options.get("lilliefors")):
        raise InputError("two samples are tested against each other, not against a distribution.")
    if options.get("lilliefors"):
        if named or options.get("alternative", "two.sided") != "two.sided" or options.get("exact"):
            raise InputError(
                "Lilliefors' test is of normality, and takes no option but the sample."
            )
        if samples.n < 5 or samples.values[0].min() == samples.values[0].max():
            raise InputError("Lilliefors' test needs five values, which must not all be the same.")


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    data, options = measurements(draw, awkward), draw.some(alternative=ALTERNATIVES)
    normal = {"x": "a", "parameters": [round(data["a"].mean(), 1), float(f"{data['a'].std():.2g}")]}
    designs: list[dict[str, Any]] = [
        {"formula": "a ~ g", **options},
        {"x": "a", "y": "b", **options},
        normal | options,
        normal | {"exact": draw.flag()},
        {"x": "a", "lilliefors": True},
    ]
    return Problem(data, draw.choice(designs))


METHOD = Method(
    "ks",
    "htests",
    "Kolmogorov-Smirnov tests of one or two samples, and Lilliefors' test of normality",
    "stats::ks.test",
    (
        N,
        Quantity("statistic", CLOSED_FORM),
        # Above 140 values, scipy takes the exact distribution from a series good to 6 digits.
        Quantity("p", Rule(Kind.OPTIMISED, p_value, conclusion="p")),
    ),
    options=Options,
    library="scipy",
    conventions=(
        Convention(
            "default-option",
            "with exact = TRUE; by default R approximates for large samples, or one with ties",
            "set exact to true in the case.",
            options={"exact": True},
        ),
        Convention(
            "default-option",
            "with exact = FALSE; by default R is exact for small samples",
            "pass method='exact' to scipy, or set exact to false in the case.",
            options={"exact": False},
        ),
        Convention(
            "ties",
            "with the exact distribution of untied samples, where R allows for the ties",
            "take the p-value from R, or from a permutation test.",
            options={"ignore_ties": True},
            name="exact_despite_ties",
        ),
    ),
    properties=(row_order(),),
    refuse=_refuse,
    strategy=_problem,
)
