"""The declaration of ``anova``."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from ....methods.core.errors import InputError
from ....methods.core.formula import (
    ModelFrame,
    build_formula,
    formula_columns,
    model_frame,
    subset_rows,
)
from ....methods.core.options import OWN_FUNCTIONS, Spellings
from ....methods.core.rtypes.columns import quote_name
from ..declaration import Context, Convention, Kind, Method, Quantity, Rule, Values
from ..inputs import Column, Formula, NumericColumn, Subset, frame_of
from ..problem import Awkward, Draw, Problem, predictors
from ..properties import common_rescaling, row_order
from ..scales import CLOSED_FORM, CLOSED_FORM_P, EXACT, N, one
from .conditioning import ILL_CONDITIONED
from .design import factors_of, require_estimable, require_numeric_response

WhiteAdjust = Annotated[
    Literal["hc0", "hc1", "hc2", "hc3"], Spellings({True: "hc3", False: None}, abbreviated=False)
]


@dataclass(frozen=True)
class Options:
    formula: Formula
    type: Literal[1, 2, 3] = 1
    contrasts: Literal["treatment", "sum"] = "treatment"
    keep_order: bool = False
    weights: NumericColumn | None = None
    subset: Subset | None = None
    white_adjust: WhiteAdjust | None = None
    reduced: Sequence[str] | None = None
    hypothesis: Sequence[Mapping[str, float]] | None = None
    rhs: Sequence[float] | None = None
    var_equal: bool = True
    subject: Column | None = None


_FORMS = {
    "subject": (),
    "var_equal": (),
    "reduced": ("weights",),
    "hypothesis": ("rhs", "weights", "white_adjust", "contrasts"),
}
"""Each option that chooses another kind of test, and those that go with it."""


def _refuse(data: pd.DataFrame, options: Mapping[str, Any]) -> None:
    usual = METHOD.defaults
    given = {
        name for name in usual.keys() - {"subset"} if options.get(name) not in (None, usual[name])
    }
    form = next((name for name in _FORMS if name in given), None)
    if form and (others := sorted(given - {form, *_FORMS[form]})):
        raise InputError(f"{others[0]} cannot be used with {form}. Leave one out.", option=form)
    if "rhs" in given and len(options["rhs"]) != len(options.get("hypothesis") or ()):
        raise InputError("rhs needs one number for each row of hypothesis.", option="rhs")
    if "white_adjust" in given and not given & {"type", "hypothesis"}:
        raise InputError("white_adjust needs type 2 or 3.", option="white_adjust")
    formula, subject = options["formula"], options.get("subject")
    rows = subset_rows(data, options["subset"]) if options.get("subset") else np.arange(len(data))
    known = data[subject].iloc[rows].notna().to_numpy() if subject else slice(None)
    frame = model_frame(formula, data, subset=rows[known])
    require_numeric_response(frame, "anova")
    if len(frame.variables) < 2 and form != "hypothesis":
        raise InputError(f"{formula} has no term to test.", option="formula")
    for smaller in options.get("reduced") or ():
        formula_columns(smaller, data)
    if options.get("type") == 3 or given & {"white_adjust", "hypothesis"}:
        require_estimable(frame, "this test")
    if form == "var_equal":
        _require_variances(frame)
    if subject:
        _require_balance(frame, data[subject].iloc[frame.rows])


def _require_variances(frame: ModelFrame) -> None:
    response, *groups = frame.variables.values()
    if len(groups) != 1:
        raise InputError("Welch's test takes one factor, as in y ~ group.", option="formula")
    distinct = response.groupby(groups[0].to_numpy(), observed=True).nunique()
    if distinct.min() < 2:
        raise InputError(
            f"Welch's test needs a variance in every group, but {distinct.idxmin()!r} has only "
            "one value. Drop or merge that group."
        )


def _require_balance(frame: ModelFrame, subjects: pd.Series) -> None:
    factors = factors_of(frame)
    if numeric := [name for name in list(frame.variables)[1:] if name not in factors]:
        raise InputError(
            f"repeated measures need factors. Write factor({numeric[0]}).", option="formula"
        )
    cells = pd.DataFrame({name: x.array for name, x in factors.items()})
    by_subject = cells.groupby(subjects.to_numpy(), observed=True)
    within = cells.loc[:, (by_subject.nunique() > 1).any()]
    repeats = within.assign(**{"": subjects.array}).duplicated()
    complete = (by_subject.size() == within.nunique().prod()).all()
    if within.empty or not complete or repeats.any() or by_subject.ngroups < 2:
        raise InputError(
            "repeated measures need several subjects, each with one row in every cell of the "
            "factors that vary within them. Average any replicates; with missing cells, use lmer. "
            f"Other error strata, such as incomplete blocks, are not supported. {OWN_FUNCTIONS}",
            option="subject",
        )


def _mean_square_error(value: Any, r: Values) -> Any:
    """A sum of squares counts against the error's, as F does against 1."""
    return float(np.min(np.asarray(r.get("residual_sum_sq", 0.0) / r.get("df_residual", 1.0))))


def _of_one_model(context: Context) -> bool:
    options = context.options
    return options["var_equal"] and not any(options.get(x) for x in _FORMS if x != "var_equal")


def _factors_first(context: Context) -> Mapping[str, Any] | None:
    """patsy groups terms by their numeric variables, and those that have none go first."""
    if context.options["type"] != 1 or not _of_one_model(context):
        return None
    frame = frame_of(context.data, context.options)
    design, factors = frame.design, {*factors_of(frame), *map(quote_name, factors_of(frame))}
    groups: dict[frozenset[str], list[str]] = {frozenset(): []}
    for term, variables in zip(design.terms, design.term_variables, strict=True):
        groups.setdefault(frozenset(variables) - factors, []).append(term)
    terms = [term for group in groups.values() for term in group]
    if terms == design.terms or design.offset is not None:
        return None
    right = " + ".join(terms if design.intercept else ["0", *terms])
    return {"formula": f"{frame.response_label} ~ {right}", "keep_order": True}


def _of_type(kind: int) -> Any:
    return lambda context: {"type": kind} if _of_one_model(context) else None


def _contrasts(kind: str) -> Any:
    return lambda context: {"contrasts": kind} if context.options["type"] == 3 else None


def _unweighted(context: Context) -> Mapping[str, Any] | None:
    applies = context.options["weights"] and context.options["type"] == 1
    return {"unweighted_terms": True} if applies and _of_one_model(context) else None


def _own_residual_df(context: Context) -> Values | None:
    r = context.r
    if np.size(context.options["reduced"]) < 2:
        return None
    return {"p": fdtrc(r["df"], r["df_residual"].iloc[1:], r["statistic"])}


def _without_namesakes(context: Context) -> Values | None:
    subject = context.options["subject"]
    return subject and {
        name: value[[subject not in term for term in value.index]]
        for name, value in context.r.items()
        if np.ndim(value)
    }


def _aliased_counted(context: Context) -> Values | None:
    """Take Python's rows for the terms in whose degrees of freedom it has counted aliased columns.

    Nothing can reproduce their sums of squares, since rounding error sets such a column's effect.
    """
    if context.options["type"] != 1 or not _of_one_model(context):
        return None
    design, python, r = frame_of(context.data, context.options).design, context.python, context.r
    places = np.unique(design.assign[design.aliased])
    terms = [design.terms[at - 1] for at in places]
    if not terms or list(python["df"][terms]) != list(np.bincount(design.assign)[places]):
        return None
    if not np.isclose(python["residual_sum_sq"], r["residual_sum_sq"], rtol=1e-9, atol=0):
        return None
    return {
        name: pd.concat([r[name].drop(terms, errors="ignore"), python[name][terms]])
        for name in python.keys() & r.keys()
        if np.ndim(r[name])
    }


_CONVENTIONS = (
    Convention(
        "parameterisation",
        "but for the terms with aliased columns, as from confounding or an empty cell. R drops "
        "those columns. Python counts them as degrees of freedom, so its tests of these terms "
        "are not valid",
        "drop those terms, or pass nested fits to anova_lm.",
        transform=_aliased_counted,
    ),
    Convention(
        "parameterisation",
        "with the terms in patsy's order, where factors and their interactions enter before "
        "numeric terms",
        "use typ=2, which does not depend on the order, or write the factors first on both sides.",
        options=_factors_first,
    ),
    Convention(
        "default-option",
        "with equal variances assumed",
        "ask for Welch's test: equal_var=False in f_oneway.",
        options={"var_equal": True},
    ),
    *(
        Convention(
            "default-option",
            f"with sums of squares of type {kind}",
            "ask for the same type on both sides: typ in anova_lm, ss_type in pingouin.",
            options=_of_type(kind),
        )
        for kind in (1, 2, 3)
    ),
    *(
        Convention("coding", f"with {kind} contrasts", fix, options=_contrasts(kind))
        for kind, fix in (
            ("treatment", "write each factor as C(a, Sum)."),
            ("sum", 'set contrasts = "sum" for R, as the usual type 3 table needs.'),
        )
    ),
    Convention(
        "default-option",
        "with the weights left out of the terms' sums of squares, but not of the residual's. "
        "That is no valid test",
        "use typ=2, or pass nested fits to anova_lm.",
        options=_unweighted,
    ),
    Convention(
        "divisor",
        "with each model's own residual degrees of freedom in its p-value, though the error "
        "variance is the largest model's",
        "compare two models at a time, on both sides.",
        transform=_own_residual_df,
    ),
    Convention(
        "specification",
        "without the terms whose names hold the name of the subjects' column, which AnovaRM omits",
        "rename the column of subjects, so that no factor's name contains it.",
        transform=_without_namesakes,
    ),
    ILL_CONDITIONED,
)


def _problem(draw: Draw, awkward: Collection[Awkward]) -> Problem:
    """Draw a one-way layout, a model with covariates, nested models or repeated measures."""
    form = draw.choice(["one-way", "terms", "terms", "nested", "repeated"])
    drawn = predictors(draw, awkward, rows=(40, 120))
    rng, n = drawn.rng, len(drawn.data)
    if form == "repeated":
        cells = {"id": range(draw.integer(5, 12)), "a": list("pqr"), "b": list("uv")}
        within = draw.choice([["a"], ["a", "b"]])
        names = ["id", *within]
        data = pd.MultiIndex.from_product([cells[x] for x in names], names=names).to_frame(False)
        data["y"] = (np.sin(data["id"]) + rng.normal(size=len(data))).round(4)
        return Problem(data, {"formula": f"y ~ {' * '.join(within)}", "subject": "id"})
    data = drawn.data.assign(
        a=rng.permutation(np.resize(list("ppqqqrr"), n)),
        y=(drawn.linear + rng.normal(size=n)).round(4),
    )
    if form == "one-way":
        return Problem(data, {"formula": "y ~ a", **draw.some(var_equal=[False])})
    if form == "nested":
        smaller = [build_formula("y", drawn.terms)]
        return Problem(data, {"formula": f"{smaller[0]} + a", "reduced": smaller})
    data["b"] = np.where(data.groupby("a").cumcount() % 3, "u", "v")
    formula = build_formula("y", drawn.terms) + draw.choice([" + a", " + a * b"])
    formula = draw.choice([formula, "y ~ a * b"])
    return Problem(data, {"formula": formula, **draw.some(type=[2, 3], contrasts=["sum"])})


_SQUARES = Rule(Kind.CLOSED_FORM, _mean_square_error)
_PROPORTION = Rule(Kind.CLOSED_FORM, lambda value, r: 1e-3)

METHOD = Method(
    "anova",
    "regression",
    "Analysis of variance or covariance: types 1 to 3, Welch, repeated measures, nested F tests",
    "stats::anova",
    (
        N,
        Quantity("df", EXACT, bookkeeping=True),
        Quantity("sum_sq", _SQUARES),
        Quantity("mean_sq", _SQUARES),
        Quantity("statistic", Rule(Kind.CLOSED_FORM, one)),
        Quantity("p", CLOSED_FORM_P),
        Quantity("df_residual", CLOSED_FORM, bookkeeping=True),
        Quantity("residual_sum_sq", CLOSED_FORM),
        Quantity("partial_eta_squared", _PROPORTION),
        Quantity("generalised_eta_squared", _PROPORTION),
        Quantity("epsilon", CLOSED_FORM),
        Quantity("p_corrected", CLOSED_FORM_P),
    ),
    conventions=_CONVENTIONS,
    refuse=_refuse,
    options=Options,
    library="statsmodels",
    properties=(row_order(), common_rescaling("statistic", "p")),
    strategy=_problem,
)
