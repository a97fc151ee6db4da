"""Say what a reviewer's plain R call gives, where R was asked with the library's own defaults."""

from collections.abc import Iterator
from dataclasses import replace

from ..base.labels import match_labels
from ..catalogue.declaration import CauseCode
from ..compare.quantity import compare_quantity
from ..compare.sides import Comparison, Judge
from ..model.findings import Cause, QuantityReport
from ..sides.answer import Answer
from ..sides.r import RSide
from .default import gap_sentence


def with_plain_call(
    judge: Judge, r: RSide, comparison: Comparison, undefined: Answer, plain: Answer
) -> tuple[Comparison, list[Cause]]:
    """Make the plain call R's default, and give the reasons for which it has other numbers.

    ``undefined`` is R's answer to the library's options, before its definitions were applied.
    """
    shown = _judged(judge, comparison, replace(plain, values={**plain.values, **plain.default}))
    quantities = {
        name: replace(
            each,
            r_default=shown[name].python,
            default_digits=shown[name].digits,
            default_agrees=shown[name].verdict != "differ",
        )
        if name in shown
        else each
        for name, each in comparison.quantities.items()
    }
    causes = []
    for code, reason, gaps in _reasons(judge, r, comparison, undefined, plain):
        # Reasons stack, and only the plain call's own figures may be quoted.
        moved = [name for name, each in gaps.items() if each.verdict == "differ"]
        if off := [shown[x] for x in moved if x in shown and shown[x].verdict == "differ"]:
            lead = f"Python's library works {reason.rstrip('.')}. R's plain call does not"
            causes.append(Cause(code, gap_sentence(lead, off, off, "that way"), about_r=True))
    return replace(comparison, quantities=quantities), causes


def _reasons(
    judge: Judge, r: RSide, comparison: Comparison, undefined: Answer, plain: Answer
) -> Iterator[tuple[CauseCode, str, dict[str, QuantityReport]]]:
    question, method = r.case.question, judge.method
    assert question is not None
    assert method is not None
    reasons: list[tuple[CauseCode, str]] = []
    for name, value in question.assumed.items():
        known = next((x for x in method.conventions if x.options == {name: value}), None)
        text = known.text if known else f"with {name} = {value!r}"
        if name == "formula":
            reasons.append(("specification", f"on the model {value}"))
        else:
            reasons.append((known.cause if known else "default-option", text))
    reasons += [(each.cause, each.text) for each in r.definitions if each.options]
    if reasons:
        gaps = _judged(judge, replace(comparison, answer=undefined), plain)
        yield reasons[0][0], ", and ".join(text for _, text in reasons), gaps
    for definition in (each for each in r.definitions if each.transform):
        defined = r.transformed(undefined, definition)
        yield (
            definition.cause,
            definition.text,
            _judged(judge, replace(comparison, answer=defined), undefined),
        )
        undefined = defined


def _judged(judge: Judge, comparison: Comparison, other: Answer) -> dict[str, QuantityReport]:
    """Compare another answer from R, in Python's place, with the comparison's."""
    answer = comparison.answer
    return {
        name: compare_quantity(
            each.quantity,
            match_labels(other.values[name], answer.values[name]).value,
            answer.values,
            judge.standard,
            answer.undetermined_cells(name),
        )
        for name, each in comparison.quantities.items()
        if name in other.values and name in answer.values
    }
