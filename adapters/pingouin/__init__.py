"""pingouin."""

from ..library import library

ADAPTER = library("pingouin", "pingouin", __name__)
