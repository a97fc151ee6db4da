"""Give up on a download that has stopped. rattler's own time limit would end a slow one too."""

import asyncio
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from rattler import InstallerReporter

T = TypeVar("T")

PATIENCE_SECONDS = 60.0


async def unless_stalled(work: Awaitable[T], progress: Callable[[], object]) -> T:
    """Give the work's result, unless ``progress`` stays too long at a value other than None."""
    task = asyncio.ensure_future(work)
    last, since = None, 0.0
    while not task.done():
        if (now := progress()) is None or now != last:
            last, since = now, time.monotonic()
        elif time.monotonic() - since > PATIENCE_SECONDS:
            raise TimeoutError(f"the download stalled, with no data for {PATIENCE_SECONDS:g} s")
        await asyncio.wait([task], timeout=0.25)
    return task.result()


def bytes_in(folder: Path) -> int:
    """An index reports no progress, but grows on disk as it arrives."""
    total = 0
    for path in folder.glob("*"):
        with suppress(OSError):
            total += path.stat().st_size
    return total


class Downloads(InstallerReporter):
    """Counts the bytes of packages as they arrive."""

    def __init__(self) -> None:
        self.awaited: set[int] = set()
        self.received: dict[int, int] = {}

    def on_populate_cache_start(self, operation: int, package_name: str) -> int:
        self.awaited.add(operation)
        return operation

    def on_download_start(self, cache_entry: int) -> int:
        return cache_entry

    def on_download_progress(self, download_idx: int, progress: int, total: int | None) -> None:
        self.received[download_idx] = progress

    def on_populate_cache_complete(self, cache_entry: int) -> None:
        self.awaited.discard(cache_entry)

    def progress(self) -> tuple[int, int] | None:
        """Show it on a terminal, and give it. With only linking left, nothing can stall."""
        received = sum(list(self.received.values()))
        if received and sys.stderr.isatty():
            print(f"{received / 1e6:.1f} MB", end="\r", file=sys.stderr, flush=True)
        return (len(self.awaited), received) if self.awaited else None
