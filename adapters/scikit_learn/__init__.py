"""scikit-learn."""

from ..library import library

ADAPTER = library("scikit-learn", "sklearn", __name__)
