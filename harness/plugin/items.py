"""Checks as pytest tests."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from ...methods.core.errors import InputError
from ..api import check
from ..casefiles.load import load_case
from ..recording.file import RECORDINGS
from ..report.report import Report
from ..report.terminal import render_case
from ..run import run_case
from .summary import CHECKED


@dataclass
class Parity:
    """The ``parity`` fixture. Each call in a test has its own recording."""

    test: pytest.Item
    calls: int = 0

    def __call__(self, *args: Any, **kwargs: Any) -> Report:
        __tracebackhide__ = True
        self.calls += 1
        name = self.test.nodeid.partition("::")[2] + (f"-{self.calls}" if self.calls > 1 else "")
        defaults = {
            "name": name,
            "mode": self.test.config.getoption("parity_mode"),
            "recording": recording_path(self.test, name).with_suffix(".json"),
        }
        report = check(*args, **(defaults | kwargs))
        _conclude(self.test, report)
        return report

    def hunt(self, method: str, python: Any = "default", *, seed: int = 0, **settings: Any) -> None:
        """Fail the test if ``rparity.harness.hunt`` finds a disagreement. It needs live R."""
        __tracebackhide__ = True
        from ..hunting.search import hunt

        hunt(method, python, seed=seed, **settings).assert_ok()

    def properties(self, method: str, *formula_and_data: Any, **arguments: Any) -> None:
        """Fail the test unless the method's properties hold of the Python side."""
        __tracebackhide__ = True
        from ..hunting.properties import check_properties

        check_properties(method, *formula_and_data, **arguments).assert_ok()


class CaseFile(pytest.File):
    """A case file. It is read when its test runs, so that a broken one fails alone."""

    def collect(self) -> Iterator[pytest.Item]:
        yield CaseItem.from_parent(self, name=self.path.stem)


class CaseItem(pytest.Item):
    """The one test in a case file."""

    def runtest(self) -> None:
        _conclude(self, run_case(load_case(self.path), self.config.getoption("parity_mode")))

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, InputError | AssertionError):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"case {self.name}"


def _conclude(test: pytest.Item, report: Report) -> None:
    __tracebackhide__ = True
    test.stash.setdefault(CHECKED, []).append(report)
    if not report.ok:
        # pytest copies the message into its own JUnit file, which gets shared.
        raise AssertionError(render_case(report, rows=not test.config.getoption("xmlpath", None)))


def recording_path(test: pytest.Item, name: str) -> Path:
    """Return where a test keeps what it records under a name."""
    return test.path.parent / RECORDINGS / test.path.stem / _file_name(name)


def _file_name(name: str) -> str:
    """Return a name that any file system takes, and that no other test's name also gives."""
    plain = re.sub(r"[^a-z0-9_-]+", "-", name.lower()).strip("-")[:80]
    return (
        plain
        if plain == name
        else f"{plain}-{hashlib.sha256(ascii(name).encode()).hexdigest()[:8]}"
    )
