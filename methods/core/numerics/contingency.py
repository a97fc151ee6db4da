"""Pearson's chi-square test on a table of counts, as R's ``chisq.test`` does it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc

from ..arrays import Floats, Ints


@dataclass(frozen=True)
class ChiSquare:
    """A test of independence."""

    statistic: float
    df: int
    p: float
    expected: Floats
    corrected: bool
    """Yates's continuity correction was applied."""

    @property
    def sparse(self) -> bool:
        """Some expected count is below 5, where R warns that the p-value may be inaccurate."""
        return bool((self.expected < 5).any())


def cross_counts(rows: Ints, columns: Ints) -> Floats:
    """Count the pairs of two arrays of codes from 0, leaving out empty rows and columns."""
    height, width = (int(codes.max(initial=-1)) + 1 for codes in (rows, columns))
    cells = np.bincount(rows.astype(np.int64) * width + columns, minlength=height * width)
    table = cells.reshape(height, width).astype(float)
    return table[table.any(axis=1)][:, table.any(axis=0)]


def chi_square(table: ArrayLike, *, correct: bool = True) -> ChiSquare:
    """Test a table of at least 2 by 2 that has no empty row or column."""
    observed = np.asarray(table, dtype=float)
    expected = np.outer(observed.sum(axis=1), observed.sum(axis=0)) / observed.sum()
    gap = np.abs(observed - expected)
    corrected = correct and observed.shape == (2, 2)
    if corrected:
        gap -= min(0.5, gap.min())
    statistic = float((gap**2 / expected).sum())
    df = (observed.shape[0] - 1) * (observed.shape[1] - 1)
    return ChiSquare(statistic, df, float(chdtrc(df, statistic)), expected, corrected)
