"""``watch``: check the statistical calls in a block."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager

from ...methods.core.errors import InputError
from ..base.calls import UncheckedCall
from ..model.case import Case
from ..run import run_case
from .capture import Captured, Watcher, our_fault
from .found import Found


@contextmanager
def watch() -> Iterator[Found]:
    """Check the statistical calls in a block against R, when it ends."""
    found, kept = Found(), dict[tuple[int, int], Captured]()
    with Watcher(lambda call: kept.update({(call.site, call.slot): call})).watching():
        yield found
    for call in kept.values():
        if isinstance(call.question, UncheckedCall):
            found.unchecked_calls.append(call.question)
            continue
        try:
            found.reports.append(run_case(Case.asking(pickle.loads(call.question))))
        except InputError as error:
            found.unchecked_calls.append(UncheckedCall(call.function, call.location, str(error)))
        except Exception as error:
            found.unchecked_calls.append(
                UncheckedCall(call.function, call.location, our_fault(error), True)
            )
