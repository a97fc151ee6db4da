"""Common recipes that differ from R, and that no adapter would choose."""

import io
from typing import Any

import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats


def reread_with_pandas(data: pd.DataFrame, formula: str) -> Any:
    """Fit a Poisson regression to the data as pandas reads them by default."""
    reread = pd.read_csv(io.StringIO(data.to_csv(index=False)))
    return smf.glm(formula, reread, family=sm.families.Poisson()).fit()


def ranksums(data: pd.DataFrame, formula: str) -> Any:
    """Compare two groups by the function that has the name of R's test."""
    response, group = (name.strip() for name in formula.split("~"))
    return stats.ranksums(*(values for _, values in data.groupby(group)[response]))
