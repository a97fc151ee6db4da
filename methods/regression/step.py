"""Stepwise selection of a generalised linear model's terms."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from ..core import limits
from ..core.errors import InputError
from ..core.formula import build_formula
from ..core.method import method
from ..core.model_options import ANY_MODEL
from ..core.options import OWN_FUNCTIONS, lacks
from ..core.outcome import read_cases
from .fit import GlmFit, fit_fields
from .glm_estimate import ConcaveLink, Family, Glm, on_complete_rows, read_glm
from .stepwise import StepDirection, check_penalty, walk


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class StepFit(GlmFit):
    """The final model, and the path that led to it. Its tests take no account of the selection.

    Attributes:
        formula, selected: The final model's formula and terms.
        path: For each model visited: ``step``, ``df``, ``deviance``, and ``aic`` with the penalty
            k. A Gaussian model has ``glm``'s AIC, which differs by a constant from ``lm``'s.
    """

    formula: str
    selected: tuple[str, ...]
    path: pd.DataFrame

    def heading(self) -> str:
        return f"step: {self.formula}"

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"Path": self.path} | super().tables()


@method
@lacks(
    **ANY_MODEL,
    family=f"For negative binomial models, count_search ranks all subsets. {OWN_FUNCTIONS}",
    scope="The formula is the largest model, keep the smallest, and initial the first.",
)
def step(
    formula: str,
    data: pd.DataFrame,
    *,
    family: Family = "gaussian",
    direction: StepDirection = "both",
    k: float = 2.0,
    keep: Sequence[str] = (),
    initial: Sequence[str] | None = None,
    link: ConcaveLink | None = None,
    weights: str | None = None,
    subset: str | None = None,
) -> StepFit:
    """Select among the formula's terms by AIC, as ``step`` does.

    Every model has an intercept, and uses the rows that the whole formula can. An interaction is in
    a model only with its main effects.

    Args:
        formula: The largest model.
        family: As in R's ``glm``.
        direction: Whether terms may be dropped, added, or both.
        k: The penalty for a parameter: 2 selects by AIC, and log(n) by BIC.
        keep: The terms that are in every model.
        initial: The terms to start from. By default all or, going forward, none.
        link: For the binomial family; by default the logit.

    Example:
        >>> import rparity
        >>> acids = rparity.load_data("builtin:periodontitis")
        >>> fit = rparity.methods.step(
        ...     "periodontitis ~ .", acids, family="binomial", direction="forward"
        ... )
        >>> fit.formula
        'periodontitis ~ dha + arachidonic + linoleic'
    """
    check_penalty(k)
    model = read_glm(formula, data, family, link, weights, subset)
    _check_comparable(model)
    notes, used = model.notes, None if subset is None else model.frame.rows
    # Under a subset the data stay whole, since each model's variables are evaluated on all rows.
    if subset is None and model.frame.dropped:
        data = on_complete_rows(model, data)
        model = read_glm(formula, data, family, link, weights)
    design = model.frame.design
    scope, kept = range(len(design.terms)), design.terms_with_margins(keep, "keep")
    if initial is None:
        first = kept if direction == "forward" else list(scope)
    else:
        first = sorted({*kept, *design.terms_with_margins(initial, "initial")})
    limits.check_limit(
        len(model.y) * (len(model.columns(first)) * len(first)) ** 2 * (direction != "forward"),
        limits.STEP_WORK,
        f"dropping terms from a model of {len(first):,} could take {{}} steps",
        'Set direction to "forward", or start from fewer terms with initial.',
    )
    path = walk(model, first, scope, direction, k, kept)
    chosen = formula_of(model, path[-1].terms)
    rows = [(each.change or "start", each.df, each.deviance, each.criterion) for each in path]
    final = read_glm(chosen, data, family, link, weights, used)
    notes += ("The standard errors and p-values take no account of the selection.",)
    return StepFit(
        **fit_fields(final.fit(), notes),
        formula=chosen,
        selected=tuple(final.frame.design.terms),
        path=pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1), ["step", "df", "deviance", "aic"]),
    )


def formula_of(model: Glm, terms: Sequence[int]) -> str:
    """Return the formula of some of a model's terms, with its response and offsets."""
    design = model.frame.design
    labels = [design.terms[term] for term in terms]
    return build_formula(str(model.frame.response_label), [*labels, *design.offset_terms])


def check_intercept(model: Glm) -> None:
    """Refuse a formula without an intercept, whose factors would be coded anew at each step."""
    if not model.frame.design.intercept:
        raise InputError("selection keeps an intercept in every model. Remove the - 1 or the 0 +.")


def _check_comparable(model: Glm) -> None:
    check_intercept(model)
    if model.family == "binomial" and model.trials is None and not model.saturated:
        read_cases(model.frame)
    if model.fractional:
        raise InputError(
            "some successes or trials are not whole numbers, so the binomial model has no AIC to "
            "select by. Use whole-number weights."
        )
    if model.family == "gaussian" and not model.weights.all():
        raise InputError("a weight of 0 makes a normal model's AIC infinite. Drop those rows.")
