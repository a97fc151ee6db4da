"""Choose predictors for a composite score and validate it (after Tramini and others, 2014)."""

import numpy as np
import pandas as pd

from ..core import limits
from ..core.errors import InputError
from ..core.method import method
from ..core.na import NA
from ..htests.inference import check_proportion
from ..regression.fit import GlmFit, fit_fields
from ..regression.glm_estimate import Glm, on_complete_rows, read_classifier
from ..regression.hosmer_lemeshow import calibrate
from ..regression.step import check_intercept, formula_of
from ..regression.stepwise import check_penalty
from ..regression.vif import inflation_factors
from ..roc.curve import auc_interval
from ..roc.held_out import check_work, held_out
from ..roc.loocv import diagnose_folds
from .selection.nested import Procedure, passing, validate_nested
from .selection.performance import Classifier, compare_classifiers, performance_table
from .selection.result import RocSelection
from .selection.screening import Screen, read_candidates, univariate_table
from .selection.subsets import Ranking, plan_size, rank_subsets

_SIGNIFICANT = 0.05


@method
def select_by_roc(
    formula: str,
    data: pd.DataFrame,
    *,
    screen: float = 0.2,
    nested: bool = True,
    normality: float = 0.05,
    var_equal: bool = False,
    k: float = 2.0,
    max_size: int | None = None,
    top: int = 10,
    jobs: int | None = None,
) -> RocSelection:
    """Screen the formula's terms, select forward by AIC, and cross-validate the resulting score.

    The screen compares a candidate between the classes by a t test if both pass Shapiro-Wilk, and
    else by Mann-Whitney. Categories, and numbers with two values, get a chi-square test.

    Args:
        formula: ``class ~ candidates``, with one variable in each term.
        screen: Candidates with a p below this enter the selection. 1 passes all.
        nested: Repeat the screen and the selection without each row, which alone is not optimistic.
        normality: The level of the Shapiro-Wilk tests.
        var_equal: Use Student's test, and not Welch's.
        k: The penalty for a parameter: 2 selects by AIC, and log(n) by BIC.
        max_size: The largest subsets to rank by leave-one-out area; 0 ranks none. By default all,
            or as many as take about a minute.
        top: The rows of ``best_subsets``.

    Example:
        >>> import rparity
        >>> acids = rparity.load_data("builtin:periodontitis")
        >>> study = rparity.methods.select_by_roc("periodontitis ~ .", acids, max_size=2)
        >>> study.selected
        ('dha', 'arachidonic', 'linoleic')
        >>> round(study.auc, 2), round(study.nested_auc, 2)
        (0.83, 0.71)
    """
    _check_options(screen, normality, k, top)
    original = model = read_classifier(formula, data)
    _check_model(model, nested)
    largest, data = plan_size(model, max_size), on_complete_rows(model, data)
    if model.frame.dropped:
        model = read_classifier(formula, data)
    labels, cases = model.frame.design.terms, model.y > 0

    procedure = Procedure(model, read_candidates(model), Screen(normality, var_equal), screen, k)
    selection = procedure.select()
    chosen = formula_of(model, selection.selected)
    fit = GlmFit(**fit_fields(read_classifier(chosen, data).fit()))
    curve = selection.curve()
    best = curve.best()[0]

    significant = passing(selection.comparisons, _SIGNIFICANT)
    rivals = {"selected": selection.selected, "significant": significant, "full": None}
    predictions = {name: held_out(model, terms, jobs) for name, terms in rivals.items()}
    classifiers = {name: Classifier.of(cases, eta) for name, eta in predictions.items()}
    if folds := validate_nested(procedure, jobs) if nested else None:
        predictions["nested"] = folds.eta
        classifiers["nested"] = Classifier.of(cases, folds.eta, folds.called)
    performance = performance_table(classifiers)

    full = model.fit()
    calibration, (vif, collinear) = calibrate(full), inflation_factors(full)
    ranking = rank_subsets(model, largest, jobs)
    diagnoses = [
        *fit.diagnoses,
        *(f"Full model: {text}" for text in dict.fromkeys(calibration.diagnoses + collinear)),
        *(
            text
            for name, eta in predictions.items()
            for text in diagnose_folds(original, eta, f"the {name} model")
        ),
    ]
    if not selection.selected:
        diagnoses.append("No candidate was selected, so the score is the same for everyone.")
    validated = {f"{name}, leave-one-out": each.curve for name, each in classifiers.items() if each}
    validated.pop("significant, leave-one-out", None)
    return RocSelection(
        n=len(cases),
        univariate=univariate_table(labels, procedure.candidates, selection.comparisons, cases),
        screened=tuple(labels[term] for term in selection.screened),
        selected=tuple(labels[term] for term in selection.selected),
        formula=chosen,
        fit=fit,
        coef=fit.coef,
        se=fit.se,
        p=fit.p,
        odds_ratio=fit.odds_ratio,
        odds_ratio_ci=fit.odds_ratio_ci,
        score=fit.predict(type="link"),
        auc=curve.auc,
        auc_ci=auc_interval(curve, 0.95)[1],
        threshold=NA if selection.estimate.fit.separated else float(curve.thresholds[best]),
        **curve.confusion(best).rates(),
        loocv_auc=float(performance.at["selected", "auc"]),
        full_loocv_auc=float(performance.at["full", "auc"]),
        nested_auc=float(performance.at["nested", "auc"]) if folds else None,
        performance=performance,
        comparison=compare_classifiers(classifiers["selected"], classifiers["full"]),
        selection_frequency=pd.Series(folds.frequency, labels) if folds else None,
        hosmer_lemeshow=pd.Series(
            np.array([calibration.statistic, calibration.df, calibration.p], dtype=float),
            ["statistic", "df", "p"],
        ),
        vif=vif if len(labels) > 1 else None,
        subsets_considered=len(ranking.areas),
        max_size=largest,
        best_subsets=None if np.isnan(ranking.areas).all() else ranking.best(top),
        ranking=ranking,
        curves={"selected, apparent": curve, **validated},
        notes=(*original.notes, *_ranking_notes(ranking, max_size)),
        diagnoses=tuple(diagnoses),
    )


def _check_options(screen: float, normality: float, k: float, top: int) -> None:
    if screen != 1:
        check_proportion("screen", screen)
    check_proportion("normality", normality)
    check_penalty(k)
    if top < 1:
        raise InputError(f"option 'top' is {top}, but must be at least 1.")


def _check_model(model: Glm, nested: bool) -> None:
    check_intercept(model)
    n, count = len(model.y), len(model.frame.design.terms)
    if not count:
        raise InputError('the formula names no candidates. List them, or write "y ~ .".')
    if (fewer := int(min(model.y.sum(), n - model.y.sum()))) < 3:
        raise InputError(
            f"the smaller class of {model.frame.response_name!r} has {fewer} complete row(s). "
            "Comparing the classes with one row left out needs at least 3."
        )
    check_work(model, "Use a sample of the rows, or fewer candidates.")
    if nested:
        what = f"selecting again without each of {n:,} rows would go through {{}} values"
        limits.check_limit(n * n * count, limits.NESTED_CELLS, what, "Set nested to false.")


def _ranking_notes(ranking: Ranking, asked: int | None) -> list[str]:
    notes = []
    if asked is None and ranking.max_size < len(ranking.labels):
        notes.append(
            f"Ranking all subsets would take long, so only those of up to {ranking.max_size} "
            "terms were ranked. Set max_size to change that."
        )
    if separated := int(np.isnan(ranking.areas).sum()):
        notes.append(f"{separated:,} subsets show separation, and are not ranked.")
    return notes
