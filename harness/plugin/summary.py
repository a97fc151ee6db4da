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
from ..report.formats import write_report

if TYPE_CHECKING:
    from ..report.report import Report

CHECKED = pytest.StashKey[list["Report"]]()
"""A test's reports that have not yet been passed on."""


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
        "default_is_off": any(cause.about_r for cause in report.causes),
        "heading": heading(report),
        "remarks": list(map(printable, remarks)),
    }
    if whole:
        import cloudpickle

        # A test's own functions and fitted objects need not survive pickling.
        case = replace(report.case, python=report.python_name, options=report.case.plain_options())
        if not case.origin:  # Tests of one name in two files are told apart by the file.
            case = replace(case, folder=test_file)
        packed["report"] = base64.b64encode(cloudpickle.dumps(replace(report, case=case))).decode()
    return packed


class Summary:
    """Runs in the controlling process."""

    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.checks: list[tuple[tuple[Any, ...], dict[str, Any]]] = []
        self.messages: list[str] = []

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        place = (report.location[0], report.location[1] or 0, report.nodeid)
        self.checks += [(place, packed) for packed in getattr(report, "parity", ())]

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        # Workers finish in any order.
        self.checks.sort(key=lambda check: check[0])
        paths = self.config.getoption("parity_report")
        reports = [
            pickle.loads(base64.b64decode(each["report"])) for _, each in self.checks if paths
        ]
        for path in paths:
            try:
                invocation = self.config.invocation_params
                command = shlex.join(["pytest", *invocation.args])
                write_report(reports, invocation.dir / path, command=command)
                self.messages.append(f"Wrote {path}.")
            except InputError as error:
                self.messages.append(f"Error: {error}")
                session.exitstatus = session.exitstatus or pytest.ExitCode.USAGE_ERROR

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if not (self.checks or self.messages):
            return
        from ..report.tally import tally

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
        verdicts = Counter(each["verdict"] for _, each in self.checks)
        unexpected = sum(not each["ok"] for _, each in self.checks)
        for line in (tally(verdicts, unexpected), *self.messages):
            terminalreporter.line(line)
