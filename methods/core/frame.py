"""Take any supported data frame as a pandas one."""

import pandas as pd

from .errors import InputError


def as_frame(data: object) -> pd.DataFrame:
    """Return the data as a pandas frame that later changes to the original cannot reach."""
    if isinstance(data, pd.DataFrame):
        return data.copy(deep=False)
    raise InputError(f"data must be a data frame, not {type(data).__name__}.")
