"""The declaration of ``logrank``."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ....methods.core.errors import InputError
from ....methods.core.formula.syntax import parse
from ..declaration import Context, Convention, Kind, Method, Quantity, Rule
from ..inputs import Formula, Subset
from ..problem import Awkward, Draw, Problem
from ..properties import relabelled_levels, row_order
from ..scales import CLOSED_FORM, CLOSED_FORM_P, EXACT, N, one
from .follow_up import STATUS_CONVENTIONS, follow_up, refuse_other_responses


@dataclass(frozen=True)
class Options:
    formula: Formula
    rho: float = 0.0
    subset: Subset | None = None


def _without_strata(context: Context) -> dict[str, str]:
    return {"formula": re.sub(r"\+\s*strata\([^()]*\)", "", context.options["formula"])}


def _refuse(data: pd.DataFrame, options: Mapping[str, Any]) -> None:
    refuse_other_responses(data, options)
    response, right = parse(options["formula"])
    if response and len(response.children) > 2:
        raise InputError("survdiff takes no entry times. Use the score test of coxph.")
    terms = right.children if right.kind == "chain" else (right,)
    if all(term.kind == "number" or term.calls("strata") for term in terms):
        raise InputError("there are no groups to compare. Write Surv(time, status) ~ group.")


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    formula = "Surv(time, status) ~ arm" + draw.choice(["", " + strata(centre)"])
    return Problem(follow_up(draw, awkward), {"formula": formula, **draw.some(rho=[1.0, 0.5])})


METHOD = Method(
    "logrank",
    "survival",
    "Log-rank (Mantel-Cox) test that survival curves are equal",
    "survival::survdiff",
    (
        N,
        Quantity("statistic", Rule(Kind.CLOSED_FORM, one)),
        Quantity("df", EXACT, bookkeeping=True),
        Quantity("p", CLOSED_FORM_P),
        Quantity("observed", CLOSED_FORM),
        Quantity("expected", CLOSED_FORM),
    ),
    conventions=(
        Convention(
            "default-option",
            "with rho = 1, the Peto-Peto test, which weights early times more",
            "leave the weights out, or set rho = 1.",
            options={"rho": 1.0},
        ),
        Convention(
            "default-option",
            "with rho = 0, which weights all times alike",
            "use Fleming-Harrington weights, with rho as the power p and q = 0.",
            options={"rho": 0.0},
        ),
        Convention(
            "specification",
            "without the strata",
            "stratify the test, as strata= does in statsmodels' survdiff.",
            options=_without_strata,
        ),
        *STATUS_CONVENTIONS,
    ),
    refuse=_refuse,
    options=Options,
    library="statsmodels",
    properties=(row_order(), relabelled_levels("statistic", "p")),
    strategy=_problem,
)
