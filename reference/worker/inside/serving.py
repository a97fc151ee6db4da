"""One R for ``restarting``. It runs calls in its own process, until one leaves a trace."""

import json
import os
import threading
from queue import SimpleQueue
from typing import Any, BinaryIO

from .family import end_descendants_with_this_process
from .session import Session, private_pipes


def main(mark: str, *packages: str) -> None:
    end_descendants_with_this_process()
    pipe, printing = private_pipes()
    orders: SimpleQueue[dict[str, Any]] = SimpleQueue()
    threading.Thread(target=_listen, args=(pipe, orders), daemon=True).start()

    def say(word: str) -> None:
        # In the same pipe as the output, so that all of that has arrived first.
        printing.write(f"{mark}{word}\n".encode())
        printing.flush()

    session = Session()
    session.prepare("", list(packages))
    while True:
        order = orders.get()
        session.prepare(order["key"], order["packages"])
        if order["tidy"]:
            session.remember()
        say("started")
        try:
            session.answer(order["key"])
        except RuntimeError:
            os._exit(1)
        say("clean" if order["tidy"] and session.restore() else "spent")


def _listen(pipe: BinaryIO, orders: SimpleQueue[dict[str, Any]]) -> None:
    """The pipe ends when the worker does, however busy R is."""
    for line in pipe:
        orders.put(json.loads(line))
    os._exit(1)
