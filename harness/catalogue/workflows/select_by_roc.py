"""The declaration of ``select_by_roc``."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..declaration import Convention, Kind, Method, Quantity, Rule, Values
from ..problem import Awkward, Draw, Problem, predictors
from ..properties import rescaling, row_order
from ..regression.shared import (
    HOSMER_P,
    ODDS_RATIOS,
    formula_of,
    terms_in_any_order,
    with_two_classes,
)
from ..roc.shared import AREA, PROPORTION, RATES
from ..scales import CLOSED_FORM, CLOSED_FORM_P, ESTIMATE, EXACT, OPTIMISED, OPTIMISED_P, N, one

_SCORE = Rule(Kind.OPTIMISED, one)


def _subsets_that_r_validated(python: Values, r: Values) -> tuple[Values, list[str]]:
    aligned, sentences = terms_in_any_order(python, r)
    ours, theirs = python.get("subset_auc"), r.get("subset_auc")
    if isinstance(ours, pd.Series) and theirs is not None and len(theirs) < r["subsets_considered"]:
        aligned = {**aligned, "subset_auc": ours[ours.index.isin(theirs.index)]}
        sentences.append(f"subset_auc was compared for the {len(theirs)} subsets that R validated.")
    return aligned, sentences


def _ranked_subsets(python: Values) -> Mapping[str, Any]:
    best = python.get("best_subsets")
    terms = best.get("terms") if isinstance(best, pd.DataFrame) else None
    return {
        "ranked": None if terms is None else list(map(str, terms)),
        "ranked_size": python.get("max_size"),
    }


def _beside_sd(group: str) -> Rule:
    return Rule(
        Kind.CLOSED_FORM, lambda value, r: np.asarray(r["univariate"][f"sd_{group}"], float)
    )


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw a few candidates and rows, since R repeats the whole selection for each row."""
    drawn = predictors(draw, awkward, rows=(36, 44), most=2)
    options = draw.some(screen=[0.5], var_equal=[False, True], top=[2])
    options |= {"formula": formula_of(drawn.terms), "nested": draw.choice([0, 0, 1]) > 0}
    return Problem(with_two_classes(draw, drawn, strength=2.0), options)


METHOD = Method(
    "select_by_roc",
    "workflows",
    "Screen, select and cross-validate a composite score, with an honest nested estimate",
    "stats::step",
    (
        N,
        Quantity(
            "univariate",
            CLOSED_FORM,
            {
                "mean_controls": _beside_sd("controls"),
                "mean_cases": _beside_sd("cases"),
                "normality_controls": CLOSED_FORM_P,
                "normality_cases": CLOSED_FORM_P,
                "relative_difference": Rule(Kind.CLOSED_FORM, one),
                "p": CLOSED_FORM_P,
            },
            separable=True,
        ),
        Quantity("screened", EXACT),
        Quantity("selected", Rule(Kind.EXACT, conclusion="best")),
        Quantity("coef", ESTIMATE),
        Quantity("se", OPTIMISED),
        Quantity("p", OPTIMISED_P),
        *ODDS_RATIOS,
        Quantity("score", _SCORE, row_level=True),
        *AREA,
        Quantity("threshold", _SCORE),
        *RATES,
        Quantity("loocv_auc", PROPORTION),
        Quantity("full_loocv_auc", PROPORTION),
        Quantity("nested_auc", PROPORTION),
        Quantity("performance", PROPORTION, separable=True),
        Quantity("comparison", CLOSED_FORM_P, separable=True),
        Quantity("selection_frequency", PROPORTION),
        Quantity("hosmer_lemeshow", _SCORE, {"df": EXACT, "p": HOSMER_P}, separable=True),
        Quantity("vif", OPTIMISED),
        Quantity("subsets_considered", EXACT, bookkeeping=True),
        Quantity("max_size", EXACT, bookkeeping=True),
        Quantity("best_subsets", PROPORTION, {"terms": Rule(Kind.EXACT, conclusion="best")}),
        Quantity("subset_auc", PROPORTION),
    ),
    align=_subsets_that_r_validated,
    r_inputs=_ranked_subsets,
    conventions=(
        Convention(
            "rows-used",
            "when the terms are selected once, on all rows, instead of in each fold",
            "repeat the screen and the selection without the row that is being predicted.",
            transform=lambda case: {"nested_auc": case.r["loocv_auc"]},
        ),
    ),
    reruns=12,
    properties=(row_order(), rescaling("selected", "auc", "loocv_auc", "nested_auc")),
    strategy=_problem,
)
