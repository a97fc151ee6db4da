"""The front door that every public method shares."""

import inspect
import warnings
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from functools import wraps
from importlib import import_module
from typing import Any, ParamSpec, TypeVar

import pandas as pd

from .errors import InputError, StatisticalWarning, suggestion
from .options import check_options
from .result import Call, Result
from .rtypes.frame import as_data
from .summaries import refuse_summary

P = ParamSpec("P")
R = TypeVar("R", bound=Result)

Model = Result | Mapping[str, Any]
"""A fitted result, or a mapping such as ``{"method": "hurdle", "formula": "y ~ x"}``."""

_inside_method: ContextVar[bool] = ContextVar("inside_method", default=False)


def method(function: Callable[P, R]) -> Callable[P, R]:
    """Check options, accept any data frame, remember the call, and warn of diagnoses.

    Only the outermost method warns: a workflow passes on the diagnoses that matter to its user.
    """
    parameters = inspect.signature(function).parameters
    untyped: Callable[..., R] = function

    @wraps(function)
    def public(*args: P.args, **kwargs: P.kwargs) -> R:
        bound: dict[str, Any] = dict(zip(parameters, args, strict=False))
        if len(args) > len(parameters) or bound.keys() & kwargs.keys():
            raise TypeError(f"{function.__name__}() got too many arguments, or one twice.")
        options = bound | kwargs
        given = options.pop("data", None)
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
