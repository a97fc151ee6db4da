"""Set R's default answer beside its converged one."""

from dataclasses import replace

from ..catalogue.declaration import Kind
from ..compare.labels import match_labels
from ..compare.quantity import compare_quantity
from ..compare.sides import Comparison, Judge
from ..report.model import Cause, QuantityReport
from ..report.numbers import show_number


def with_r_default(judge: Judge, comparison: Comparison) -> tuple[Comparison, list[Cause]]:
    """Judge R's default against converged R, and say so where a rerun would show other figures."""
    answer = comparison.answer
    default = {
        name: match_labels(value, answer.values[name]).value
        for name, value in answer.default.items()
        if name in answer.values
    }
    if default and judge.method and judge.method.align:
        default = dict(judge.method.align(default, answer.values)[0])
    quantities, off = dict(comparison.quantities), []
    for name in (name for name in quantities if name in default):
        value = match_labels(default[name], answer.values[name]).value
        quantity, open_cells = quantities[name].quantity, answer.undetermined_cells(name)
        judged = compare_quantity(quantity, value, answer.values, judge.standard, open_cells)
        agrees = judged.verdict != "differ"
        quantities[name] = replace(
            quantities[name], r_default=value, default_digits=judged.digits, default_agrees=agrees
        )
        if not agrees:
            off.append(judged)
    causes = [*answer.findings, *_causes(off, {finding.code for finding in answer.findings})]
    return replace(comparison, quantities=quantities), causes


def _causes(off: list[QuantityReport], found: set[str]) -> list[Cause]:
    optimised = [
        each for each in off if each.quantity.rule.kind in (Kind.OPTIMISED, Kind.LIKELIHOOD)
    ]
    if not optimised or "other-optimum" in found:
        return []
    uncertainty = [each for each in optimised if _is_uncertainty(each)]
    estimates = [each for each in optimised if not _is_uncertainty(each)]
    if estimates and "r-stopped-early" not in found:
        text = "R's default call stops short of the optimum"
        return [Cause("r-stopped-early", _sentence(text, estimates, off))]
    if not estimates and not found & {"r-standard-errors", "r-stopped-early"}:
        text = "R's default call has the right estimates but inexact standard errors"
        return [Cause("r-standard-errors", _sentence(text, uncertainty, off))]
    return []


def _is_uncertainty(judged: QuantityReport) -> bool:
    """Tell what is computed from standard errors by the words that all families use for it."""
    words = set(judged.name.split("_"))
    return judged.name == "adjusted" or bool(
        words & {"se", "p", "z", "vcov", "ci", "wald", "profile", "vif"}
    )


def _sentence(text: str, shown: list[QuantityReport], off: list[QuantityReport]) -> str:
    # A figure that a reader can look up is of more use than one row's fitted value.
    worst = min(shown, key=lambda each: (each.quantity.row_level, each.digits or 0.0))
    if worst.worst and not worst.quantity.row_level:
        cell = worst.worst
        where = f"{worst.name} of {cell.label}" if cell.label else worst.name
        figures = [show_number(value, cell.digits) for value in (cell.python, cell.r)]
        text += f": it gives {figures[0]} for {where}, where converged R gives {figures[1]}"
    changed = [conclusion for each in off for conclusion in each.conclusions]
    return f"{text}." + (f" At R's default, {'; '.join(changed[:3])}." if changed else "")
