"""Take the question from an intercepted call, without ever disturbing its caller."""

import pickle
import traceback
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ...adapters.adapter import Question
from ...methods.core.errors import InputError
from .compared import is_numeric
from .isolation import quietly, snapshot, stand_in
from .libraries import Libraries, Target
from .sampling import Refusal
from .scope import CACHED, gives_figure

_NO_METHOD = Refusal("rparity has no method for it.")
_NOT_COMPARED = Refusal("no check compares this figure.")


def question_of(
    libraries: Libraries, target: Target, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Callable[[Any], list[Callable[[], bytes | Refusal]]]:
    """Before a call, return what will turn its result into a pickled question for each test.

    There is none for a figure that needs no mention, as when an earlier check compares it.
    """
    describers, key = libraries.describers, target.key_for(args)
    is_figure = "." not in target.name and gives_figure(target.name)
    if target.name == CACHED:
        args, kwargs = args[1:2], {}
    if key:
        args, kwargs = tuple(map(snapshot, args)), {k: snapshot(v) for k, v in kwargs.items()}

    def pickled(ask: Callable[[], Question] | Refusal) -> bytes | Refusal:
        if isinstance(ask, Refusal):
            return ask
        try:
            with quietly():
                question = ask()
                libraries.compared.add(question.reading.values.values() if question.reading else ())
                return pickle.dumps(question)
        except Exception as error:
            return refusal(error)

    def describe(result: Any) -> Sequence[Callable[[], Question] | Refusal]:
        # A method may give again what a check compares. An attribute that has a check gets it.
        if is_figure and not (key and target.name == CACHED) and libraries.compared.holds(result):
            return []
        if key:
            return describers.call(key, *stand_in((args, kwargs, result), libraries.packages, {}))
        for fitted in (result, *args[:1]) if target.name == "fit" else ():
            if describers.takes(fitted):
                return [partial(describers.fit, stand_in(fitted, libraries.packages, {}), kwargs)]
        if not is_figure:
            return (
                [] if "." not in target.name and libraries.compared.holds(result) else [_NO_METHOD]
            )
        return [_NOT_COMPARED] if target.name != CACHED or is_numeric(result) else []

    def guarded(result: Any) -> list[Callable[[], bytes | Refusal]]:
        try:
            with quietly():
                asks = describe(result)
        except Exception as error:
            asks = [refusal(error)]
        return [partial(pickled, each) for each in asks]

    return guarded


def refusal(error: Exception) -> Refusal:
    """Word an exception as the reason for leaving a call unchecked."""
    if isinstance(error, InputError):
        return Refusal(str(error))
    last = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{Path(last.filename).name}:{last.lineno}"
    return Refusal(f"rparity failed on it, with {type(error).__name__}: {error} ({place}).", True)
