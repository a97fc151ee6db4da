"""Calls of statsmodels' variance inflation factor."""

from typing import Any

import numpy as np
import pandas as pd

from ....methods.core.rtypes.columns import quote_name
from ...adapter import Entry, Question, Reading, Unsupported
from ...arrays import table, unused_name
from ...model_data import GIVEN_MATRIX

_ANY_RESPONSE = "car::vif needs a response, which changes no factor, so R was given random numbers."


def _factor(result: Any, exog: Any, exog_idx: int, standardize: bool = True) -> Question:
    """Nobody means regressions through the origin, so R's have an intercept."""
    columns = table(exog)
    data = columns.loc[:, columns.min() < columns.max()]
    if (name := columns.columns[exog_idx]) not in data:
        raise Unsupported("R gives no inflation factor for the constant.")
    response = unused_name("y", data)
    return Question(
        "vif",
        data.assign(**{response: np.random.default_rng(1).random(len(data))}),
        {"formula": f"{response} ~ {' + '.join(map(quote_name, data))}"},
        notes=(GIVEN_MATRIX, _ANY_RESPONSE),
        reading=Reading({"vif": pd.Series({quote_name(name): float(result)})}),
    )


ENTRIES = (
    Entry("vif", calls={"statsmodels.stats.outliers_influence:variance_inflation_factor": _factor}),
)
