"""Find the line of the user's code that a call came from, if it came from one."""

import linecache
import re
import site
import sys
import sysconfig
import textwrap
from collections.abc import Collection
from functools import cache
from itertools import islice
from pathlib import Path
from types import FrameType

from ..base.calls import Location
from .intercept import STUB_FILE

_INSTALLED = (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())
# Numbers that are typed into a call may be single people's, and reports get shared.
_DATA = re.compile(r"(?<=[\[(])\s*(?:[-+\d.e]+\s*,\s*){3,}[^\[\]()]*")


class InnerCall(Exception):
    """A library made the call for its own purposes."""


def users_frame(
    frame: FrameType | None, libraries: Collection[str], name: str = ""
) -> FrameType | None:
    """Return the innermost frame of the user's, or None if this thread has none.

    Raise ``InnerCall`` if one of ``libraries`` comes first, or if the caller is other installed
    code that knows the function by ``name``. Code that does not was handed it, as by ``apply``.
    """
    while frame is not None:
        code, module = frame.f_code, str(frame.f_globals.get("__name__"))
        if code.co_filename != STUB_FILE:
            if module.partition(".")[0] in libraries and not _is_test(code.co_filename):
                raise InnerCall
            if code.co_filename.startswith("<"):  # A prompt, or else generated code.
                if module == "__main__":
                    outer = users_frame(frame.f_back, ())  # As of a cell under %%time.
                    return outer if outer and cell_of(outer.f_code.co_filename) else frame
            elif not _is_installed(code.co_filename):
                return frame
            elif name in code.co_names or name in code.co_freevars:
                raise InnerCall
            name = ""
        frame = frame.f_back
    return None


def cell_of(file: str) -> int | None:
    """Return the number that IPython gave the cell whose code goes by this file name."""
    shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    named = shell and shell.compile.format_code_name(file)
    return int(named[1].strip("In[]")) if named else None


def location_of(frame: FrameType) -> Location:
    """Return where a frame stands, with the whole text of the call that it is making."""
    file, line = frame.f_code.co_filename, frame.f_lineno
    first, last, *_ = next(islice(frame.f_code.co_positions(), frame.f_lasti // 2, None))
    lines = linecache.getlines(file, frame.f_globals)[(first or line) - 1 : last or line]
    source = _DATA.sub("...", textwrap.dedent("".join(lines)).strip())
    cell = cell_of(file)
    return Location("notebook" if cell else file, line, cell, source)


@cache
def _is_test(file: str) -> bool:
    """A library's own tests use it as anyone else does."""
    return Path(file).name.startswith("test_")


@cache
def _is_installed(file: str) -> bool:
    path = Path(file)
    installed = "site-packages" in path.parts or any(map(path.is_relative_to, _INSTALLED))
    return installed and not _is_test(file)
