"""Take the question from a fitted object, or from a call and its result."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

from . import adapter_for, all_adapters
from .adapter import Adapter, Entry, Given, Question, Unsupported

_VARIADIC = inspect.Parameter.VAR_KEYWORD


def describe_fit(fitted: object) -> Question:
    """Return what was asked of a fitted object, or raise ``Unsupported`` with the reason."""
    adapter, kind = adapter_for(fitted), type(fitted).__name__
    owners = (fitted, getattr(fitted, "model", None))
    classes = {each.__name__ for owner in owners for each in type(owner).__mro__}
    entries = [x for x in (adapter.entries if adapter else ()) if classes & set(x.classes)]
    if not (adapter and entries):
        raise Unsupported(
            f"rparity has no method for a {kind}. Give a fitted model or a method's name, or else "
            "data=... with your own function for both python and r."
        )
    for entry in entries:
        if entry.describe and (question := entry.describe(fitted)):
            return _with_reading(question, adapter, fitted, f"{kind} from {adapter.name}")
    if all(entry.describe for entry in entries):
        raise Unsupported(f"rparity has no method for this kind of {kind}.")
    method = next(entry.method for entry in entries if not entry.describe)
    raise Unsupported(
        f"a {kind} does not keep its data. Add them and the options, as in "
        f"check({method!r}, data, ..., python=fit), or make the call inside "
        "`with rparity.watch():`."
    )


def described_calls() -> dict[str, tuple[Adapter, Entry]]:
    """Return, by ``module:name``, each library function whose calls can be described."""
    return {
        function: (adapter, entry)
        for adapter in all_adapters()
        for entry in adapter.entries
        for function in entry.calls
    }


def describe_call(
    function: str, args: Sequence[Any], kwargs: Mapping[str, Any], result: Any
) -> Question:
    """Return what a call asked, or raise ``Unsupported`` with the reason.

    ``function`` is a key of ``described_calls``. A method's object is the first of ``args``.
    """
    adapter, entry = described_calls()[function]
    describer, signature = entry.calls[function], inspect.signature(resolve_name(function))
    known = inspect.signature(describer).parameters
    stated: dict[str, Any] = {}
    for name, value in signature.bind(*args, **kwargs).arguments.items():
        stated |= value if signature.parameters[name].kind is _VARIADIC else {name: value}
    # An argument that the describer does not know may change the answer, so is never dropped.
    for name in stated.keys() - known.keys():
        default = getattr(signature.parameters.get(name), "default", inspect.Parameter.empty)
        if not (type(stated[name]) is type(default) and stated[name] == default):
            raise Unsupported(f"R cannot be asked for this value of {name}.")
    question = describer(result, **{name: stated[name] for name in stated.keys() & known.keys()})
    return _with_reading(question, adapter, result, function.replace(":", "."))


def _with_reading(question: Question, adapter: Adapter, result: Any, call: str) -> Question:
    reading = question.reading
    if reading is None:
        read = next(x.read for x in adapter.entries if x.method == question.method and x.read)
        given = Given(question.method, question.data, question.asked, labels=question.labels)
        reading = read(result, given)
    return replace(
        question, reading=replace(reading, library=adapter.name, call=reading.call or call)
    )
