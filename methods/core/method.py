"""The front door that every public method shares."""

import inspect
import warnings
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from functools import wraps
from importlib import import_module
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar, cast, overload

import pandas as pd

from ...documentation import documented
from .arguments import data_and_options
from .errors import InputError, StatisticalWarning, suggestion
from .options import check_options, option_types
from .result import Call, Result
from .rtypes.frame import as_data
from .summaries import refuse_summary

P = ParamSpec("P")
R = TypeVar("R", bound=Result)
R_co = TypeVar("R_co", covariant=True)

Model = Result | Mapping[str, Any]
"""A fitted result, or a mapping such as ``{"method": "hurdle", "formula": "y ~ x"}``."""

_USUAL_OPTIONS = """
Args:
    formula: An R formula, such as ``"y ~ age + sex"``.
    data: A pandas, Polars or Arrow data frame, with a row for each observation.
    columns: The numeric columns to analyse. By default, all.
    weights: A column of case weights. By default every row counts once.
    subset: A condition that chooses rows, as in R: ``"age > 50 & sex == 'f'"``. By default, all.
    seed: As in R's ``set.seed``, whose stream it follows.
    jobs: How many cores to use: by default all, or an open Dask client's workers. The result does
        not depend on it.
"""

_inside_method: ContextVar[bool] = ContextVar("inside_method", default=False)


def method(function: Callable[P, R]) -> Callable[P, R]:
    """Check options, accept any data frame, remember the call, and warn of diagnoses.

    The formula and the data may come in either order. The docstring gains the usual options that
    it does not describe, and the result's attributes.

    Only the outermost method warns: a workflow passes on the diagnoses that matter to its user.
    """
    parameters = inspect.signature(function).parameters
    untyped: Callable[..., R] = function

    @documented(_USUAL_OPTIONS)
    @wraps(function)
    def public(*args: P.args, **kwargs: P.kwargs) -> R:
        given, types = kwargs.pop("data", None), option_types(function)
        given, options = data_and_options(args, given, kwargs, function.__name__, types)
        options = check_options(function, options)
        data = None if given is None else as_data(given)
        if data is None and parameters["data"].default is not None:
            raise InputError(f"{function.__name__} needs data.")
        if data is not None and not (_inside_method.get() or hasattr(function, "takes_summaries")):
            refuse_summary(data, options)
        nested, token = _inside_method.get(), _inside_method.set(True)
        try:
            result = untyped(data=data, **options)
        finally:
            _inside_method.reset(token)
        object.__setattr__(result, "call", Call(function.__name__, data, options))
        for diagnosis in () if nested else result.diagnoses:
            warnings.warn(diagnosis, StatisticalWarning, stacklevel=2)
        return result

    return public


class _FormulaMayLead(Protocol[P, R_co]):
    @overload
    def __call__(self, data: pd.DataFrame, *args: P.args, **kwargs: P.kwargs) -> R_co: ...
    @overload
    def __call__(
        self, formula: str, /, data: pd.DataFrame, *args: P.args, **kwargs: P.kwargs
    ) -> R_co: ...


def formula_may_lead(function: Callable[Concatenate[pd.DataFrame, P], R]) -> _FormulaMayLead[P, R]:
    """Above ``@method``, where the formula is optional: tell type checkers of both orders."""
    return cast(_FormulaMayLead[P, R], function)


def takes_summaries(function: Callable[P, R]) -> Callable[P, R]:
    """Below ``@method``: it tells a matrix or a table from observations itself."""
    function.takes_summaries = True  # type: ignore[attr-defined]
    return function


def describe_model(model: Model) -> dict[str, Any]:
    """Return a model as the mapping of its method and options."""
    if isinstance(model, Result) and model.call:
        return {"method": model.call.method, **model.call.options}
    if not isinstance(model, Mapping) or "method" not in model:
        raise InputError(
            "a model is a fitted result, or a table with a method and its options, such as "
            '{ method = "hurdle", formula = "y ~ x" }.'
        )
    return dict(model)


def fit_model(model: Model, data: pd.DataFrame | None) -> Any:
    """Fit a model given as a mapping. A fitted result is returned as it is."""
    if isinstance(model, Result):
        return model
    options = describe_model(model)
    methods = import_module("..", __package__)
    name = options.pop("method")
    known = [each for each in methods.__all__ if each.islower()]
    if name not in known:
        raise InputError(f"unknown method {name!r} in a model. {suggestion(name, known)}")
    return getattr(methods, name)(data=data, **options)
