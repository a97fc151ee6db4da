"""Check a Python implementation against its method's properties."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from ... import reference
from ...documentation import documented
from ...methods.core.arguments import data_and_options
from ...methods.core.errors import InputError
from ...methods.core.formula import subset_rows
from ..base.failure import SideFailure
from ..base.labels import is_unlabelled, with_text_labels
from ..base.numbers import show_number
from ..base.outcome import Outcome
from ..base.values import axes
from ..catalogue import find_method
from ..catalogue.declaration import Context, Method, Property, Values, Variation
from ..compare.quantity import Standard
from ..compare.sides import Judge
from ..model.case import Case
from ..reading.data import load_source
from ..report.terminal import printable
from ..sides.answer import Answer
from ..sides.python import accepted_options, run_python
from ..sides.summaries import restatement

Status = Literal["holds", "fails", "does not apply", "error"]


@dataclass(frozen=True)
class PropertyResult:
    """How one property came out."""

    status: Status
    detail: str = ""


@dataclass(frozen=True, repr=False)
class PropertyReport(Outcome):
    """How each of a method's properties came out.

    Attributes:
        method: The method's name.
        results: By property, its ``status``: ``"holds"``, ``"fails"``, ``"error"``, or ``"does not
            apply"`` where the code gives no quantity that it speaks of; and any ``detail``.
    """

    method: str
    results: Mapping[str, PropertyResult]

    @property
    def ok(self) -> bool:
        """At least one property holds, and none fails or ends in an error."""
        statuses = {result.status for result in self.results.values()}
        return statuses - {"does not apply"} == {"holds"}

    def __repr__(self) -> str:
        lines = [
            f"  {name}: {result.status}. {printable(result.detail)}".rstrip()
            for name, result in self.results.items()
        ]
        return "\n".join([f"{self.method}  properties  {'OK' if self.ok else 'NOT OK'}", *lines])


@documented()
def check_properties(
    method: str,
    *formula_and_data: Any,
    data: Any = None,
    python: Any = "default",
    options: Mapping[str, Any] | None = None,
    **method_options: Any,
) -> PropertyReport:
    """Run an implementation on changed copies of the data, and check what must not change.

    Rows are shuffled, units and levels changed, and so on. No R is needed, and the tolerances are
    those of ``check``. Properties can show that code is wrong, but not that it agrees with R.

    Args:
        method: A method's name.
        *formula_and_data, data, options, **method_options: As for ``check``.
        python: As for ``check``, but it must be code that can run on other data, not a fit.

    Example:
        >>> import rparity
        >>> children = rparity.load_data("builtin:caries")
        >>> found = rparity.harness.check_properties("poisson", "dmft ~ age + motivation", children)
        >>> found.ok, found.results["row order"].status
        (True, 'holds')
    """
    declared = find_method(method)
    chosen = {**(options or {}), **method_options}
    data, chosen = data_and_options(formula_and_data, data, chosen, method, declared.option_types)
    given = load_source(data, Path(), {}, reference.load_dataset).frame
    frame = given.reset_index(drop=True)
    case = Case(method, method, frame, chosen, python)
    if restatement(declared, given, case.options):
        raise InputError("properties change the rows, so need observations, not a matrix or table.")
    try:
        values = _run(case, declared, Variation(frame))
    except SideFailure as failure:
        return PropertyReport(method, {"runs": PropertyResult("error", str(failure))})
    defaults = declared.defaults
    context = Context(frame, {**defaults, **case.options}, values, {})
    results = {each.name: _check(each, case, declared, context) for each in declared.properties}
    return PropertyReport(method, results)


def _moves_subset(context: Context, variation: Variation) -> bool:
    try:
        before, after = (
            set(data.index[subset_rows(data, context.options["subset"])])
            for data in (context.data, variation.data)
        )
    except InputError:
        return True
    return before != after or variation.baseline is not None


def _check(property: Property, case: Case, method: Method, context: Context) -> PropertyResult:
    variation = property.vary(context)
    accepted = accepted_options(case.python, method)
    if variation is None or (accepted is not None and not variation.options.keys() <= {*accepted}):
        return PropertyResult("does not apply")
    if context.options.get("subset") and _moves_subset(context, variation):
        return PropertyResult("does not apply", "The subset could choose other rows.")
    try:
        before = _run(case, method, variation.baseline) if variation.baseline else context.python
        expected = variation.expected(before)
        if all(each.bookkeeping for each in method.quantities if each.name in expected):
            return PropertyResult("does not apply", "Python gives no quantity that it speaks of.")
        after = _run(case, method, variation)
        observed = variation.observed(after, before)
        judge = Judge(
            method,
            {name: observed[name] for name in expected},
            pd.RangeIndex(0),
            Standard(case.is_native),
        )
        comparison = judge.against(Answer({}).changed(expected))
    except (SideFailure, InputError, KeyError) as failure:
        return PropertyResult("error", str(failure))
    for name, judged in comparison.quantities.items():
        if judged.verdict == "differ":
            detail = judged.problem.replace("Python", "the changed run").replace("R's", "its own")
            if (cell := judged.worst) and not detail:
                got, wanted = (show_number(each, cell.digits) for each in (cell.python, cell.r))
                detail = f"{cell.label or 'it'} is {got}, but should be {wanted}"
            return PropertyResult("fails", f"{name}: {detail}.")
    if comparison.verdict == "inconclusive":
        return PropertyResult("does not apply", "There are too few effective draws to tell.")
    return PropertyResult("holds")


def _run(case: Case, method: Method, variation: Variation) -> Values:
    """Return Python's values, each row's cells labelled by the row's place in the original."""
    options = {k: v for k, v in {**case.options, **variation.options}.items() if v is not None}
    data = variation.data.reset_index(drop=True)
    values = dict(run_python(replace(case, options=options), method, data).reading.values)
    for quantity in method.quantities:
        value = values.get(quantity.name, 0.0)
        by_row = axes(value) and value.index.dtype.kind == "i" and value.index.name is None
        if quantity.row_level and by_row:
            if is_unlabelled(value.index) and len(value) != len(data):
                # With no labels, which rows these are cannot be told.
                del values[quantity.name]
            elif value.index.isin(data.index).all():
                values[quantity.name] = value.set_axis(variation.data.index[value.index] + 1)
    return {name: with_text_labels(value) for name, value in values.items()}
