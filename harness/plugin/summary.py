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
from ..base.calls import Coverage
from ..report.formats import write_report

if TYPE_CHECKING:
    from ..report.report import Report

CHECKED = pytest.StashKey[list["Report"]]()
"""A test's reports that have not yet been passed on."""
COVERAGE = pytest.StashKey[Coverage]()


def pack(report: Report, test_file: Path, *, whole: bool) -> dict[str, Any]:
    """Return what the summary needs, and perhaps the whole report, as plain data."""
    from ..report.terminal import heading, printable

    remarks = [f"drift: {text}" for text in report.drift]
    remarks += [
        f"{each.code}: {each.text}" for each in report.causes if report.ok and not each.about_r
    ]
    packed = {
        "name": report.name,
        "verdict": report.verdict,
        "ok": report.ok,
        "watched": report.case.location is not None,
        "default_is_off": any(cause.about_r for cause in report.causes),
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
        unchecked = dict.fromkeys(call for each in gaps for call in each.unchecked)
        return Coverage(list(unchecked), [call for each in gaps for call in each.sampled])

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
        verbose = self.config.get_verbosity() > 0
        names = Counter(each["name"] for _, each in self.checks)
        for (file, *_), each in self.checks:
            heading = f"{file}::" * (names[each["name"]] > 1) + each["heading"]
            remarks = each["remarks"]
            if verbose or remarks or each["verdict"] != "agree" or not each["ok"]:
                terminalreporter.line("\n  ".join([heading, *remarks]))
        if off := sum(each["default_is_off"] for _, each in self.checks):
            terminalreporter.line(
                f"In {off}, R's default call gives other figures than converged R."
            )
        if coverage:
            for topic, text in coverage.remarks():
                terminalreporter.line(printable(f"{topic}: {text}"))
            terminalreporter.line(coverage.headline(sum(x["watched"] for _, x in self.checks)))
        verdicts = Counter(each["verdict"] for _, each in self.checks)
        unexpected = sum(not each["ok"] for _, each in self.checks)
        for line in (tally(verdicts, unexpected), *self.messages):
            terminalreporter.line(line)
