"""Compile a kernel with numba."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])


def compiled(**options: Any) -> Callable[[F], F]:
    """Return ``numba.njit`` for a kernel that releases the GIL, and is cached where it can be."""

    def decorate(function: F) -> F:
        try:
            return cast(F, numba.njit(cache=True, nogil=True, **options)(function))
        except RuntimeError:  # No folder can take the cache.
            return cast(F, numba.njit(nogil=True, **options)(function))

    return decorate
