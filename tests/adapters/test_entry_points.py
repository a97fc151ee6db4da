"""Another package adds a method and an adapter."""

import subprocess
import sys

import pytest

from rparity.harness import check
from rparity.harness.catalogue import find_method

PACKAGE = """
from dataclasses import dataclass
from pathlib import Path

from rparity.adapters import Adapter, Reading
from rparity.harness.catalogue import Kind, Method, Quantity, Rule


@dataclass
class Spread:
    sd: float


def spread(data, x: str):
    return {"sd": data[x].std()}


def by_numpy(data, x):
    return Reading({"sd": data[x].to_numpy().std()}, call="result = data[x].to_numpy().std()")


METHOD = Method(
    "spread", "examples", "A standard deviation", "stats::sd",
    (Quantity("sd", Rule(Kind.CLOSED_FORM)),),
    native="spreads:spread", script=Path(__file__).with_suffix(".R"),
)
ADAPTER = Adapter(
    "spreads", "spreads", {"spread": by_numpy}, lambda fit, *case: Reading({"sd": fit.sd})
)
"""


@pytest.fixture
def spreads(tmp_path, monkeypatch):
    (tmp_path / "spreads.py").write_text(PACKAGE)
    (tmp_path / "spreads.R").write_text(
        'run_spread <- function(data, x) answer(list(sd = sd(data[[x]])), "sd(x)")\n'
    )
    record = tmp_path / "spreads-1.0.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: spreads\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text(
        "[rparity.methods]\nspread = spreads:METHOD\n"
        "[rparity.adapters]\nspreads = spreads:ADAPTER\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    yield __import__("spreads")
    del sys.modules["spreads"]
    find_method.cache_clear()


def test_its_method_its_script_and_its_objects_are_checked(spreads, trial):
    check("spread", trial, x="x").assert_ok()
    check("spread", trial, x="x", python=spreads.Spread(trial.x.std())).assert_ok()
    report = check("spread", trial, x="x", python="spreads")
    assert [cause.code for cause in report.causes] == ["divisor"]


def test_no_adapter_imports_its_library_before_it_runs():
    code = (
        "import sys; from rparity.adapters import all_adapters; "
        "names = {each.package for each in all_adapters()} - {'scipy'} | {'scipy.stats', 'patsy'}; "
        "print(sorted(names & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
