"""Where a kernel's machine code is kept.

numba's own cache goes by the path and the text of one file, so it is lost with a reinstall and
misses an edit to a routine in another file. Here the name is a hash of all that goes into the code.
"""

import hashlib
import os
import platform
import sys
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from ....cache import cache_folder
from .functions import globals_read, is_routine, reached, source_of

_SETTINGS = ("CPU_NAME", "CPU_FEATURES", "ENABLE_AVX", "OPT", "BOUNDSCHECK")


def folder(kernel: Any) -> Path:
    """Return the folder of a kernel's code, which has a file for each set of argument types."""
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or cache_folder())
    return root / "kernels" / f"{kernel.__name__}-{fingerprint(kernel)}"


def holds(kernel: Any) -> bool:
    """Say whether a kernel was compiled before."""
    return os.path.isdir(folder(kernel))  # noqa: PTH112  Path.is_dir raises if access is denied.


def digest(text: str) -> str:
    """Return a hash that is short enough for Windows' paths."""
    return hashlib.sha256(text.encode()).hexdigest()[:20]


def fingerprint(kernel: Any) -> str:
    """Hash the code that is loaded, so that neither a comment nor a later edit counts."""
    return digest(repr([_toolchain(), *map(_describe_routine, reached(kernel))]))


def _describe_routine(routine: Any) -> Any:
    function = source_of(routine)
    hints = list(function.__annotations__.values())
    # A named tuple that is only ever passed in is known from the annotations alone.
    hints = [function.__globals__.get(hint) if isinstance(hint, str) else hint for hint in hints]
    return (
        function.__module__,
        {key: sorted(v) if isinstance(v, set) else v for key, v in routine.jit_options.items()},
        _describe_code(function.__code__, function.__doc__),
        [_describe(value) for value in globals_read(function).values()],
        [_describe(hint) for hint in hints if hasattr(hint, "_fields")],
    )


def _describe_code(code: CodeType, docstring: str | None = None) -> Any:
    constants = [
        _describe_code(each) if isinstance(each, CodeType) else None if each is docstring else each
        for each in code.co_consts
    ]
    return code.co_name, code.co_argcount, code.co_code, code.co_names, constants


def _describe(value: Any) -> Any:
    if is_routine(value):
        return source_of(value).__module__, value.__name__
    if hasattr(value, "stand_in"):
        return value.stand_in, _source_digest(value.stand_in[0])
    if isinstance(value, type):
        return value.__module__, value.__name__, getattr(value, "_fields", ())
    if isinstance(value, np.ndarray):
        return value.dtype, value.tolist()
    if isinstance(value, ModuleType):
        if value.__name__ not in ("math", "numpy"):
            raise TypeError(f"a kernel reads the module {value.__name__}. Import from it instead.")
        return value.__name__
    return value


@cache
def _toolchain() -> Any:
    from llvmlite import binding

    return (
        sys.implementation.cache_tag,
        sys.platform,
        platform.machine(),
        [version(name) for name in ("numba", "llvmlite", "numpy")],
        binding.get_host_cpu_name(),
        binding.get_host_cpu_features().flatten(),
        [(name, os.environ.get(f"NUMBA_{name}")) for name in _SETTINGS],
        _source_digest(f"{__package__}.jit"),
    )


@cache
def _source_digest(module: str) -> str:
    spec: Any = find_spec(module)
    return digest(Path(spec.origin).read_text("utf-8"))
