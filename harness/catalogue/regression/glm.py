"""The declaration of ``glm``."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.special import expit

from ....methods.core.errors import InputError
from ....methods.core.formula import build_formula
from ..declaration import Context, Convention, Kind, Method, Quantity, Rule
from ..inputs import frame_of
from ..problem import Awkward, Draw, Problem, predictors
from ..properties import relabelled_levels, rescaling
from ..scales import EXACT, FIT_QUANTITIES, OPTIMISED, one, small_cell
from .inference import (
    CONF_INT,
    ERRORS,
    PSEUDO_INVERSE,
    VARIANCE_NOT_COUNTED,
    WEIGHTED_BERNOULLI,
    WEIGHTS,
    RegressionOptions,
    check_errors,
    ratios,
    with_errors,
)

Family = Literal[
    "gaussian",
    "Gamma",
    "inverse.gaussian",
    "quasipoisson",
    "quasibinomial",
    "binomial",
    "poisson",
    "negative.binomial",
]
Link = Literal[
    "identity", "log", "inverse", "1/mu^2", "sqrt", "logit", "probit", "cloglog", "cauchit"
]
_CONTINUOUS = ("gaussian", "Gamma", "inverse.gaussian")


@dataclass(frozen=True)
class Options(RegressionOptions):
    family: Family = "gaussian"
    link: Link | None = None
    theta: float | None = None
    dispersion: float | Literal["deviance"] | None = None


def refuse(data: pd.DataFrame, options: Mapping[str, Any]) -> None:
    """Refuse a family that lacks its theta, or that the response cannot have."""
    family = options.get("family", "gaussian")
    if (family == "negative.binomial") != ((options.get("theta") or 0) > 0):
        raise InputError(
            'family = "negative.binomial" and a positive theta go together. To estimate theta, '
            "use the method negbin."
        )
    if family in _CONTINUOUS[1:]:
        frame = frame_of(data, options)
        y = frame.response
        if isinstance(y, pd.Series) and y.dtype.kind in "iuf" and (low := y.to_numpy() <= 0).any():
            raise InputError(
                f"{frame.where(int(low.argmax()))}: {frame.response_name!r} is {y[low].iloc[0]:g}, "
                f"but the {family} family needs positive values."
            )
    check_errors(data, options)


def _own_dispersion(context: Context) -> Mapping[str, Any] | None:
    return {"likelihood": "dispersion"} if context.options["family"] in _CONTINUOUS else None


def _with_either_test(convention: Convention) -> tuple[Convention, Convention]:
    """A given dispersion turns R's t tests to z. Keeping t must not pass for a second cause."""

    def keeping_t(context: Context) -> Mapping[str, Any] | None:
        asked = convention.options
        options = asked(context) if callable(asked) else asked
        is_usual = not any(map(context.options.get, ("wald_test", "vcov", "dispersion")))
        family = context.options["family"]
        has_t = is_usual and (family in _CONTINUOUS or family.startswith("quasi"))
        return {**options, "wald_test": "t"} if options and has_t else None

    text = convention.text.replace("z tests, and ", "")
    return convention, replace(convention, text=text, options=keeping_t)


def _without_trials(context: Context) -> Mapping[str, Any] | None:
    if context.options["family"] != "quasibinomial" or context.options["dispersion"]:
        return None
    frame = frame_of(context.data, context.options)
    if not isinstance(frame.response, pd.DataFrame):
        return None
    counts, mean = np.asarray(frame.response, float), np.asarray(context.r["fitted"])
    squares = (counts[:, 0] / counts.sum(axis=1) - mean) ** 2 / (mean * (1 - mean))
    total = squares.sum() if frame.weights is None else frame.weights @ squares
    return {"dispersion": float(total / context.r["df_residual"])} if total > 0 else None


def _left_gaussian(context: Context) -> Mapping[str, Any] | None:
    gaussian = context.options["family"] == "gaussian"
    return None if gaussian else {"family": "gaussian", "link": None, "theta": None}


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    drawn = predictors(draw, awkward)
    rng, mean = drawn.rng, np.exp(1 + drawn.linear / 2)
    family, link, y = draw.choice(
        [
            ("Gamma", "log", rng.gamma(4, mean / 4)),
            ("gaussian", None, rng.normal(mean)),
            ("gaussian", "log", np.abs(rng.normal(mean, 0.5)) + 0.01),
            ("Gamma", None, rng.gamma(8, 1 / (8 + drawn.linear / 2))),
            ("inverse.gaussian", "log", rng.wald(mean, 30)),
            ("quasipoisson", None, rng.negative_binomial(3, 3 / (3 + mean))),
            ("quasibinomial", None, expit(rng.normal(drawn.linear))),
        ]
    )
    data = drawn.data.assign(y=y.round(5))
    options = {"formula": build_formula("y", drawn.terms), "family": family}
    if draw.flag():
        data, options["weights"] = data.assign(w=rng.integers(1, 4, len(data))), "w"
    return with_errors(draw, Problem(data, options | ({"link": link} if link else {})))


OBSERVED = Convention(
    "information",
    "with the observed information; glm uses the expected, which differs for this link",
    "fit by IRLS, statsmodels' default. Its robust errors always use the observed "
    "information; both kinds are valid.",
    options={"information": "observed"},
    name="observed",
)
UNIT_DISPERSION = Convention(
    "information",
    "with the dispersion held at 1",
    'estimate it: in statsmodels, fit(scale="X2").',
    options={"dispersion": 1.0},
    name="unit-dispersion",
)

METHOD = Method(
    "glm",
    "regression",
    "Generalised linear models: Gamma, inverse Gaussian, quasi-Poisson and log-binomial regression",
    "stats::glm",
    (
        *(each for each in FIT_QUANTITIES if each.name != "fitted"),
        Quantity("statistic", Rule(Kind.OPTIMISED, one)),
        CONF_INT,
        *ratios("odds_ratio"),
        *ratios("rate_ratio"),
        Quantity("dispersion", OPTIMISED),
        Quantity("deviance", OPTIMISED),
        Quantity("df_residual", EXACT, bookkeeping=True),
        Quantity("fitted", Rule(Kind.OPTIMISED, small_cell), row_level=True),
    ),
    restarts=True,
    conventions=(
        PSEUDO_INVERSE,
        *_with_either_test(
            Convention(
                "information",
                "with z tests, and a dispersion that takes each row's proportion for a single "
                'trial, as statsmodels\' scale="X2" does. That is too small, and so are the errors',
                "refit with fit(scale=float(result.pearson_chi2 / result.df_resid)).",
                options=_without_trials,
            )
        ),
        *ERRORS,
        VARIANCE_NOT_COUNTED,
        Convention(
            "parameterisation",
            "with the likelihood at the dispersion of the errors; logLik takes the deviance over n",
            "compare models within one program. For R's figure, take "
            "llf_scaled(result.deviance / result.nobs).",
            options=_own_dispersion,
            name="own-dispersion",
        ),
        OBSERVED,
        UNIT_DISPERSION,
        *_with_either_test(
            Convention(
                "information",
                "with the dispersion estimated from the deviance; glm uses Pearson's statistic",
                'pass scale="X2" to fit.',
                options={"dispersion": "deviance"},
            )
        ),
        Convention(
            "specification",
            "with the Gaussian family",
            "pass the family; GLM is Gaussian without one.",
            options=_left_gaussian,
        ),
        WEIGHTED_BERNOULLI,
        *WEIGHTS,
    ),
    reruns=110,
    refuse=refuse,
    options=Options,
    library="statsmodels",
    properties=(
        rescaling("p", "deviance", "dispersion", "fitted", per_unit=("coef", "se")),
        relabelled_levels("deviance", "dispersion", "fitted"),
    ),
    strategy=_problem,
)
