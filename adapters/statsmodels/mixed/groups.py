"""The groups of a statsmodels model, which its formula does not name."""

from typing import Any

import numpy as np
import pandas as pd

from ...model_data import ModelData


def add_groups(found: ModelData, model: Any) -> str:
    """Add a model's groups, under the name that they have in the user's frame, if any."""
    groups, frame = pd.Series(np.asarray(model.groups)), getattr(model.data, "frame", None)
    name = "group"
    if isinstance(frame, pd.DataFrame) and len(frame) == len(found.used):
        rows, values = np.flatnonzero(found.used), groups.tolist()
        # A glance at the first rows rules out most columns cheaply.
        for label, column in frame.items():
            if all(column.iloc[rows[:k]].dropna().tolist() == values[:k] for k in (5, None)):
                name = str(label)
                break
    return found.add(name, groups)
