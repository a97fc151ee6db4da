"""Ask R what Python was asked. If R then gives Python's values, the two questions are the cause."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ....adapters import Question
from ....methods.core.errors import InputError
from ...base.failure import SideFailure
from ...base.values import Value, cells
from ...catalogue import find_method
from ...catalogue.declaration import CauseCode, Context, Convention, Method, Values
from ...compare.sides import Comparison, Judge
from ...model.case import Case
from ...model.findings import Cause
from ...sides.answer import Answer, read_values
from ...sides.r import RSide
from ..causes import explain
from ..closing import moved
from .models import DATA_OPTIONS, are_same_columns, data_differences
from .origins import UntracedError

_FAMILIES = {"lm": "gaussian", "logistic": "binomial", "negbin": "negative.binomial"}
_LINKS = {
    "gaussian": "identity",
    "binomial": "logit",
    "quasibinomial": "logit",
    "Gamma": "inverse",
    "inverse.gaussian": "1/mu^2",
}
_OF_ERRORS = ("vcov", "cluster", "robust", "dispersion")


@dataclass(frozen=True)
class Account:
    """The causes of a whole difference, or else a hint, and the answers from R that show them."""

    causes: tuple[Cause, ...] = ()
    evidence: tuple[Answer, ...] = ()
    hint: str = ""


def account(
    question: Question, judge: Judge, r: RSide, comparison: Comparison, *, remodelled: bool = False
) -> Account:
    """Return how Python's question differs from the case's, if that is all of the difference.

    With ``remodelled``, R is not run unless they differ in the data or the family.
    """
    assert judge.method is not None
    method = find_method(question.method)
    ours = Context(question.data, {**method.defaults, **question.asked}, {}, {})
    theirs = Context(r.data, {**judge.method.defaults, **r.case.plain_options()}, {}, {})
    families = _family(method.name, ours.options), _family(judge.method.name, theirs.options)
    if method.name != judge.method.name and not all(families):
        return Account()
    given = {name: x for name, x in judge.python.items() if name in comparison.quantities}
    by_term = any(np.ndim(x) and k not in comparison.answer.per_row for k, x in given.items())
    by_term &= (
        "coef" in {each.name for each in method.quantities} or theirs.options.get("type") == 3
    )
    # Either formula may be one that only R can read.
    with suppress(SideFailure, InputError):
        try:
            changes, hint = data_differences(ours, theirs, by_term=by_term), ""
        except UntracedError as error:
            changes, hint = [], f"R gives Python's values on Python's data, but {error}."
        # Where the estimates agree, other data are only another way to write the same model.
        if "coef" in given.keys() - comparison.differing and not all(x.options for x in changes):
            return Account()
        changes = _in_own_words(changes, judge.method, ours, theirs, by_term=by_term)
        changes += _family_differences(ours, theirs, families)
        # Lost rows have conventions that tell why they were lost.
        if remodelled and (hint or not changes or changes[0].cause == "rows-used"):
            return Account()
        case = Case.asking(question, timeout=r.case.timeout)
        side = RSide(case, method, question.data, r.recorder)
        changes += _option_differences(ours, theirs, method, regressions=all(families))
        # Another method for the same family may do by default what the library documents.
        known = {each.name for each in judge.method.conventions}
        is_alike = method.name == judge.method.name or families[0] == families[1]
        evidence: list[Answer] = []
        for each in (x for x in side.definitions if is_alike and x.name in known):
            changes += [] if _is_done_unasked(each, judge, r, comparison, evidence) else [each]
        shown = _shown(changes, hint, side, replace(judge, python=given), comparison.differing)
        return replace(shown, evidence=(*shown.evidence, *evidence))
    return Account()


def _is_done_unasked(
    definition: Convention, judge: Judge, r: RSide, comparison: Comparison, evidence: list[Answer]
) -> bool:
    """Say whether R's own model has it already, as a quasi-Poisson model has t tests."""
    if isinstance(definition.options, Mapping):
        with suppress(SideFailure, InputError):
            evidence.append(r.answer(options=definition.options))
            return not moved(comparison, judge.against(evidence[-1]))
    return False


def _in_own_words(
    changes: list[Convention], method: Method, ours: Context, theirs: Context, *, by_term: bool
) -> list[Convention]:
    """A convention of the method that turns R's question into Python's tells why they differ."""
    if not changes or any(each.options for each in changes):
        return changes
    for each in (x for x in method.conventions if not (x.last_resort or x.transform)):
        with suppress(LookupError, InputError, UntracedError):
            options = (each.options(theirs) if callable(each.options) else each.options) or {}
            data = each.data(theirs) if each.data else theirs.data
            if data is None or options.keys() - {"formula"} or not (options or each.data):
                continue
            changed = Context(data, {**theirs.options, **options}, {}, {})
            if not data_differences(ours, changed, by_term=by_term):
                return [Convention(each.cause, each.text, each.fix)]
    return changes


def _shown(
    changes: list[Convention], hint: str, side: RSide, judge: Judge, differing: set[str]
) -> Account:
    """Run R on Python's question. What is then left must have a cause of its own."""
    question, answer, given = side.case.question, side.answer(), judge.python
    assert question is not None
    assert question.reading is not None
    read = _as_read(given, question)
    values = {name: x for name, x in {**given, **read}.items() if name in answer.values}
    # What R does not give may be what it was told, as a fixed theta is.
    unmet = {
        k for k in given.keys() - values.keys() if not _is_same(given[k], question.asked.get(k))
    }
    if not values or unmet & differing:
        return Account()
    judge = Judge(
        side.method,
        values,
        side.data.index,
        judge.standard,
        True,
        data=side.data,
        options=question.asked,
    )
    comparison = judge.against(answer)
    if hint:
        return Account((), (answer,), hint * (comparison.verdict == "agree"))
    # Values that are not the call's own are not worth a second search.
    if comparison.differing & question.reading.values.keys() - read.keys():
        return Account()
    rest = explain(judge, side, comparison, question.reading)
    others = [each for each in rest.causes if not each.about_r]
    if any(each.code in ("unexplained", "boundary") for each in others):
        return Account()
    evidence = list(rest.evidence)
    needed = list(_needed(changes, judge, side, comparison, evidence))
    lead = "With the other causes, R" if len(needed) + len(others) > 1 else "R"
    causes = [
        Cause(x.cause, f"{lead} gives Python's values {x.text.rstrip('.')}.", x.fix) for x in needed
    ]
    causes += [replace(x, text=f"For Python's model: {x.text}") for x in others if needed]
    return Account(tuple(causes), tuple(evidence))


def _as_read(values: Values, question: Question) -> Values:
    """Return the values that are the call's own result, under the labels of its question."""
    assert question.reading is not None
    read = read_values(question.reading.values, "Python")
    return {name: read[name] for name, x in values.items() if _is_same(x, read.get(name))}


def _is_same(one: Value, other: Any) -> bool:
    if not isinstance(other, float | pd.Series | pd.DataFrame):
        return False
    (ours, our_texts), (theirs, their_texts) = cells(one), cells(other)
    numeric = our_texts is None and their_texts is None
    return numeric and np.array_equal(ours, theirs, equal_nan=True)


def _family(method: str, options: Mapping[str, Any]) -> tuple[str, str] | None:
    if method not in (*_FAMILIES, "poisson", "glm"):
        return None
    family = options.get("family") or _FAMILIES.get(method, method)
    return family, options.get("link") or _LINKS.get(family, "log")


def _family_differences(
    ours: Context, theirs: Context, families: tuple[Any, Any]
) -> Iterator[Convention]:
    if families[0] != families[1]:
        text = "with the {} family and {} link as Python's library has them, not {} and {}"
        fix = "give both sides the same family and link. statsmodels' GLM is Gaussian without one."
        yield Convention("specification", text.format(*families[0], *families[1]), fix)
    theta = ours.options.get("theta")
    if all(families) and theta and theta != theirs.options.get("theta"):
        fix = "estimate it, with statsmodels' discrete NegativeBinomial model, or fix it in R too."
        yield Convention("default-option", f"with theta held at {theta:g}", fix)


def _option_differences(
    ours: Context, theirs: Context, method: Method, *, regressions: bool
) -> Iterator[Convention]:
    """Yield each with the options that undo it."""
    compared = [*DATA_OPTIONS, *(("family", "link", "theta") if regressions else ())]
    for name in (name for name in method.option_types if name not in compared):
        own, other = (
            ours.options.get(name),
            theirs.options.get(name, method.defaults.get(name)),
        )
        if repr(own) == repr(other) or are_same_columns(ours, own, theirs, other):
            continue
        code: CauseCode = "information" if name in _OF_ERRORS else "default-option"
        text = f"without {name}" if own is None else f"with {name} = {own!r}"
        usual = Convention(
            "specification" if name == "dist" else code, text, f"give both sides the same {name}."
        )
        known = next((x for x in method.conventions if x.options == {name: own}), usual)
        # Python's data may have the column that the case names, under another name.
        undone = next((x for x in ours.data if are_same_columns(ours, x, theirs, other)), other)
        yield Convention(known.cause, known.text, known.fix, options={name: undone})


def _needed(
    changes: list[Convention],
    judge: Judge,
    side: RSide,
    comparison: Comparison,
    evidence: list[Answer],
) -> Iterator[Convention]:
    """Undo each change that can be undone, and leave out those that Python's values do not show."""
    for change in changes:
        question = side.case.question
        assert question is not None
        if change.name:
            kept = [name for name in question.definitions if name != change.name]
            undone = replace(question, definitions=kept)
        elif isinstance(change.options, Mapping):
            context = Context(question.data, {}, {}, {})
            data = change.data(context) if change.data else question.data
            options = {**question.asked, **change.options}
            undone = replace(question, data=data, options=options, defaults={})
        else:
            yield change
            continue
        with suppress(SideFailure, InputError):
            case = Case.asking(undone, timeout=side.case.timeout)
            without = RSide(case, side.method, undone.data, side.recorder)
            evidence.append(without.answer())
            after = judge.against(evidence[-1])
            if not after.differing & moved(comparison, after):
                side = without
                continue
        yield change
