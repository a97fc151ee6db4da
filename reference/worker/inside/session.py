"""R, embedded through rpy2."""

import ctypes
import os
import sys
from pathlib import Path
from typing import Any, BinaryIO

LIBC = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)
_LANGSXP = 6


def private_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Take standard input and output away, since C code reads and prints past R's console."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return pipes


class Session:
    """An embedded R with the functions of session.R.

    It uses only rpy2's binding of R's C interface. The layers above that start two more Rs to look
    at their settings, and in recent releases fail to load on R before 4.5.
    """

    def __init__(self) -> None:
        import rpy2.situation

        # The binding would start another R for a search path that the host has already set.
        rpy2.situation.r_ld_library_path_from_subprocess = lambda home: ""
        from rpy2.rinterface_lib.openrlib import ffi, rlib

        self.ffi, self.r = ffi, rlib
        self.arguments = [ffi.new("char[]", word) for word in (b"R", b"--vanilla", b"--no-echo")]
        if sys.platform != "win32":
            rlib.R_SignalHandlers = 0
        rlib.Rf_initialize_R(len(self.arguments), self.arguments)
        rlib.R_Interactive = False
        rlib.setup_Rmainloop()
        # The session's functions see only base R, whatever a call defines or attaches.
        self.scope = rlib.R_BaseEnv
        self.scope = rlib.Rf_protect(self._call("new.env"))
        for name in ("values.R", "objects.R", "session.R"):
            self._call("sys.source", str(Path(__file__).parents[1] / name), self.scope)

    def prepare(self, key: str, packages: list[str]) -> bool:
        """Get ready for a call, and say whether that changed anything."""
        changed: bool = self._call("prepare", key, *packages) != self.r.R_NilValue
        if changed and hasattr(LIBC, "malloc_trim"):
            LIBC.malloc_trim(0)
        return changed

    def answer(self, key: str) -> None:
        """Run the request in the worker's folder, and write the reply there."""
        self._call("answer", key)
        LIBC.fflush(None)

    def remember(self) -> None:
        """Note the state that ``restore`` is to bring back."""
        self._call("remember")

    def restore(self) -> bool:
        """Clear up after a call, and say whether R is as it was."""
        return bool(self._call("restore") != self.r.R_NilValue)

    def _call(self, function: str, *arguments: Any) -> Any:
        r = self.r
        call = cell = r.Rf_protect(r.Rf_allocVector(_LANGSXP, 1 + len(arguments)))
        r.SETCAR(call, r.Rf_install(function.encode()))
        for value in arguments:
            cell = r.CDR(cell)
            r.SETCAR(cell, r.Rf_mkString(os.fsencode(value)) if isinstance(value, str) else value)
        failed = self.ffi.new("int *")
        result = r.R_tryEval(call, self.scope, failed)
        r.Rf_unprotect(1)
        if failed[0]:
            raise RuntimeError(f"R failed in {function}().")
        return result
