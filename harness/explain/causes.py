"""Give a comparison its causes."""

from dataclasses import dataclass, replace

from ...adapters import Reading
from ..compare.sides import Comparison, Judge
from ..report.model import Cause
from ..sides.answer import Answer
from ..sides.r import RSide
from .default import with_r_default
from .objective import Showing, consult_objective, same_objective
from .optimum import Restart, restart_from_python
from .search import Search


@dataclass(frozen=True)
class Explanation:
    """The final comparison, why it came out so, and the answers from R that prove it."""

    comparison: Comparison
    causes: tuple[Cause, ...]
    evidence: tuple[Answer, ...]


def explain(
    judge: Judge, r: RSide, comparison: Comparison, python: Reading, *, search: bool = True
) -> Explanation:
    """Settle which of R's optima is the reference, then name each demonstrated cause."""
    evidence, restart = [comparison.answer], Restart(comparison)
    causes: list[Cause] = []
    if comparison.differing and r.case.r is None:
        restart = restart_from_python(judge, r, comparison, python)
        comparison = restart.comparison
        evidence += [restart.restarted] if restart.restarted else []
    if comparison.differing and search:
        causes, answers = _demonstrated(Search(judge, r), comparison, python, restart.restarted)
        evidence += answers
    reasons = dict.fromkeys(each.reason for each in comparison.answer.undetermined)
    causes += [Cause("boundary", reason) for reason in reasons]
    comparison, about_r = with_r_default(judge, comparison)
    causes += [replace(cause, about_r=True) for cause in about_r]
    return Explanation(comparison, tuple(causes), tuple(evidence))


def _demonstrated(
    search: Search, comparison: Comparison, python: Reading, restarted: Answer | None
) -> tuple[list[Cause], list[Answer]]:
    """Name the conventions that close the gap, and then what the objective shows of the rest."""
    trial, shown, hint = search.explain(comparison), Showing(), ""
    if trial.comparison.differing:
        shown = consult_objective(search, trial, python, restarted)
        if not shown.cause:
            trial, shown = same_objective(search, trial, python) or (trial, shown)
    evidence = list(trial.answers)
    if trial.proved and not shown.cause:
        nearer = " and ".join(x.text for x in trial.conventions[len(trial.proved.conventions) :])
        trial, hint = trial.proved, f"R comes nearer {nearer}."
    causes = [
        Cause(each.cause, f"R gives Python's values {each.text.rstrip('.')}.", each.fix)
        for each in trial.conventions
    ]
    causes += [shown.cause] if shown.cause else []
    # A library's advice on stopping early is of no use where there is no optimum to reach.
    fixes = {} if comparison.answer.undetermined else python.fixes
    causes = [replace(each, fix=fixes.get(each.code, each.fix)) for each in causes]
    differing = trial.comparison.differing - shown.covers
    if left := [name for name in trial.comparison.quantities if name in differing]:
        causes.append(_unexplained(left, search, hint or ("" if shown.cause else shown.score)))
    return causes, [*evidence, *shown.evidence]


def _unexplained(names: list[str], search: Search, hint: str) -> Cause:
    text = f"No known convention closes the gap in {', '.join(names)}. {hint}".strip()
    if search.out_of_time:
        text += " Not all were tried, since R's reruns were taking too long."
    if search.r.recorder.mode == "replay":
        text += " A replay cannot rerun R; a live run may find the cause."
    return Cause("unexplained", text)
