"""The declaration of ``proportion``."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from ....methods.core.errors import InputError
from ....methods.core.rtypes.columns import numeric_columns, row_name
from ....methods.htests.inference import Alternative
from ..declaration import Context, Convention, Kind, Method, Quantity, Rule, Values
from ..inputs import Column, NumericColumn
from ..problem import Awkward, Draw, Problem, with_missing
from ..properties import row_order
from ..scales import CLOSED_FORM, N
from .shared import (
    ALTERNATIVES,
    CHI_SQUARE,
    DEVIATE,
    DF,
    LEVELS,
    NO_CORRECTION,
    P,
    check_level,
    normal_p,
)

_INTERVALS = {
    "exact": "Clopper and Pearson's interval, which binom.test gives",
    "wilson": "Wilson's interval, without a continuity correction",
    "wilson_corrected": "Wilson's interval, corrected for continuity",
    "wald": "Wald's interval",
    "agresti_coull": "Agresti and Coull's interval",
    "jeffreys": "Jeffreys' interval",
    "sterne": "the interval that inverts the two-sided binomial test",
}


@dataclass(frozen=True)
class Options:
    x: NumericColumn
    trials: NumericColumn | None = None
    group: Column | None = None
    p: float | None = None
    alternative: Alternative = "two.sided"
    exact: bool = False
    correct: bool = True
    conf_level: float = 0.95
    interval: (
        Literal[
            "exact", "wilson", "wilson_corrected", "wald", "agresti_coull", "jeffreys", "sterne"
        ]
        | None
    ) = None


def _refuse(data: pd.DataFrame, options: Mapping[str, Any]) -> None:
    check_level(options)
    name, trials = options["x"], options.get("trials")
    if options.get("group") is not None and (options.get("exact") or options.get("interval")):
        raise InputError("exact and interval are for one proportion. For groups, see fisher.")
    if options.get("p") is not None and not 0 < options["p"] < 1:
        raise InputError(f"p is {options['p']}, but must lie between 0 and 1.", option="p")
    counts = numeric_columns(data, [name]).to_numpy()[:, 0]
    most = (
        np.ones(len(data)) if trials is None else numeric_columns(data, [trials]).to_numpy()[:, 0]
    )
    if (wrong := np.flatnonzero((counts < 0) | (counts > most) | (counts % 1 > 0))).size:
        raise InputError(
            f"{row_name(wrong[0])}: {name!r} is {counts[wrong[0]]:g}, but must be a whole number "
            f"from 0 to {most[wrong[0]]:g}. Code a success as 1, or give counts with their trials.",
            column=name,
        )
    if not np.nansum(most[~np.isnan(counts)]):
        raise InputError(f"no usable rows: there is nothing to count in {name!r}.")


def _sample_variance(context: Context) -> Values | None:
    estimate, null = context.r["estimate"], context.options["p"] or 0.5
    if np.ndim(estimate) or context.options["exact"]:
        return None
    with np.errstate(all="ignore"):
        z = (estimate - null) / np.sqrt(estimate * (1 - estimate) / context.r["n"])
    return {"z": z, "statistic": z * z, "p": normal_p(z, context)}


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    rng, n = draw.generator(), draw.integer(30, 300)
    risk = 0.02 if "near_separation" in awkward else draw.choice([0.3, 0.5, 0.7])
    data = pd.DataFrame({"ill": (rng.random(n) < risk).astype(int)})
    data["g"] = np.resize(["Treated", "control", "usual"][: draw.integer(2, 3)], n)
    options = draw.some(alternative=ALTERNATIVES, correct=[False], conf_level=LEVELS)
    alone = draw.some(p=[0.4], exact=[True], interval=["wald", "wilson", "exact", "jeffreys"])
    options |= draw.choice([alone, alone, {"group": "g"}])
    return Problem(
        with_missing(data, rng) if "missing" in awkward else data, {"x": "ill", **options}
    )


METHOD = Method(
    "proportion",
    "htests",
    "Tests and confidence intervals of proportions, and the exact binomial test",
    "stats::prop.test",
    (
        N,
        Quantity("estimate", CLOSED_FORM, intervals=("conf_int",)),
        CHI_SQUARE,
        Quantity("z", DEVIATE.rule),
        DF,
        P,
        Quantity(
            "conf_int",
            Rule(Kind.CLOSED_FORM, lambda value, r: 1 / r.get("n", np.inf), conclusion="sign"),
        ),
    ),
    options=Options,
    library="statsmodels",
    conventions=(
        *(
            Convention(
                "default-option",
                f"with {text}",
                "ask for the same interval, as proportion_confint's method='beta' is binom.test's, "
                f'or set interval to "{name}" in the case.',
                options={"interval": name},
            )
            for name, text in _INTERVALS.items()
        ),
        NO_CORRECTION,
        Convention(
            "default-option",
            "with the variance at the sample's proportion and no continuity correction, where "
            "prop.test takes it at the null value",
            "pass the null value as prop_var to proportions_ztest, and set correct to false.",
            transform=_sample_variance,
            name="sample_variance",
        ),
        Convention(
            "default-option",
            "with the exact binomial test",
            "set exact to true in the case.",
            options={"exact": True},
        ),
    ),
    properties=(row_order(),),
    refuse=_refuse,
    strategy=_problem,
)
