"""Find the line of the user's code that a call came from, if it came from one."""

import linecache
import re
import site
import sys
import sysconfig
from collections.abc import Collection
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

from ..base.calls import Location
from .intercept import STUB_FILE
from .scope import PROXY
from .source import statement_at

_INSTALLED = (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())
_SUMMARY = re.compile(r"statsmodels\..*\.summary")
_OF_A_FIT = re.compile(r"Result|Margins|Influence|\.iolib\.")


class Caller(NamedTuple):
    """Where a call came from."""

    frame: FrameType | None
    """The innermost frame of the user's, unless this thread has none."""
    inside: str = ""
    """The installed package that made the call for its own purposes, if one did."""


def caller_of(frame: FrameType | None, libraries: Collection[str], name: str = "") -> Caller | None:
    """Trace a call to the user's code, or return None if one of ``libraries`` comes first.

    Other installed code makes the call its own if it knows the function by ``name``. If it does
    not, the user handed it the function, as to ``apply``.
    """
    inside, called = "", name
    while frame is not None:
        code, module = frame.f_code, str(frame.f_globals.get("__name__"))
        file, package = code.co_filename, module.partition(".")[0]
        if file != STUB_FILE and module != PROXY and not _prints(frame, module, called):
            if package in libraries and not _is_test(file):
                return None
            if file.startswith("<"):  # A prompt, or else generated code.
                if package == "__main__":
                    return Caller(_enclosing_cell(frame) or frame, inside)
            elif not _is_installed(file):
                break
            elif name in code.co_names or name in code.co_freevars:
                inside = package
            name = ""
        frame = frame.f_back
    return Caller(frame, inside)


def _prints(frame: FrameType, module: str, called: str) -> bool:
    """Say whether a frame only puts a call's result into a summary, for the user to read.

    A fit's own summary is covered by its check, unless it has intervals at another level.
    """
    name = f"{module}.{frame.f_code.co_qualname}"
    if not _SUMMARY.match(name):
        return False
    if not _OF_A_FIT.search(name):
        return True
    is_usual = not name.endswith("_frame") and frame.f_locals.get("alpha", 0.05) == 0.05
    return called == "conf_int" and not is_usual


def _enclosing_cell(frame: FrameType) -> FrameType | None:
    """A magic such as %%time compiles its cell's code under a name of its own."""
    outer, _ = caller_of(frame.f_back, ()) or (None, "")
    return outer if outer and cell_of(outer.f_code.co_filename) else None


def cell_of(file: str) -> int | None:
    """Return the number that IPython gave the cell whose code goes by this file name."""
    shell = _shell()
    named = shell and getattr(shell.compile, "format_code_name", lambda file: None)(file)
    return int(re.sub(r"\D", "", named[1])) if named else None


def location_of(frame: FrameType) -> Location:
    """Return where a frame stands, with the text of its statement."""
    file, line = frame.f_code.co_filename, frame.f_lineno or 0
    lines = linecache.getlines(file, frame.f_globals)
    source = statement_at(lines, line)
    if not (cell := cell_of(file)):
        return Location(file, line, None, source)
    typed = _shell().history_manager.input_hist_raw
    # %%capture runs the rest of its cell under the number of the next.
    magic, _, body = "".join(typed[cell - 1 : cell]).strip().partition("\n")
    if magic.startswith("%%") and body.strip() == "".join(lines).strip():
        return Location("notebook", line + 1, cell - 1, source)
    if source.startswith("get_ipython().run_cell_magic") and typed[cell:]:
        source = statement_at([typed[cell].strip()], 1)
    return Location("notebook", line, cell, source)


def _shell() -> Any:
    return getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()


@cache
def _is_test(file: str) -> bool:
    """A library's own tests use it as anyone else does."""
    return Path(file).name.startswith("test_")


@cache
def _is_installed(file: str) -> bool:
    path = Path(file)
    installed = "site-packages" in path.parts or any(map(path.is_relative_to, _INSTALLED))
    return installed and not _is_test(file)
