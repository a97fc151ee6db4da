"""Run a Python script and an R script side by side, and take what each leaves."""

import subprocess
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from ... import reference
from ...methods.core.errors import InputError
from ...reference.source import SCRIPTS
from ..base.failure import SideFailure
from ..base.pairing import is_among
from ..recording.recorder import Recorder
from ..watching.launch import launched
from ..watching.spool import Spool
from .workspace import NoResult, Unreadable, Workspace

_LAST_LINES = 5


def run_programs(
    python: Path, r: Path, folder: Path, recorder: Recorder, timeout: float, only: Collection[str]
) -> tuple[Workspace, Workspace, "reference.RReply | None"]:
    """Run both in ``folder``. R's reply is None if it gave none."""
    with TemporaryDirectory(prefix="rparity-", ignore_cleanup_errors=True) as private:
        spool, log = Path(private), Path(private, "errors")
        with (
            log.open("wb") as errors,
            launched(
                python.absolute(),
                (),
                spool,
                start=f"{__package__}.inside",
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=errors,
            ) as process,
        ):
            theirs, reply = _run_r(r, folder, recorder, timeout, only)
            try:
                status = process.wait(timeout)
            except subprocess.TimeoutExpired:
                failure = f"Python failed ({python.name}): it ran for over {timeout:g} seconds."
                return Workspace(failure=failure), theirs, reply
        ours, is_whole = _received(Spool(spool))
        if not ours.failure and (status or not is_whole):
            said = log.read_text("utf-8", "replace").strip().splitlines()[-_LAST_LINES:]
            ending = f"exit status {status}" if status >= 0 else f"signal {-status}"
            ours.failure = "\n".join([f"Python failed ({python.name}), with {ending}.", *said])
    return ours, theirs, reply


def _received(spool: Spool) -> tuple[Workspace, bool]:
    """Return what the script sent, and whether that came to its end."""
    left = Workspace()
    for message in spool.receive():
        if message is None:
            return left, True
        if isinstance(message, str):
            left.failure = message
        else:
            left.objects[message[0]] = message[1]
    return left, False


def _run_r(
    script: Path, folder: Path, recorder: Recorder, timeout: float, only: Collection[str]
) -> tuple[Workspace, "reference.RReply | None"]:
    try:
        packages = reference.packages_named(script.read_text(encoding="utf-8-sig"))
    except UnicodeError:
        raise InputError(f"{script} is not UTF-8 text. Save it as UTF-8.") from None
    # Naming the script's packages has them installed before it starts.
    naming = "".join(f"quote(library({name}))\n" for name in packages)
    place = script.absolute()
    call = reference.RCall(
        naming + (SCRIPTS / "core/program.R").read_text("utf-8"),
        options={
            "file": str(place.relative_to(folder) if place.is_relative_to(folder) else place),
            "only": sorted(only),
        },
        timeout=timeout,
        directory=folder,
        watch_files=True,
        read_objects=True,
    )
    try:
        reply = recorder.reply(call)
    except (SideFailure, reference.RFailure, reference.TransferError) as failure:
        return Workspace(failure=f"R failed ({script.name}): {failure}"), None
    values, unreadable = reply.value["values"] or {}, reply.value["unreadable"] or {}
    fits = {each.name: replace(reply, value=[], objects=(each,)) for each in reply.objects}
    found = {name: _as_vector(x) for name, x in values.items()} | fits
    objects = {name: found[name] for name in reply.value["order"] if name in found}
    objects |= {name: Unreadable(f"a {kind} cannot be read") for name, kind in unreadable.items()}
    objects |= dict.fromkeys(reply.value.get("loops") or (), NoResult())
    if recorder.mode == "record" and not reply.value["failure"]:
        _keep_only(reply, only)
        recorder.save([reply])
    return Workspace(objects, reply.value["failure"] or ""), reply


def _keep_only(reply: "reference.RReply", only: Collection[str]) -> None:
    """A recording gets committed, so it holds no table that was not asked for."""
    values = reply.value["values"] or {}
    reply.value["values"] = {x: each for x, each in values.items() if not only or is_among(x, only)}


def _as_vector(value: Any) -> Any:
    if isinstance(value, dict):
        return pd.Series(list(value.values()), list(value), dtype=object)
    return pd.Series(value) if isinstance(value, list | pd.Index) else value
