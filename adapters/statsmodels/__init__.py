"""statsmodels."""

from dataclasses import replace

from ..library import library
from .ignored import ignored_arguments

ADAPTER = replace(library("statsmodels", "statsmodels", __name__), ignored=ignored_arguments)
