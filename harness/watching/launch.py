"""Have Python itself run the user's code, with a watcher already open."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ...methods.core.errors import InputError

_SECONDS_TO_TIDY_UP = 1


def watched_environment(spool: Path, **settings: Any) -> dict[str, str]:
    """Return the environment in which a new Python calls ``watched.start`` before anything else."""
    restore = {name: os.environ[name] for name in ("PYTHONPATH",) if name in os.environ}
    path = [str(Path(__file__).with_name("startup")), *filter(None, restore.values())]
    return {
        **os.environ,
        "PYTHONPATH": os.pathsep.join(path),
        "RPARITY_WATCH": json.dumps({"spool": str(spool), "restore": restore, **settings}),
    }


@contextmanager
def launched(
    script: Path, args: Sequence[str], spool: Path, start: str = "", **settings: Any
) -> Iterator[subprocess.Popen[bytes]]:
    """Start a script or a notebook. If the block ends before it does, stop all that it started.

    A script may have another module's ``start`` in the watcher's place, and ``Popen``'s settings.
    """
    if not script.is_file():
        raise InputError(f"there is no file {script}.")
    if is_notebook := script.suffix.lower() == ".ipynb":
        _require_runnable(script, args)
        runner = ["-P", "-m", f"{__package__}.notebook", str(script), str(spool)]
        # Out of the reach of Ctrl-C, which nbclient answers with a long traceback.
        process = subprocess.Popen([sys.executable, *runner], start_new_session=True)
    elif script.suffix.lower() in (".py", ".pyw", ""):
        environment = watched_environment(spool, start=start) | {"MPLBACKEND": "agg"}
        command = [sys.executable, "--", str(script), *args]
        process = subprocess.Popen(command, env=environment, **settings)
    else:
        raise InputError(f"{script} is neither a Python script (.py) nor a notebook (.ipynb).")
    try:
        yield process
    finally:
        if process.poll() is None:
            _stop(process, gently=not is_notebook)


def _require_runnable(notebook: Path, args: Sequence[str]) -> None:
    try:
        kernel = json.loads(notebook.read_bytes())["metadata"].get("kernelspec", {})
        language = kernel.get("language", "python")
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InputError(f"{notebook} cannot be read as a notebook.") from None
    if language.lower() != "python":
        raise InputError(f"{notebook} is written in {language}, and only Python can be watched.")
    if args:
        raise InputError("a notebook takes no arguments.")
    if not (find_spec("nbclient") and find_spec("ipykernel")):
        raise InputError("to run a notebook, install rparity with its [notebooks] extra.")


def _stop(process: subprocess.Popen[bytes], *, gently: bool) -> None:
    import psutil

    family = [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
    try:
        # Ctrl-C at a terminal has reached it already, and a second would cut its tidying short.
        if gently and psutil.wait_procs(family[:1], _SECONDS_TO_TIDY_UP)[1]:
            with suppress(subprocess.TimeoutExpired, ValueError):  # Windows cannot send it.
                process.send_signal(signal.SIGINT)
                process.wait(_SECONDS_TO_TIDY_UP)
    finally:
        for member in family:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        process.wait()
