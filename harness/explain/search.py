"""Try each known convention on R's side, and credit those that close the gap."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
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
from .evidence import ESTIMATES, INFERENCE, Evidence, changes_labels, falls_short, is_of_inference
from .generic import generic_conventions, last_generic_conventions, partner_conventions
from .generic.arithmetic import LOST_TAILS
from .generic.coding import Rounding
from .reruns import Reruns, attempt

_MOST_CAUSES = 4
_RERUNS_OF_OWN_CODE = 60
"""A user's R function has this many, in place of the method's own ``reruns``."""
_CELLS_IN_ALL_RERUNS = 10**8
"""Large data get fewer reruns, down to the next number."""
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
    guessed: bool = False
    """A stand-in answered for R on the way here, so nothing is shown yet."""

    @property
    def is_same_fit(self) -> bool:
        """R has the case's own model and data, and so its objective."""
        return is_of_inference(self.options) and not any(each.data for each in self.conventions)

    def holds(self, excused: frozenset[str]) -> bool:
        """Say whether every claim is met, but for quantities that another cause accounts for."""
        left = self.comparison.differing - excused
        return not any(claim & left for claim in self.claims)


@dataclass
class Search:
    """One case's search for causes."""

    judge: Judge
    r: RSide
    comparison: Comparison
    restarted: Answer | None = None
    """R's run from Python's estimates, under no convention."""
    unpenalised: bool = False
    """The fit's own settings rule out a penalty, which an unfinished climb can mimic."""

    def __post_init__(self) -> None:
        self.reruns = Reruns(self.judge, self.r, self.comparison, self.most_reruns)

    def explain(self) -> Trial:
        """Stack conventions while each closes more of the gap. Return where that ends."""
        trial = Trial(self.comparison, self.r.data.reset_index(drop=True))
        while trial.comparison.differing and len(trial.conventions) < _MOST_CAUSES:
            settled = trial.conventions and is_slight(trial.comparison)
            settled = settled or self._evidence(trial).leaves_only_indices
            step, found = self._best_step(trial, thorough=not settled)
            if step is not trial:
                trial = replace(step, before=trial)
            if not found:
                break
        return trial

    def rerun(self, trial: Trial, start: Values) -> Answer | None:
        """Run R under a trial's conventions, from a given start, for its objective alone."""
        options = {name: x for name, x in trial.options.items() if name not in INFERENCE}
        return attempt(self.r, options, trial.data, (), start)

    @property
    def most_reruns(self) -> int:
        """A count and never a time, so that a busy machine names the same cause."""
        method = self.judge.method
        usual = method.reruns if method and self.r.case.r is None else _RERUNS_OF_OWN_CODE
        return min(usual, max(_CELLS_IN_ALL_RERUNS // (self.r.data.size or 1), _FEWEST_RERUNS))

    def variants(self, trial: Trial) -> Iterator[Trial]:
        """Yield the trial under each of the method's options that give another objective."""
        others = (x for x in self._own if x.options and not (x.last_resort or _is_inference(x)))
        return self._steps(trial, others, guess=False)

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
        if not best[1] and thorough and not self._evidence(trial).leaves_only_draws:
            best = self._best(trial, self._pairs(trial, singles), [])
        if best[1]:
            return best
        return self._confirmed(trial, _with_same_labels(trial, singles)) or trial, Closure()

    def _best(
        self, trial: Trial, steps: Iterable[Trial], tried: list[Trial]
    ) -> tuple[Trial, Closure]:
        best = trial, Closure()
        for step in steps:
            found = self._closure(trial, step)
            if found and step.guessed:
                step = self._confirmed(trial, step) or trial
                if step is trial:
                    continue
                found = self._closure(trial, step)
            if found.whole or (found and self._leaves_only_the_optimiser(step)):
                return step, found
            best = max(best, (step, found), key=lambda each: len(each[1]))
            tried.append(step)
        return best

    def _confirmed(self, trial: Trial, step: Trial) -> Trial | None:
        """Take a step again, with R itself in the place of any stand-in."""
        if not step.guessed:
            return step
        reached: Trial | None = trial
        for convention in step.conventions[len(trial.conventions) :]:
            reached = reached and next(self._steps(reached, [convention], guess=False), None)
        return reached

    def _leaves_only_the_optimiser(self, step: Trial) -> bool:
        evidence = self._evidence(step)
        is_shown = not step.answers or (evidence.is_scored_alike and evidence.errors_agree)
        return is_shown and is_slight(step.comparison)

    def _evidence(self, trial: Trial) -> Evidence:
        is_scored = trial.is_same_fit and not trial.transformed & {*ESTIMATES, "loglik"}
        return Evidence(trial.comparison, self.restarted if is_scored else None)

    def _candidates(self, trial: Trial, thorough: bool) -> Iterator[Convention]:
        """The method's own go first: where two close a gap, the more specific tells more."""
        method, context, evidence = self.judge.method, self.context(trial), self._evidence(trial)
        proposed = generic_conventions(method, context, trial.comparison)
        generic = self._possible(
            trial, (x for x in proposed if thorough or not (x.options or x.data))
        )
        # Other errors cannot be the whole cause of other estimates, so they wait.
        waiting = []
        for each in chain((x for x in self._own if not x.last_resort), generic):
            if evidence.is_far and _is_inference(each):
                waiting.append(each)
            else:
                yield each
        yield from waiting
        if thorough:
            yield from (each for each in self._own if each.last_resort)
        if thorough and not evidence.has_same_rows:
            yield from last_generic_conventions(method, context, self.most_reruns)

    def _possible(self, trial: Trial, generic: Iterable[Convention]) -> Iterator[Convention]:
        evidence, context = self._evidence(trial), self.context(trial)
        is_labelled = evidence.has_labels(self.judge.python.get("coef"))
        for each in generic:
            if not (
                evidence.rules_out_generic(each) or (is_labelled and changes_labels(each, context))
            ):
                yield each

    def _pairs(self, trial: Trial, singles: list[Trial]) -> Iterator[Trial]:
        """Two conventions may both act on every quantity, so that neither closes a gap alone."""
        gains = {id(step): progress(trial.comparison, step.comparison) for step in singles}
        generic = [s for s in singles if s.conventions[-1] not in self._own and gains[id(s)] > 0.1]
        generic.sort(key=lambda step: -gains[id(step)])
        own = [step for step in singles if step.conventions[-1] in self._own]
        own = [step for step in own if moved(trial.comparison, step.comparison)]
        limit = len(self.reruns) + _RERUNS_FOR_PAIRS
        for first in sorted([*own, *generic[:_GENERIC_FIRST_STEPS]], key=lambda s: -gains[id(s)]):
            partners = [each for each in self._own if not each.last_resort]
            if gains[id(first)] > 0.1:
                proposed = partner_conventions(self.judge.method, self.context(first))
                partners += self._possible(first, proposed)
            # Where the estimates stay far off, other errors mend nothing.
            if self._evidence(first).is_far:
                is_idle = _is_inference(first.conventions[-1])
                partners = [each for each in partners if not (is_idle or _is_inference(each))]
            for step in self._steps(first, partners):
                yield step
                if len(self.reruns) > limit:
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

    def _steps(
        self, trial: Trial, conventions: Iterable[Convention], *, guess: bool = True
    ) -> Iterator[Trial]:
        too_fine: list[Rounding] = []
        for convention in conventions:
            if any(convention.text == each.text for each in trial.conventions):
                continue
            if isinstance(convention, Rounding) and any(map(convention.is_finer, too_fine)):
                continue
            try:
                with np.errstate(all="ignore"):
                    step = self._apply(trial, convention, guess)
            # It may need a quantity that Python did not give, or gave in another shape.
            except (SideFailure, InputError, LookupError, ValueError, TypeError, AttributeError):
                continue
            if step:
                if isinstance(convention, Rounding) and falls_short(
                    trial.comparison, step.comparison
                ):
                    too_fine.append(convention)
                claim = _claim(convention, trial.comparison, step.comparison)
                yield replace(step, claims=(*trial.claims, claim))

    def _apply(self, trial: Trial, convention: Convention, guess: bool) -> Trial | None:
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
        if data is trial.data and self._evidence(trial).rules_out(options):
            return None
        options = {**trial.options, **options}
        foretold = self.reruns.guess(options, data) if guess else None
        if (answer := foretold or self.reruns.answer(options, data)) is None:
            return None
        step = Trial(
            self.judge.against(answer), data, options, step.conventions, (*trial.answers, answer)
        )
        step = replace(step, guessed=trial.guessed or foretold is not None)
        return self._transformed(step, step.conventions)

    def _transformed(self, step: Trial, conventions: Iterable[Convention]) -> Trial | None:
        for transform in (each.transform for each in conventions if each.transform):
            values = transform(self.context(step))
            if values is None:
                return None
            comparison = self.judge.against(step.comparison.answer.changed(values))
            step = replace(step, comparison=comparison, transformed=step.transformed | {*values})
        return step


def _is_inference(convention: Convention) -> bool:
    """Say whether it is of standard errors or tests, as far as that shows without a context."""
    options = convention.options
    if convention.data or not options:
        return False
    return convention.cause == "information" if callable(options) else is_of_inference(options)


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
