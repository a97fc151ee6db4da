"""See a function's calls by changing the function itself, and not the names that it goes by.

A wrapper would miss each name, partial or table that took the function earlier, and would show in
pickles and in tests of identity.
"""

from collections.abc import Callable
from functools import cache
from types import CodeType, FunctionType
from typing import Any

# A warning's stacklevel skips frames from a file of such a name, so it still finds the user's line.
STUB_FILE = "<rparity, unseen like importlib._bootstrap>"
_STUB = """
def enclosing({cells}):
    def stub(*args, _rparity, **kwargs):
        {declaration}
        observe, original = _rparity
        returned = observe(args, kwargs)
        try:
            result = original(*args, **kwargs)
        except BaseException as error:
            error.__traceback__ = error.__traceback__.tb_next  # Leave out this frame.
            raise
        if returned:
            returned(result)
        return result
    return stub
"""

Returned = Callable[[Any], None]
Observer = Callable[[tuple[Any, ...], dict[str, Any]], Returned | None]
"""It is shown a call's arguments, and may return what is then shown the result."""


def intercept(function: FunctionType, observe: Observer) -> Callable[[], None]:
    """Show each call of a function to ``observe``, and return what undoes that."""
    code, keywords = function.__code__, function.__kwdefaults__
    original = FunctionType(
        code, function.__globals__, function.__name__, function.__defaults__, function.__closure__
    )
    original.__kwdefaults__, original.__qualname__ = keywords, function.__qualname__
    original.__annotations__ = function.__annotations__
    vars(original).update(vars(function))
    # inspect takes the signature and the source from here.
    vars(function)["__wrapped__"] = original
    function.__kwdefaults__ = {**(keywords or {}), "_rparity": (observe, original)}
    function.__code__ = _stub(len(code.co_freevars)).replace(co_name=code.co_name)

    def undo() -> None:
        function.__code__, function.__kwdefaults__ = code, keywords
        del vars(function)["__wrapped__"]
        if "__wrapped__" in vars(original):
            vars(function)["__wrapped__"] = vars(original)["__wrapped__"]

    return undo


@cache
def _stub(free_variables: int) -> CodeType:
    """A function takes only code with as many free variables as its closure has cells."""
    cells = ", ".join(f"cell{i}" for i in range(free_variables))
    names: dict[str, Any] = {}
    source = _STUB.format(cells=cells, declaration=cells and f"nonlocal {cells}")
    exec(compile(source, STUB_FILE, "exec"), names)
    return names["enclosing"](*[None] * free_variables).__code__
