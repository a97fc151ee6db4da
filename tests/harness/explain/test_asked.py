"""The two sides' questions are a cause only where R, asked Python's, gives Python's values."""

import numpy as np
import pytest
import statsmodels.formula.api as smf

from rparity.harness import check
from rparity.harness.explain.search import Search

FORMULA = "x ~ log(w) + y"


def causes(counts, python, formula=FORMULA, **options):
    report = check("lm", counts[["x", "y", "w"]], formula=formula, python=python, **options)
    assert report.verdict == "differ"
    return [each for each in report.causes if not each.about_r]


def estimates(formula, change=lambda data: data, **options):
    def fit(data, **stated):
        result = smf.ols(formula, change(data)).fit(**options)
        return {"coef": result.params, "se": result.bse}

    return fit


def test_each_of_two_changes_to_the_model_is_named(counts):
    base, term = causes(counts, estimates("x ~ np.log10(w)"))
    assert "log10(w) in place of log(w): another base" in base.text
    assert (term.code, "without y in" in term.text) == ("specification", True)


def test_a_change_that_the_compared_values_do_not_show_is_not_named(counts):
    def fit(data, formula):
        return {"sigma": smf.ols("x ~ np.log10(w)", data).fit(cov_type="HC0").scale ** 0.5}

    assert [each.code for each in causes(counts, fit)] == ["specification"]


@pytest.fixture
def short_search(monkeypatch):
    monkeypatch.setattr(Search, "most_reruns", 3)


@pytest.mark.usefixtures("short_search")
def test_another_model_is_no_cause_if_the_values_were_changed_afterwards(counts):
    def fit(data, formula):
        return {"coef": smf.ols("x ~ np.log10(w) + y", data).fit().params * 1.37}

    assert [each.code for each in causes(counts, fit)] == ["unexplained"]


@pytest.mark.usefixtures("short_search")
def test_noise_in_a_column_is_pointed_to_but_gets_no_cause(counts):
    noise = np.random.default_rng(1).normal(size=len(counts))
    python = estimates("x ~ y", lambda data: data.assign(y=data.y + noise))
    (cause,) = causes(counts, python, "x ~ y")
    assert cause.code == "unexplained"
    assert "its y has other values than the data's" in cause.text


def test_a_function_that_agrees_runs_once(counts):
    runs, fit = [], estimates("x ~ y")
    report = check(
        "lm", counts, formula="x ~ y", python=lambda data, formula: runs.append(1) or fit(data)
    )
    assert (report.verdict, runs) == ("agree", [1])


@pytest.mark.usefixtures("short_search")
def test_an_r_function_that_changes_its_data_is_not_taken_for_its_formula(counts):
    r = "function(data) { data$y <- rev(data$y); lm(x ~ y + w, data) }"
    report = check(data=counts[["x", "y", "w"]], python=estimates("x ~ y"), r=r)
    assert [each.code for each in report.causes] == ["unexplained"]


def test_the_causes_of_a_pair_of_functions_are_replayed(counts, tmp_path):
    given = {"python": estimates("x ~ np.log2(w)"), "r": "function(data) lm(x ~ log(w), data)"}
    live, replayed = (
        check(data=counts, **given, mode=mode, recording=tmp_path / "r.json")
        for mode in ("record", "replay")
    )
    assert [each.code for each in live.causes] == ["coding"]
    assert replayed.causes == live.causes


def test_a_fit_of_another_family_is_judged_and_not_refused(counts):
    (cause,) = causes(counts, smf.poisson("w ~ y", counts).fit(disp=0), "w ~ y")
    assert "the poisson family and log link" in cause.text
