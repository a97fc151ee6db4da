"""scikit-learn."""

from ...library import library
from .estimators import READERS
from .scripts import WRITERS

ADAPTER = library("scikit-learn", "sklearn", WRITERS, READERS)
