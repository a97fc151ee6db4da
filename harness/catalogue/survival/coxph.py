"""The declaration of ``coxph``."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from ....methods.core.formula.syntax import parse
from .. import properties as kinds
from ..declaration import Context, Convention, Kind, Method, Quantity, Rule, Values
from ..problem import Awkward, Draw, Problem, predictors
from ..scales import (
    CLOSED_FORM,
    EXACT,
    FIT_QUANTITIES,
    LIKELIHOOD,
    OPTIMISED,
    exponential,
    interval,
    one,
    p_value,
    quantity,
)
from .follow_up import STATUS_CONVENTIONS


def _of_hazard(value: Any, r: Values) -> Any:
    """A hazard far from the covariates' means is the exponential of a large estimate."""
    with np.errstate(all="ignore"):
        return value * np.abs(np.log(value))


def _tests(name: str) -> Quantity:
    chisq, p = Rule(Kind.OPTIMISED, one), Rule(Kind.OPTIMISED, p_value, conclusion="p")
    return Quantity(name, chisq, {"df": EXACT, "p": p}, separable=True)


_QUANTITIES = (
    *FIT_QUANTITIES,
    Quantity("n_events", EXACT, bookkeeping=True),
    Quantity("loglik_null", LIKELIHOOD),
    Quantity("se_naive", OPTIMISED),
    Quantity(
        "hazard_ratio",
        Rule(Kind.OPTIMISED, exponential(quantity("se")), conclusion="ratio"),
        intervals=("hazard_ratio_ci",),
    ),
    Quantity(
        "hazard_ratio_ci",
        Rule(Kind.OPTIMISED, exponential(interval("coef", "se")), conclusion="ratio"),
    ),
    Quantity("concordance", OPTIMISED),
    Quantity("se_concordance", Rule(Kind.OPTIMISED, floor=1e-15)),
    _tests("tests"),
    _tests("zph"),
    Quantity("residuals", Rule(Kind.OPTIMISED, one), row_level=True),
    Quantity(
        "baseline_hazard",
        Rule(Kind.OPTIMISED, _of_hazard),
        {"time": CLOSED_FORM, "strata": EXACT},
        row_level=True,
        separable=True,
    ),
)


def _only_if_given(name: str, **options: Any) -> Any:
    return lambda context: options if name in context.python else None


def _other_centring(context: Context) -> dict[str, bool] | None:
    if "baseline_hazard" not in context.python:
        return None
    return {"basehaz_centered": not context.options["basehaz_centered"]}


def _approximate_zph(*, weighted: bool) -> Any:
    """As a library's definition it sees no values, and applies."""
    return lambda context: (
        {"approximate_zph": "lifelines"}
        if ("zph" in context.python or not context.python)
        and weighted == bool(context.options.get("weights"))
        else None
    )


def _score_residuals(kind: str) -> Any:
    return lambda context: {"score_residuals": kind} if "se_naive" in context.r else None


def _earlier_entry(context: Context) -> pd.DataFrame | None:
    response = parse(context.options["formula"])[0]
    if response is None or len(response.children) < 3:
        return None
    entry, time = (context.data[node.value] for node in response.children[:2])
    step = np.diff(np.unique(pd.concat([entry, time]).dropna())).min() / 2
    return context.data.assign(**{entry.name: entry - step}) if entry.isin(time).any() else None


def _without_strata(context: Context) -> dict[str, str]:
    added = r"(?<=[~+])\s*strata\([^()]*\)(?=\s*(\+|$))"
    return {"formula": re.sub(added, " 1", context.options["formula"])}


def _other_errors(context: Context) -> dict[str, bool]:
    return {"robust": "se_naive" not in context.r}


def _moved_reference(context: Context) -> Values | None:
    """Measure the linear predictor from its mean, as if indicators were centred too."""
    centre, values = context.r["fitted"].mean(), {}
    if "baseline_hazard" in context.python and context.options["basehaz_centered"]:
        baseline = context.r["baseline_hazard"]
        values["baseline_hazard"] = baseline.assign(hazard=baseline["hazard"] * np.exp(centre))
    if "fitted" in context.python:
        values["fitted"] = context.r["fitted"] - centre
    return values or None


def _bic_by_rows(context: Context) -> Values:
    r = context.r
    return {"bic": np.log(r["n"]) * r["df"] - 2 * r["loglik"]}


def _opposite_concordance(context: Context) -> Values:
    return {"concordance": 1 - context.r["concordance"]}


def _ratios_as_coefficients(context: Context) -> Values:
    return {"coef": pd.Series(context.r["hazard_ratio"])}


_CONVENTIONS = (
    Convention(
        "ties",
        'with ties = "breslow"; its default is Efron',
        'use Efron\'s method, as with ties="efron" in PHReg.',
        options={"ties": "breslow"},
    ),
    Convention(
        "ties",
        'with ties = "efron"',
        "use the same method for ties on both sides.",
        options={"ties": "efron"},
    ),
    Convention(
        "ties",
        "with Breslow's baseline hazard, though the coefficients are Efron's",
        "use Efron's estimate of the baseline too, as rparity.methods.coxph does.",
        options=_only_if_given("baseline_hazard", baseline_ties="breslow"),
    ),
    Convention(
        "default-option",
        "without the strata",
        "pass the strata to the fit. Python's formula libraries do not read strata().",
        options=_without_strata,
    ),
    Convention(
        "information",
        "with robust reversed; it gives robust errors with clusters or fractional weights",
        "ask for the same kind of standard errors on both sides.",
        options=_other_errors,
    ),
    Convention(
        "parameterisation",
        "with the baseline hazard at the other reference: the covariates' means, or zero",
        "multiply the baseline hazard by exp(means @ coef), or divide it, to move it.",
        options=_other_centring,
    ),
    Convention(
        "parameterisation",
        "with indicator columns centred too; R leaves columns of 0 and 1 at zero",
        "centre only the columns that are not indicators.",
        transform=_moved_reference,
    ),
    Convention(
        "default-option",
        "with the approximate test of proportional hazards that survival used before version 3, "
        "and lifelines' scale of time",
        "use the full score test, as rparity.methods.coxph does.",
        options=_approximate_zph(weighted=False),
        name="lifelines-zph",
    ),
    Convention(
        "default-option",
        "with the approximate test of proportional hazards that survival used before version 3, "
        "and each event counted once whatever its weight",
        "use the full score test, as rparity.methods.coxph does.",
        options=_approximate_zph(weighted=True),
    ),
    Convention(
        "ties",
        "with robust errors from Breslow's score residuals, though the coefficients are Efron's",
        "take robust errors from rparity.methods.coxph.",
        options=_score_residuals("breslow"),
    ),
    Convention(
        "ties",
        "with robust errors from score residuals that ignore ties and entry times",
        "take robust errors from rparity.methods.coxph.",
        options=_score_residuals("one by one"),
    ),
    Convention(
        "default-option",
        "with a concordance that ignores weights and entry times",
        "take the concordance from rparity.methods.coxph.",
        options=_only_if_given("concordance", plain_concordance=True),
    ),
    Convention(
        "ties",
        "with each row at risk at the very time of its entry; in R it is at risk only afterwards",
        "add a little to the entry times, less than any gap between two times.",
        data=_earlier_entry,
    ),
    *STATUS_CONVENTIONS,
    Convention(
        "default-option",
        "with the approximate test of proportional hazards that survival used before version 3",
        "use the full score test, as rparity.methods.coxph does.",
        options=_only_if_given("zph", approximate_zph=True),
    ),
    *(
        Convention(
            "default-option",
            f'with transform = "{transform}" in cox.zph; its default is "km"',
            "use the same scale of time on both sides.",
            options=_only_if_given("zph", transform=transform),
        )
        for transform in ("rank", "identity", "log")
    ),
    Convention(
        "ties",
        "with timefix = FALSE; by default times that differ only by rounding error are tied",
        "round the times before fitting.",
        options={"timefix": False},
    ),
    Convention(
        "divisor",
        "with the number of rows in BIC; R counts events",
        "use the number of events in BIC's penalty.",
        transform=_bic_by_rows,
    ),
    Convention(
        "parameterisation",
        "with concordance reversed, as if a high score meant long survival",
        "pass minus the linear predictor, or subtract the index from 1.",
        transform=_opposite_concordance,
    ),
    Convention(
        "parameterisation",
        "with hazard ratios in place of coefficients",
        "return the logarithms as coef, and the ratios as hazard_ratio.",
        transform=_ratios_as_coefficients,
    ),
)


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw censored Weibull times, perhaps with strata, late entry, weights or clusters."""
    drawn = predictors(draw, awkward)
    data, terms, rng, n = drawn.data, drawn.terms, drawn.rng, len(drawn.data)
    failure = (rng.exponential(size=n) / np.exp(drawn.linear)) ** (1 / 1.3)
    censoring = rng.uniform(0.2, 3, n)
    tied = "ties" in awkward or draw.flag()
    unit = 0.2 if tied else 0.0001
    data["time"] = (np.ceil(np.minimum(failure, censoring) / unit) * unit).round(4)
    data["status"] = (failure <= censoring).astype(int)
    options: dict[str, Any] = {"ties": draw.choice(["efron", "breslow"])}
    response = "Surv(time, status)"
    late_entry = draw.flag()
    if late_entry:
        data["entry"] = (data["time"] * rng.uniform(-1, 0.7, n).clip(0)).round(6)
        response = "Surv(entry, time, status)"
    if draw.flag():
        data["centre"] = rng.choice(["north", "South", "west"], n)
        terms = [*terms, "strata(centre)"]
    if draw.flag():
        data["w"] = rng.integers(1, 4, n) if late_entry else rng.uniform(0.5, 2, n).round(2)
        options["weights"] = "w"
    if draw.flag():
        data["family"] = rng.integers(n // 3, size=n)
        options["cluster"] = "family"
    if draw.flag():
        options["transform"] = draw.choice(["rank", "identity", "log"])
    return Problem(data, {"formula": f"{response} ~ {' + '.join(terms)}", **options})


METHOD = Method(
    name="coxph",
    family="survival",
    summary="Cox regression, with concordance, baseline hazard and proportionality test",
    r_reference="survival::coxph",
    quantities=_QUANTITIES,
    conventions=_CONVENTIONS,
    restarts=True,
    stands_in=10_000,
    properties=(
        kinds.row_order(but=("baseline_hazard",)),
        kinds.rescaling("loglik", "p", "concordance", per_unit=("coef", "se")),
        kinds.relabelled_levels("loglik", "concordance"),
        kinds.nested_likelihoods(),
    ),
    strategy=_problem,
)
