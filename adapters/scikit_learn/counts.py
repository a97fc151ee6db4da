"""Count models in scikit-learn."""

from functools import partial
from typing import Any

import numpy as np

from ..adapter import Entry, Question
from .calls import fit_data, refuse_named_penalty, with_predictions
from .fits import is_penalised, read_one_response
from .scripts import regression_writer

_read = partial(read_one_response, kind="PoissonRegressor")


def _describe(result: Any, X: Any, y: Any, sample_weight: Any = None) -> Question:
    if is_penalised(result):
        refuse_named_penalty(result, "alpha")
    found, options = fit_data(result, X, y, sample_weight)
    if np.any(np.asarray(y) % 1):
        return with_predictions(
            found.question("glm", options | {"family": "quasipoisson"}), _read, result, X
        )
    return with_predictions(found.question("poisson", options), _read, result, X)


ENTRIES = (
    Entry(
        "poisson",
        regression_writer("PoissonRegressor"),
        _read,
        classes=("PoissonRegressor",),
        calls={"sklearn.linear_model:PoissonRegressor.fit": _describe},
    ),
)
