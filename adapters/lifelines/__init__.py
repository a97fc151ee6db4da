"""lifelines."""

from ..library import library

ADAPTER = library("lifelines", "lifelines", __name__)
