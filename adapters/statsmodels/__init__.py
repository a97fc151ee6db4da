"""statsmodels."""

from ..library import library

ADAPTER = library("statsmodels", "statsmodels", __name__)
