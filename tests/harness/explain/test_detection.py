"""The measurements in docs/detection.md."""

import subprocess
import sys

import pytest

QUICK = ["ttest", "wilcox", "shapiro", "chisq", "mcnemar", "kmeans", "ward"]


@pytest.mark.parametrize(
    "arguments",
    [
        pytest.param(
            ["--share", "0.01", "--unknown", "2", *QUICK, "status_not_passed"],
            id="the quick methods",
        ),
        pytest.param([], id="everything", marks=pytest.mark.sweep),
        pytest.param(
            ["--no-faults", "--share", "0", "--unknown", "500"],
            id="unknown mistakes",
            marks=pytest.mark.sweep,
        ),
    ],
)
def test_faults_are_caught_and_explained_and_correct_code_agrees(request, arguments):
    command = [sys.executable, "-m", "benchmarks.detection", *arguments]
    run = subprocess.run(command, cwd=request.config.rootpath, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
