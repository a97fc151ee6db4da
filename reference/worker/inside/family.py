"""End the programs that R started, even those whose parents have gone."""

import ctypes
import os
import struct
import sys
from contextlib import suppress

KILL = 9
"""SIGKILL, which Windows does not define."""

# From winnt.h: JOBOBJECT_EXTENDED_LIMIT_INFORMATION on 64 bits, with only LimitFlags set, to
# JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE.
_EXTENDED_LIMITS, _KILL_ON_CLOSE = 9, struct.pack("16xI124x", 0x2000)


def end_descendants_with_this_process() -> None:
    """On Windows, join a job whose only handle closes when this process ends in any way."""
    if sys.platform == "win32":
        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        kernel.CreateJobObjectW.restype = kernel.GetCurrentProcess.restype = ctypes.c_void_p
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        if not (
            kernel.SetInformationJobObject(
                job, _EXTENDED_LIMITS, _KILL_ON_CLOSE, len(_KILL_ON_CLOSE)
            )
            and kernel.AssignProcessToJobObject(job, ctypes.c_void_p(kernel.GetCurrentProcess()))
        ):
            raise ctypes.WinError(ctypes.get_last_error())


def end_group(leader: int) -> None:
    """Elsewhere, end the process group that this process leads, if it leads one."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.kill(-leader, KILL)
