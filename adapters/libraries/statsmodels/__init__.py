"""statsmodels."""

from ...library import library
from . import factors, fits, regressions, tests

ADAPTER = library(
    "statsmodels",
    "statsmodels",
    writers=regressions.WRITERS | tests.WRITERS | factors.WRITERS,
    readers=fits.READERS | tests.READERS | factors.READERS,
)
