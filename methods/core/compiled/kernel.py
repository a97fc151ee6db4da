"""Run a kernel: compiled, or as plain Python for as long as that is the quicker way."""

import math
import os
from collections.abc import Callable
from functools import cache, cached_property, update_wrapper
from types import FunctionType, SimpleNamespace
from typing import Any, TypeVar, cast

import numpy as np

from . import store
from .functions import is_routine, reached, source_of, with_globals

F = TypeVar("F", bound=Callable[..., Any])

ALLOWANCE = 1.5
"""The seconds that a kernel may run as Python in one process. Compiling takes a few times that."""

# Where math raises an error, these give inf or NaN, as compiled code does.
_MATH = SimpleNamespace(
    **vars(math) | {name: getattr(np, name) for name in ("exp", "expm1", "log", "sqrt")}
)


def compiled(*, cost: Callable[..., float] | None = None, **options: Any) -> Callable[[F], F]:
    """Make a kernel, which Python and other kernels can call, and which releases the GIL.

    ``options`` are those of ``numba.njit``. ``cost`` estimates from a call's arguments how many
    seconds it would take as Python. A kernel without one is compiled at its first call.
    """

    def decorate(function: F) -> F:
        return cast(F, Kernel(cast(FunctionType, function), cost, options))

    return decorate


def by_cells(*arguments: Any) -> float:
    """The cost of a kernel that does a little work for each cell of its arrays."""
    return 3e-6 * sum(each.size for each in arguments if isinstance(each, np.ndarray))


def expect(kernel: Any, seconds: float) -> None:
    """Announce calls of that cost in all, so that none runs as Python if the rest could not."""
    if kernel.spent + seconds > ALLOWANCE:
        kernel.spent = math.inf


class Kernel:
    """A function, and its machine code once there is any."""

    def __init__(
        self, function: FunctionType, cost: Callable[..., float] | None, options: dict[str, Any]
    ) -> None:
        update_wrapper(self, function)
        self.py_func, self.cost, self.jit_options = function, cost, options
        self.spent = 0.0
        """The estimated seconds of its runs as Python; infinite once there are to be no more."""
        self._run: Callable[..., Any] = self._before_compiling

    def __call__(self, *arguments: Any) -> Any:
        return self._run(*arguments)

    def __reduce__(self) -> str:
        return self.py_func.__qualname__

    def _worth_interpreting(self, seconds: float) -> bool:
        """Say whether a call of that cost should run as Python.

        It goes by estimates and not by the clock, so a busy machine rounds as an idle one does.
        """
        if os.environ.get("NUMBA_DISABLE_JIT") == "1":
            return True
        wanted = os.environ.get("RPARITY_COMPILE") == "1"
        return not wanted and self.spent + seconds <= ALLOWANCE and not self._is_stored

    @cached_property
    def _is_stored(self) -> bool:
        return store.holds(self)

    def _before_compiling(self, *arguments: Any) -> Any:
        seconds = self.cost(*arguments) if self.cost else math.inf
        if self._worth_interpreting(seconds):
            self.spent += seconds
            return interpret(self, *arguments)
        from .jit import dispatcher

        # The kernels that this one calls are translated with it, which is most of their wait.
        for each in reached(self):
            if isinstance(each, Kernel):
                each.spent = math.inf
        self._run = dispatcher(self)
        return self._run(*arguments)


def interpret(kernel: Any, *arguments: Any) -> Any:
    """Run a kernel, and all that it calls, as Python."""
    with np.errstate(all="ignore"):
        return _as_python(kernel)(*arguments)


@cache
def _as_python(routine: Any) -> FunctionType:
    return with_globals(
        source_of(routine),
        lambda value: _as_python(value) if is_routine(value) else _MATH if value is math else value,
    )
