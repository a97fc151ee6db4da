"""Fixtures for watching R's processes, and for installs that leave the real cache alone."""

import subprocess
import sys
import textwrap
import time

import psutil
import pytest

from rparity.reference import install
from rparity.reference.environment.locations import cache_folder


@pytest.fixture
def wait_for():
    """Wait until a condition holds, and give its value."""

    def wait(condition):
        deadline = time.monotonic() + 120
        while not (value := condition()):
            assert time.monotonic() < deadline, "the condition never held"
            time.sleep(0.01)
        return value

    return wait


@pytest.fixture
def all_end(wait_for):
    """Wait until every one of some processes has ended."""

    def has_ended(process):
        try:
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    def wait(processes):
        assert processes
        return wait_for(lambda: all(map(has_ended, processes)))

    return wait


@pytest.fixture
def host():
    """Start a Python program that uses the bridge."""
    started = []

    def start(code):
        program = f"from rparity import reference\n{textwrap.dedent(code)}"
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen([sys.executable, "-c", program], **pipes))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def use_new_cache(monkeypatch):
    """Switch to an empty cache that borrows the real one's downloads."""
    monkeypatch.setenv("RPARITY_R", "pinned")
    install(["MASS", "nnet", "numDeriv"])
    downloads = cache_folder() / "packages"

    def use(folder):
        folder.mkdir(parents=True)
        (folder / "packages").symlink_to(downloads)
        monkeypatch.setenv("RPARITY_CACHE", str(folder))

    return use
