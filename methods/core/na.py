"""R's NA, as distinct from NaN.

NA says that a value does not exist, as for an aliased coefficient; NaN says that arithmetic failed.
R stores NA as a NaN whose low word is 1954. The same bits here keep results as plain float64, and
``numpy.isnan`` and ``pandas.isna`` are true of both.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

_LOW_WORD = 1954
NA = float(np.array(0x7FF8_0000_0000_0000 | _LOW_WORD, dtype=np.uint64).view(np.float64))


def is_na(values: ArrayLike) -> NDArray[np.bool_]:
    """Mark the values that are NA, but not those that are any other NaN."""
    floats = np.asarray(values, dtype=np.float64)
    return np.isnan(floats) & (floats.view(np.uint64) & np.uint64(0xFFFF_FFFF) == _LOW_WORD)


def with_na(values: ArrayLike) -> NDArray[np.float64]:
    """Return the values with every NaN made NA. pandas' ``fillna`` would drop the difference."""
    floats = np.asarray(values, dtype=np.float64)
    return np.where(np.isnan(floats), NA, floats)
