"""What the HTML and Markdown reports say, apart from how they look."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass

from ..catalogue import find_method
from ..catalogue.declaration import Kind
from ..model.findings import Findings
from .blocks import Block, Code, Fold, Remark, Table
from .json import environment
from .names import distinct_names
from .presentation import Presentation
from .section import Section, section
from .sentence import is_comparison, methods_sentence
from .shareable import people_of, without_columns
from .tally import GRADES, Grade, breakdown, grade
from .words import counted, sides

_KINDS = {
    Kind.EXACT: "Counts and labels",
    Kind.CLOSED_FORM: "Given by a formula",
    Kind.APPROXIMATED: "Given by an approximation",
    Kind.OPTIMISED: "Found by iteration",
    Kind.LIKELIHOOD: "Likelihoods, AIC and BIC",
    Kind.MONTE_CARLO: "Posterior summaries",
    Kind.USER: "The author's own",
}


@dataclass(frozen=True)
class Document:
    """A whole report."""

    grade: Grade
    headline: str
    summary: Sequence[str]
    gaps: Sequence[Block]
    """What was left unchecked of some code."""
    sentence: str
    sections: Sequence[Section]
    """Those that matter most come first."""
    closing: Sequence[Block]

    @property
    def findings(self) -> list[Section]:
        """The first cases, which a reader should not miss."""
        return list(filter(_is_finding, self.sections))

    @property
    def overview(self) -> Table:
        """A line for each case."""
        rows = [[each.name, each.kind, each.badge, each.qualifier] for each in self.sections]
        return Table("", ["Name", "Analysis", "Outcome", ""], rows, [False] * 4)


def document(
    reports: Sequence[Findings], presentation: Presentation, *, pictures: bool
) -> Document:
    """Lay out the report on some cases."""
    coverage, row_level = presentation.coverage, presentation.row_level
    grouped = len({report.case.folder for report in reports}) > 1
    names = distinct_names([report.case for report in reports], with_folder=grouped)
    sections = [
        section(each, row_level=row_level, pictures=pictures, name=name, alone=len(reports) == 1)
        for each, name in zip(reports, names, strict=True)
    ]
    closing = list(_closing(sections, presentation))
    sections.sort(key=lambda each: (not _is_finding(each), each.report.ok, _rank(each.grade)))
    grades = Counter(map(grade, reports))
    worst: Grade = next((each for each in GRADES if grades[each]), "error")
    headline = _headline(reports, worst, presentation)
    if (coverage and coverage.incomplete) or (grades["error"] and worst != "error"):
        headline = f"Incomplete: {headline}"
        worst = min(worst, "error", key=_rank)
    nouns = ("result", "results") if is_comparison(reports) else ("analysis", "analyses")
    summary = [f"{counted(len(reports), *nouns)}: {breakdown(grades)}."] * (len(reports) > 1)
    if files := next((each.case for each in reports if each.case.paired), None):
        summary.insert(0, f"Compared: {files.python} and {files.r}.")
    if coverage:
        # Under pytest, watched calls stand among checks that the tests ask for.
        covered = [each for each in reports if each.case.location or not coverage.is_of_calls]
        summary.append(coverage.headline([each.verdict for each in covered]))
    remarks = coverage.remarks() if coverage else ()
    gaps = [Remark(topic * (topic != "Not checked"), text) for topic, text in remarks]
    sentence = methods_sentence(reports, coverage)
    return Document(worst, headline, list(filter(None, summary)), gaps, sentence, sections, closing)


def _rank(grade: Grade) -> int:
    return list(GRADES).index(grade)


def _is_finding(case: Section) -> bool:
    return case.grade != "agree" or bool(case.finding)


def _headline(reports: Sequence[Findings], worst: Grade, presentation: Presentation) -> str:
    if not reports:
        return "Nothing was checked"
    headline = GRADES[worst].headline.format(" and ".join(sides(reports[0])))
    others = [each for each in reports if each.verdict != "agree"]
    if others and all(each.ok and each.verdict == each.case.expect.verdict for each in others):
        headline += ", as expected"
    if any(each.verdict == "agree" and not each.ok for each in reports):
        return f"{headline}, though a difference was expected" if not others else headline
    coverage = presentation.coverage
    is_partial = coverage and (coverage.not_checked or coverage.unmatched or coverage.incomplete)
    return headline + " in what was checked" * bool(is_partial and worst in ("agree", "negligible"))


def _closing(sections: Sequence[Section], presentation: Presentation) -> Iterator[Block]:
    reports = [each.report for each in sections]
    versions = environment(reports)
    software = {
        "rparity": versions["rparity"],
        "Python": versions["python"],
        **versions["python_packages"],
    }
    in_r = {"R": versions["r"], **versions["packages"]} if versions["r"] else {}
    for label, packages in (("In Python", software), ("In R", in_r)):
        if packages:
            yield Remark(
                label, ", ".join(f"{name} {each}" for name, each in packages.items()) + "."
            )
    rows = [
        [each.name, data.source or "data frame", _seed(each.report), data.digest]
        for each in sections
        if (data := each.report.data)
    ]
    header = ["Name", "Data", "Seed", "SHA-256 of the values as read"]
    hashes = Table("Data and seeds", header, rows, [False, False, True, False])
    kinds = {
        (each.quantity.rule.kind, each.tolerance.reason): str(each.tolerance)
        for report in reports
        for each in report.quantities.values()
        if not each.overridden
    }
    ordered = sorted(kinds.items(), key=lambda item: list(Kind).index(item[0][0]))
    rows = [[_KINDS[kind], tolerance, reason] for (kind, reason), tolerance in ordered]
    commands = dict.fromkeys(_command(report, presentation) for report in reports)
    if command := presentation.command or "\n".join(commands):
        yield Code("To reproduce", command)
    yield Remark(
        "What agreement means",
        "Every value compared is within its tolerance. That shows that two programs compute the "
        "same thing, not that the model suits the data. Digits of agreement are those of the value "
        "furthest apart: minus log10 of the gap, relative to R's value or, if it is larger, a "
        "scale such as the standard error. 15 is the most.",
    )
    tolerances = Table("Default tolerances", ["Values", "Tolerance", "Reason"], rows, [False] * 3)
    yield Fold("Tolerances, seeds and fingerprints of the data", [tolerances, hashes])


def _seed(report: Findings) -> str:
    defaults = find_method(report.method).defaults if report.method else {}
    seed = {**defaults, **report.case.options}.get("seed")
    return "" if seed is None else str(seed)


def _command(report: Findings, presentation: Presentation) -> str:
    case = report.case
    if case.origin:
        return shlex.join(["rparity", "check", case.origin])
    if case.location:
        return "with rparity.watch(): ..."
    if case.paired or case.reply:
        return "rparity.compare(a, b)"
    if case.question:
        return "rparity.check(fit)"
    arguments = [repr(case.method), repr(case.data) if isinstance(case.data, str) else "data"]
    if not case.python_is("native"):
        arguments.append(
            f"python={case.python!r}" if isinstance(case.python, str) else "python=..."
        )
    tolerance = {
        name: {key: value for key, value in asdict(each).items() if value is not None}
        for name, each in case.tolerance.items()
    }
    given = {"r": case.r, "read": case.read, "tolerance": tolerance, "published": case.published}
    arguments += [f"{name}={value!r}" for name, value in given.items() if value]
    code = f"rparity.harness.check({', '.join([*arguments, *case.option_texts()])})"
    if presentation.row_level:
        return code
    return people_of(report).without_names(without_columns(code, report))
