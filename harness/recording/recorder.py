"""Answer a case's calls from live R or from its recording."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import get_args

import pandas as pd

from ... import reference
from ...methods.core.errors import InputError, suggestion
from ...reference import RCall, RReply
from ..base.failure import SideFailure
from ..catalogue.declaration import Values
from ..model.case import Mode
from .codec import encode
from .file import Entry, Key, Recording, code_digest
from .outdated import method_inputs, question, same_start
from .sourced import changed_file, file_digests

REFRESH = (
    "To refresh it, run the same check where R is installed, with `--mode record` or "
    "`pytest --parity-mode record`."
)


@dataclass
class Recorder:
    """Stands between one case and R."""

    mode: Mode
    path: Path | None
    own_script: bool = False
    """R's side is a method's script, which is known by the method's name and not by its text."""
    given: RReply | None = None
    """What a whole program left. It answers the first call, and only methods' scripts others."""
    taken: Recording = field(default_factory=Recording)
    first_call: RCall | None = None

    def __post_init__(self) -> None:
        if self.mode not in get_args(Mode):
            raise InputError(f"unknown mode {self.mode!r}. {suggestion(self.mode, get_args(Mode))}")
        if self.mode != "live" and self.path is None:
            raise InputError(f"mode={self.mode!r} needs recording=, the path of a JSON file.")

    def reply(
        self, call: RCall, start: Values | None = None, hints: Values | None = None
    ) -> RReply:
        """Return R's reply to a call. With ``start``, a method's script climbs from there.

        ``hints`` are further arguments that help R to answer, and are no part of the question.
        """
        self.first_call = self.first_call or call
        if self.given and call is self.first_call:
            return self.given
        if self.given and call.function != "run_for_harness":
            raise SideFailure("a program cannot be run again with other options or data.")
        if self.mode == "replay":
            return self._replayed(call, start)
        extra = {**(hints or {}), **({} if start is None else {"start": start})}
        reply = reference.run(replace(call, options={**call.options, **extra}))
        if self.mode == "record":
            key = Key.of(call, restart=start is not None)
            files = file_digests(reply.files, call.directory)
            self.taken.entries.append(Entry(key, reply, encode(start), files))
        return reply

    def dataset(self, name: str) -> pd.DataFrame:
        """Return one of R's data sets."""
        if self.mode != "replay":
            self.taken.datasets[name] = reference.load_dataset(name)
            return self.taken.datasets[name]
        if name not in self._stored.datasets:
            raise SideFailure(
                f"the recording {self.path} is stale: the data have changed. {REFRESH}"
            )
        return self._stored.datasets[name]

    def save(self, needed: Iterable[RReply | None]) -> None:
        """In record mode, store the replies that the report rests on."""
        if self.mode == "record" and self.path:
            kept, taken = set(map(id, needed)), self.taken.entries
            entries = [entry for entry in taken if id(entry.reply) in kept]
            # The slope of R's objective proves some causes, and is found from many starts.
            scores = [_score_alone(x) for x in taken if x.key.restart and id(x.reply) not in kept]
            entries += scores
            if not self.given:
                replace(self.taken, entries=entries).save(self.path)
            elif entries and self.path.exists():  # The program's own answer is there already.
                replace(self._stored, entries=[*self._stored.entries, *entries]).save(self.path)

    def earlier_reply(self) -> RReply | None:
        """In a live run, return what was recorded for the case, if there is a recording."""
        if self.mode != "live" or self.given or not (self.first_call and self.has_recording):
            return None
        return self._replayed(self.first_call, None)

    @property
    def has_recording(self) -> bool:
        """R's answers are stored, or come from a recording, or are held against one."""
        return self.mode != "live" or bool(self.path and self.path.exists())

    @cached_property
    def outdated(self) -> bool:
        """The recording was made by another version of the method's script."""
        assert self.first_call is not None
        return self.own_script and any(
            entry.key.method == self.first_call.options["method"]
            and entry.key.code != code_digest(self.first_call)
            for entry in self._stored.entries[:1]
        )

    @cached_property
    def _inputs(self) -> set[str]:
        assert self.first_call is not None
        first = self._stored.entries[0].key.options, encode(self.first_call.options)
        return set().union(*map(method_inputs, first))

    def _comparable(self, key: Key) -> Key:
        assert self.first_call is not None
        # A script that only explains the case's own answer may have changed since, like any other.
        if (method := key.method) and method != (
            self.own_script and self.first_call.options["method"]
        ):
            return replace(key, code="")
        if not self.outdated:
            return key
        return replace(key, code="", options=question(key.options, self._inputs))

    @cached_property
    def _stored(self) -> Recording:
        assert self.path is not None
        try:
            return Recording.load(self.path)
        except SideFailure as error:
            raise SideFailure(f"{error} {REFRESH}") from None

    def _replayed(self, call: RCall, start: Values | None) -> RReply:
        key, reason = self._comparable(Key.of(call, restart=start is not None)), None
        entries = self._stored.entries
        if start is not None:
            entries = sorted(entries, key=lambda x: not (x.start and same_start(x.start, start)))
        for entry in entries:
            change = self._comparable(entry.key).change_to(key)
            change = change or changed_file(entry.files, call.directory)
            if change is None:
                scored = start is None or same_start(entry.start, start)
                files = tuple(Path(call.directory or "", name) for name in entry.files)
                reply = replace(entry.reply, files=files)
                return reply if scored else _without_start(reply)
            reason = reason or change
        raise SideFailure(
            f"the recording {self.path} is stale: {reason or 'it is empty'}. {REFRESH}"
        )


def _score_alone(entry: Entry) -> Entry:
    value = {"values": {}, "objective": entry.reply.value.get("objective")}
    return replace(entry, reply=replace(entry.reply, value=value, output=""))


def _without_start(reply: RReply) -> RReply:
    """R's optimum still holds, but not its score for values that Python no longer gives."""
    objective = {**(reply.value.get("objective") or {}), "at_start": None}
    return replace(reply, value={**reply.value, "objective": objective})
