"""The folder that outlives an install: R's environments and compiled code."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """Return ``RPARITY_CACHE``, or else the user's cache folder for rparity."""
    chosen = os.environ.get("RPARITY_CACHE")
    return (
        Path(chosen).expanduser().absolute() if chosen else platformdirs.user_cache_path("rparity")
    )
