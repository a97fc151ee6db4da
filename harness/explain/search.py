"""Try each known convention on R's side, and credit those that close the gap."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import pandas as pd

from ...methods.core.errors import InputError
from ...methods.core.options import option_defaults
from ..catalogue.declaration import Context, Convention
from ..compare.sides import Comparison, Judge
from ..sides.answer import Answer
from ..sides.failure import SideFailure
from ..sides.r import RSide
from .generic import generic_conventions

_MOST_CAUSES = 4


@dataclass(frozen=True)
class Trial:
    """R's side under some conventions, compared with Python's."""

    comparison: Comparison
    data: pd.DataFrame
    options: Mapping[str, Any] = field(default_factory=dict)
    conventions: tuple[Convention, ...] = ()
    answers: tuple[Answer, ...] = ()
    """The reruns on the way here, which a recording must keep."""


@dataclass
class Search:
    """One case's search for causes."""

    judge: Judge
    r: RSide
    deadline: float
    """No rerun of R starts after this reading of ``time.monotonic``."""
    out_of_time: bool = False

    def explain(self, comparison: Comparison) -> Trial:
        """Stack conventions while each closes more of the gap. Return where that ends."""
        trial = Trial(comparison, self.r.data.reset_index(drop=True))
        while trial.comparison.differing and len(trial.conventions) < _MOST_CAUSES:
            better = self._best_step(trial)
            if better is None:
                break
            trial = better
        return trial

    def _best_step(self, trial: Trial) -> Trial | None:
        best = None
        for step in self._steps(trial):
            closed = _closed(trial.comparison, step.comparison)
            if closed == trial.comparison.differing:
                return step
            if closed and (best is None or len(closed) > best[0]):
                best = len(closed), step
        return best[1] if best else None

    def _steps(self, trial: Trial) -> Iterator[Trial]:
        context = self._context(trial, trial.comparison)
        method = self.judge.method
        # The method's own go first: where two close a gap, the more specific tells more.
        own = method.conventions if method else ()
        for convention in chain(own, generic_conventions(method, context, trial.comparison)):
            tried = any(convention.text == each.text for each in trial.conventions)
            if not tried and (step := self._apply(trial, convention)):
                yield step

    def _apply(self, trial: Trial, convention: Convention) -> Trial | None:
        context = self._context(trial, trial.comparison)
        step = replace(trial, conventions=(*trial.conventions, convention))
        try:
            if not (convention.options or convention.data):
                return self._transformed(step, trial.comparison, [convention])
            options = convention.options or {}
            options = options(context) if callable(options) else options
            data = convention.data(context) if convention.data else trial.data
            if options is None or data is None:
                return None
            unchanged = all(repr(context.options.get(k)) == repr(v) for k, v in options.items())
            if data is trial.data and unchanged:
                return None
            if time.monotonic() > self.deadline:
                self.out_of_time = True
                return None
            step = replace(step, data=data, options={**trial.options, **options})
            answer = self.r.answer(options=step.options, data=data)
            step = replace(step, answers=(*trial.answers, answer))
            return self._transformed(step, self.judge.against(answer), step.conventions)
        # A convention may need a quantity that Python did not give, or ask R for the impossible.
        except (SideFailure, InputError, KeyError):
            return None

    def _transformed(self, step: Trial, comparison: Comparison, conventions: Any) -> Trial | None:
        for transform in (each.transform for each in conventions if each.transform):
            values = transform(self._context(step, comparison))
            if values is None:
                return None
            comparison = self.judge.against(comparison.answer.changed(values))
        return replace(step, comparison=comparison)

    def _context(self, trial: Trial, comparison: Comparison) -> Context:
        method = self.judge.method
        defaults = option_defaults(method.native_function()) if method else {}
        options = {**defaults, **self.r.case.plain_options(), **trial.options}
        return Context(trial.data, options, comparison.python, comparison.answer.values)


def _closed(before: Comparison, after: Comparison) -> set[str]:
    """Return the quantities that a change brings into agreement, if it proves anything."""
    if (
        not after.differing <= before.differing
        or after.quantities.keys() != before.quantities.keys()
    ):
        return set()
    closed = {
        name
        for name in before.differing - after.differing
        # A change that only makes R's answer undetermined shows nothing.
        if after.quantities[name].verdict == "agree" or before.answer.undetermined
    }
    # Dropping any row mends n, and adding any term mends df.
    telling = any(not before.quantities[name].quantity.bookkeeping for name in closed)
    return closed if telling or closed == before.differing else set()
