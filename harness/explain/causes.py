"""Give a comparison its causes."""

from dataclasses import dataclass, replace

from ...adapters import Reading
from ..compare.sides import Comparison, Judge
from ..model.findings import Cause
from ..sides.answer import Answer
from ..sides.r import RSide
from .default import with_r_default
from .failure import python_failure
from .objective import Showing, consult_objective, same_objective
from .optimum import Restart, restart_from_python
from .search import Search, Trial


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
    failure = python_failure(comparison) if comparison.differing else None
    causes = [failure] if failure else []
    if comparison.differing and not failure and r.case.r is None:
        restart = restart_from_python(judge, r, comparison, python)
        comparison = restart.comparison
        evidence += [restart.restarted] if restart.restarted else []
    if comparison.differing and not failure and search:
        finder = Search(judge, r, comparison, restart.restarted, python.penalised is False)
        causes, answers = _demonstrated(finder, python)
        evidence += answers
    reasons = dict.fromkeys(each.reason for each in comparison.answer.undetermined)
    causes += [Cause("boundary", reason) for reason in reasons]
    comparison, about_r = with_r_default(judge, comparison)
    causes += [replace(cause, about_r=True) for cause in about_r]
    return Explanation(comparison, tuple(causes), tuple(evidence))


def _demonstrated(search: Search, python: Reading) -> tuple[list[Cause], list[Answer]]:
    """Name the conventions that close the gap, and then what the objective shows of the rest."""
    trial, shown = _proved(search, search.explain(), python)
    causes = [
        Cause(
            each.cause,
            f"{_lead(trial, at)} " + each.text + "." * (not each.text.endswith(".")),
            each.fix,
            rounding=each.rounding,
        )
        for at, each in enumerate(trial.conventions)
    ]
    causes += [shown.cause] if shown.cause else []
    # A library's advice on stopping early is of no use where there is no optimum to reach.
    fixes = {} if search.comparison.answer.undetermined else python.fixes
    causes = [replace(each, fix=fixes.get(each.code, each.fix)) for each in causes]
    differing = trial.comparison.differing - shown.covers
    if left := [name for name in trial.comparison.quantities if name in differing]:
        cause = _unexplained(left, search, "" if shown.cause else shown.score)
        causes.append(replace(cause, fix=python.fixes.get(cause.code, cause.fix)))
    return causes, [*trial.answers, *shown.evidence]


def _proved(search: Search, trial: Trial, python: Reading) -> tuple[Trial, Showing]:
    """Give up the last conventions until each of the rest accounts for all that it claims."""
    if not trial.comparison.differing:
        return trial, Showing()
    shown = consult_objective(search, trial, python)
    if not shown.cause:
        trial, shown = same_objective(search, trial, python) or (trial, shown)
    if trial.before is None or trial.holds(shown.covers):
        return trial, shown
    return _proved(search, trial.before, python)


def _lead(trial: Trial, at: int) -> str:
    """Open a convention's sentence with no more than has been shown."""
    claim, left = trial.claims[at], trial.comparison.differing
    if claim & left:
        return "Apart from where its optimiser stopped, Python matches R"
    if len(trial.conventions) > 1 and any(claim & x for i, x in enumerate(trial.claims) if i != at):
        return "With the other causes, R gives Python's values"
    if claim and (len(trial.conventions) > 1 or left):
        *names, last = [name for name in trial.comparison.quantities if name in claim]
        return f"In {', '.join(names)}{' and ' * bool(names)}{last}, R gives Python's values"
    return "R gives Python's values"


def _unexplained(names: list[str], search: Search, hint: str) -> Cause:
    if all(search.comparison.quantities[name].python is None for name in names):
        text = f"Python gives no {', '.join(names)}, which R does."
        return Cause("unexplained", text, "return the same quantities from both sides.")
    text = f"No known convention closes the gap in {', '.join(names)}. {hint}".strip()
    if search.reruns.cut_short:
        text += f" Not all were tried: the search stops at {search.most_reruns} reruns of R."
    if search.r.recorder.mode == "replay":
        text += " A replay cannot rerun R; a live run may find the cause."
    return Cause("unexplained", text)
