"""The JUnit XML report, which CI services display."""

from collections import Counter
from collections.abc import Sequence
from xml.etree import ElementTree

from ..base.calls import Coverage
from ..model.findings import Findings
from .names import distinct_names
from .presentation import Presentation
from .terminal import printable, render_case


def render_junit(reports: Sequence[Findings], presentation: Presentation) -> str:
    """Return a test suite with a test for each case."""
    coverage = presentation.coverage or Coverage()
    gaps = [
        (f"{call.location} {call.function}", "error" if call.failed else "skipped", call.reason)
        for call in coverage.unchecked
    ] + [("the watched code", "error", coverage.failure)] * bool(coverage.failure)
    counts = Counter([*map(_outcome, reports), *(outcome for _, outcome, _ in gaps)])
    totals = {
        "name": "rparity",
        "tests": str(counts.total()),
        "failures": str(counts["failure"]),
        "errors": str(counts["error"]),
        "time": f"{sum(report.seconds for report in reports):.3f}",
    }
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(root, "testsuite", totals)
    names = distinct_names([report.case for report in reports])
    for report, name in zip(reports, names, strict=True):
        test = ElementTree.SubElement(
            suite,
            "testcase",
            name=printable(name),
            classname=f"rparity.{report.method or 'functions'}",
            time=f"{report.seconds:.3f}",
        )
        text = render_case(report, full=True, rows=presentation.row_level, name=name)
        detail = ElementTree.SubElement(test, _outcome(report))
        detail.text = text
        if not report.ok:
            detail.attrib.update(type=report.verdict, message=text.partition("\n")[0])
    for name, outcome, reason in gaps:
        test = ElementTree.SubElement(suite, "testcase", name=printable(name), classname="rparity")
        ElementTree.SubElement(test, outcome, message=printable(reason))
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="utf-8", xml_declaration=True).decode() + "\n"


def _outcome(report: Findings) -> str:
    return "system-out" if report.ok else "error" if report.verdict == "error" else "failure"
