"""``with rparity.watch()``, against R."""

import json
from dataclasses import replace
from xml.etree import ElementTree

import pytest
import statsmodels.formula.api as smf
from scipy import stats
from sklearn.linear_model import LogisticRegression
from statsmodels.stats.contingency_tables import Table2x2

import rparity
from rparity.adapters.describing import Describers
from rparity.harness import run
from rparity.harness.capturing import sampling
from rparity.harness.watching import checking


def test_a_block_is_checked_and_the_rest_is_listed(counts, samples):
    with rparity.watch() as found:
        stats.ttest_ind(*samples)
        smf.poisson("y ~ x + g", counts).fit(disp=0)
        stats.mood(*samples)
    found.assert_ok()
    assert [report.method for report in found.reports] == ["ttest", "poisson"]
    assert [call.function for call in found.unchecked_calls] == ["scipy.stats.mood"]
    assert "> stats.ttest_ind(*samples)" in str(found)
    assert "2 checked, 1 not. Data cleaning" in str(found)


def test_a_remark_on_r_is_not_repeated_but_a_cause_is(counts):
    with rparity.watch() as found:
        smf.ols("y ~ x", counts).fit()
        smf.ols("y ~ w", counts).fit()
        smf.ols("y ~ I(w^2)", counts).fit()
        smf.ols("x ~ I(w^2)", counts).fit()
    assert str(found).count("apply to this one too") == 1
    assert str(found).count("cause: coding") == 2
    assert "apply to this one" not in found.render(full=True)


def test_a_block_with_nothing_to_check_does_not_pass(samples):
    with rparity.watch() as found:
        stats.mood(*samples)
    with pytest.raises(AssertionError, match="0 checked, 1 not"):
        found.assert_ok()


def test_a_block_that_raises_is_checked_that_far_and_does_not_pass(samples):
    with pytest.raises(ZeroDivisionError), rparity.watch() as found:
        stats.ttest_ind(*samples).pvalue / 1 + 1 / 0
    assert [report.verdict for report in found.reports] == ["agree"]
    assert not found.ok


@pytest.mark.filterwarnings("ignore")
def test_what_nobody_means_fails_at_its_line(counts):
    with rparity.watch() as found:
        LogisticRegression().fit(counts[["x", "w"]], counts.y > 2)
        smf.poisson("y ~ w + I(w^2)", counts).fit(disp=0)
        smf.poisson("y ~ x + g", counts).fit(disp=0, maxiter=1)
    failed = [report for report in found.reports if report.verdict == "differ" and not report.ok]
    assert [report.case.location.source[:30] for report in failed] == [
        "LogisticRegression().fit(count",
        'smf.poisson("y ~ w + I(w^2)", ',
        'smf.poisson("y ~ x + g", count',
    ]


def test_a_broken_library_fails(samples, monkeypatch):
    cdf = stats._stats_py._SimpleStudentT.sf
    monkeypatch.setattr(stats._stats_py._SimpleStudentT, "sf", lambda *a: 1.01 * cdf(*a))
    with rparity.watch() as found:
        stats.ttest_ind(*samples)
    assert [report.verdict for report in found.reports] == ["differ"]
    assert not found.ok


def test_an_option_that_r_cannot_be_given_makes_the_call_unchecked(samples):
    with rparity.watch() as found:
        stats.ttest_ind(*samples, method=stats.PermutationMethod(9, rng=1))
    assert found.reports == []
    assert "method" in found.unchecked_calls[0].reason


@pytest.mark.parametrize(("owner", "name"), [(Describers, "call"), (run, "run_case")])
def test_a_crash_of_ours_spares_the_users_code_and_is_reported(samples, monkeypatch, owner, name):
    expected = stats.ttest_ind(*samples)
    monkeypatch.setattr(owner, name, lambda *arguments: {}["slip"])
    with rparity.watch() as found:
        result = stats.ttest_ind(*samples)
    assert result == expected
    assert "rparity failed on it, with KeyError: 'slip'" in found.unchecked_calls[0].reason
    assert found.coverage.incomplete


def test_the_report_says_that_a_loop_was_sampled(samples, monkeypatch):
    for module in (sampling, checking):
        monkeypatch.setattr(module, "FIRST", 2)
        monkeypatch.setattr(module, "SAMPLED", 3)
    with rparity.watch() as found:
        for shift in range(30):
            stats.ttest_ind(samples[0] + shift, samples[1])
    assert "ran 30 times, and 5 were checked" in str(found)
    assert "and 2 more at this line: agree." in str(found)
    assert "5 checked, 25 not" in str(found)


@pytest.mark.parametrize("runs", [3, 100])
def test_each_run_of_an_unchecked_line_is_counted(samples, runs):
    with rparity.watch() as found:
        for _ in range(runs):
            stats.mood(*samples)
    assert f"0 checked, {runs} not" in str(found)
    assert [set(each.to_dict()) for each in found.unchecked_calls] == [
        {"function", "location", "reason", "failed"}
    ]


def test_every_format_says_what_was_not_checked(samples, tmp_path):
    with rparity.watch() as found:
        stats.ttest_ind(*samples)
        stats.mood(*samples)
    found.coverage = replace(found.coverage, failure="It stopped.")
    texts = {}
    for suffix in ("html", "md", "json", "xml"):
        found.save(tmp_path / f"report.{suffix}")
        texts[suffix] = (tmp_path / f"report.{suffix}").read_text()
    assert all("scipy.stats.mood" in text and "It stopped." in text for text in texts.values())
    assert all("Incomplete" in texts[x] and "1 checked, 1 not" in texts[x] for x in ("html", "md"))
    whole = json.loads(texts["json"])
    line = whole["cases"][0]["location"]["line"]
    assert whole["unchecked_calls"][0]["location"]["line"] == line + 1
    assert ElementTree.fromstring(texts["xml"]).get("errors") == "1"


@pytest.mark.filterwarnings("ignore")
def test_a_fit_that_ignored_an_argument_is_not_checked_as_if_it_had_none(counts):
    with rparity.watch() as found:
        smf.glm("y ~ x", counts, weights=counts.w).fit()
        smf.poisson("y ~ x", counts).fit(disp=0, exposure=counts.w)
        smf.ols("y ~ x", counts).fit(cov="HC3")
        smf.quantreg("y ~ x", counts).fit(cov_type="HC1")
        smf.ols("y ~ x", counts).fit(cov_kwds={"groups": counts.w})
        smf.phreg("w ~ x", counts, event=counts.y > 1).fit()
        smf.poisson("y ~ x", counts).fit(disp=0, tol=1e-10, cov_type="HC0", use_t=False)
    ignored = ["weights", "exposure", "cov", "cov_type", "cov_kwds", "event"]
    assert [call.reason.split("'")[1] for call in found.unchecked_calls] == ignored
    assert [report.verdict for report in found.reports] == ["agree"]


def test_a_figure_that_a_check_compared_is_not_listed_as_unchecked():
    with rparity.watch() as found:
        table = Table2x2([[10, 20], [30, 15]])
        table.oddsratio_confint()
        table.oddsratio_confint(alpha=0.1)
    assert [call.location.source for call in found.unchecked_calls] == [
        "table.oddsratio_confint(alpha=0.1)"
    ]
    assert "Fisher" not in found.methods_sentence


def test_a_replay_gives_the_cause_that_rs_objective_showed(tmp_path):
    births = rparity.load_data("r:MASS::birthwt")
    for mode in ("record", "replay"):
        with rparity.watch(mode=mode, recordings=tmp_path) as found:
            LogisticRegression(C=float("inf")).fit(births[["ht", "smoke"]], births.low)
        assert found.reports[0].severity == "negligible", found
