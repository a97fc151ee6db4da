"""Least squares in scikit-learn."""

from functools import partial
from typing import Any

from ...adapter import Entry, Question, Unsupported
from ..calls import fit_data, with_predictions
from ..fits import read_one_response
from ..scripts import regression_writer

_read = partial(read_one_response, kind="LinearRegression")


def _describe(result: Any, X: Any, y: Any, sample_weight: Any = None) -> Question:
    if result.positive:
        raise Unsupported("lm cannot be asked for positive=True.")
    found, options = fit_data(result, X, y, sample_weight)
    return with_predictions(found.question("lm", options), _read, result, X)


ENTRIES = (
    Entry(
        "lm",
        regression_writer("LinearRegression"),
        _read,
        classes=("LinearRegression",),
        calls={"sklearn.linear_model:LinearRegression.fit": _describe},
    ),
)
