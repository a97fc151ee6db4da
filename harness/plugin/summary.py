"""Gather a pytest run's checks into a summary and report files."""

from __future__ import annotations

import base64
import pickle
import shlex
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from ...methods.core.errors import InputError
from ..base.calls import Coverage, merged
from ..report.formats import write_report

if TYPE_CHECKING:
    from ..report.report import Report

CHECKED = pytest.StashKey[list["Report"]]()
"""A test's reports that have not yet been passed on."""
COVERAGE = pytest.StashKey[Coverage]()
_LIMITS = (
    "a quantity that only one side gives was not compared",
    "a value of R's comes from a formula of rparity's, not from an R package",
    "R's default settings would give other figures",
)


def pack(report: Report, test_file: Path, *, whole: bool) -> dict[str, Any]:
    """Return what the summary needs, and perhaps the whole report, as plain data."""
    from ..report.defaults import telling_causes
    from ..report.tally import grade
    from ..report.terminal import heading, printable

    remarks = [f"R has changed: {text}" for text in report.drift]
    remarks += [
        f"cause: {each.code}. {each.text}"
        for each in report.causes
        if report.ok and not each.about_r
    ]
    formulas = report.named_by_source("formula")
    packed = {
        "name": report.name,
        "grade": grade(report),
        "ok": report.ok,
        "watched": report.case.location is not None,
        "limits": [bool(report.unchecked), bool(formulas), bool(telling_causes(report))],
        "heading": heading(report),
        "remarks": list(map(printable, remarks)),
    }
    if whole:
        # A test's own functions and fitted objects need not survive pickling.
        case = replace(report.case, python=report.python_name, options=report.case.plain_options())
        if not case.origin:  # Tests of one name in two files are told apart by the file.
            case = replace(case, folder=test_file)
        packed["report"] = pickled(replace(report, case=case))
    return packed


def pickled(value: object) -> str:
    """Return any object as text."""
    import cloudpickle

    return base64.b64encode(cloudpickle.dumps(value)).decode()


def _unpickled(text: str) -> Any:
    return pickle.loads(base64.b64decode(text))


class Summary:
    """Runs in the controlling process."""

    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.checks: list[tuple[tuple[Any, ...], dict[str, Any]]] = []
        self.messages: list[str] = []
        self.gaps: dict[tuple[Any, ...], Coverage] = {}

    @property
    def coverage(self) -> Coverage | None:
        """What ``--parity-watch`` left out, over all tests."""
        if not self.config.getoption("parity_watch"):
            return None
        gaps = [self.gaps[place] for place in sorted(self.gaps)]
        unchecked = merged(call for each in gaps for call in each.unchecked)
        return Coverage(unchecked, [call for each in gaps for call in each.sampled])

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        place = (report.location[0], report.location[1] or 0, report.nodeid)
        self.checks += [(place, packed) for packed in getattr(report, "parity", ())]
        if gaps := getattr(report, "parity_coverage", None):
            self.gaps[place] = _unpickled(gaps)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        # Workers finish in any order.
        self.checks.sort(key=lambda check: check[0])
        paths = self.config.getoption("parity_report")
        reports = [_unpickled(each["report"]) for _, each in self.checks if paths]
        for path in paths:
            try:
                invocation = self.config.invocation_params
                command = shlex.join(["pytest", *invocation.args])
                write_report(
                    reports, invocation.dir / path, command=command, coverage=self.coverage
                )
                self.messages.append(f"Wrote {path}.")
            except InputError as error:
                self.messages.append(f"Error: {error}")
                session.exitstatus = session.exitstatus or pytest.ExitCode.USAGE_ERROR

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        coverage = self.coverage
        if not (self.checks or self.messages or coverage):
            return
        from ..report.tally import tally
        from ..report.terminal import printable

        terminalreporter.section("rparity")
        verbose = self.config.getoption("verbose") > 0
        names = Counter(each["name"] for _, each in self.checks)
        for (file, *_), each in self.checks:
            heading = f"{file}::" * (names[each["name"]] > 1) + each["heading"]
            remarks = each["remarks"]
            if verbose or remarks or each["grade"] != "agree" or not each["ok"]:
                terminalreporter.line("\n  ".join([heading, *remarks]))
        for at, limit in enumerate(_LIMITS):
            if count := sum(each["limits"][at] for _, each in self.checks):
                terminalreporter.line(f"In {count} of {len(self.checks)}, {limit}.")
        if coverage:
            for topic, text in coverage.remarks():
                terminalreporter.line(printable(f"{topic}: {text}"))
            watched = [each["grade"] for _, each in self.checks if each["watched"]]
            terminalreporter.line(coverage.headline(watched))
        outcomes = [(each["grade"], each["ok"]) for _, each in self.checks]
        for line in (tally(outcomes), *self.messages):
            terminalreporter.line(line)
