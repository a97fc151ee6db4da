"""Each built-in case has its verdict, and its exported script gives R's figures in plain R."""

import os
import subprocess
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from rparity import reference
from rparity.cases import BUILTIN_CASES
from rparity.harness import find_cases, load_case, run_case
from rparity.harness.base.values import as_value, cells
from rparity.harness.catalogue import all_methods, find_method
from rparity.harness.recording.recorder import Recorder
from rparity.harness.sides.r import RSide, method_source
from rparity.reference.environment.runtime import runtime

# test_strategies.py checks these methods against R too, and test_known_differences.py those cases.
LEFT_TO_THE_SWEEP = ("quality-of-life/", "diet/patterns", "known-differences/")
CASES = [
    pytest.param(
        case,
        id=name,
        marks=[pytest.mark.lifelines] * case.python_is("lifelines")
        + [pytest.mark.sweep] * (case.long or name.startswith(LEFT_TO_THE_SWEEP)),
    )
    for path in sorted(BUILTIN_CASES.glob("*/*.toml"))
    if (case := load_case(path)) and (name := f"{path.parent.name}/{path.stem}")
]
# With these options three cases ask R for another library's definitions, which no package has.
AS_STATSMODELS_DOES = {"count_variance", "ddf", "se", "wald_test"}
# Our readers are loaded only after the exported script has run without them.
READ_WHAT_IT_MADE = """
source("exported.R", encoding = "UTF-8")
if (file.exists("ours.R")) local({
  made <- list2env(as.list(globalenv()))
  sys.source("ours.R", globalenv())
  saveRDS(get(paste0("read_", commandArgs(TRUE)))(made), "read.rds")
})
"""


@pytest.mark.parametrize("case", CASES)
def test_a_builtin_case_has_its_verdict_and_its_script_gives_rs_default(case, tmp_path):
    report = run_case(case)
    report.assert_ok()
    report.save(tmp_path / "exported.R")
    if case.r is None:
        source = method_source(find_method(case.method), case.plain_options())
        (tmp_path / "ours.R").write_text(source)
    (tmp_path / "test.R").write_text(READ_WHAT_IT_MADE)
    r = runtime()
    run = subprocess.run(
        [r.prefix / "bin/Rscript", "--vanilla", "test.R", case.method or "none"],
        cwd=tmp_path,
        env={**os.environ, **r.variables(), "LANG": "C.UTF-8"},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr
    assert any(map(str.isdigit, run.stdout.partition(case.name)[2])), "it prints no figure"
    if case.r is None:
        read = reference.evaluate("function(path) readRDS(path)", path=tmp_path / "read.rds")
        assert_gives_the_default(read, report)


def assert_gives_the_default(read, report):
    for name, judged in report.quantities.items():
        if judged.r_default is None and judged.r_source != "package" and read.get(name) is None:
            continue
        assert read.get(name) is not None, f"the script does not give {name}"
        wanted = judged.r if judged.r_default is None else judged.r_default
        (ours, our_texts), (theirs, their_texts) = cells(as_value(read[name])), cells(wanted)
        assert np.array_equal(our_texts, their_texts), name
        if find_method(report.method).align and judged.r_default is not None:
            ours, theirs = (np.sort(np.abs(each), axis=None) for each in (ours, theirs))
        np.testing.assert_allclose(ours.ravel(), theirs.ravel(), 1e-9, 1e-12, err_msg=name)


def r_sources(case):
    """Of every quantity that R's script gives, whether or not the case's library has it too."""
    report = run_case(case, find_causes=False)
    if case.is_native:
        return [each.r_source for each in report.quantities.values()]
    own = {name: x for name, x in case.options.items() if name not in AS_STATSMODELS_DOES}
    method, recorder = find_method(case.method), Recorder("live", None)
    r = RSide(replace(case, options=own), method, report.data.frame, recorder)
    return r.answer().sources.values()


@pytest.mark.sweep
def test_at_least_85_in_100_quantities_are_a_packages_own_output():
    cases = {case.method: case for case in find_cases(["builtin:all"], print)[::-1] if case.method}
    sources = Counter(source for case in cases.values() for source in r_sources(case))
    print(sources)
    assert sources["formula"] <= 0.15 * sources.total()


def test_every_method_has_a_builtin_case():
    covered = {case.method for case in find_cases(["builtin:all"], print)}
    assert {method.name for method in all_methods()} <= covered


def test_the_papers_printed_figures_fail_exactly_where_their_arithmetic_does():
    reports = [run_case(case) for case in find_cases(["builtin:printed"])]
    assert all(each.verdict == "agree" for r in reports for each in r.quantities.values())
    wrong = {
        (report.name, figure.label): figure.values["r"][0]
        for report in reports
        for figure in report.published
        if figure.status != "matches"
    }
    assert wrong == pytest.approx(
        {
            ("beverage-aic", "aic[Method 1]"): 749.0,
            ("beverage-aic", "aic[Method 2]"): 754.6,
            ("beverage-aic", "aic[Method 3]"): 766.3,
            ("caries-models", "by_type"): 1_572_864,
            ("diet-exclusions", "followed"): 35_577,
            ("diet-exclusions", "itemised"): 3_785,
            ("periodontitis-confusion", "cases"): 30,
            ("periodontitis-confusion", "controls"): 26,
        }
    )
