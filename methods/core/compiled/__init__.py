"""Kernels: functions that numba compiles, but only once that is worth the wait.

Importing one imports no numba. ``kernel`` decides how a call runs, ``jit`` compiles, and ``store``
keeps the machine code.
"""

from .functions import compiled_as, routine
from .kernel import by_cells, compiled, expect

__all__ = ["by_cells", "compiled", "compiled_as", "expect", "routine"]
