"""Takes from Python, and from each Python that it starts, what Windows does not have."""

import os
import select
import selectors
import subprocess
import sys
from pathlib import Path

for name in ("fork", "forkpty", "getpgid", "getuid", "killpg", "setpgid", "setsid"):
    delattr(os, name)
sys.modules.update(dict.fromkeys(("fcntl", "grp", "pty", "termios", "tty")))


def denied_to_rparity(function):
    """On Linux the standard library itself waits on pipes this way."""

    def guarded(*arguments, **settings):
        caller = sys._getframe(1)
        while caller.f_globals["__name__"] == "selectors":
            caller = caller.f_back
        assert not caller.f_globals["__name__"].startswith(("rparity", "inside"))
        return function(*arguments, **settings)

    return guarded


select.select = denied_to_rparity(select.select)
selectors._BaseSelectorImpl.register = denied_to_rparity(selectors._BaseSelectorImpl.register)
start = subprocess.Popen.__init__


def start_with_no_group(self, command, *arguments, start_new_session=False, **settings):
    if "-I" in command[1:2]:  # R's own Python would not read this file.
        command = [command[0], "-P", *command[2:]]
        settings["env"] = {**settings["env"], "PYTHONPATH": str(Path(__file__).parent)}
    start(self, command, *arguments, **settings)


subprocess.Popen.__init__ = start_with_no_group
