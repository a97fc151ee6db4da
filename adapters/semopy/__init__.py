"""semopy."""

from ..library import library

ADAPTER = library("semopy", "semopy", __name__)
