"""Set R's default answer beside its converged one, and blame R only on proof.

A gap between the two needs one of three accounts: the package's own objective is better at the
converged point, the package approximates that quantity, or the script has shown a fault. Any other
gap may be a mistake in our script, which Python could share, so the quantity cannot agree.
"""

import math
from dataclasses import replace

import numpy as np

from ..base.labels import match_labels
from ..base.numbers import show_number
from ..compare.quantity import compare_quantity
from ..compare.sides import Comparison, Judge
from ..model.findings import Cause, QuantityReport
from ..sides.answer import Answer

# A log-likelihood that is g short of its maximum leaves no estimate more than sqrt(2 g) standard
# errors from it. What is computed from the estimates may move this many times as far.
_LEVERAGE = 30
"""A gain of g in log-likelihood accounts for a relative gap of up to this many times sqrt(2 g)."""
_ROUNDING = 2e-15  # Of a log-likelihood, relative to its size.


def with_r_default(judge: Judge, comparison: Comparison) -> tuple[Comparison, list[Cause]]:
    """Judge R's default against converged R, and say so where a rerun would show other figures."""
    answer, quantities = comparison.answer, dict(comparison.quantities)
    off = []
    for judged in _judge_default(judge, comparison):
        agrees = judged.verdict != "differ"
        quantities[judged.name] = replace(
            quantities[judged.name],
            r_default=judged.python,
            default_digits=judged.digits,
            default_agrees=agrees,
        )
        off += [] if agrees else [judged]
    causes, notes, unproved = _accounts(answer, off)
    # A recording from before scripts gave their proof cannot be held to it.
    if unproved and answer.approximations is not None:
        text = (
            f"rparity's R script is not confirmed in {', '.join(each.name for each in unproved)}. "
            "R's default call departs from it, and is not shown to be at fault"
        )
        causes.append(Cause("unexplained", gap_sentence(text, unproved, unproved, "the script")))
        for name in (each.name for each in unproved if quantities[each.name].verdict == "agree"):
            quantities[name] = replace(quantities[name], verdict="inconclusive")
    answer = replace(answer, notes=(*answer.notes, *notes))
    return replace(comparison, answer=answer, quantities=quantities), [*answer.findings, *causes]


def _judge_default(judge: Judge, comparison: Comparison) -> list[QuantityReport]:
    """Compare the default, in Python's place, with the converged values."""
    answer = comparison.answer
    default = {
        name: match_labels(value, answer.values[name]).value
        for name, value in answer.default.items()
        if name in answer.values
    }
    if default and judge.method and judge.method.align:
        default = dict(judge.method.align(default, answer.values)[0])
    return [
        compare_quantity(
            each.quantity,
            match_labels(default[name], answer.values[name]).value,
            answer.values,
            judge.standard,
            answer.undetermined_cells(name),
        )
        for name, each in comparison.quantities.items()
        if name in default
    ]


def _accounts(
    answer: Answer, off: list[QuantityReport]
) -> tuple[list[Cause], list[str], list[QuantityReport]]:
    """Return the causes and notes that account for the gaps, and the gaps that are left."""
    found = {finding.code for finding in answer.findings}
    if not off or found - {"r-standard-errors"}:
        return [], [], []
    approximated, errors, notes = [], [], []
    for known in answer.approximations or ():
        covered = [x for x in off if x.name in known.quantities and _gap(x) <= known.within]
        approximated += covered
        inexact = [each for each in covered if each.name.split("_")[0] == "se"]
        errors += inexact
        notes += [known.reason] if covered and not inexact else []
    rest = [each for each in off if each not in approximated]

    gain, rounding = _gain(answer)
    reach = _LEVERAGE * math.sqrt(2 * (gain + rounding)) if gain > -rounding else -1.0
    short = [each for each in rest if _gap(each) <= reach]
    causes = []
    # A gain within rounding leaves room for a small gap, but proves nothing against R.
    if short and gain > rounding:
        text = f"R's default call stops short of the optimum, by {gain:.2g} on its own objective"
        causes = [Cause("r-stopped-early", gap_sentence(text, short, off))]
    elif errors and not rest and not found:
        text = "R's default call has the right estimates but inexact standard errors"
        causes = [Cause("r-standard-errors", gap_sentence(text, errors, off))]
    return causes, notes, [each for each in rest if each not in short]


def _gain(answer: Answer) -> tuple[float, float]:
    """Return how far the package's objective rises from its default, and its rounding error."""
    if answer.objectives is not None:
        before, after = answer.objectives
    else:
        before, after = (
            float(np.sum(np.asarray(side.get("loglik", np.nan), dtype=float)))
            for side in (answer.default, answer.values)
        )
    rows = 1 if answer.rows is None else len(answer.rows)
    return after - before, _ROUNDING * (abs(after) + rows)


def _gap(judged: QuantityReport) -> float:
    """Return the worst cell's relative error, up to 1."""
    return 10 ** -(judged.digits or 0.0)


def gap_sentence(
    text: str, shown: list[QuantityReport], off: list[QuantityReport], other: str = "converged R"
) -> str:
    """Add to a text the default's worst figure, and any conclusion that it changes."""
    # A figure that a reader can look up is of more use than one row's fitted value.
    worst = min(shown, key=lambda each: (each.quantity.row_level, each.digits or 0.0))
    if worst.worst and not worst.quantity.row_level:
        cell = worst.worst
        where = f"{worst.name} of {cell.label}" if cell.label else worst.name
        figures = [show_number(value, cell.digits) for value in (cell.python, cell.r)]
        text += f": it gives {figures[0]} for {where}, where {other} gives {figures[1]}"
    changed = [conclusion for each in off for conclusion in each.conclusions]
    return f"{text}." + (f" At R's default, {'; '.join(changed[:3])}." if changed else "")
