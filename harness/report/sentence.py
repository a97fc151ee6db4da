"""A sentence on the checks, for a paper's methods section."""

import re
from collections.abc import Iterable, Iterator, Sequence

from ...adapters.model_data import GIVEN_MATRIX
from ...reference.source import packages_named
from ..catalogue import find_method
from ..catalogue.declaration import Kind
from ..model.findings import Findings
from .json import environment

# R's scripts say so only in their notes, which is all that a stored recording holds.
_PARTIAL_SEARCH = re.compile(r"R (did not fit all|did not repeat the whole|validated \d+ of the) ")
_SEVERITIES = {
    "conclusion": "The difference changed a conclusion",
    "negligible": "The difference was negligible",
}


def methods_sentence(reports: Sequence[Findings]) -> str:
    """Say what was compared and how it came out, leaving out nothing that weakens it."""
    compared = [report for report in reports if report.quantities]
    if not compared:
        return "No analysis could be compared with R."
    versions = environment(compared)
    used = {name for report in compared for name in _computing_packages(report)}
    packages = ", ".join(f"{x} {each}" for x, each in versions["packages"].items() if x in used)
    methods = _listed(sorted({report.method for report in compared if report.method}), most=6)
    what = _count(len(compared), "analysis", "analyses") + (f" ({methods})" if methods else "")
    opening = (
        f"We repeated {what}, run in Python {versions['python']}, in R {versions['r']}"
        f"{f' ({packages})' if packages else ''}, and compared the results with rparity "
        f"{versions['rparity']}."
    )
    if not versions["r"]:
        opening = f"We compared {_count(len(compared), 'pair', 'pairs')} of tables with rparity "
        opening += f"{versions['rparity']}."
    return " ".join([opening, *_outcomes(reports), *_what_ran(compared), *_caveats(compared)])


def _computing_packages(report: Findings) -> Iterable[str]:
    """A script also names packages that it needs only for other options."""
    if all(each.r_source == "formula" for each in report.quantities.values()):
        return ()
    if report.case.r or not report.method:
        return report.r.packages
    function = find_method(report.method).r_reference
    # The code in a recording may call that function without its package's name.
    alone = function if re.fullmatch(r"[\w.]+::[\w.]+", function) else ""
    called = packages_named("\n".join([report.r.call, report.r.asked]))
    return called or packages_named(alone)


def _what_ran(reports: Sequence[Findings]) -> Iterator[str]:
    def where(chosen: list[Findings]) -> str:
        return f" (in {_listed(each.name for each in chosen)})" * (len(chosen) < len(reports))

    if native := [each for each in reports if each.result or each.case.is_native]:
        yield f"The Python results came from rparity's own implementation{where(native)}."
    if formulas := [name for each in reports for name in each.named_by_source("formula")]:
        yield (
            f"For {_count(len(formulas), 'quantity', 'quantities')} "
            f"({_listed(dict.fromkeys(formulas))}), a formula of rparity's, written in R, stood "
            "for an R package."
        )
    if unknown := [each for each in reports if not each.sources_known]:
        yield f"The recording does not say which values came from R's packages{where(unknown)}."
    if asked := [each for each in reports if each.follows_library]:
        plain = "; its plain call gives other figures" * any(map(_default_is_off, asked))
        yield f"R was given the Python library's defaults and definitions{where(asked)}{plain}."
    if any(_default_is_off(each) and _is_polished(each) for each in reports):
        yield "R's values were taken at convergence, where its default calls give other figures."


def _default_is_off(report: Findings) -> bool:
    return not all(each.default_agrees for each in report.quantities.values())


def _is_polished(report: Findings) -> bool:
    """Where R follows a library, only a cause of R's own shows that convergence matters too."""
    return not report.follows_library or any(x.code.startswith("r-") for x in report.causes)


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
    for severity, text in _SEVERITIES.items():
        if names := [report.name for report in reports if report.severity == severity]:
            yield f"{text} (in {_listed(names)})."
    if failed := [report.name for report in reports if report.verdict == "error"]:
        yield f"A further {_count(len(failed), 'analysis', 'analyses')} could not be compared."
    if wrong := sum(each.status == "differs" for report in reports for each in report.published):
        yield f"{_count(wrong, 'printed figure', 'printed figures')} matched neither."


def _caveats(reports: Sequence[Findings]) -> Iterator[str]:
    judged = [each for report in reports for each in report.quantities.values()]
    if overridden := sorted({each.name for each in judged if each.overridden}):
        yield f"We set the tolerance ourselves for {_listed(overridden)}."
    if unchecked := sum(len(report.unchecked) for report in reports):
        yield f"A further {_count(unchecked, 'quantity was', 'quantities were')} not compared."
    if partial := [r.name for r in reports if any(map(_PARTIAL_SEARCH.match, r.notes))]:
        yield f"R checked only part of the model search (in {_listed(partial)})."
    if given := [r.name for r in reports if GIVEN_MATRIX in r.notes]:
        yield f"R used Python's model matrix, so its coding was not checked (in {_listed(given)})."
    if not all(report.r.live for report in reports):
        yield "R's results were replayed from an earlier run."


def _count(number: int, one: str, many: str) -> str:
    return f"{number:,} {one if number == 1 else many}"


def _listed(names: Iterable[str], most: int = 4) -> str:
    items = list(names)
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1} others"]
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))
