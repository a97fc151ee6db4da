"""Take the count model that a user hands to another method."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from ..core.errors import InputError
from ..core.limits import check_limit
from ..core.method import Model, describe_model, fit_model
from .engine import CountData
from .fit import CountFit
from .scoring import WIDEST, reach

_COUNT_METHODS = ("poisson", "negbin", "zeroinfl", "hurdle")
_MOST_PROBABILITIES = 50_000_000_000


def count_fit(model: Model, data: pd.DataFrame | None, purpose: str) -> CountFit:
    """Return the model's fit. ``purpose`` names the calling method, for messages."""
    name = describe_model(model)["method"]
    if name not in _COUNT_METHODS:
        raise InputError(
            f"{purpose} needs a count model, but was given {name!r}. "
            f"Use one of {', '.join(_COUNT_METHODS)}."
        )
    if data is None and isinstance(model, Mapping):
        raise InputError(f"{purpose} needs data to fit the {name} model to, or a fitted result.")
    fit: CountFit = fit_model(model, data)
    return fit


def row_weights(data: CountData) -> Floats:
    """Return how many cases each row stands for."""
    return np.ones(len(data.y)) if data.weights is None else data.weights


def check_scorable(fit: CountFit, data: CountData, times: int = 1) -> None:
    """Refuse forecasts whose probabilities would take too long to sum ``times`` over."""
    advice = "Scores sum over every possible count, so they suit smaller counts."
    with np.errstate(invalid="ignore"):
        forecast = fit.estimate.distribution(data)
        ends = reach(forecast)[forecast.mean > 0]
    ends = ends[np.isfinite(ends)]
    widest = max(ends.max(initial=0.0), data.y.max())
    check_limit(int(widest), int(WIDEST), "the forecasts reach counts of {}", advice)
    terms = int(ends.sum()) * times
    check_limit(terms, _MOST_PROBABILITIES, "the scores would sum {} probabilities", advice)
