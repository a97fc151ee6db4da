"""Give a comparison its causes."""

import time
from dataclasses import dataclass, replace

from ...adapters import Reading
from ..compare.sides import Comparison, Judge
from ..report.model import Cause
from ..sides.answer import Answer
from ..sides.r import RSide
from .default import with_r_default
from .optimum import Restart, restart_from_python
from .search import Search

_SECONDS_FOR_RERUNS = 30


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
    evidence, causes, restart = [comparison.answer], [], Restart(comparison)
    if comparison.differing and r.case.r is None:
        restart = restart_from_python(judge, r, comparison, python)
        comparison = restart.comparison
        evidence += [restart.restarted] if restart.restarted else []
    if comparison.differing and search:
        finder = Search(judge, r, time.monotonic() + _SECONDS_FOR_RERUNS)
        trial = finder.explain(comparison)
        evidence += trial.answers
        for each in trial.conventions:
            fix = python.fixes.get(each.cause, each.fix)
            causes.append(
                Cause(each.cause, f"R gives Python's values {each.text.rstrip('.')}.", fix)
            )
        if restart.suspect and trial.comparison.differing and not trial.answers:
            suspect = restart.suspect
            causes.append(
                Cause(suspect.code, suspect.text, python.fixes.get(suspect.code, suspect.fix))
            )
        elif trial.comparison.differing:
            score = "" if trial.answers else restart.score
            causes.append(_unexplained(trial.comparison, finder, score))
    reasons = dict.fromkeys(each.reason for each in comparison.answer.undetermined)
    causes += [Cause("boundary", reason) for reason in reasons]
    comparison, about_r = with_r_default(judge, comparison)
    causes += [replace(cause, about_r=True) for cause in about_r]
    return Explanation(comparison, tuple(causes), tuple(evidence))


def _unexplained(left: Comparison, search: Search, score: str) -> Cause:
    names = ", ".join(name for name in left.quantities if name in left.differing)
    text = f"No known convention closes the gap in {names}. {score}".strip()
    if search.out_of_time:
        text += f" Not all were tried: reruns of R stop after {_SECONDS_FOR_RERUNS} seconds."
    if search.r.recorder.mode == "replay":
        text += " A replay cannot rerun R; a live run may find the cause."
    return Cause("unexplained", text)
