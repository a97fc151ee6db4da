"""The declaration of ``grm``."""

from collections.abc import Callable, Collection
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from ....methods.core.formula import model_frame
from .. import properties as kinds
from .. import scales
from ..declaration import Context, Convention, Kind, Method, Quantity, Rule, Values
from ..problem import Awkward, Draw, Problem, predictors
from .missing_answers import MISSING_ANSWERS, item_columns
from .simulation import drawn_answers, formula

_ON_THE_TRAIT = ("discrimination", "thresholds", "coef", "scores")
_NORMAL_OGIVE = (1.702, 1.7)


def _align_trait(python: Values, r: Values) -> tuple[Values, list[str]]:
    """Turning the trait round changes the sign of everything on its scale, and nothing else."""
    ours, theirs = python.get("discrimination"), r.get("discrimination")
    if not (isinstance(ours, pd.Series) and isinstance(theirs, pd.Series)):
        return python, []
    if not pd.api.types.is_numeric_dtype(ours) or not (np.sign(ours * theirs)).sum() < 0:
        return python, []
    turned = {name: -python[name] for name in _ON_THE_TRAIT if name in python}
    return {**python, **turned}, ["The direction of the trait was reversed."]


def _intercepts_as_thresholds(sign: int) -> Callable[[Context], Values]:
    def transform(context: Context) -> Values:
        intercepts = context.r["intercepts"]
        return {"thresholds": sign * intercepts.set_axis(context.r["thresholds"].columns, axis=1)}

    return transform


def _slopes_over(constant: float) -> Callable[[Context], Values]:
    names = ("discrimination", "se_discrimination")
    return lambda context: {name: context.r[name] / constant for name in names}


def _explained(context: Context) -> Any:
    """Return what the covariates add to each person's trait, by R's coefficients."""
    coef, rows = context.r["coef"], context.data.dropna(how="all", subset=item_columns(context))
    design = model_frame(context.options["formula"], rows, force_intercept=True).design
    return design.matrix[:, 1:] @ coef.fillna(0).to_numpy()


def _centred(context: Context) -> Values:
    r, origin = context.r, _explained(context).mean()
    thresholds = r["thresholds"] - origin
    intercepts = r["intercepts"].add(r["discrimination"] * origin, axis=0)
    return {"thresholds": thresholds, "intercepts": intercepts, "scores": r["scores"] - origin}


def _residual_scores(context: Context) -> Values:
    return {"scores": context.r["scores"] - _explained(context)}


def _marginal_thresholds(context: Context) -> Values | None:
    """Accept Python's thresholds if, with its slopes, they give the observed proportions."""
    slopes, thresholds = context.python["discrimination"], context.python["thresholds"]
    if context.options["formula"] or not isinstance(thresholds, pd.DataFrame):
        return None
    traits, weights = np.polynomial.hermite_e.hermegauss(81)
    for item, row in thresholds.iterrows():
        observed = context.data[item].value_counts(normalize=True).sort_index().cumsum()[:-1]
        below = expit(slopes[item] * (row.dropna().to_numpy()[:, None] - traits))
        implied = below @ weights / weights.sum()
        # Libraries that do this solve for the proportions on a grid, to about five decimals.
        if len(implied) != len(observed) or not np.allclose(implied, observed, 0, 3e-5):
            return None
    return {"thresholds": thresholds}


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw four to six items, of two to four categories, and perhaps covariates."""
    drawn = predictors(draw, awkward, rows=(200, 300), most=2)
    categories = [draw.integer(2, 4) for _ in range(draw.integer(4, 6))]
    trait = drawn.linear + drawn.rng.normal(size=len(drawn.data))
    answers = drawn_answers(drawn.rng, trait, categories, "", awkward)
    options: dict[str, Any] = {"items": list(answers)}
    explained = draw.flag()
    if explained or awkward:
        options["formula"] = formula(drawn)
    return Problem(drawn.data.join(answers), options)


METHOD = Method(
    "grm",
    "irt",
    "Graded response model by marginal maximum likelihood, with covariates on the trait",
    "mirt::mirt",
    (
        scales.N,
        Quantity(
            "discrimination",
            Rule(Kind.OPTIMISED, scales.quantity("se_discrimination"), conclusion="sign"),
        ),
        Quantity("se_discrimination", scales.OPTIMISED),
        Quantity("thresholds", Rule(Kind.OPTIMISED, scales.quantity("se_thresholds"))),
        Quantity("se_thresholds", scales.OPTIMISED),
        Quantity("intercepts", Rule(Kind.OPTIMISED, scales.one)),
        *(each for each in scales.FIT_QUANTITIES if each.name not in ("n", "fitted")),
        Quantity("scores", Rule(Kind.OPTIMISED, scales.spread), row_level=True),
        Quantity("se_scores", scales.OPTIMISED, row_level=True),
    ),
    align=_align_trait,
    reruns=60,
    properties=(kinds.row_order(), kinds.nested_likelihoods()),
    restarts=True,
    conventions=(
        Convention(
            "parameterisation",
            "as intercepts d = -a * b, which mirt prints, in place of thresholds b",
            "return -d / a as thresholds, or return d as intercepts",
            transform=_intercepts_as_thresholds(1),
        ),
        Convention(
            "parameterisation",
            "as cut points a * b in place of thresholds b",
            "divide each item's cut points by its discrimination",
            transform=_intercepts_as_thresholds(-1),
        ),
        Convention(
            "parameterisation",
            "as thresholds b in place of intercepts d = -a * b",
            "return them as thresholds, or multiply them by minus the discrimination",
            transform=lambda c: {
                "intercepts": c.r["thresholds"].set_axis(c.r["intercepts"].columns, axis=1)
            },
        ),
        *(
            Convention(
                "parameterisation",
                f"on the normal-ogive scale, with discriminations divided by {constant}",
                f"multiply the discriminations by {constant}",
                transform=_slopes_over(constant),
            )
            for constant in _NORMAL_OGIVE
        ),
        Convention(
            "parameterisation",
            "with the trait's zero at the sample's mean, as when covariates are centred",
            "add the mean of the linear predictor to thresholds and scores",
            transform=_centred,
        ),
        Convention(
            "parameterisation",
            "with scores that leave out what the covariates explain",
            "add each person's linear predictor to their score",
            transform=_residual_scores,
        ),
        Convention(
            "python-stopped-early",
            "for the thresholds when they are solved from each item's proportions of answers, as "
            "in girth, which stops short of the joint maximum and moves the discriminations too",
            "maximise the likelihood over thresholds and discriminations together",
            transform=_marginal_thresholds,
        ),
        *MISSING_ANSWERS,
    ),
    strategy=_problem,
)
