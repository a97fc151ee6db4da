"""Compile a kernel with numba, optimising it once.

Left to itself, numba optimises and assembles each routine, and then again within every caller above
it. Here a routine is only translated, and all of them are optimised together in the kernel.
"""

import pickle
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from types import FunctionType, SimpleNamespace
from typing import Any

import numba
from llvmlite.binding import Linkage
from numba import types
from numba.core import compiler, serialize
from numba.core.caching import NullCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate

from . import store
from .functions import is_routine, source_of, with_globals

# An option that is left unset would be taken from whichever caller was compiled first.
_DEFAULTS = {"fastmath": False, "error_model": "python", "forceinline": False, "_nrt": True}


@global_compiler_lock
@cache
def dispatcher(kernel: Any) -> Callable[..., Any]:
    """Return the kernel as numba runs it: loaded or compiled for the types of each call."""
    entry = FunctionType(_enter.__code__, {"__name__": kernel.__module__, "body": _callee(kernel)})
    entry.__qualname__ = f"call_{kernel.__name__}"
    options = {**_DEFAULTS, **kernel.jit_options, "nogil": True, "no_cfunc_wrapper": True}
    run: Any = numba.njit(pipeline_class=_KernelCompiler, **options)(entry)
    run._cache = _Cache(store.folder(kernel))
    return run


def _enter(*arguments: Any) -> Any:
    # Through this door, a kernel that other kernels call too is translated only once.
    return body(*arguments)  # type: ignore[name-defined]  # noqa: F821


@cache
def _callee(routine: Any) -> Any:
    """Return what compiled code sees in place of a routine."""

    class Template(AbstractTemplate):
        key = routine

        def generic(self, args: Any, kws: Any) -> Any:
            # A literal argument would get a copy of the routine to itself.
            return None if kws else _translate(routine, tuple(map(types.unliteral, args))).signature

        def get_impl_key(self, signature: Any) -> Any:
            return _translate(routine, signature.args).fndesc

    return SimpleNamespace(_numba_type_=types.Function(Template))


def _in_compiled_code(value: Any) -> Any:
    if hasattr(value, "stand_in"):
        module, name = value.stand_in
        return getattr(import_module(module), name)
    return _callee(value) if is_routine(value) else value


@cache
def _translate(routine: Any, args: Any) -> Any:
    function = with_globals(source_of(routine), _in_compiled_code)
    flags: Any = compiler.Flags()
    cpu_target.options.parse_as_flags(flags, {**_DEFAULTS, **routine.jit_options, "nopython": True})
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    typing, target = cpu_target.typing_context, cpu_target.target_context
    library = _RoutineLibrary(target.codegen(), function.__name__)
    result = compiler.compile_extra(typing, target, function, args, None, flags, {}, library)
    target.insert_user_function(result.fndesc, result.fndesc, [library])
    return result


class _RoutineLibrary(JITCodeLibrary):
    """Code that is only ever linked into a kernel."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _KernelLibrary(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        # LLVM then drops the routines that it has inlined, and the arguments that are not used.
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr and function.name.startswith("_ZN"):
                function.linkage = Linkage.internal
        super()._optimize_final_module()


class _KernelCompiler(compiler.Compiler):
    def compile_extra(self, func: Any) -> Any:
        self.state.library = _KernelLibrary(self.state.targetctx.codegen(), func.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(func)


class _Cache(NullCache):
    """A file that cannot be read or written costs only the time to compile."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            stored = pickle.loads(self._path(sig).read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            return None
        target_context.refresh()
        return compiler.CompileResult._rebuild(target_context, *stored)

    def save_overload(self, sig: Any, cres: Any) -> None:
        draft = self._folder / uuid.uuid4().hex[:20]
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(serialize.dumps(cres._reduce()))
            draft.replace(self._path(sig))

    def _path(self, signature: Any) -> Path:
        return self._folder / f"{store.digest(str(signature))}.nbc"
