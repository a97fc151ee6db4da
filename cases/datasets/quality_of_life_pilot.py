"""A small simulated sample of the quality-of-life study, on which JAGS takes seconds."""

import pandas as pd

from . import quality_of_life


def simulate(n: int = 120, seed: int = 12) -> pd.DataFrame:
    """Return the columns of the full study for fewer children."""
    return quality_of_life.simulate(n, seed)
