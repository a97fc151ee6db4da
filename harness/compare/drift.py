"""Find where live R no longer gives what was recorded."""

from dataclasses import replace

import pandas as pd

from ..base.failure import SideFailure
from ..base.numbers import show_number
from ..sides.answer import Answer
from ..sides.r import RSide
from .quantity import Standard
from .sides import Judge


def drift(judge: Judge, r: RSide, live: Answer) -> tuple[str, ...]:
    """Describe each quantity that has drifted, or say why the recording no longer applies."""
    try:
        reply = r.recorder.earlier_reply()
        if reply is None:
            return ()
        earlier = r.defined(r.read(reply, recorded=True))
        recorded = replace(
            judge,
            python=earlier.values,
            data_index=pd.RangeIndex(1, len(judge.data_index) + 1),
            standard=Standard(native=True),
            python_may_omit=earlier.outdated,
            r_may_omit=False,
        )
        comparison = recorded.against(replace(live, outdated=earlier.outdated))
    except SideFailure as failure:
        return (str(failure),)
    versions = ", ".join(
        f"{name} {each}" for name, each in {"R": reply.r_version, **reply.packages}.items()
    )
    sentences = []
    for name, each in comparison.quantities.items():
        if each.verdict != "differ":
            continue
        detail = each.problem
        if each.worst and not detail and not each.quantity.row_level:
            cell = each.worst
            was, now = (show_number(value, cell.digits) for value in (cell.python, cell.r))
            detail = f"{cell.label or 'it'} was {was} and is now {now}"
        detail = detail.replace("Python", "the recording")
        sentences.append(
            f"R's {name} has drifted from its recording ({versions}): {detail or 'cells differ'}."
        )
    return tuple(sentences)
