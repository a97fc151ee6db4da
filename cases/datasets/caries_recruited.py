"""The simulated caries sample before exclusions: 558 children, of whom 459 have complete data."""

import pandas as pd

from . import caries


def simulate(n: int = 558, seed: int = 2009) -> pd.DataFrame:
    """Return the columns of ``builtin:caries``, with missing cells in the paper's share of rows."""
    return caries.simulate(n, seed, incomplete=round(n * 99 / 558))
