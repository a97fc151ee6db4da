"""Learn what the Python side was asked, from its result or from the calls that it makes."""

import pickle
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ...adapters import Question, Reading
from ...adapters.describing import describe_fit
from ...adapters.native import read_native
from ...methods.core.result import Result
from ..base.captured import captured_warnings
from ..catalogue import Method, find_method

_MOST_CALLS = 3
_OF_A_FAMILY = ("lm", "glm", "logistic", "poisson", "negbin")


def described(produced: Any) -> Question | None:
    """Return the question of a result that keeps it."""
    # A library's object may fail in any way when it is read, and that must not end the check.
    with suppress(Exception), captured_warnings():
        if not (isinstance(produced, Result) and produced.call):
            return describe_fit(produced)
        call = produced.call
        reading = read_native(produced, [x.name for x in find_method(call.method).quantities])
        return Question(call.method, call.data, call.options, reading=reading)
    return None


def of_another_family(produced: Any, method: Method) -> Reading | None:
    """Read a regression of another family than the method's. That is a difference, not an error."""
    question = described(produced) if method.name in _OF_A_FAMILY else None
    if not (question and question.reading and question.method in _OF_A_FAMILY):
        return None
    known, reading = {each.name for each in method.quantities}, question.reading
    values = {name: x for name, x in reading.values.items() if name in known}
    return replace(reading, values=values)


@dataclass
class Asked:
    """What one run of the Python side was asked. Nothing is looked up until it is needed."""

    produced: Any = None
    again: Callable[[], Any] | None = None
    """Runs the user's function once more."""
    known: Question | None = None

    @cached_property
    def questions(self) -> list[Question]:
        """The result's own question, or else those of the last calls in another run."""
        if (own := self.known or described(self.produced)) or self.again is None:
            return [own] if own else []
        from ..capturing.capture import Watcher  # A check that agrees need not load it.

        captured: list[Any] = []
        watcher = Watcher(captured.append)
        with suppress(Exception, SystemExit), captured_warnings(), watcher.watching():
            self.again()
        kept = [each.question for each in captured if isinstance(each.question, bytes)]
        return [pickle.loads(each) for each in kept[::-1][:_MOST_CALLS]]
