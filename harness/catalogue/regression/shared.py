"""What the declarations of regression models share."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import expit

from ..declaration import Context, Convention, Kind, Quantity, Rule, Values
from ..problem import Awkward, Draw, Predictors, Problem, predictors
from ..scales import (
    EXACT,
    LIKELIHOOD,
    OPTIMISED_P,
    N,
    exponential,
    interval,
    one,
    p_value,
    quantity,
)

if TYPE_CHECKING:
    from ....methods.regression.glm_estimate import Glm


def _flat_se(value: Any, r: Values) -> Any:
    """For the ends of an odds ratio's interval, which has a row for each cell of ``se``."""
    return 3 * r["se"].to_numpy().reshape(-1, 1) if r["se"].size == len(value) else 0.0


def _other_parameter_counts(context: Context) -> Values | None:
    ours, r = context.python.get("aic", 0.0), context.r
    if np.shape(ours) != r["aic"].shape:
        return None
    extra = np.round((ours - r["aic"]) / 2)
    size = (r["bic"] + 2 * r["loglik"]) / r["df"]
    changed = {"df": r["df"] + extra, "aic": r["aic"] + 2 * extra, "bic": r["bic"] + size * extra}
    return changed if extra.any() and extra.notna().all() else None


ODDS = (
    Quantity(
        "odds_ratio",
        Rule(Kind.OPTIMISED, exponential(quantity("se")), conclusion="ratio"),
    ),
    Quantity("odds_ratio_ci", Rule(Kind.OPTIMISED, exponential(_flat_se), conclusion="ratio")),
    # The statistic is a square, so it moves twice as far as the estimates and errors behind it.
    Quantity(
        "wald",
        Rule(Kind.OPTIMISED, lambda v, r: 4 * np.fmax(np.asarray(v), 1)),
        {"df": EXACT, "p": OPTIMISED_P},
        separable=True,
    ),
)
"""The odds ratios and Wald tests of a multinomial model, which are class by term."""

RANKING = (
    N,
    Quantity("df", EXACT, bookkeeping=True),
    *(Quantity(name, LIKELIHOOD) for name in ("loglik", "aic", "aicc", "bic", "delta")),
    Quantity("weight", Rule(Kind.OPTIMISED, one)),
    Quantity("support", EXACT),
    Quantity("best", Rule(Kind.EXACT, conclusion="best")),
)
"""The columns of a table of models ranked by an information criterion."""

PARAMETER_COUNT = Convention(
    "parameterisation",
    "when it counts other numbers of parameters",
    "count every estimated parameter, with each class's intercept and any dispersion.",
    transform=_other_parameter_counts,
)

ENDS = interval("coef", "se")

ODDS_RATIOS = (
    Quantity(
        "odds_ratio",
        Rule(Kind.OPTIMISED, exponential(quantity("se")), conclusion="ratio"),
        intervals=("odds_ratio_ci",),
    ),
    Quantity("odds_ratio_ci", Rule(Kind.OPTIMISED, exponential(ENDS), conclusion="ratio")),
)
"""The odds ratios of a binomial model."""

HOSMER_P = Rule(Kind.OPTIMISED, p_value, floor=1e-15, conclusion="p")
"""performance computes it as ``1 - pchisq``."""

DEVIANCE = Quantity("deviance", LIKELIHOOD)


def glm_of(context: Context) -> Glm:
    """Read the case's model, without fitting it."""
    # It loads the fitter, which finding another method in the catalogue must not cost.
    from ....methods.regression.glm_estimate import read_glm

    options = context.options
    family, link = options.get("family", "binomial"), options.get("link")
    weights, subset = options.get("weights"), options.get("subset")
    return read_glm(options["formula"], context.data, family, link, weights, subset)


def terms_in_any_order(python: Values, r: Values) -> tuple[Values, list[str]]:
    """A model is its set of terms, in whatever order they are listed."""
    aligned, sentences = dict(python), []
    for name in ("screened", "selected"):
        ours, theirs = (np.ravel(side.get(name, [])).tolist() for side in (python, r))
        if ours != theirs and sorted(map(str, ours)) == sorted(map(str, theirs)):
            aligned[name] = r[name]
            sentences.append(f"The {name} terms were put in R's order.")
    return aligned, sentences


def with_classes(drawn: Predictors, classes: int) -> pd.DataFrame:
    """Add a response ``y`` of up to four text classes."""
    slopes = np.linspace(-1, 1, classes)
    noisy = drawn.linear[:, None] * slopes + drawn.rng.gumbel(size=(len(drawn.data), classes))
    return drawn.data.assign(y=np.array(["low", "Mid", "high", "None"])[noisy.argmax(axis=1)])


LINKS = ["logit", "logit", "logit", "probit", "cloglog"]


def with_two_classes(draw: Draw, drawn: Predictors, strength: float = 1.0) -> pd.DataFrame:
    """Add a binary response ``y``, as numbers, text or logicals."""
    cases = drawn.rng.random(len(drawn.data)) < expit(strength * drawn.linear)
    labels = draw.choice([(0, 1), ("healthy", "Ill"), (False, True)])
    return drawn.data.assign(y=np.array(labels)[cases.astype(int)])


def formula_of(terms: list[str]) -> str:
    """Write the formula of ``y`` on some terms."""
    return f"y ~ {' + '.join(terms)}"


def any_family(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw a binomial, Gaussian or Poisson model of at least two terms."""
    drawn = predictors(draw, awkward)
    rng, n = drawn.rng, len(drawn.data)
    family = draw.choice(["binomial", "binomial", "gaussian", "poisson"])
    data = with_two_classes(draw, drawn).assign(noise=rng.normal(size=n).round(2))
    if family == "gaussian":
        data["y"] = (drawn.linear + rng.normal(size=n)).round(3)
    elif family == "poisson":
        data["y"] = rng.poisson(np.exp(drawn.linear))
    terms = [*drawn.terms, "noise"] + ["noise:x1"] * draw.flag()
    options = {"formula": formula_of(terms), "family": family}
    if draw.flag():
        data, options = data.assign(w=rng.integers(1, 4, n)), options | {"weights": "w"}
    return Problem(data, options | (draw.some(link=LINKS) if family == "binomial" else {}))
