"""Take the count model that a user hands to another method."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..core.arrays import Ints
from ..core.errors import InputError
from ..core.limits import check_limit
from ..core.method import Model, describe_model, fit_model
from ..core.rtypes.columns import row_name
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


def check_scorable(fit: CountFit, data: CountData, positions: Ints, times: int = 1) -> None:
    """Refuse forecasts that are not determined, or would take too long to sum ``times`` over.

    ``positions`` says where each row is in the user's data.
    """
    advice = "Scores sum over every possible count, so they suit smaller counts."
    with np.errstate(invalid="ignore"):
        forecast = fit.estimate.distribution(data)
        ends = reach(forecast)[forecast.mean > 0]
    unseen = fit.estimate.unseen(fit.data, data) & (forecast.mean > 0) & (data.case_weights > 0)
    if unseen.any():
        raise InputError(
            row_name(positions[unseen.argmax()]) + " cannot be scored: no row like it has a "
            "positive count, so the count part has no forecast for it. Merge its rare level, or "
            "put that term in the zero part too."
        )
    ends = ends[np.isfinite(ends)]
    widest = max(ends.max(initial=0.0), data.y.max())
    check_limit(int(widest), int(WIDEST), "the forecasts reach counts of {}", advice)
    terms = int(ends.sum()) * times
    check_limit(terms, _MOST_PROBABILITIES, "the scores would sum {} probabilities", advice)
