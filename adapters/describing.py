"""Take the question from a fitted object, or from a call and its result."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from numbers import Real
from pkgutil import resolve_name
from typing import Any

from ..methods.core.errors import quoted, suggestion
from . import all_adapters
from .adapter import Adapter, Entry, Given, Question, Unsupported
from .slices import Several, Slices

_VARIADIC = inspect.Parameter.VAR_KEYWORD


class Describers:
    """The adapters' ways to describe. Finding the adapters is slow, so it is done once."""

    def __init__(self) -> None:
        self.adapters = list(all_adapters())
        self.calls = {
            function: (adapter, entry)
            for adapter in self.adapters
            for entry in adapter.entries
            for function in entry.calls
        }
        """By ``module:name``, each library function whose calls can be described."""

    def takes(self, fitted: object) -> bool:
        """Say whether some entry describes objects of this class."""
        return any(entry.describe for _, entry in self._entries(fitted))

    def fit(self, fitted: object, fitted_with: Mapping[str, Any] = {}) -> Question:
        """Return what was asked of a fitted object, or raise ``Unsupported`` with the reason."""
        entries, kind = self._entries(fitted), type(fitted).__name__
        if entries and hasattr(fitted, "fit") and hasattr(fitted, "endog_names"):
            raise Unsupported(f"this {kind} has not been fitted. Give what its .fit() returns.")
        if not entries:
            raise Unsupported(
                f"rparity has no method for a {kind}. Give a fitted model or a method's name, or "
                "else data=... with your own function for both python and r."
            )
        for adapter, entry in entries:
            if adapter.ignored and (ignored := adapter.ignored(fitted, fitted_with)):
                raise Unsupported(
                    f"{adapter.name} ignores {quoted(ignored)} here, so it did not fit the model "
                    "that the code describes. Correct the call."
                )
            if entry.describe and (question := entry.describe(fitted)):
                return _with_reading(question, adapter, fitted, f"{kind} from {adapter.name}")
        if all(entry.describe for _, entry in entries):
            raise Unsupported(f"rparity has no method for this kind of {kind}.")
        method = next(entry.method for _, entry in entries if not entry.describe)
        raise Unsupported(
            f"a {kind} does not keep its data. Add them and the options, as in "
            f"check({method!r}, data, ..., python=fit), or make the call inside "
            "`with rparity.watch():`."
        )

    def call(
        self, function: str, args: Sequence[Any], kwargs: Mapping[str, Any], result: Any
    ) -> list[Callable[[], Question]]:
        """Return what gives the question of each test in a call, or raise ``Unsupported``.

        ``function`` is a key of ``calls``. A method's object is the first of ``args``.
        """
        adapter, entry = self.calls[function]
        describer, called = entry.calls[function], resolve_name(function)
        called = getattr(called, "fget", called)  # A cached attribute.
        if isinstance(called, type) or inspect.ismethod(called):  # Their signatures omit it.
            result, args = args[0] if result is None else result, args[1:]
        signature, known = inspect.signature(called), inspect.signature(describer).parameters
        stated: dict[str, Any] = {}
        for name, value in signature.bind(*args, **kwargs).arguments.items():
            stated |= value if signature.parameters[name].kind is _VARIADIC else {name: value}
        # An argument that the describer does not know may change the answer, so is never dropped.
        for name in sorted(stated.keys() - known.keys()):
            value = stated[name]
            default = getattr(signature.parameters.get(name), "default", inspect.Parameter.empty)
            is_default = value is default or (isinstance(value, Real | str) and value == default)
            if is_default or (name == "self" and value is result):
                continue
            if name in signature.parameters:
                raise Unsupported(f"R cannot be asked for this value of {name}.")
            others = suggestion(name, [x for x in known if x not in ("result", "self")])
            raise Unsupported(f"its argument {name} is unknown, and may be ignored. {others}")
        stated = {name: stated[name] for name in stated if name in known}

        def asked(arguments: Mapping[str, Any], result: Any) -> Question:
            question = describer(result, **arguments)
            return _with_reading(question, adapter, result, function.replace(":", "."))

        def sliced(at: int) -> Question:
            question = asked(*slices.at(at))
            place = f"{'row' if slices.axis else 'column'} {at + 1} of {count}"
            return replace(question, notes=(f"This is the test of {place}.", *question.notes))

        try:
            whole = asked(stated, result)
        except Several:
            axis = stated.get("axis", getattr(known.get("axis"), "default", None))
            slices = Slices(stated, axis, result)
            count = slices.count()
            return [partial(sliced, at) for at in range(count)]
        return [lambda: whole]

    def _entries(self, fitted: object) -> list[tuple[Adapter, Entry]]:
        packages = {kind.__module__.partition(".")[0] for kind in type(fitted).__mro__}
        adapters = [each for each in self.adapters if each.package in packages]
        owners = (fitted, getattr(fitted, "model", None)) if adapters else ()
        depth = {x.__name__: at for owner in owners for at, x in enumerate(type(owner).__mro__)}
        found = [(a, x) for a in adapters for x in a.entries if depth.keys() & set(x.classes)]
        # The nearest class goes first: a GEE is a GLM too.
        return sorted(found, key=lambda pair: min(depth[x] for x in pair[1].classes if x in depth))


def describe_fit(fitted: object) -> Question:
    """Return what was asked of a fitted object, or raise ``Unsupported`` with the reason."""
    return Describers().fit(fitted)


def _with_reading(question: Question, adapter: Adapter, result: Any, call: str) -> Question:
    reading = question.reading
    if reading is None:
        read = next(x.read for x in adapter.entries if x.method == question.method and x.read)
        given = Given(question.method, question.data, question.asked, labels=question.labels)
        reading = read(result, given)
    return replace(
        question, reading=replace(reading, library=adapter.name, call=reading.call or call)
    )
