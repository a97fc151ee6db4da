"""The declaration of ``roc``."""

from collections.abc import Collection
from typing import Any

import numpy as np

from ....methods.roc.scores import read_scores
from ..declaration import Context, Convention, Kind, Method, Quantity, Rule, Values
from ..problem import Awkward, Draw, Problem
from ..properties import rescaling, row_order
from ..scales import CLOSED_FORM, EXACT, N
from .shared import AREA, EXCHANGED_RATES, HIGHER_IS_POSITIVE, PROPORTION, RATES, scores


def _among_thresholds(value: Any, r: Values) -> Any:
    """A midpoint near zero is the mean of two scores about as far off as the next midpoint."""
    curve, at = np.sort(r["curve"]["threshold"].to_numpy(dtype=float)), np.asarray(value, float)
    below = curve[np.maximum(np.searchsorted(curve, at, "left") - 1, 0)]
    above = curve[np.minimum(np.searchsorted(curve, at, "right"), len(curve) - 1)]
    with np.errstate(invalid="ignore"):
        return np.fmin(at - below, above - at)


def _observed_threshold(context: Context) -> Values | None:
    options, threshold = context.options, context.r["threshold"]
    read = read_scores(options["formula"], context.data, options["levels"], 1, options["subset"])
    (scores,) = read.values.values()
    sign = 1 if context.r["direction"] == "<" else -1
    called = sign * scores[sign * scores > sign * threshold]
    return {"threshold": sign * called.min()} if called.size else None


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw a score that is higher, or lower, in cases."""
    problem = scores(draw, awkward, "g ~ b")
    options = draw.some(best_method=["closest.topleft"], percent=[True])
    if draw.integer(0, 2) == 2:
        bounds = np.array(draw.choice([[1, 0.8], [0.5, 0.9], [0, 1]]))
        options["partial_auc"] = (bounds * (100 if "percent" in options else 1)).tolist()
        options |= draw.some(partial_auc_focus=["sensitivity"])
    return Problem(problem.data, problem.options | options)


METHOD = Method(
    "roc",
    "roc",
    "The ROC curve of a score, with its area, DeLong's interval and the best threshold",
    "pROC::roc",
    (
        N,
        Quantity("n_cases", EXACT, bookkeeping=True),
        Quantity("direction", EXACT, bookkeeping=True),
        *AREA,
        Quantity("auc_se", CLOSED_FORM),
        # Its thresholds give away every score.
        Quantity(
            "curve",
            PROPORTION,
            {"threshold": Rule(Kind.CLOSED_FORM, _among_thresholds)},
            row_level=True,
            separable=True,
        ),
        Quantity("threshold", Rule(Kind.CLOSED_FORM, _among_thresholds)),
        *RATES,
    ),
    conventions=(
        HIGHER_IS_POSITIVE,
        Convention(
            "parameterisation",
            "with the threshold at the nearest score that is called a case, not at a midpoint",
            "report the mean of that score and the next one; both classify these rows alike.",
            transform=_observed_threshold,
        ),
        EXCHANGED_RATES,
    ),
    properties=(row_order(but=("curve",)), rescaling("auc", "auc_ci", "sensitivity")),
    strategy=_problem,
)
