"""Make a case of each pair of objects, and run them in the order in which they were made."""

import pickle
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from ... import reference
from ...methods.core.errors import InputError, listed
from ..base.pairing import paired_names
from ..catalogue import find_method
from ..model.case import Case, Mode
from ..model.paired import Paired
from ..model.tolerance import Tolerance
from ..report.report import Report
from ..run import run_case
from .workspace import Fitted, Unreadable, Workspace


def run_pairs(
    whole: Case,
    ours: Workspace,
    theirs: Workspace,
    names: Mapping[str, str],
    sides: tuple[str, str],
    mode: Mode,
) -> Iterator[Report]:
    """Yield a report for each of Python's names. ``whole`` has the settings that they share."""
    assert whole.comparison is not None
    fits = [x.objects[0] for x in theirs.objects.values() if isinstance(x, reference.RReply)]
    terms = {str(x) for fit in fits for x in getattr(fit.values.get("coef"), "index", ())}
    blank = replace(whole, data=pd.DataFrame(), comparison=None)
    held = [x for x in theirs.objects.values() if isinstance(x, pd.DataFrame | pd.Series)]
    differing: dict[str, list[str]] = {}
    order = list(ours.objects)
    for name, partner in names.items():
        python, r = ours.objects[name], theirs.objects[partner]
        before = order[: order.index(name)]
        earlier = {x: ours.objects[x] for x in before if isinstance(ours.objects[x], pd.DataFrame)}
        case = replace(blank, name=name, tolerance=_tolerance(whole, name))
        if obstacle := _obstacle(python, r):
            way_out = "Leave it as a table or numbers, rename it, or name the others with --only."
            report = Report(case, "error", error=f"It cannot be compared: {obstacle}. {way_out}")
        elif isinstance(python, Fitted):
            report = _run_fit(case, python, r, partner, mode)
        else:
            paired = Paired(
                name,
                python,
                r,
                sides,
                whole.comparison.key,
                (ours.written.get(name), theirs.written.get(partner)),
                (*ours.notes.get(name, ()), *theirs.notes.get(partner, ())),
                terms,
                earlier,
                dict(differing),
                held,
            )
            report = run_case(replace(case, paired=paired))
        if report.verdict == "differ" and isinstance(python, pd.DataFrame):
            differing[name] = [x.name for x in report.quantities.values() if x.verdict == "differ"]
        yield replace(report, python_name=str(whole.python))


def _obstacle(python: Any, r: Any) -> str:
    for side, each in (("Python", python), ("R", r)):
        if isinstance(each, Unreadable):
            return f"in {side}, {each.reason}"
    if isinstance(python, Fitted) != isinstance(r, reference.RReply):
        return f"it is a model or a test only in {'Python' if isinstance(python, Fitted) else 'R'}"
    return ""


def require_keys(key: list[str], *workspaces: Workspace) -> None:
    """Refuse a key that one side has in no table."""
    for left in workspaces:
        tables = [x for x in left.objects.values() if isinstance(x, pd.DataFrame | pd.Series)]
        names = (name for x in tables for name in (*x.index.names, *getattr(x, "columns", ())))
        columns = list(dict.fromkeys(str(name) for name in names if name is not None))
        for name in key:
            if not any(paired_names([name], [each]) for each in columns):
                raise InputError(
                    f"the key {name!r} is not a column on both sides. "
                    f"One has only {listed(columns, 12) or 'no tables'}."
                )


def _tolerance(whole: Case, name: str) -> dict[str, Tolerance]:
    """Take an object's own from those named "table" and "table.column"."""
    own = {x: each for x, each in whole.tolerance.items() if f"{x}.".startswith(f"{name}.")}
    return {x[len(name) + 1 :]: each for x, each in own.items()}


def _run_fit(
    case: Case, fitted: Fitted, reply: "reference.RReply", r_name: str, mode: Mode
) -> Report:
    question = fitted.question
    reply = replace(reply, objects=(replace(reply.objects[0], name=""),), warnings=())
    settings: dict[str, Any] = {}
    if question and question.reading:
        # The two programs may hold their rows in other orders. Their tables check those.
        method = find_method(question.method)
        by_row = {each.name for each in method.quantities if each.row_level}
        values = {name: x for name, x in question.reading.values.items() if name not in by_row}
        # R's program asked its own question, so its figures can only be restated.
        restating = {each.name for each in method.conventions if not each.options}
        definitions = [name for name in question.definitions if name in restating]
        settings = {
            "method": question.method,
            "data": question.data,
            "options": question.asked,
            "python": replace(question.reading, values=values),
            "question": replace(question, defaults={}, plain={}, notes=(), definitions=definitions),
        }
    else:
        try:
            settings["python"] = pickle.loads(fitted.pickled)
        except Exception as error:  # A library's object may fail to load in any way.
            return Report(case, "error", error=f"Python's object cannot be read: {error}")
    try:
        r = f"{r_name}  # in {case.r}."
        return run_case(replace(case, r=r, reply=reply, called=fitted.called, **settings), mode)
    except InputError as error:
        return Report(case, "error", error=str(error))
