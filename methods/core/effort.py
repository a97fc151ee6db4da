"""Let a caller that needs many fits, and has each useful one confirmed, ask for less work."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

FIRST_OPTIMUM = ContextVar("first_optimum", default=False)
"""A method that has converged looks for no higher maximum, as R's packages do not."""


@contextmanager
def first_optimum() -> Iterator[None]:
    """Set ``FIRST_OPTIMUM`` for a block."""
    token = FIRST_OPTIMUM.set(True)
    try:
        yield
    finally:
        FIRST_OPTIMUM.reset(token)
