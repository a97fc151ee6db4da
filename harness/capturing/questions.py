"""Take the question from an intercepted call, without ever disturbing its caller."""

import pickle
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...methods.core.errors import InputError
from .isolation import quietly, snapshot, stand_in
from .libraries import Libraries, Target
from .sampling import Refusal

_NO_METHOD = Refusal("rparity has no method for it.")


def question_of(
    libraries: Libraries, target: Target, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Callable[[Any], bytes | Refusal]:
    """Before a call, return what will turn its result into a pickled question."""
    describers, key = libraries.describers, target.key_for(args)
    if key:
        args, kwargs = tuple(map(snapshot, args)), {k: snapshot(v) for k, v in kwargs.items()}

    def describe(result: Any) -> bytes | Refusal:
        if key:
            copies = stand_in((args, kwargs, result), libraries.packages, {})
            return pickle.dumps(describers.call(key, *copies))
        for fitted in (result, *args[:1]) if target.name == "fit" else ():
            if describers.takes(fitted):
                return pickle.dumps(describers.fit(stand_in(fitted, libraries.packages, {})))
        return _NO_METHOD

    def guarded(result: Any) -> bytes | Refusal:
        try:
            with quietly():
                return describe(result)
        except Exception as error:
            return refusal(error)

    return guarded


def refusal(error: Exception) -> Refusal:
    """Word an exception as the reason for leaving a call unchecked."""
    if isinstance(error, InputError):
        return Refusal(str(error))
    last = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{Path(last.filename).name}:{last.lineno}"
    return Refusal(f"rparity failed on it, with {type(error).__name__}: {error} ({place}).", True)
