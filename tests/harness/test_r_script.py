"""The exported script runs in plain R, away from the project that it came from."""

import os
import shutil
import subprocess

import numpy as np
import pytest
import statsmodels.api as sm

from rparity.harness import check, write_report
from rparity.methods import InputError
from rparity.reference.environment.runtime import runtime


def printed(script, **variables):
    r = runtime()
    run = subprocess.run(
        [r.prefix / "bin/Rscript", "--vanilla", script.name],
        cwd=script.parent,
        env={**os.environ, **r.variables(), **variables},
        capture_output=True,
        encoding="utf-8",
    )
    assert run.returncode == 0, run.stderr
    return run.stdout


@pytest.fixture
def own_file(tmp_path):
    """A function that sources a file beside its folder, and reads one below it."""
    study = tmp_path / "study"
    (study / "code/tables").mkdir(parents=True)
    (study / "common.R").write_text("shift <- function(x, by) x + by\n")
    (study / "code/tables/k.csv").write_text("k\n1000\n")
    (study / "code/analysis.R").write_text(
        'rm(list = ls())\nsource("../common.R")\ntotal <- function(data, by, columns)\n'
        '  list(total = shift(sum(data[columns]), by) + read.csv("tables/k.csv")$k)\n',
        encoding="utf-8-sig",
    )
    return study / "code/analysis.R"


@pytest.mark.parametrize("mode", ["live", "replay"])
def test_a_users_file_runs_with_its_options_and_what_it_reads(counts, own_file, tmp_path, mode):
    total = counts.y.sum() + counts.w.sum() + 1000.5
    given = {"data": counts, "python": {"total": total}, "r": f"{own_file}:total"}
    given |= {"by": 0.5, "columns": ["y", "w"], "recording": tmp_path / "r.json"}
    check(**given, mode="record")
    report = check(**given, mode=mode)
    report.assert_ok()
    report.save(tmp_path / "out/check.R")
    shutil.rmtree(tmp_path / "study")
    assert f"[1] {total}" in printed(tmp_path / "out/check.R")


def test_no_case_changes_or_stops_the_next_whatever_the_names(counts, tmp_path):
    odd, name = 'âge "x" \\ y', 'a "case"\n\\ \u202e é'
    leaking = """glm <- function(...) stop("leaked"); options(digits = 2)
    function(data) { if (!nzchar(Sys.getenv("STOP"))) list(m = 1.5) else quit(status = 1) } # end"""
    formula = "y ~ `" + odd.replace("\\", "\\\\") + "`"
    reports = [
        check(data=counts, python={"m": 1.5}, r=leaking),
        check(data=counts, python={"m": 1.5}, r="function(data) stop('no')"),
        check("poisson", counts.rename(columns={"x": odd}), formula=formula, name=name),
        check(data=counts, python={"aic": 1.5}, r="function(data) glm(y ~ w, poisson, data)"),
        check(data=counts, python={"a.p": 0.5}, r="\\(data) list(a = fligner.test(y ~ g, data))"),
    ]
    write_report(reports, tmp_path / "all cases.R")
    output = printed(tmp_path / "all cases.R", STOP="1", LC_ALL="C", LANG="C")
    assert output.count("Coefficients:") == 2, output
    assert f"AIC: {reports[2].quantities['aic'].r:.5g}" in output
    assert "Fligner-Killeen" in output
    assert 'a "case"' in output


def test_only_an_earlier_export_is_overwritten(counts, own_file):
    report = check(data=counts, python={"total": 1.5}, r=f"{own_file}:total", by=1, columns="y")
    unrelated = own_file.with_name("other.R")
    unrelated.write_text("x <- 1\n")
    for path in (own_file, own_file.parent / "../common.R", unrelated):
        before = path.read_bytes()
        with pytest.raises(InputError, match="your own file"):
            report.save(path)
        assert path.read_bytes() == before
    for _ in range(2):
        report.save(own_file.with_name("check.R"))


def test_the_pytest_plugin_writes_it(pytester):
    pytester.makefile(".R", analysis="middle <- function(data) list(m = median(data$x))")
    pytester.makepyfile("""
        import pandas as pd

        def test_median(parity):
            data = pd.DataFrame({"x": [1.0, 42.25, 50.0]})
            parity(data=data, python=lambda data: {"m": data.x.median()}, r="analysis.R:middle")
    """)
    pytester.runpytest_subprocess("--parity-report", "out/check.R").assert_outcomes(passed=1)
    assert "[1] 42.25" in printed(pytester.path / "out/check.R")


def test_it_prints_the_compared_figures_and_one_cases_digits_stay_its_own(counts, tmp_path):
    data = counts.assign(id=np.arange(len(counts)) // 4, time=np.arange(len(counts)) + 1.0)
    structure = sm.cov_struct.Exchangeable()
    gee = check(sm.GEE.from_formula("y ~ x", "id", data, cov_struct=structure).fit())
    curve = check(sm.SurvfuncRight(data.time, data.y > 0))
    test = check("ttest", data, x="x", y="w")
    write_report([gee, curve, test], tmp_path / "check.R")
    output = printed(tmp_path / "check.R")
    assert f"correlation {gee.quantities['correlation'].r:.7g}" in " ".join(output.split())
    assert "median 0.95LCL 0.95UCL" in output
    assert f"t = {test.quantities['statistic'].r:.5g}," in output


def test_an_export_removes_the_data_that_only_an_earlier_one_needed(counts, tmp_path):
    reports = [check("shapiro", counts, x=name) for name in ("x", "y")]
    write_report(reports, tmp_path / "a.R")
    write_report(reports[:1], tmp_path / "a.R")
    assert sorted(each.name for each in tmp_path.iterdir()) == ["a-data-1.rds", "a.R"]


def test_the_script_prints_the_estimates_and_says_which_it_cannot(counts, tmp_path):
    rated = counts.assign(a=counts.y > 1, b=counts.x > 0)
    kappa = check("kappa", rated, x="a", y="b")
    odds = check("fisher", rated, x="a", y="b", estimator="sample", python="statsmodels")
    write_report([kappa, odds], tmp_path / "a.R")
    text = printed(tmp_path / "a.R")
    assert f"{kappa.quantities['kappa'].r:.2g}" in text
    assert "For odds_ratio, odds_ratio_ci" in text
