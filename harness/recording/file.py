"""A recording on disk."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from ...reference import RCall, RObject, RReply
from ..base.failure import SideFailure
from ..base.files import write_atomically
from ..base.jsontext import json_text
from .codec import decode, encode
from .fingerprint import Fingerprint, difference, fingerprint

FORMAT = 1
RECORDINGS = "recordings"
"""The folder that holds them, beside what was checked."""


def code_digest(call: RCall) -> str:
    """Return the SHA-256 of a call's R code and its function's name."""
    return hashlib.sha256(f"{call.code}\n{call.function}".encode()).hexdigest()


@dataclass(frozen=True)
class Key:
    """What R was asked."""

    code: str
    options: Any
    data: Fingerprint
    restart: bool

    @classmethod
    def of(cls, call: RCall, *, restart: bool) -> "Key":
        """Return the key of a call."""
        options = json.loads(json.dumps(encode(call.options)))
        data = pd.DataFrame() if call.data is None else call.data
        return cls(code_digest(call), options, fingerprint(data), restart)

    @property
    def method(self) -> str | None:
        """The method whose script was called, if one was."""
        call = decode(self.options)
        return str(call["method"]) if call.keys() == {"method", "options"} else None

    def change_to(self, current: "Key") -> str | None:
        """Say why this key does not stand for the current call, or return None if it does."""
        if self.restart != current.restart or _ordered(self.options) != _ordered(current.options):
            return "the options have changed"
        if self.code != current.code:
            return "the R code has changed"
        changed = difference(self.data, current.data)
        return changed and f"the data have changed: {changed}"


def _ordered(options: Any) -> Any:
    """R takes options by name, but can tell the order of a mapping within one."""
    if not isinstance(options, dict):
        return options
    given = options["list"]
    if given.keys() == {"method", "options"}:
        return options
    return {
        name: (value, re.findall(r'"[^"]*":', json.dumps(value))) for name, value in given.items()
    }


@dataclass(frozen=True)
class Entry:
    """One question to R, and its whole reply."""

    key: Key
    reply: RReply
    start: Any = None
    """For a restart, the values that R started from."""
    files: Mapping[str, str] = field(default_factory=dict)
    """The digest of each file that the user's R code read."""


@dataclass
class Recording:
    """R's answers for one case. The first entry is the case itself; any others explain it."""

    entries: list[Entry] = field(default_factory=list)
    datasets: dict[str, pd.DataFrame] = field(default_factory=dict)
    """Data that the case loads from R, which a replay could not."""

    def save(self, path: Path) -> None:
        """Write the recording, leaving any older one whole if that fails."""
        document = {
            "format": FORMAT,
            "calls": [_stored(entry) for entry in self.entries],
            "datasets": {name: encode(frame) for name, frame in self.datasets.items()},
        }
        write_atomically(path, json_text(document) + "\n")

    @classmethod
    def load(cls, path: Path) -> "Recording":
        """Read a recording. ``SideFailure`` says why it cannot be used."""
        try:
            document = json.loads(path.read_bytes())
            if document["format"] > FORMAT:
                raise SideFailure(
                    f"the recording {path} has format {document['format']}, which is newer than "
                    "this rparity reads. Upgrade rparity."
                )
            entries = [_restored(entry) for entry in document["calls"]]
            datasets = {name: decode(entry) for name, entry in document["datasets"].items()}
        except FileNotFoundError:
            raise SideFailure(f"there is no recording at {path}.") from None
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise SideFailure(f"the recording {path} is damaged ({error}).") from None
        return cls(entries, datasets)


def _stored(entry: Entry) -> dict[str, Any]:
    reply = entry.reply
    return {
        "r": reply.r_version,
        "packages": dict(reply.packages),
        "key": vars(entry.key),
        "files": dict(entry.files),
        "start": entry.start,
        "warnings": list(reply.warnings),
        "answer": encode(reply.value),
        **({"objects": [encode(vars(each)) for each in reply.objects]} if reply.objects else {}),
    }


def _restored(stored: Mapping[str, Any]) -> Entry:
    reply = RReply(
        value=decode(stored["answer"]),
        warnings=tuple(stored["warnings"]),
        output="",
        seconds=0.0,
        r_version=stored["r"],
        packages=stored["packages"],
        objects=tuple(RObject(**decode(each)) for each in stored.get("objects", ())),
    )
    return Entry(Key(**stored["key"]), reply, stored["start"], dict(stored.get("files", {})))
