"""Run a case's R side: the method's own script, or the user's function."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ... import reference
from ...methods.core.errors import InputError
from ...methods.core.options import RUN_OPTIONS
from ..base.failure import SideFailure
from ..catalogue import find_method
from ..catalogue.declaration import Context, Convention, Method, Values
from ..model.case import Case
from ..model.findings import RFunction
from ..reading.data import with_factors
from ..recording.recorder import Recorder
from .answer import Answer
from .bare import by_name
from .objects import Part, parts_of

_FILE_AND_FUNCTION = re.compile(r"([^\n]+\.[Rr]):([\w.]+)")


@dataclass
class RSide:
    """Asks R about one case: the case itself, and the variations that explain a difference."""

    case: Case
    method: Method | None
    data: pd.DataFrame
    recorder: Recorder
    inputs: Mapping[str, Any] = field(default_factory=dict)
    """What the method's ``r_inputs`` took from Python's values."""
    python: Values = field(default_factory=dict)
    """Python's values, whose names say how to read what a user's function returns bare."""
    compared: Collection[str] | None = None
    """The quantities that Python gave. A method's script may leave out costly others."""

    @cached_property
    def rivals(self) -> Mapping[str, Any]:
        """What the method's ``r_rivals`` proposes, where live R judges other code's choice."""
        case, propose = self.case, self.method.r_rivals if self.method else None
        if propose is None or case.is_native or case.r or self.recorder.mode == "replay":
            return {}
        return propose(self.data, case.plain_options())

    @cached_property
    def function(self) -> RFunction:
        """The user's own function."""
        assert self.case.r is not None
        return _users_function(self.case.r, self.case.folder)

    def answer(
        self,
        *,
        options: Mapping[str, Any] | None = None,
        data: pd.DataFrame | None = None,
        start: Values | None = None,
        wanted: Collection[str] | None = None,
    ) -> Answer:
        """Run R on the case, or with other options, on other data, or from Python's values.

        With ``wanted``, a method's script may leave out its default and the other quantities.
        """
        defined = [each.options for each in self.definitions if each.options]
        context = self._context({}, self.data)
        asked = {
            k: v for x in defined for k, v in ((x(context) if callable(x) else x) or {}).items()
        }
        chosen = {**asked, **(options or {})}
        answer = self.undefined(options=chosen, data=data, start=start, wanted=wanted)
        # A recording may keep a restart's score alone.
        return self.defined(answer, options, data) if answer.values else answer

    @cached_property
    def definitions(self) -> list[Convention]:
        """The conventions that the Python library documents as its own, which R then follows."""
        known = {each.name: each for each in (self.method.conventions if self.method else ())}
        return [
            known[name] for name in (self.case.question.definitions if self.case.question else ())
        ]

    def defined(
        self,
        answer: Answer,
        options: Mapping[str, Any] | None = None,
        data: pd.DataFrame | None = None,
    ) -> Answer:
        """Apply those of the library's definitions that transform R's values."""
        for definition in self.definitions:
            answer = self.transformed(answer, definition, options, data)
        return answer

    @np.errstate(all="ignore")  # Estimates at a boundary overflow, as they do in R.
    def transformed(
        self,
        answer: Answer,
        definition: Convention,
        options: Mapping[str, Any] | None = None,
        data: pd.DataFrame | None = None,
    ) -> Answer:
        """Apply one definition to R's values, and to those of its default call alike."""
        if definition.transform is None:
            return answer
        context = self._context(options or {}, self.data if data is None else data)
        values = definition.transform(replace(context, r=answer.values)) or {}
        default = answer.default
        if default.keys() & values.keys():
            at_default = definition.transform(replace(context, r={**answer.values, **default}))
            default = replace(answer, values=default).changed(at_default or {}).values
        # A definition may only pick another of R's own values.
        own = {
            id(answer.values[name]): x
            for name, x in answer.sources.items()
            if name in answer.values
        }
        sources = {**answer.sources, **{k: own.get(id(v), "formula") for k, v in values.items()}}
        return replace(answer.changed(values), default=default, sources=sources)

    def plain(self, undefined: Answer) -> Answer:
        """Run the call that a reviewer would write, if that is another than gave ``undefined``."""
        question = self.case.question
        if not question or not (question.assumed or any(x.options for x in self.definitions)):
            return undefined
        return self.undefined(options={**dict.fromkeys(question.assumed), **question.plain})

    def _context(self, options: Mapping[str, Any], data: pd.DataFrame) -> Context:
        usual = self.method.defaults if self.method and self.definitions else {}
        return Context(data, {**usual, **self.case.options, **options}, {}, {})

    def undefined(
        self,
        *,
        options: Mapping[str, Any] | None = None,
        data: pd.DataFrame | None = None,
        start: Values | None = None,
        wanted: Collection[str] | None = None,
    ) -> Answer:
        """Run R, and apply none of the library's definitions."""
        frame = self.data if data is None else data
        chosen = {**self.case.plain_options(), **self.inputs, **(options or {})}
        chosen = {name: value for name, value in chosen.items() if value is not None}
        # The index of changed data holds positions in the case's own.
        names = frame.index if data is None else self.data.index.take(frame.index % len(self.data))
        sent = with_factors(frame.set_axis(names), row_names=self.case.r is not None)
        hints = {**self.rivals, **self._hints(wanted)}
        try:
            reply = self.recorder.reply(self._call(sent, chosen), start, hints)
        except reference.TransferError as error:
            raise InputError(str(error)) from None
        except reference.RFailure as error:
            raise SideFailure(str(error)) from error
        recorded = self.recorder.mode == "replay"
        return self.read(reply, frame if data is not None else None, recorded=recorded)

    def _hints(self, wanted: Collection[str] | None) -> dict[str, Any]:
        """See ``hint`` in ``scripts/core/answer.R``. A recording must also serve later code."""
        hints: dict[str, Any] = {}
        if self.compared is not None and not self.recorder.has_recording:
            hints = {"wanted": [*self.compared], "definitions": [x.name for x in self.definitions]}
        if wanted is not None:
            hints |= {"wanted": ["n", *wanted], "rerun": True}
        return {"hints": hints} if hints and not self.case.r else {}

    def read(
        self, reply: "reference.RReply", changed: pd.DataFrame | None = None, *, recorded: bool
    ) -> Answer:
        """Read a reply. The index of ``changed`` data gives its rows' positions in the original."""
        raw = reply.value
        parts = parts_of(reply.objects, find_method(self.case.method) if self.case.method else None)
        if self.case.r is not None:
            values = _users_values(reply, parts, self.python)
            formulas = {x.prefix + name: "formula" for x in parts for name in x.r.formulas}
            # The function may have named a value of its own in the reader's place.
            sources = {
                k: x for k, x in formulas.items() if not len(reply.value) or k not in reply.value
            }
            raw = {"values": values, "call": self.case.r, "sources": sources}
        quantities = [
            *(self.method.quantities if self.method else ()),
            *(each for part in parts for each in part.quantities()),
        ]
        positions = pd.RangeIndex(len(self.data)) if changed is None else changed.index
        row_level = {quantity.name for quantity in quantities if quantity.row_level}
        answer = replace(Answer.from_script(raw, row_level, positions), reply=reply, parts=parts)
        if not (recorded and self.recorder.outdated):
            return answer
        known = {quantity.name for quantity in quantities}
        values = {name: value for name, value in answer.values.items() if name in known}
        return replace(answer, values=values, outdated=True)

    def _call(self, data: pd.DataFrame, options: Mapping[str, Any]) -> "reference.RCall":
        case = self.case
        if case.r is not None:
            own = self.function
            return reference.RCall(
                own.code,
                own.name,
                data,
                options,
                timeout=case.timeout,
                directory=own.folder,
                watch_files=True,
                read_objects=True,
            )
        assert self.method is not None
        sent = {name: value for name, value in options.items() if name not in RUN_OPTIONS}
        return reference.RCall(
            method_source(self.method, options),
            "run_for_harness",
            data,
            {"method": self.method.name, "options": sent},
            timeout=case.timeout,
            preload=True,
            compile=False,
            tidy=True,
        )


def method_source(method: Method, options: Mapping[str, Any]) -> str:
    """Return the R code of a method, and of the models that its options name."""
    methods = [*map(find_method, _named_methods(options)), method]
    scripts = [each.script or f"{each.family}/{each.name}" for each in methods]
    if _asks_for_errors(options):
        scripts.append("core/errors")
    imitations = f"{method.family}/imitations/{method.name}"
    if reference.has_script(imitations) and options.keys() - method.option_types:
        scripts.append(imitations)
    return reference.script_source(*scripts)


def _asks_for_errors(options: Any) -> bool:
    """Other standard errors need packages that a plain regression should not install or load."""
    if not isinstance(options, Mapping):
        return False
    asks = options.keys() & {"vcov", "wald_test", "dispersion", "cluster_df"}
    return bool(asks) or any(map(_asks_for_errors, options.values()))


def _named_methods(options: Any) -> Iterator[str]:
    nested = options.values() if isinstance(options, Mapping) else options
    for value in nested:
        if isinstance(value, Mapping) and isinstance(value.get("method"), str):
            yield value["method"]
        if isinstance(value, Mapping | list | tuple):
            yield from _named_methods(value)


def _users_values(
    reply: "reference.RReply", parts: Sequence[Part], python: Values
) -> dict[str, Any]:
    """A value that the function names itself takes the place of its object's."""
    raw = {} if parts and not len(reply.value) else by_name(reply.value, python)
    if len(set(raw.keys())) < len(raw):
        raise SideFailure("R returned two quantities of the same name.")
    read = {name: value for part in parts for name, value in part.values.items()}
    return {name: x for name, x in {**read, **dict(raw.items())}.items() if x is not None}


def _users_function(spec: str, folder: Path) -> RFunction:
    named = _FILE_AND_FUNCTION.fullmatch(spec)
    if not named:
        if re.fullmatch(r"[^\n(]+\.[Rr]", spec):
            raise InputError(
                f"r = {spec!r} names no function. Write '{spec}:function_name'.", option="r"
            )
        return RFunction(spec, folder.resolve())
    path = folder / named[1]
    try:
        code = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(
            f"r = {spec!r}, but {path} cannot be read: {error.strerror}.", option="r"
        ) from None
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.", option="r") from None
    return RFunction(code, path.parent.resolve(), named[2], path.name)
