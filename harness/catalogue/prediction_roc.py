"""The prediction family's ROC analysis, cross-validation and whole workflow."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ...methods.prediction.scores import read_scores
from ..properties.kinds import rescaling, row_order
from .declaration import Context, Convention, Kind, Method, Quantity, Rule, Values
from .prediction_models import HOSMER_P, ODDS_RATIOS, terms_in_any_order
from .prediction_tests import DEVIATE, OTHER_ORDER, P
from .scales import (
    CLOSED_FORM,
    CLOSED_FORM_P,
    ESTIMATE,
    EXACT,
    OPTIMISED,
    OPTIMISED_P,
    N,
    one,
)

_SHARE = Rule(Kind.CLOSED_FORM, one)
"""Areas and rates are ratios of counts, even where the scores behind them were optimised."""
_RATES = tuple(
    Quantity(name, _SHARE) for name in ("sensitivity", "specificity", "ppv", "npv", "accuracy")
)
_AREA = (Quantity("auc", _SHARE, intervals=("auc_ci",)), Quantity("auc_ci", _SHARE))
_PROBABILITY = Rule(Kind.OPTIMISED, one)
_SCORE = Rule(Kind.OPTIMISED, one)


def _among_thresholds(value: Any, r: Values) -> Any:
    """A midpoint near zero is the mean of two scores about as far off as the next midpoint."""
    curve, at = np.sort(r["curve"]["threshold"].to_numpy(dtype=float)), np.asarray(value, float)
    below = curve[np.maximum(np.searchsorted(curve, at, "left") - 1, 0)]
    above = curve[np.minimum(np.searchsorted(curve, at, "right"), len(curve) - 1)]
    with np.errstate(invalid="ignore"):
        return np.fmin(at - below, above - at)


def _observed_threshold(context: Context) -> Values | None:
    options, threshold = context.options, context.r["threshold"]
    (scores,) = read_scores(options["formula"], context.data, options["levels"], 1).values.values()
    sign = 1 if context.r["direction"] == "<" else -1
    called = sign * scores[sign * scores > sign * threshold]
    return {"threshold": sign * called.min()} if called.size else None


def _exchanged_rates(context: Context) -> Values:
    r = context.r
    pairs = (("sensitivity", "specificity"), ("ppv", "npv"))
    return {a: r[b] for pair in pairs for a, b in (pair, pair[::-1])}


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


_HIGHER_IS_POSITIVE = Convention(
    "default-option",
    'with direction = "<"; by default pROC takes the direction from the medians',
    'negate a score that is lower in cases, or set direction to "<" in the case.',
    options={"direction": "<"},
)
_EXCHANGED_RATES = Convention(
    "reference-level",
    "with cases and controls exchanged in the rates",
    "count the second class as the cases.",
    transform=_exchanged_rates,
)

METHODS = (
    Method(
        "roc",
        "prediction",
        "The ROC curve of a score, with its area, DeLong's interval and the best threshold",
        "pROC::roc",
        (
            N,
            Quantity("n_cases", EXACT, bookkeeping=True),
            Quantity("direction", EXACT, bookkeeping=True),
            *_AREA,
            Quantity("auc_se", CLOSED_FORM),
            # Its thresholds give away every score.
            Quantity(
                "curve",
                _SHARE,
                {"threshold": Rule(Kind.CLOSED_FORM, _among_thresholds)},
                row_level=True,
                separable=True,
            ),
            Quantity("threshold", Rule(Kind.CLOSED_FORM, _among_thresholds)),
            *_RATES,
        ),
        conventions=(
            _HIGHER_IS_POSITIVE,
            Convention(
                "parameterisation",
                "with the threshold at the nearest score that is called a case, not at a midpoint",
                "report the mean of that score and the next one; both classify these rows alike.",
                transform=_observed_threshold,
            ),
            _EXCHANGED_RATES,
        ),
        properties=(row_order(but=("curve",)), rescaling("auc", "auc_ci", "sensitivity")),
    ),
    Method(
        "roc_test",
        "prediction",
        "DeLong's test of two ROC areas on the same subjects",
        "pROC::roc.test",
        (
            N,
            DEVIATE,
            P,
            Quantity("auc", _SHARE),
            Quantity(
                "estimate", Rule(Kind.CLOSED_FORM, one, conclusion="sign"), intervals=("conf_int",)
            ),
            Quantity("conf_int", Rule(Kind.CLOSED_FORM, one, conclusion="sign")),
        ),
        conventions=(_HIGHER_IS_POSITIVE, OTHER_ORDER),
        properties=(row_order(), rescaling("statistic", "p", "auc")),
    ),
    Method(
        "loocv",
        "prediction",
        "Leave-one-out cross-validation of a binary model",
        "stats::glm.fit",
        (
            N,
            Quantity("predictions", _PROBABILITY, row_level=True),
            Quantity("auc", _SHARE),
            Quantity("apparent_auc", _SHARE),
            Quantity("brier", OPTIMISED),
            Quantity("confusion", EXACT),
            *_RATES,
        ),
        conventions=(
            Convention(
                "rows-used",
                "when each row is predicted by the fit to all rows, itself included",
                "refit the model without the row that is being predicted.",
                options={"held": False},
            ),
            Convention(
                "penalty",
                "with scikit-learn's ridge penalty (C = 1) in every fold",
                "turn the penalty off: LogisticRegression(C=np.inf).",
                options={"ridge": 1.0},
            ),
            Convention(
                "parameterisation",
                "with the observed class in the confusion matrix's rows",
                "transpose it: rows are predicted classes, and scikit-learn's are observed ones.",
                transform=lambda case: {"confusion": case.r["confusion"].T},
            ),
            _EXCHANGED_RATES,
        ),
        properties=(row_order(), rescaling("predictions", "auc", "brier", "confusion")),
    ),
    Method(
        "select_by_roc",
        "prediction",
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
            *_AREA,
            Quantity("threshold", _SCORE),
            *_RATES,
            Quantity("loocv_auc", _SHARE),
            Quantity("full_loocv_auc", _SHARE),
            Quantity("nested_auc", _SHARE),
            Quantity("performance", _SHARE, separable=True),
            Quantity("comparison", CLOSED_FORM_P, separable=True),
            Quantity("selection_frequency", _SHARE),
            Quantity("hosmer_lemeshow", _SCORE, {"df": EXACT, "p": HOSMER_P}, separable=True),
            Quantity("vif", OPTIMISED),
            Quantity("subsets_considered", EXACT, bookkeeping=True),
            Quantity("max_size", EXACT, bookkeeping=True),
            Quantity("best_subsets", _SHARE, {"terms": Rule(Kind.EXACT, conclusion="best")}),
            Quantity("subset_auc", _SHARE),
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
    ),
)
