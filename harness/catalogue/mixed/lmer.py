"""The declaration of ``lmer``."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from ....methods.core.arrays import Ints
from ....methods.core.errors import InputError
from ....methods.core.formula import build_formula, model_frame, subset_rows
from ....methods.core.formula.random_effects import mixed_columns, split_random
from ....methods.core.model_options import ANY_MODEL
from ....methods.core.options import lacks
from ....methods.core.rtypes.columns import quote_name
from ..declaration import Context, Convention, Kind, Method, Quantity, Rule, Values
from ..inputs import MixedFormula, Subset
from ..problem import Awkward, Draw, Problem
from ..properties import row_order
from ..scales import FIT_QUANTITIES, OPTIMISED, quantity, spread
from .shared import CONF_INT, visits


@lacks(**ANY_MODEL)
@dataclass(frozen=True)
class Options:
    formula: MixedFormula
    reml: bool = True
    ddf: Literal["satterthwaite", "asymptotic"] = "satterthwaite"
    subset: Subset | None = None


def _rows_used(data: pd.DataFrame, options: Mapping[str, Any]) -> Ints:
    rows = subset_rows(data, options["subset"]) if options.get("subset") else np.arange(len(data))
    return rows[data[mixed_columns(options["formula"], data)].iloc[rows].notna().all(axis=1)]


def _refuse(data: pd.DataFrame, options: Mapping[str, Any]) -> None:
    complete = data.iloc[_rows_used(data, options)]
    for term in split_random(options["formula"])[1]:
        levels, name = len(complete[list(term.groups)].drop_duplicates()), ":".join(term.groups)
        if levels < 2:
            raise InputError(f"{name!r} has fewer than two levels, so it has no variance.")
        effects = levels * len(model_frame(f"~ {term.effects}", complete).design.names)
        if effects >= len(complete):
            raise InputError(
                f"({term.effects} | {name}) has {effects} random effects for {len(complete)} rows, "
                "so their variance cannot be told from the residual one. Simplify the term."
            )


def _relative_variances(context: Context) -> Values:
    return {"variance": context.r["variance"] / context.r["residual_variance"]}


def _standard_deviations(context: Context) -> Values:
    names = {"variance", "residual_variance"} & context.python.keys()
    return {name: np.sqrt(context.r[name]) for name in names}


def _fixed_part_alone(context: Context) -> Values:
    fixed, rows = (
        split_random(context.options["formula"])[0],
        _rows_used(context.data, context.options),
    )
    design = model_frame(fixed, context.data, subset=rows).design
    means = design.matrix @ context.r["coef"][list(design.names)].fillna(0).to_numpy()
    return {"fitted": pd.Series(means, context.r["fitted"].index)}


def _with_random_terms(template: str) -> Any:
    def options(context: Context) -> dict[str, str]:
        fixed, terms = split_random(context.options["formula"])
        written = dict.fromkeys(
            template.format(effects=term.effects, groups=":".join(map(quote_name, term.groups)))
            for term in terms
        )
        return {"formula": " + ".join([fixed, *written])}

    return options


_CONVENTIONS = (
    Convention(
        "default-option",
        "with REML = FALSE; its default is REML",
        "fit by REML.",
        options={"reml": False},
    ),
    Convention(
        "default-option",
        "with REML = TRUE",
        "fit by maximum likelihood, as with fit(reml=False).",
        options={"reml": True},
    ),
    Convention(
        "default-option",
        "with z tests in place of lmerTest's t tests on Satterthwaite's degrees of freedom",
        'with few groups, report R\'s p-values; or set ddf = "asymptotic".',
        options={"ddf": "asymptotic"},
    ),
    Convention(
        "information",
        "with errors from the joint information of the coefficients and the variances; lmer takes "
        "the variances as known",
        "take the errors from the inverse of X'V⁻¹X at the fitted variances.",
        options={"information": "joint"},
        name="joint-information",
    ),
    Convention(
        "parameterisation",
        "with the variances divided by the residual variance, as in MixedLM's params",
        "read cov_re and vcomp, or multiply by scale.",
        transform=_relative_variances,
    ),
    Convention(
        "parameterisation",
        "with standard deviations in place of variances",
        "square them.",
        transform=_standard_deviations,
    ),
    Convention(
        "parameterisation",
        "with fitted values that leave out the random effects",
        "read fittedvalues; MixedLM's predict() gives the fixed part alone.",
        transform=_fixed_part_alone,
    ),
    Convention(
        "specification",
        "with random intercepts alone",
        'add the random slopes, as with re_formula="~time".',
        options=_with_random_terms("(1 | {groups})"),
    ),
    Convention(
        "specification",
        "with the random effects uncorrelated",
        "put them all in re_formula.",
        options=_with_random_terms("({effects} || {groups})"),
    ),
)


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    drawn = visits(draw, awkward)
    data, rng = drawn.data, drawn.rng
    y = drawn.linear + 0.5 * rng.normal(size=len(data))
    random = draw.choice(["(1 | subject)", "(visit | subject)", "(visit || subject)"])
    if "visit" in random:
        y += data["visit"] * 0.3 * rng.normal(size=len(data))[data["subject"].factorize()[0]]
    formula = build_formula("y", [*drawn.terms, "visit", random])
    return Problem(data.assign(y=y.round(4)), {"formula": formula, **draw.some(reml=[False])})


METHOD = Method(
    "lmer",
    "mixed",
    "Linear mixed (multilevel) model, with random intercepts and slopes",
    "lme4::lmer",
    (
        *(each for each in FIT_QUANTITIES if each.name != "fitted"),
        CONF_INT,
        Quantity("variance", Rule(Kind.OPTIMISED, quantity("se_variance"))),
        Quantity("residual_variance", OPTIMISED),
        Quantity("se_variance", OPTIMISED),
        Quantity("se_residual_variance", OPTIMISED),
        Quantity("fitted", Rule(Kind.OPTIMISED, spread), row_level=True),
    ),
    conventions=_CONVENTIONS,
    restarts=True,
    reruns=14,
    refuse=_refuse,
    options=Options,
    library="statsmodels",
    properties=(row_order(),),
    strategy=_problem,
)
