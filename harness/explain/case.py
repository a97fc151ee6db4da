"""Explain a case: by its own conventions, and where they fail by the questions of its two sides."""

from dataclasses import replace

from ...adapters import Reading
from ..catalogue.declaration import Context
from ..compare.sides import Comparison, Judge
from ..model.findings import Cause
from ..sides.asked import Asked
from ..sides.r import RSide
from .asked.python import Account, account
from .asked.r import Restated, restate
from .causes import Explanation, explain
from .failure import python_failure
from .generic.formulas import read_as_python


def explain_case(
    judge: Judge, r: RSide, comparison: Comparison, python: Reading, asked: Asked
) -> Explanation:
    """Name each demonstrated cause of the comparison."""
    is_open = r.case.r is not None and comparison.differing and not python_failure(comparison)
    if is_open:
        found = _as_methods(judge, r, comparison, python, asked)
        if not all(map(_is_unexplained, found.causes)):
            return found
    is_asked_alike = r.case.question and not r.case.reply
    if r.case.r or is_asked_alike or not comparison.differing or python_failure(comparison):
        return explain(judge, r, comparison, python)
    # A fit that shows another model saves a blind search. A piece of R's formula that Python reads
    # otherwise has a convention that tells more.
    context = Context(r.data, r.case.plain_options(), {}, {})
    for question in () if any(read_as_python(context)) else asked.questions:
        if (shown := account(question, judge, r, comparison, remodelled=True)).causes:
            return _with_account(explain(judge, r, comparison, python, search=False), shown)
    found = explain(judge, r, comparison, python)
    for question in asked.questions if any(map(_is_unexplained, found.causes)) else ():
        shown = account(question, judge, r, found.comparison)
        if shown.causes or shown.hint:
            return _with_account(found, shown)
    return found


def _with_account(found: Explanation, shown: Account) -> Explanation:
    causes = [
        replace(each, text=f"{each.text} {shown.hint}") if _is_unexplained(each) else each
        for each in found.causes
        if shown.hint or each.about_r or each.code == "boundary"
    ]
    evidence = (*found.evidence, *shown.evidence)
    return Explanation(found.comparison, (*shown.causes, *causes), evidence)


def _as_methods(
    judge: Judge, r: RSide, comparison: Comparison, python: Reading, asked: Asked
) -> Explanation:
    """The verdict stays that against the user's function. Only the causes are the methods'."""
    prefixes = [each.prefix for each in comparison.answer.parts]
    causes, evidence, left = [], [comparison.answer], comparison.differing
    for prefix in prefixes if len(prefixes) > 1 else [""]:
        names = [name for name in comparison.quantities if name.startswith(prefix)]
        if left & {*names} and (restated := restate(judge, r, comparison, asked, names)):
            own = restated.judge.against(restated.answer)
            found = explain_case(restated.judge, restated.r, own, python, asked)
            shown, covered = _of_users_values(found, restated, left, asked)
            lead = f"In {prefix[:-1]}: " * bool(prefix)
            causes += [replace(each, text=lead + each.text) for each in shown]
            evidence += found.evidence
            left -= covered
    if left:
        text = f"No known convention closes the gap in {', '.join(sorted(left))}."
        causes.append(Cause("unexplained", text))
    return Explanation(comparison, tuple(causes), tuple(evidence))


def _of_users_values(
    found: Explanation, restated: Restated, differing: set[str], asked: Asked
) -> tuple[list[Cause], set[str]]:
    """Return the method's causes that bear on the user's quantities, and those that they cover."""
    causes = [each for each in found.causes if not each.about_r and each.code != "boundary"]
    judged, names = found.comparison.quantities, restated.names
    covered = {x for x in differing if names.get(x) in found.comparison.differing}
    unfixed = {
        x
        for x in differing - covered
        if x in names and found.comparison.answer.undetermined_cells(names[x]) is not None
    }
    unfixed = {x for x in unfixed if judged[names[x]].verdict == "inconclusive"}
    if unfixed and any(map(restated.has_options_of, asked.questions)):
        causes += [each for each in found.causes if each.code == "boundary"]
        covered |= unfixed
    # Where Python agrees with converged R, it is R's plain call that is off.
    inexact = {x for x in differing - covered if x in names and not judged[names[x]].default_agrees}
    if inexact and (about_r := [each for each in found.causes if each.about_r]):
        return causes + [replace(each, about_r=False) for each in about_r], covered | inexact
    return causes, covered


def _is_unexplained(cause: Cause) -> bool:
    return cause.code == "unexplained"
