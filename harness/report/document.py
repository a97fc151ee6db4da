"""What the HTML and Markdown reports say, apart from how they look."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass

from ...methods.core.errors import InputError, listed
from ..catalogue import find_method
from ..catalogue.declaration import Kind
from ..model.findings import Findings, Verdict
from . import tables
from .blocks import Block, Code, Heading, Picture, Remark, Table
from .json import environment
from .names import distinct_names
from .presentation import Presentation
from .sentence import methods_sentence
from .shareable import people_of, shareable, without_columns, without_named_rows
from .terminal import differing_rows, render_summary

_HEADLINES: dict[Verdict, str] = {
    "error": "Some checks could not be run",
    "differ": "Some results differ",
    "inconclusive": "The data leave some results undetermined",
    "agree": "Python and R agree",
}
_SEVERITIES = {
    "conclusion": "A sign, a side of 0.05 or the best model changes.",
    "material": "No conclusion changes, but the difference is not shown to be negligible.",
    "negligible": "The difference is small, and comes only from rounding or where a fit stopped.",
}


@dataclass(frozen=True)
class Section:
    """One case."""

    report: Findings
    name: str
    """The case's name, with its folder where another case has the same."""
    subtitle: str
    qualifier: str
    """Whether the verdict was the expected one, where that is not plain; and its severity."""
    digits: float | None
    default_digits: float | None
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Document:
    """A whole report."""

    verdict: Verdict
    headline: str
    tally: str
    sentence: str
    sections: Sequence[Section]
    closing: Sequence[Block]
    gaps: Sequence[Block] = ()
    """What was not checked in watched code."""


def document(
    reports: Sequence[Findings], presentation: Presentation, *, pictures: bool
) -> Document:
    """Lay out the report on some cases."""
    verdicts = {report.verdict for report in reports}
    verdict: Verdict = next((each for each in _HEADLINES if each in verdicts), "error")
    headline = _HEADLINES[verdict] if reports else "No cases were checked"
    if verdict != "agree" and reports and all(reports):
        expected = all(each.verdict == each.case.expect.verdict for each in reports)
        headline += ", as expected" if expected else ", by too little to fail"
    elif verdict == "agree" and not all(reports):
        headline += ", where a case expected otherwise"
    grouped = len({report.case.folder for report in reports}) > 1
    names = distinct_names([report.case for report in reports], with_folder=grouped)
    sections = [
        section(report, presentation, pictures=pictures, name=name)
        for report, name in zip(reports, names, strict=True)
    ]
    closing = list(_closing(sections, presentation))
    tally, sentence, gaps = render_summary(reports), methods_sentence(reports), []
    if coverage := presentation.coverage:
        headline += (
            f" ({len(reports)} checked, {len(coverage.unchecked) + len(coverage.unmatched)} not)"
        )
        if coverage.incomplete:
            verdict, headline = "error", f"Incomplete: {headline}"
        counts = coverage.headline(len(reports))
        tally, sentence = f"{tally} {counts}", f"{sentence} {counts}"
        sentence += " Calls in long loops were sampled." * bool(coverage.sampled)
        sentence += " The code did not run to its end." * bool(coverage.failure)
        gaps = [Remark(topic, text, "notice") for topic, text in coverage.remarks()]
    return Document(verdict, headline, tally, sentence, sections, closing, gaps)


def section(
    report: Findings, presentation: Presentation, *, pictures: bool, name: str = ""
) -> Section:
    """Lay out one case."""
    people = None if presentation.row_level else people_of(report)
    report = shareable(report, people) if people else report
    case, judged = report.case, report.quantities.values()
    blocks: list[Block] = [*_findings(report, presentation), *_calls(report)]
    if report.published:
        blocks.append(tables.published_table(report))
    if report.quantities:
        blocks.append(tables.quantity_table(report))
        values = tables.value_table(report, row_level=presentation.row_level)
        blocks.append(without_named_rows(values, people) if people else values)
    blocks += _small_print(report, presentation)
    whole = list(tables.result_tables(report))
    results: list[Block] = [without_named_rows(each, people) if people else each for each in whole]
    # A picture would show what its table has left out.
    if pictures and report.result and results == whole:
        try:
            results += [Picture(title, figure) for title, figure in report.result.figures().items()]
        except InputError as error:
            results.append(Remark("No picture", str(error)))
    blocks += [Heading("Python's results"), *results] if results else []

    reference = (
        "your function" if case.r or not case.method else find_method(case.method).r_reference
    )
    reference = str(case.r) if case.paired or case.comparison else reference
    source = "live" if report.r.live else "replayed from a recording"
    ran = f", {source}" if report.quantities else ""
    expected = " by ".join(filter(None, (case.expect.verdict, case.expect.cause)))
    qualifier = "as expected" if report.ok else f"expected {expected}"
    defaults = [each.default_digits for each in judged if each.default_digits is not None]
    return Section(
        report,
        name or report.name,
        f"Python: {report.python_name}. R: {reference}{ran}.",
        ", ".join(filter(None, (report.severity, qualifier * (expected != "agree")))),
        report.digits,
        min(defaults, default=None),
        blocks,
    )


def _findings(report: Findings, presentation: Presentation) -> Iterator[Remark]:
    if report.error:
        yield Remark("Error", report.error, "alarm")
    if report.severity:
        yield Remark(f"Severity: {report.severity}", _SEVERITIES[report.severity], "notice")
    if report.conclusions:
        yield Remark("Changes a conclusion", "; ".join(report.conclusions) + ".", "alarm")
    for each in report.quantities.values():
        if each.problem and (presentation.row_level or not each.quantity.row_level):
            text = f"{each.problem.rstrip('.')}."
            yield Remark(each.name, text, "alarm" if each.verdict == "differ" else "plain")
        if each.rows_differing and each.rows:
            yield Remark(each.name, differing_rows(each, examples=presentation.row_level), "alarm")
        elif each.examples and presentation.row_level:
            yield Remark("Such as", "; ".join(each.examples) + ".")
    for figure in report.published:
        printed = f"{figure.label} = {figure.printed}"
        if figure.status == "differs":
            yield Remark("Printed figure", f"{printed} matches neither Python nor R.", "alarm")
        elif figure.status == "only default R":
            text = f"{printed} matches only R's default call, not converged R."
            yield Remark("Printed figure", text, "notice")
    for cause in report.causes:
        label = f"R's default: {cause.code}" if cause.about_r else f"Cause: {cause.code}"
        text = f"{cause.text} Fix: {cause.fix}" if cause.fix else cause.text
        yield Remark(
            label, text, "notice" if cause.about_r or cause.code == "boundary" else "alarm"
        )
    for each in report.quantities.values():
        if each.overridden:
            text = f"{each.name}: {each.tolerance}. Reason: {each.tolerance.reason}"
            yield Remark("Tolerance set by the case", text, "notice")
    yield from (Remark("Drift", text, "notice") for text in report.drift)


def _calls(report: Findings) -> Iterator[Code]:
    if report.python_call:
        yield Code("Python", report.python_call)
    if report.r.call:
        yield Code("R", report.r.call)
    if report.r.asked:
        yield Code("R, with the Python library's defaults, as compared", report.r.asked)


def _small_print(report: Findings, presentation: Presentation) -> Iterator[Block]:
    if report.unchecked:
        yield Remark("Not checked", ", ".join(report.unchecked) + ".", "notice")
    yield from (Remark("Aligned", text) for text in report.alignments)
    yield from (Remark("Note", text) for text in report.notes)
    yield from (Remark("Warning", text) for text in report.warnings[:20])
    if data := report.data:
        rows, columns = data.frame.shape
        size = f"{data.source or 'A data frame'}: {rows:,} rows, {columns:,} columns."
        yield Remark("Data", " ".join([size, *data.notes]))
        if report.rows_dropped:
            yield Remark("Rows dropped", listed(report.rows_dropped, 100) + ".")
        yield tables.column_table(report, row_level=presentation.row_level)


def _closing(sections: Sequence[Section], presentation: Presentation) -> Iterator[Block]:
    reports = [each.report for each in sections]
    versions = environment(reports)
    software = {
        "rparity": versions["rparity"],
        "Python": versions["python"],
        **versions["python_packages"],
    }
    in_r = {"R": versions["r"], **versions["packages"]} if versions["r"] else {}
    for label, packages in (("Python side", software), ("R side", in_r)):
        if packages:
            yield Remark(
                label, ", ".join(f"{name} {each}" for name, each in packages.items()) + "."
            )
    rows = [
        [each.name, data.source or "data frame", _seed(each.report), data.digest]
        for each in sections
        if (data := each.report.data)
    ]
    header = ["Case", "Data", "Seed", "SHA-256 of the values as read"]
    yield Table("Data and seeds", header, rows, [False, False, True, False])
    kinds = {
        (each.quantity.rule.kind, each.tolerance.reason): str(each.tolerance)
        for report in reports
        for each in report.quantities.values()
        if not each.overridden
    }
    ordered = sorted(kinds.items(), key=lambda item: list(Kind).index(item[0][0]))
    rows = [[kind.value, tolerance, reason] for (kind, reason), tolerance in ordered]
    footnote = (
        "Digits are minus log10 of the worst cell's error, relative to the larger of R's value and "
        "the quantity's scale, such as an estimate's standard error. 15 is the most."
    )
    yield Table(
        "Default tolerances", ["Kind", "Tolerance", "Reason"], rows, [False] * 3, footnote=footnote
    )
    commands = (_command(report, presentation) for report in reports)
    yield Code("To reproduce", presentation.command or "\n".join(commands))


def _seed(report: Findings) -> str:
    defaults = find_method(report.method).defaults if report.method else {}
    seed = {**defaults, **report.case.options}.get("seed")
    return "" if seed is None else str(seed)


def _command(report: Findings, presentation: Presentation) -> str:
    case = report.case
    if case.origin:
        return shlex.join(["rparity", "check", case.origin])
    if case.paired or case.reply:
        return "rparity.compare(a, b)"
    if case.question:
        return "rparity.check(fit)"
    arguments = [repr(case.method), repr(case.data) if isinstance(case.data, str) else "data"]
    if not case.python_is("native"):
        arguments.append(
            f"python={case.python!r}"
            if isinstance(case.python, str)
            else f"python={report.python_name}"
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
