"""Grade each case for its reader, and count the grades in the line that closes a run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from ..model.findings import Findings

Grade = Literal[
    "conclusion", "material", "misprint", "error", "inconclusive", "negligible", "agree"
]


class Wording(NamedTuple):
    """How reports speak of a grade."""

    one: str
    many: str
    badge: str
    headline: str


GRADES: dict[Grade, Wording] = {
    "conclusion": Wording(
        "differs enough to change a conclusion",
        "differ enough to change a conclusion",
        "changes a conclusion",
        "A difference between {} changes a conclusion",
    ),
    "material": Wording(
        "differs materially", "differ materially", "differs", "Some figures differ between {}"
    ),
    "misprint": Wording(
        "does not give a printed figure",
        "do not give a printed figure",
        "printed figure differs",
        "{} do not give some printed figures",
    ),
    "error": Wording(
        "could not be run", "could not be run", "not run", "Some checks could not be run"
    ),
    "inconclusive": Wording(
        "is inconclusive", "are inconclusive", "inconclusive", "Some results are inconclusive"
    ),
    "negligible": Wording(
        "differs negligibly",
        "differ negligibly",
        "negligible difference",
        "{} differ only negligibly",
    ),
    "agree": Wording("agrees", "agree", "agrees", "{} agree"),
}
"""In the order in which a reader should hear of them."""


def grade(report: Findings) -> Grade:
    """Return the verdict or, for a difference, how much it matters."""
    if report.verdict != "differ":
        return report.verdict
    if any(each.verdict == "differ" for each in report.quantities.values()):
        return report.severity or "material"
    return "misprint"


def tally(outcomes: Sequence[tuple[Grade, bool]], noun: str = "case") -> str:
    """Count the cases of each grade and, unless all simply agree, those that do not pass."""
    if not (total := len(outcomes)):
        return f"No {noun}s were checked."
    grades, failing = Counter(each for each, _ in outcomes), sum(not ok for _, ok in outcomes)
    line = f"{total:,} {noun}{'s' * (total != 1)}: {breakdown(grades)}."
    if failing:
        return f"{line} {failing:,} {'does' if failing == 1 else 'do'} not pass."
    return (
        line if grades["agree"] == total else f"{line} {'All pass' if total > 1 else 'It passes'}."
    )


def breakdown(grades: Counter[Grade]) -> str:
    """Return "9 agree, 1 differs negligibly"."""
    return ", ".join(
        f"{grades[each]:,} {words.one if grades[each] == 1 else words.many}"
        for each, words in reversed(GRADES.items())
        if grades[each]
    )
