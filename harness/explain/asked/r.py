"""Find the question on which a method's script gives what the user's own R function gave."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import starmap
from typing import Any

import pandas as pd

from ....adapters import Question
from ....methods.core.errors import InputError
from ...base.failure import SideFailure
from ...base.values import Value
from ...catalogue import find_method
from ...catalogue.declaration import Context, Method, Values
from ...compare.sides import Comparison, Judge
from ...sides.answer import Answer
from ...sides.asked import Asked
from ...sides.r import RSide
from .models import DATA_OPTIONS

_Candidate = tuple[str, pd.DataFrame, Mapping[str, Any]]


@dataclass(frozen=True)
class Restated:
    """The case as a method's, with Python's values under the names of its quantities."""

    judge: Judge
    r: RSide
    answer: Answer
    names: Mapping[str, str]
    """The method's name for each of the case's quantities that its script gives."""

    def has_options_of(self, question: Question) -> bool:
        """Say whether R's model is this one, apart from how their formulas are written."""
        usual = find_method(question.method).defaults
        ours, theirs = (
            {**usual, **{k: v for k, v in options.items() if v is not None}, "formula": None}
            for options in (question.asked, self.r.case.options)
        )
        return question.method == self.r.case.method and ours == theirs


def restate(
    judge: Judge, r: RSide, comparison: Comparison, asked: Asked, names: Collection[str]
) -> Restated | None:
    """Try what R's object says of itself, and then variations of what Python was asked.

    ``names`` are the quantities of that object.
    """
    answer = comparison.answer
    given = {
        name: _as_given(answer, name)
        for name in names
        if name in answer.values and name in judge.python and name not in answer.per_row
    }

    def tried(name: str, data: pd.DataFrame, options: Mapping[str, Any]) -> Restated | None:
        with suppress(SideFailure, InputError):
            method = find_method(name)
            chosen = {k: v for k, v in options.items() if v is not None}
            case = replace(r.case, method=name, r=None, options=chosen, tolerance={}, published={})
            side = RSide(case, method, data, r.recorder)
            blank = Judge(method, {}, data.index, judge.standard, True, data=data, options=chosen)
            own = side.answer()
            if (found := _names(blank, given, own)) is None:
                return None
            # The user's R may have its default's fault, and then Python's having it is no cause.
            faults = {each.code for each in own.findings}
            for changed in _conventions(method, data, chosen, faults):
                if not changed.keys() <= chosen.keys() and (
                    alike := tried(name, data, chosen | changed)
                ):
                    return alike
            found |= {x: x for x in answer.per_row if x in own.values}
            values = {found[k]: x for k, x in judge.python.items() if k in found}
            partial = (
                {x.name: x for x in judge.method.quantities if x.separable} if judge.method else {}
            )
            quantities = tuple(partial.get(each.name, each) for each in method.quantities)
            own_judge = replace(blank, method=replace(method, quantities=quantities), python=values)
            return Restated(own_judge, side, own, found)
        return None

    candidates = _candidates(r, answer, asked) if given else ()
    return next(filter(None, starmap(tried, candidates)), None)


def _candidates(r: RSide, answer: Answer, asked: Asked) -> Iterator[_Candidate]:
    whole = answer.parts[0] if answer.parts and not answer.parts[0].prefix else None
    # The options of a program's fit are those of Python's.
    told = {**(whole.options if whole else {}), **({} if r.case.reply else r.case.plain_options())}
    if r.method:
        yield r.method.name, r.data, told
    for question in asked.questions:
        method, stated = find_method(question.method), {**question.stated, **question.plain}
        if r.method and r.method.name == method.name:
            yield (
                method.name,
                question.data,
                {**stated, **{k: v for k, v in told.items() if k not in DATA_OPTIONS}},
            )
        yield method.name, question.data, stated
        settings = [name for name in stated if name not in ("formula", "x", "y")]
        for name in settings:
            yield method.name, question.data, {**stated, name: None}
        bare = {**stated, **dict.fromkeys(settings)}
        if len(settings) > 1:
            yield method.name, question.data, bare
        for changed in _conventions(method, question.data, stated):
            yield method.name, question.data, {**stated, **changed}
        # R's object may be of another method than Python's, as a quasi-Poisson model is.
        own = dict(whole.r.question) if whole else {}
        if (name := own.pop("method", question.method)) != question.method:
            yield name, question.data, own


def _conventions(
    method: Method,
    data: pd.DataFrame,
    stated: Mapping[str, Any],
    causes: Collection[str] | None = None,
) -> Iterator[dict[str, Any]]:
    """Yield the options that each convention would change, or each with one of these causes."""
    context = Context(data, {**method.defaults, **stated}, {}, {})
    for each in (x for x in method.conventions if causes is None or x.cause in causes):
        with suppress(LookupError, InputError):
            changed = each.options(context) if callable(each.options) else each.options
            if changed and not each.data and changed.keys() <= method.option_types.keys():
                yield dict(changed)


def _as_given(answer: Answer, name: str) -> Value:
    value = answer.values[name]
    for axis in answer.unnamed_axes.get(name, ()):
        value = value.set_axis(pd.RangeIndex(value.shape[axis]), axis=axis)
    return value


def _names(judge: Judge, given: Values, answer: Answer) -> dict[str, str] | None:
    """Find each of the user's values in the script's answer, as converged or by R's plain call."""
    assert judge.method is not None
    answers = [
        answer,
        # Even where the data fix nothing, the same call stops at the same place.
        *[replace(answer, values={**answer.values, **answer.default}, undetermined=())]
        * bool(answer.default),
    ]
    known = [x.name for x in judge.method.quantities if x.name in answer.values]

    def agrees(name: str, value: Value) -> bool:
        judged = (replace(judge, python={name: value}).against(each) for each in answers)
        return any(each.verdict == "agree" for each in judged)

    names: dict[str, str] = {}
    for name, value in given.items():
        free = [name] if name in known else [x for x in known if x not in {*given, *names.values()}]
        found = next((each for each in free if agrees(each, value)), None)
        if found:
            names[name] = found
        elif name in known:
            return None
    telling = {x.name for x in judge.method.quantities if not x.bookkeeping}
    return names if telling & {*names.values()} else None
