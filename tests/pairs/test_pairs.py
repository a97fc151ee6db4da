"""Pairs of functions that reproduce public reports of Python differing from R, on simulated data.

Each folder's expect.json gives the report's address, and a model-labelled cause.
"""

import json
from pathlib import Path

import pytest

from rparity.harness import check

HERE = Path(__file__).parent


def pair(folder):
    expect = json.loads((folder / "expect.json").read_text())
    marks = [pytest.mark.lifelines] * (expect.get("needs") == "lifelines")
    return pytest.param(folder, expect, id=folder.name, marks=marks)


@pytest.mark.parametrize(
    ("folder", "expect"), [pair(each.parent) for each in sorted(HERE.glob("*/expect.json"))]
)
def test_a_pair_gets_its_verdict_and_causes(folder, expect, monkeypatch):
    monkeypatch.chdir(folder)
    report = check(data="data.csv", python="python.py:fit", r="reference.R:fit")
    assert report.verdict == expect["verdict"], report
    assert [cause.code for cause in report.causes] == expect["codes"], report
    said = [*(f"{cause.text} {cause.fix}" for cause in report.causes), *report.alignments]
    assert expect["says"] in " ".join(said), report
