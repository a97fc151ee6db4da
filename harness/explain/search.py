"""Try each known convention on R's side, and credit those that close the gap."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from ...methods.core.errors import InputError
from ..base.failure import SideFailure
from ..catalogue.declaration import Context, Convention, Values
from ..compare.sides import Comparison, Judge
from ..sides.answer import Answer
from ..sides.r import RSide
from .closing import Closure, closure, is_slight, moved, progress
from .generic import generic_conventions, last_generic_conventions, partner_conventions
from .generic.arithmetic import LOST_TAILS

ESTIMATES = (
    "coef",
    "variance",
    "theta",
    "theta_zero",
    "discrimination",
    "thresholds",
    "uniquenesses",
)
"""The parameters that an objective takes."""
_MOST_CAUSES = 4
_RERUNS_OF_OWN_CODE = 60
_CELLS_IN_ALL_RERUNS = 10**8
_FEWEST_RERUNS = 12
_RERUNS_FOR_PAIRS = 60
_GENERIC_FIRST_STEPS = 3


@dataclass(frozen=True)
class Trial:
    """R's side under some conventions, compared with Python's."""

    comparison: Comparison
    data: pd.DataFrame
    options: Mapping[str, Any] = field(default_factory=dict)
    conventions: tuple[Convention, ...] = ()
    answers: tuple[Answer, ...] = ()
    """The reruns on the way here, which a recording must keep."""
    transformed: frozenset[str] = frozenset()
    """The quantities that are no longer as R gave them."""
    claims: tuple[frozenset[str], ...] = ()
    """For each convention, the quantities that must agree if it is to be named."""
    before: "Trial | None" = None
    """The trial to fall back on if they do not."""

    def holds(self, excused: frozenset[str]) -> bool:
        """Say whether every claim is met, but for quantities that another cause accounts for."""
        left = self.comparison.differing - excused
        return not any(claim & left for claim in self.claims)


@dataclass
class Search:
    """One case's search for causes."""

    judge: Judge
    r: RSide
    unpenalised: bool = False
    """The fit's own settings rule out a penalty, which an unfinished climb can mimic."""
    cut_short: bool = False
    _reruns: dict[tuple[str, int], tuple[pd.DataFrame, Answer | None]] = field(default_factory=dict)

    def explain(self, comparison: Comparison) -> Trial:
        """Stack conventions while each closes more of the gap. Return where that ends."""
        trial = Trial(comparison, self.r.data.reset_index(drop=True))
        while trial.comparison.differing and len(trial.conventions) < _MOST_CAUSES:
            settled = trial.conventions and is_slight(trial.comparison)
            step, found = self._best_step(trial, thorough=not settled)
            if step is not trial:
                trial = replace(step, before=trial)
            if not found:
                break
        return trial

    def rerun(self, trial: Trial, start: Values) -> Answer | None:
        """Run R under a trial's conventions, from a given start."""
        return self._answer(trial.options, trial.data, start)

    @property
    def most_reruns(self) -> int:
        """A count and never a time, so that a busy machine names the same cause."""
        method = self.judge.method
        usual = method.reruns if method and self.r.case.r is None else _RERUNS_OF_OWN_CODE
        return min(usual, max(_CELLS_IN_ALL_RERUNS // (self.r.data.size or 1), _FEWEST_RERUNS))

    def variants(self, trial: Trial) -> Iterator[Trial]:
        """Yield the trial under each of the method's other options."""
        return self._steps(trial, (x for x in self._own if x.options and not x.last_resort))

    def context(self, trial: Trial) -> Context:
        """Return what a convention may look at, after a trial's."""
        method, comparison = self.judge.method, trial.comparison
        defaults = method.defaults if method else {}
        options = {**defaults, **self.r.case.plain_options(), **trial.options}
        return Context(trial.data, options, comparison.python, comparison.answer.values)

    def _best_step(self, trial: Trial, *, thorough: bool) -> tuple[Trial, Closure]:
        """Where all that is left is slight, blind reruns of R are not worth their time."""
        singles: list[Trial] = []
        best = self._best(trial, self._steps(trial, self._candidates(trial, thorough)), singles)
        if not best[1] and thorough:
            best = self._best(trial, self._pairs(trial, singles), [])
        return best if best[1] else (_with_same_labels(trial, singles), Closure())

    def _best(
        self, trial: Trial, steps: Iterable[Trial], tried: list[Trial]
    ) -> tuple[Trial, Closure]:
        best = trial, Closure()
        for step in steps:
            found = self._closure(trial, step)
            if found.whole or (found and not step.answers and is_slight(step.comparison)):
                return step, found
            best = max(best, (step, found), key=lambda each: len(each[1]))
            tried.append(step)
        return best

    def _candidates(self, trial: Trial, thorough: bool) -> Iterator[Convention]:
        """The method's own go first: where two close a gap, the more specific tells more."""
        method, context = self.judge.method, self.context(trial)
        yield from (each for each in self._own if not each.last_resort)
        for each in generic_conventions(method, context, trial.comparison):
            if thorough or not (each.options or each.data):
                yield each
        if thorough:
            yield from (each for each in self._own if each.last_resort)
            yield from last_generic_conventions(method, context, self.most_reruns)

    def _pairs(self, trial: Trial, singles: list[Trial]) -> Iterator[Trial]:
        """Two conventions may both act on every quantity, so that neither closes a gap alone."""
        gains = {id(step): progress(trial.comparison, step.comparison) for step in singles}
        generic = [s for s in singles if s.conventions[-1] not in self._own and gains[id(s)] > 0.1]
        generic.sort(key=lambda step: -gains[id(step)])
        own = [step for step in singles if step.conventions[-1] in self._own]
        limit = len(self._reruns) + _RERUNS_FOR_PAIRS
        for first in sorted([*own, *generic[:_GENERIC_FIRST_STEPS]], key=lambda s: -gains[id(s)]):
            partners = [each for each in self._own if not each.last_resort]
            if gains[id(first)] > 0.1:
                partners += partner_conventions(self.judge.method, self.context(first))
            for step in self._steps(first, partners):
                yield step
                if len(self._reruns) > limit:
                    return

    @property
    def _own(self) -> tuple[Convention, ...]:
        known = self.judge.method.conventions if self.judge.method else ()
        return tuple(each for each in known if not (self.unpenalised and each.cause == "penalty"))

    def _closure(self, trial: Trial, step: Trial) -> Closure:
        added = step.conventions[len(trial.conventions) :]
        # A subtraction from 1 leaves a mark of its own, so it is no blind try.
        known = [LOST_TAILS, *(each for each in self._own if not each.last_resort)]
        many = len(added) > 1 or added[0] not in known
        other_data = any(each.data for each in added)
        return closure(trial.comparison, step.comparison, one_of_many=many, other_data=other_data)

    def _steps(self, trial: Trial, conventions: Iterable[Convention]) -> Iterator[Trial]:
        for convention in conventions:
            if any(convention.text == each.text for each in trial.conventions):
                continue
            try:
                with np.errstate(all="ignore"):
                    step = self._apply(trial, convention)
            # It may need a quantity that Python did not give, or gave in another shape.
            except (SideFailure, InputError, LookupError, ValueError, TypeError, AttributeError):
                continue
            if step:
                claim = _claim(convention, trial.comparison, step.comparison)
                yield replace(step, claims=(*trial.claims, claim))

    def _apply(self, trial: Trial, convention: Convention) -> Trial | None:
        context = self.context(trial)
        step = replace(trial, conventions=(*trial.conventions, convention))
        if not (convention.options or convention.data):
            return self._transformed(step, [convention])
        asked = convention.options or {}
        options = asked(context) if callable(asked) else asked
        data = convention.data(context) if convention.data else trial.data
        if options is None or data is None:
            return None
        unchanged = all(repr(context.options.get(k)) == repr(v) for k, v in options.items())
        # A later convention must not undo an earlier one, which would still be named.
        if (data is trial.data and unchanged) or options.keys() & trial.options.keys() - {
            "formula"
        }:
            return None
        options = {**trial.options, **options}
        key = repr(sorted(options.items())), id(data)
        if key not in self._reruns:
            if len(self._reruns) >= self.most_reruns:
                self.cut_short = True
                return None
            self._reruns[key] = data, self._answer(options, data)
        if (answer := self._reruns[key][1]) is None:
            return None
        step = Trial(
            self.judge.against(answer), data, options, step.conventions, (*trial.answers, answer)
        )
        return self._transformed(step, step.conventions)

    def _answer(
        self, options: Mapping[str, Any], data: pd.DataFrame, start: Values | None = None
    ) -> Answer | None:
        try:
            return self.r.answer(options=options, data=data, start=start)
        except (SideFailure, InputError):
            return None

    def _transformed(self, step: Trial, conventions: Iterable[Convention]) -> Trial | None:
        for transform in (each.transform for each in conventions if each.transform):
            values = transform(self.context(step))
            if values is None:
                return None
            comparison = self.judge.against(step.comparison.answer.changed(values))
            step = replace(step, comparison=comparison, transformed=step.transformed | {*values})
        return step


def _claim(convention: Convention, before: Comparison, after: Comparison) -> frozenset[str]:
    """Other data or another model must account for everything, and the rest for what they move."""
    names = moved(before, after)
    remodelled = convention.options and names & {*ESTIMATES, "loadings", "centers"}
    whole = convention.data or convention.last_resort or remodelled
    return frozenset(after.quantities) if whole else names


def _with_same_labels(trial: Trial, steps: list[Trial]) -> Trial:
    """R's objective can score Python's estimates only under a convention that names them alike."""

    def unlike(each: Trial) -> bool:
        return "coef" in each.comparison.differing and bool(
            each.comparison.quantities["coef"].problem
        )

    alike = [step for step in steps if not unlike(step)] if unlike(trial) else []
    return max(alike, key=lambda step: progress(trial.comparison, step.comparison), default=trial)
