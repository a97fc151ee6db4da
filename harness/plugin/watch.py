"""``--parity-watch``: check the statistical calls of every test."""

from collections.abc import Generator
from contextlib import ExitStack

import pytest

from ..capturing.capture import Watcher, intercepting
from ..capturing.isolation import quietly
from ..report.watched import render_watched
from ..watching.checking import Checks
from .items import recording_path
from .summary import CHECKED, COVERAGE

_Hook = Generator[None, None, None]


class Watch:
    """A test answers for its own calls, and for those of the fixtures that it is first to use."""

    checks: Checks
    watcher: Watcher

    def __init__(self, config: pytest.Config) -> None:
        session = ExitStack()
        session.enter_context(intercepting())
        config.add_cleanup(session.close)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> _Hook:
        self.checks = Checks(
            mode=item.config.getoption("parity_mode"),
            recordings=recording_path(item, item.nodeid.partition("::")[2]),
            script=str(item.path),
        )
        self.watcher = Watcher(self.checks.add)
        with self.watcher.watching():
            yield

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> _Hook:
        try:
            with self.watcher.watching():
                yield
        except (Exception, pytest.skip.Exception, pytest.fail.Exception):
            self._conclude(item)
            raise
        if fault := self._conclude(item):
            pytest.fail(fault, pytrace=False)

    def _conclude(self, item: pytest.Item) -> str:
        """Check the calls, and return the report on those that fail."""
        with quietly():
            found = self.checks.finish(self.watcher.counts())
        item.stash.setdefault(CHECKED, []).extend(found.reports)
        item.stash[COVERAGE] = found.coverage
        if all(found.reports) and not found.coverage.incomplete:
            return ""
        # pytest copies the message into its own JUnit file, which gets shared.
        rows = not item.config.getoption("xmlpath", None)
        return render_watched(found.reports, found.coverage, rows=rows)
