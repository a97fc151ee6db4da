"""Hypothesis strategies for each method's data and options.

``problems("hurdle")`` draws well-posed problems, and ``problems("hurdle", awkward=["ties"])``
awkward ones. Each method's strategy is also here by name, as in ``strategies.hurdle()``.
"""

from collections.abc import Collection
from functools import partial
from typing import Any, get_args

from hypothesis.strategies import SearchStrategy, composite

from ..methods.core.errors import InputError, suggestion
from .catalogue import find_method
from .catalogue.formula_features import with_formula_features
from .catalogue.problem import Awkward, Draw, Problem

__all__ = ["AWKWARD", "Awkward", "Problem", "problems"]

AWKWARD: tuple[Awkward, ...] = get_args(Awkward)


def problems(
    method: str,
    awkward: Collection[Awkward] = (),
    *,
    summarised: bool = False,
    formula_features: bool = False,
) -> SearchStrategy[Problem]:
    """Draw data and options for a method. A kind of awkwardness that it cannot have is ignored.

    With ``summarised``, the data are a matrix or a table of counts in place of observations. With
    ``formula_features``, a formula has a subset, and perhaps a spline and contrasts.
    """
    for kind in awkward:
        if kind not in AWKWARD:
            raise InputError(f"unknown kind of awkward data {kind!r}. {suggestion(kind, AWKWARD)}")
    declared = find_method(method)
    rows = composite(lambda draw: declared.draw_problem(Draw(draw), awkward))()
    if formula_features:
        if "subset" not in declared.option_types:
            raise InputError(f"{method} takes no subset.")
        return composite(lambda draw: with_formula_features(Draw(draw), draw(rows)))()
    if not summarised:
        return rows
    if (summarise := declared.summarise) is None:
        raise InputError(f"{method} takes observations only.")
    return composite(lambda draw: summarise(Draw(draw), draw(rows)))()


def __getattr__(name: str) -> Any:
    try:
        return partial(problems, find_method(name).name)
    except InputError as error:
        raise AttributeError(str(error)) from None
