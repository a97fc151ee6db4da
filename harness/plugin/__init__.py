"""The pytest plugin: the ``parity`` fixture, case files as tests, and reports.

pytest loads this for every suite, so nothing heavy is imported until a check runs.
"""

from __future__ import annotations

from collections.abc import Generator
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pluggy
import pytest

from ..report.formats import SUFFIXES
from .summary import CHECKED, COVERAGE, Summary, pack, pickled

if TYPE_CHECKING:
    from .items import Parity


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("rparity", "checks against R")
    group.addoption(
        "--parity-mode",
        choices=["live", "record", "replay"],
        default="live",
        help="Run R (the default), run R and store its answers, or use stored answers without R.",
    )
    group.addoption(
        "--parity-watch",
        action="store_true",
        help="Check every test's statistical calls against R, and fail it if one differs.",
    )
    group.addoption(
        "--parity-report",
        action="append",
        default=[],
        metavar="FILE",
        help=f"Write a report on every check, as the suffix says: {', '.join(SUFFIXES)}.",
    )


def pytest_configure(config: pytest.Config) -> None:
    for path in config.getoption("parity_report"):
        if Path(path).suffix.lower() not in SUFFIXES:
            raise pytest.UsageError(f"--parity-report {path} must end in {', '.join(SUFFIXES)}.")
    if config.getoption("parity_watch"):
        if "wrapper" not in signature(pluggy.HookimplMarker.__call__).parameters:
            raise pytest.UsageError("--parity-watch needs pluggy 1.2 or later. Upgrade it.")
        from .watch import Watch

        config.pluginmanager.register(Watch(config), "rparity-watch")
    # Under pytest-xdist, only the controller sees every test.
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Summary(config), "rparity-summary")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix != ".toml":
        return None
    from ..casefiles.sniff import is_surely_case, may_be_case

    named = parent.session.isinitpath(file_path)
    if not (may_be_case if named else is_surely_case)(file_path):
        return None
    from .items import CaseFile

    return CaseFile.from_parent(parent, path=file_path)


# The older kind of wrapper, since every suite loads this, with whatever pluggy it has.
@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    made = yield
    if made.excinfo:
        return
    outcome = made.get_result()
    if checked := item.stash.get(CHECKED, None):
        whole = bool(item.config.getoption("parity_report"))
        # Plain data on the test's report is how a pytest-xdist worker reaches the controller.
        vars(outcome)["parity"] = [
            pack(report, Path(item.location[0]), whole=whole) for report in checked
        ]
        checked.clear()
    if outcome.when == "call" and COVERAGE in item.stash:
        vars(outcome)["parity_coverage"] = pickled(item.stash[COVERAGE])


@pytest.fixture
def parity(request: pytest.FixtureRequest) -> Parity:
    """Check Python against R, with the arguments of ``rparity.harness.check``.

    Fails the test unless the case has its expected verdict, and returns the report.
    """
    from .items import Parity

    return Parity(request.node)
