import subprocess
import sys

import pytest

from rparity.cases import BUILTIN_CASES


@pytest.mark.parametrize(
    "libraries",
    [pytest.param([], id="installed"), pytest.param(["lifelines"], marks=pytest.mark.lifelines)],
)
def test_the_page_is_not_stale(request, libraries):
    command = [sys.executable, "-m", "benchmarks.known_differences", "--check", *libraries]
    run = subprocess.run(command, cwd=request.config.rootpath, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr


def test_the_page_has_every_case(request):
    page = (request.config.rootpath / "docs" / "known-differences.md").read_text()
    paths = (BUILTIN_CASES / "known-differences").glob("*.toml")
    assert [path.stem for path in paths if f"known-differences/{path.stem}`" not in page] == []
