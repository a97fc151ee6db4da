"""Take the count model that a user hands to another method."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..core.arrays import Flags, Floats
from ..core.errors import InputError
from ..core.limits import check_limit
from ..core.method import Model, describe_model, fit_model
from ..core.span import whiten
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
    """Refuse forecasts that are not determined, or would take too long to sum ``times`` over."""
    advice = "Scores sum over every possible count, so they suit smaller counts."
    with np.errstate(invalid="ignore"):
        forecast = fit.estimate.distribution(data)
        ends = reach(forecast)[forecast.mean > 0]
    if fit.model.kind == "hurdle" and "unidentified" in fit.boundary:
        _refuse_unseen_rows(fit, forecast.mean > 0)
    ends = ends[np.isfinite(ends)]
    widest = max(ends.max(initial=0.0), data.y.max())
    check_limit(int(widest), int(WIDEST), "the forecasts reach counts of {}", advice)
    terms = int(ends.sum()) * times
    check_limit(terms, _MOST_PROBABILITIES, "the scores would sum {} probabilities", advice)


def _refuse_unseen_rows(fit: CountFit, can_pass: Flags) -> None:
    """A hurdle's count part learns only from positive counts, and may not know some rows."""
    data = fit.data
    used = np.ones(len(data.y), dtype=bool) if data.weights is None else data.weights > 0
    span = whiten(data.count)
    free = span.split(used & (data.y > 0))[1]
    unseen = used & can_pass & (np.linalg.norm(span.columns @ free, axis=1) > 1e-7)
    if unseen.any():
        raise InputError(
            f"{fit.frame.where(int(unseen.argmax()))} cannot be scored: no row like it has a "
            "positive count, so the count part has no forecast for it. Merge its rare level, or "
            "put that term in the zero part too."
        )
