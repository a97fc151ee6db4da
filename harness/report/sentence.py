"""A few sentences on the checks, for a paper's methods section.

They name no case, file or line, which a paper's reader could not look up.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from ...adapters.model_data import GIVEN_MATRIX
from ...reference.source import packages_named
from ..base.calls import Coverage
from ..catalogue import find_method
from ..catalogue.declaration import Kind
from ..model.findings import Findings
from .defaults import changes_a_conclusion, is_off, telling_causes
from .json import environment
from .tally import Grade, grade
from .words import counted, joined, method_title, quantity_title

# R's scripts say so only in their notes, which is all that a stored recording holds.
_PARTIAL_SEARCH = re.compile(r"R (did not fit all|did not repeat the whole|validated \d+ of the) ")
_GIVEN_START = re.compile(r"R cannot repeat Python's random starts")
_ROUNDED = re.compile(r" was compared at that precision")
_MOST_NAMED = 3
_DIFFERED: dict[Grade, str] = {
    "negligible": "differed negligibly",
    "material": "differed materially",
    "conclusion": "differed enough to change a conclusion",
    "inconclusive": "could not be settled in full",
}
_SEVERITIES: dict[Grade, str] = {
    "negligible": "; the difference was negligible",
    "conclusion": "; the difference changed a conclusion",
}


def methods_sentence(reports: Sequence[Findings], coverage: Coverage | None = None) -> str:
    """Say what was compared and how it came out, leaving out nothing that weakens it."""
    compared = [report for report in reports if report.quantities]
    if not compared:
        return "No analysis could be compared with R."
    nouns = ("result", "results") if is_comparison(reports) else ("analysis", "analyses")
    sentences = [_opening(compared), _outcome(compared, nouns)]
    if wrong := sum(each.status == "differs" for report in reports for each in report.published):
        sentences.append(f"Neither program gave {wrong:,} of the printed figures.")
    if failed := len(reports) - len(compared):
        sentences.append(f"A further {counted(failed, *nouns)} could not be compared.")
    sentences += [*_what_ran(compared, nouns), *_caveats(compared, nouns)]
    return " ".join([*sentences, *(_gaps(coverage) if coverage else ())])


def is_comparison(reports: Sequence[Findings]) -> bool:
    """Say whether both sides of every case are the user's own programs or files."""
    cases = [each.case for each in reports if each.quantities]
    return bool(cases) and all(each.paired or each.reply or each.comparison for each in cases)


def _opening(reports: Sequence[Findings]) -> str:
    versions = environment(reports)
    tool = f"rparity {versions['rparity']}"
    if not versions["r"]:
        return f"We compared {counted(len(reports), 'pair')} of tables using {tool}."
    libraries = _versions(versions["python_packages"], {each.library for each in reports})
    packages = _versions(versions["packages"], {x for r in reports for x in _computing_packages(r)})
    python, r = f"Python {versions['python']}{libraries}", f"R {versions['r']}{packages}"
    if is_comparison(reports):
        return (
            f"We programmed the analysis in both {python} and {r}, and compared the two programs' "
            f"results using {tool}."
        )
    if len(reports) > 1:
        what, it = f"{len(reports):,} analyses", "them"
    else:
        what, it = f"the analysis{_kinds(reports)}", "it"
    return (
        f"We ran {what} in {python}, repeated {it} in {r}, and compared the results using {tool}."
    )


def _versions(known: dict[str, str], used: set[str]) -> str:
    named = ", ".join(f"{name} {each}" for name, each in known.items() if name in used)
    return f" ({named})" * bool(named)


def _computing_packages(report: Findings) -> Iterable[str]:
    """A script also names packages that it needs only for other options."""
    if all(each.r_source == "formula" for each in report.quantities.values()):
        return ()
    if report.case.r or not report.method:
        return report.r.packages
    code = report.r.asked or report.r.call
    # The code in a recording may call the method's function without its package's name.
    package, _, function = find_method(report.method).r_reference.partition("::")
    return [*packages_named(code), *[package] * bool(function and f"{function}(" in code)]


def _kinds(reports: Sequence[Findings]) -> str:
    """Name the kinds of analysis in brackets, if they are few and all have a name."""
    titles = list(dict.fromkeys(map(method_title, reports)))
    return f" ({joined(titles)})" if all(titles) and len(titles) <= _MOST_NAMED else ""


def _outcome(reports: Sequence[Findings], nouns: tuple[str, str]) -> str:
    grades = [_grade(report) for report in reports]
    if set(grades) == {"agree"}:
        total = sum(len(report.quantities) for report in reports)
        return f"{_all_of(total)} compared agreed{_closeness(reports)}."
    if len(reports) == 1:
        verdicts = Counter(each.verdict for each in reports[0].quantities.values())
        lead = f"Of {counted(verdicts.total(), 'quantity', 'quantities')} compared"
        parts = [f"{verdicts['agree']:,} agreed{_closeness(reports)}"] * bool(verdicts["agree"])
        if verdicts["differ"]:
            parts.append(f"{verdicts['differ']:,} differed")
        if verdicts["inconclusive"]:
            parts.append(f"{verdicts['inconclusive']:,} {_DIFFERED['inconclusive']}")
        if len(verdicts) == 1:
            lead = _all_of(verdicts.total())
            return f"{lead} compared {parts[0].partition(' ')[2]}{_SEVERITIES.get(grades[0], '')}."
        return f"{lead}, {joined(parts)}{_SEVERITIES.get(grades[0], '')}."
    graded = {x: [r for r in reports if _grade(r) == x] for x in ("agree", *_DIFFERED)}
    agreeing = graded.pop("agree")
    parts = [f"{len(agreeing):,} agreed{_closeness(agreeing)}"] * bool(agreeing)
    parts += [
        f"{len(graded[x]):,} {_DIFFERED[x]}{_kinds(graded[x])}" for x in _DIFFERED if graded[x]
    ]
    return f"Of the {counted(len(reports), *nouns)}, {joined(parts)}."


def _all_of(total: int) -> str:
    return {1: "The one quantity", 2: "Both quantities"}.get(total, f"All {total:,} quantities")


def _grade(report: Findings) -> Grade:
    """Grade Python against R, whatever was printed, and whatever else of the case failed."""
    verdicts = {each.verdict for each in report.quantities.values()}
    if "differ" not in verdicts:
        return "inconclusive" if "inconclusive" in verdicts else "agree"
    return "material" if report.verdict == "error" else grade(report)


def _closeness(reports: Sequence[Findings]) -> str:
    agreeing = [x for report in reports for x in report.quantities.values() if x.verdict == "agree"]
    exact = [each for each in agreeing if each.quantity.rule.kind is not Kind.MONTE_CARLO]
    digits = int(min((each.digits for each in exact if each.digits is not None), default=0))
    closeness = f" to at least {counted(digits, 'digit')}" if digits else " within tolerance"
    return closeness + " (posterior summaries, within Monte Carlo error)" * (exact != agreeing)


def _where(chosen: Sequence[Findings], reports: Sequence[Findings], nouns: tuple[str, str]) -> str:
    if len(chosen) == len(reports):
        return ""
    return f" in {counted(len(chosen), *nouns)}{_kinds(chosen)}"


def _what_ran(reports: Sequence[Findings], nouns: tuple[str, str]) -> Iterator[str]:
    if native := [each for each in reports if each.result or each.case.is_native]:
        where = _where(native, reports, nouns)
        yield f"The Python results came from rparity's own implementation{where}."
    if restated := [r for r in reports if r.case.reply and any(x.about_r for x in r.causes)]:
        where = _where(restated, reports, nouns)
        yield f"R's figures were restated in the Python library's definitions{where}."
    if asked := [each for each in reports if each.follows_library and not each.case.reply]:
        yield (
            f"R was given the Python library's defaults and definitions"
            f"{_where(asked, reports, nouns)}{_otherwise(asked)}."
        )
    if polished := [each for each in reports if _is_polished(each)]:
        rest = _otherwise([x for x in polished if x not in asked])
        yield f"R's fits were run to full convergence{_where(polished, reports, nouns)}{rest}."
    if formulas := [quantity_title(r, x) for r in reports for x in r.named_by_source("formula")]:
        titles = list(dict.fromkeys(formulas))
        named = f" ({joined(titles)})" * (len(titles) <= _MOST_NAMED)
        yield (
            f"For {counted(len(formulas), 'quantity', 'quantities')}{named}, R's value came from "
            "a formula of rparity's, not from an R package."
        )
    if unknown := [each for each in reports if not each.sources_known]:
        where = _where(unknown, reports, nouns)
        yield f"The recording does not say which values came from R's packages{where}."


def _otherwise(reports: Sequence[Findings]) -> str:
    causes = [cause for report in reports for cause in telling_causes(report)]
    what = "a model or a conclusion" if any(map(changes_a_conclusion, causes)) else "some figures"
    return f"; R's own defaults would change {what}" * bool(causes)


def _is_polished(report: Findings) -> bool:
    """The digits that are claimed are those of converged R, which its plain call may not reach."""
    return bool(report.named_by_source("converged")) or (
        is_off(report) and not report.sources_known
    )


def _caveats(reports: Sequence[Findings], nouns: tuple[str, str]) -> Iterator[str]:
    if overridden := sorted(
        {quantity_title(r, x.name) for r in reports for x in r.quantities.values() if x.overridden}
    ):
        many = counted(len(overridden), "quantity", "quantities")
        named = f" ({joined(overridden)})" * (len(overridden) <= _MOST_NAMED)
        yield f"We set the tolerance ourselves for {many}{named}."
    if unchecked := sum(len(report.unchecked) for report in reports):
        many = counted(unchecked, "further quantity", "further quantities")
        yield f"Only one program reported {many}, which we did not compare."
    if partial := [r for r in reports if any(map(_PARTIAL_SEARCH.match, r.notes))]:
        yield f"R checked only part of the model search{_where(partial, reports, nouns)}."
    if started := [r for r in reports if any(map(_GIVEN_START.match, r.notes))]:
        yield f"R's clustering started from Python's centres{_where(started, reports, nouns)}."
    if rounded := [r for r in reports if any(map(_ROUNDED.search, r.alignments))]:
        yield f"Rounded figures were compared as printed{_where(rounded, reports, nouns)}."
    if given := [r for r in reports if GIVEN_MATRIX in r.notes]:
        where = _where(given, reports, nouns)
        yield f"R used Python's model matrix{where}, so the coding of terms was not checked."
    if replayed := [r for r in reports if not r.r.live]:
        yield f"R's results{_where(replayed, reports, nouns)} were recorded in an earlier run."


def _gaps(coverage: Coverage) -> Iterator[str]:
    if coverage.unmatched:
        yield f"A further {counted(len(coverage.unmatched), 'result')} had no counterpart."
    if coverage.is_of_calls:
        calls = f" or {counted(coverage.not_checked, 'further statistical call')} in the code"
        yield f"We did not check the preparation of the data{calls * bool(coverage.not_checked)}."
    if coverage.sampled:
        yield "Calls in long loops were sampled."
    if coverage.failure:
        yield "The code did not run to its end."
