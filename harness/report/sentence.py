"""A sentence on the checks, for a paper's methods section."""

import re
from collections.abc import Iterable, Iterator, Sequence

from ..catalogue.declaration import Kind
from ..model.findings import Findings
from .json import environment

# R's scripts say so only in their notes, which is all that a stored recording holds.
_PARTIAL_SEARCH = re.compile(r"R (did not fit all|did not repeat the whole|validated \d+ of the) ")


def methods_sentence(reports: Sequence[Findings]) -> str:
    """Say what was compared and how it came out, leaving out nothing that weakens it."""
    compared = [report for report in reports if report.quantities]
    if not compared:
        return "No analysis could be compared with R."
    versions = environment(compared)
    packages = ", ".join(f"{name} {each}" for name, each in versions["packages"].items())
    methods = _listed(sorted({report.method for report in compared if report.method}), most=6)
    what = _count(len(compared), "analysis", "analyses") + (f" ({methods})" if methods else "")
    opening = (
        f"We repeated {what}, run in Python {versions['python']}, in R {versions['r']}"
        f"{f' ({packages})' if packages else ''}, and compared the results with rparity "
        f"{versions['rparity']}."
    )
    return " ".join([opening, *_outcomes(reports), *_caveats(compared)])


def _outcomes(reports: Sequence[Findings]) -> Iterator[str]:
    judged = [each for report in reports for each in report.quantities.values()]
    agreeing = [each for each in judged if each.verdict == "agree"]
    exact = [each for each in agreeing if each.quantity.rule.kind is not Kind.MONTE_CARLO]
    digits = min((each.digits for each in exact if each.digits is not None), default=None)
    ways = [f"to at least {_count(int(digits), 'digit', 'digits')}"] if digits is not None else []
    if len(exact) < len(agreeing):
        ways.append("within Monte Carlo error for posterior summaries")
    total = _count(len(judged), "quantity", "quantities")
    if len(agreeing) == len(judged):
        yield f"{'All' if len(judged) > 1 else 'The'} {total} agreed, {', or '.join(ways)}."
    else:
        yield f"Of {total}, {len(agreeing)} agreed{', ' if ways else ''}{', or '.join(ways)}."
    wording = {
        "differ": "Python and R differed in",
        "inconclusive": "The data did not settle",
    }
    for verdict, lead in wording.items():
        names = [
            r.name for r in reports if any(q.verdict == verdict for q in r.quantities.values())
        ]
        if names:
            count = _count(
                sum(each.verdict == verdict for each in judged), "quantity", "quantities"
            )
            yield f"{lead} {count} (in {_listed(names)})."
    if failed := [report.name for report in reports if report.verdict == "error"]:
        yield f"A further {_count(len(failed), 'analysis', 'analyses')} could not be compared."
    if wrong := sum(each.status == "differs" for report in reports for each in report.published):
        yield f"{_count(wrong, 'printed figure', 'printed figures')} matched neither."


def _caveats(reports: Sequence[Findings]) -> Iterator[str]:
    judged = [each for report in reports for each in report.quantities.values()]
    if not all(each.default_agrees for each in judged):
        yield "R's values were taken at convergence, since its default calls are less exact."
    if overridden := sorted({each.name for each in judged if each.overridden}):
        yield f"We set the tolerance ourselves for {_listed(overridden)}."
    if unchecked := sum(len(report.unchecked) for report in reports):
        yield f"R's other {_count(unchecked, 'quantity was', 'quantities were')} not compared."
    if partial := [r.name for r in reports if any(map(_PARTIAL_SEARCH.match, r.notes))]:
        yield f"R checked only part of the model search (in {_listed(partial)})."
    if not all(report.r.live for report in reports):
        yield "R's results were replayed from an earlier run."


def _count(number: int, one: str, many: str) -> str:
    return f"{number:,} {one if number == 1 else many}"


def _listed(names: Iterable[str], most: int = 4) -> str:
    items = list(names)
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1} others"]
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))
