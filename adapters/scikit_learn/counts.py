"""Count models in scikit-learn."""

from dataclasses import replace
from typing import Any

import pandas as pd

from ..adapter import Entry, Given, Reading
from .fits import read_regression, unpack
from .scripts import regression_writer


def _read_poisson(fitted: Any, given: Given) -> Reading:
    fit = unpack(fitted, given, "PoissonRegressor")
    reading = read_regression(fit, given, "PoissonRegressor")
    values = {"coef": reading.values["coef"].iloc[0]}
    if fit.inputs is not None:
        values["fitted"] = pd.Series(fit.whole.predict(fit.inputs), fit.inputs.index)
    return replace(reading, values=values)


ENTRIES = (Entry("poisson", write=regression_writer("PoissonRegressor"), read=_read_poisson),)
