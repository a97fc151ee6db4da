"""scipy."""

from ..library import library

ADAPTER = library("scipy", "scipy", __name__, arrays=("ward",))
