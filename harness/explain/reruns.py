"""Run R on the variations of a case: each of them once, and only so many."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from ...methods.core.errors import InputError
from ..base.failure import SideFailure
from ..catalogue.declaration import Values
from ..compare.sides import Comparison, Judge
from ..sides.answer import Answer
from ..sides.r import RSide
from ..sides.stand_in import StandIn

_Answers = dict[tuple[str, int], tuple[pd.DataFrame, Answer | None]]
"""By the options and the data's identity, which stays its own while the data are kept."""


@dataclass
class Reruns:
    """The answers that one search has had."""

    judge: Judge
    r: RSide
    usual: Comparison
    most: int
    cut_short: bool = False
    _answers: _Answers = field(default_factory=dict)
    _guesses: _Answers = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self._answers)

    def answer(self, options: Mapping[str, Any], data: pd.DataFrame) -> Answer | None:
        """Return R's answer, unless it fails or has been run too often."""
        if (key := _key(options, data)) not in self._answers:
            if len(self) >= self.most:
                self.cut_short = True
                return None
            self._answers[key] = data, attempt(self.r, options, data, self.judge.python)
        return self._answers[key][1]

    def guess(self, options: Mapping[str, Any], data: pd.DataFrame) -> Answer | None:
        """Return what R would answer, if a stand-in can tell. It counts as no rerun."""
        if self._stand_in is None:
            return None
        if (key := _key(options, data)) not in self._guesses:
            self._guesses[key] = data, attempt(self._stand_in, options, data, self.judge.python)
        return self._guesses[key][1]

    @cached_property
    def _stand_in(self) -> StandIn | None:
        """It is trusted only if it judges Python's values as R did on the case itself."""
        r, method = self.r, self.judge.method
        if not method or len(r.data) < method.stands_in or r.case.r or r.recorder.mode == "replay":
            return None
        side = StandIn(r.case, method, r.data, r.recorder, usual=self.usual.answer)
        with suppress(SideFailure, InputError):
            if _are_alike(self.judge.against(side.answer(wanted=self.judge.python)), self.usual):
                return side
        return None


def attempt(
    side: RSide,
    options: Mapping[str, Any],
    data: pd.DataFrame,
    wanted: Collection[str],
    start: Values | None = None,
) -> Answer | None:
    """Return a side's answer, or None if it has none to such a question."""
    try:
        return side.answer(options=options, data=data, start=start, wanted=wanted)
    except (SideFailure, InputError):
        return None


def _key(options: Mapping[str, Any], data: pd.DataFrame) -> tuple[str, int]:
    return repr(sorted(options.items())), id(data)


def _are_alike(one: Comparison, other: Comparison) -> bool:
    return one.differing == other.differing and all(
        abs((one.quantities[name].digits or 0) - (other.quantities[name].digits or 0)) < 0.1
        for name in one.differing
    )
