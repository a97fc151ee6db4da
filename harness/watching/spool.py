"""Carry messages from a watched process through a folder, so that it never waits for R."""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any


@dataclass
class Spool:
    """A private folder, which one process writes and another reads."""

    folder: Path
    _numbers: Iterator[int] = field(default_factory=count)

    def send(self, message: Any) -> None:
        """Leave a message, which appears whole or not at all."""
        draft = self.folder / f"{next(self._numbers):012}.draft"
        draft.write_bytes(pickle.dumps(message))
        draft.rename(draft.with_suffix(".sent"))

    def receive(self) -> Iterator[Any]:
        """Yield and remove the messages that have come, oldest first."""
        for file in sorted(self.folder.glob("*.sent")):
            yield pickle.loads(file.read_bytes())
            file.unlink()
