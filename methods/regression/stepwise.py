"""Add and drop one term at a time while the AIC falls."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Annotated, Literal

import numpy as np

from ..core.errors import InputError
from ..core.likelihood.links import LINKS
from ..core.likelihood.newton import EXACT, maximise
from ..core.likelihood.problem import BINARY, NO_COLUMNS, POISSON, Model, make_rows, make_workspace
from ..core.numerics.span import whiten
from ..core.options import Spellings
from .glm_estimate import Glm

StepDirection = Annotated[Literal["both", "backward", "forward"], Spellings()]

_TIE = 1e-6
"""Moves whose criteria are this close are equally good, and the first of them is made."""
_STILL_MOVING = 1e-5
"""A last Newton step that is longer than this may be on its way to a limit."""

Measure = tuple[int, float, float]
"""A fit's number of parameters, deviance and log-likelihood."""


@dataclass(frozen=True, eq=False)
class Visit:
    """A model on the path. Terms are counted from 0, in the order of its formula."""

    change: str
    terms: tuple[int, ...]
    df: int
    deviance: float
    criterion: float


def walk(
    model: Glm,
    initial: Sequence[int],
    scope: Sequence[int],
    direction: StepDirection,
    k: float,
    keep: Collection[int] = (),
) -> list[Visit]:
    """Return the path. An interaction is in a model only with its main effects, as in R."""
    labels = model.frame.design.terms
    variables = [frozenset(each) for each in model.frame.design.term_variables]
    is_binary = model.family == "binomial" and not (model.saturated or model.fractional)
    measure = _quick_measure(model) if is_binary else partial(_measure, model)

    def visit(change: str, terms: Sequence[int]) -> Visit:
        df, deviance, loglik = measure(terms)
        ordered = tuple(sorted(terms, key=lambda term: len(variables[term])))
        return Visit(change, ordered, df, deviance, k * df - 2 * loglik)

    path = [visit("", initial)]
    while True:
        now = path[-1]
        outside = [term for term in scope if term not in now.terms and direction != "backward"]
        inside = [term for term in now.terms if term not in keep and direction != "forward"]
        drops = [
            visit(f"- {labels[term]}", [each for each in now.terms if each != term])
            for term in inside
            if not any(variables[term] < variables[other] for other in now.terms)
        ]
        # R first removes a term that adds nothing, the last of them, since it can mask others.
        if idle := [each for each in drops if each.df == now.df]:
            path.append(idle[-1])
            continue
        adds = [
            visit(f"+ {labels[term]}", [*now.terms, term])
            for term in outside
            if not any(variables[other] < variables[term] for other in outside)
        ]
        moves = [now, *drops, *(each for each in adds if each.df > now.df)]
        lowest = min(each.criterion for each in moves)
        best = next(each for each in moves if each.criterion <= lowest + _TIE)
        if best is now:
            return path
        path.append(best)


def check_penalty(k: float) -> None:
    """Refuse a penalty that is not a positive number."""
    if not 0 < k < np.inf:
        raise InputError(f"option 'k' is {k:g}, but must be positive: 2 for AIC, log(n) for BIC.")


def _measure(model: Glm, terms: Sequence[int]) -> Measure:
    estimate = model.fit(terms)
    if model.family == "gaussian" and estimate.deviance <= 1e-26 * (model.weights @ model.y**2):
        raise InputError(
            f"a model fits {model.frame.response_name!r} exactly, so its AIC is minus infinity and "
            "cannot rank anything. Use fewer terms than rows, and none that restates the response."
        )
    return estimate.df, estimate.deviance, estimate.loglik


def _quick_measure(model: Glm) -> Callable[[Sequence[int]], Measure]:
    """Lay out a binary model's rows once for all fits, since that takes longer than a fit."""
    n, unit, link = len(model.y), float(model.weights.mean()), LINKS.index(model.link)
    rows = make_rows(BINARY, model.matrix, model.y, model.weights / unit, model.offset)
    work = lru_cache(maxsize=2)(make_workspace)

    def measure(terms: Sequence[int]) -> Measure:
        columns = model.columns(terms)
        basis = whiten(model.matrix[:, columns]).columns
        size = basis.shape[1]
        rows.columns[:size, :n] = basis.T
        likelihood = Model(BINARY, link, POISSON, np.arange(size), NO_COLUMNS)
        value, converged = maximise(rows, likelihood, work(size), np.zeros(size), EXACT)
        if not converged or np.abs(work(size).step[:size]).max() > _STILL_MOVING:
            return _measure(model, terms)
        return len(columns), -2 * unit * value, unit * value

    return measure
