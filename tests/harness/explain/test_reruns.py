"""R is rerun only on what could be the cause."""

import numpy as np
import pytest

from rparity import reference
from rparity.cases import simulate
from rparity.harness import check, load_data
from rparity.methods import cfa, grm_bayes, poisson


@pytest.fixture
def runs(monkeypatch):
    """The calls that reach R."""
    calls, run = [], reference.run
    monkeypatch.setattr(reference, "run", lambda call: calls.append(call) or run(call))
    return calls


def codes(report):
    return [cause.code for cause in report.causes if not cause.about_r]


def test_a_log_likelihood_that_r_reproduces_spares_the_blind_search(runs):
    children = load_data("builtin:caries")
    report = check("negbin", children, formula="dmft ~ age + motivation", python="statsmodels")
    assert codes(report) == ["information", "python-stopped-early"]
    assert len(runs) <= 4


def test_estimates_alone_are_not_tried_with_other_errors_or_under_other_labels(counts, runs):
    coef = poisson("y ~ g", counts).coef * 1.1
    assert codes(check("poisson", counts, formula="y ~ g", python={"coef": coef})) == [
        "unexplained"
    ]
    asked = [call.options["options"] for call in runs]
    assert not any(each.keys() & {"vcov", "wald_test"} for each in asked)
    assert {each["formula"] for each in asked} == {"y ~ g"}
    assert {len(call.data) for call in runs} == {len(counts)}


def test_r_runs_only_what_its_stand_in_finds_and_that_is_replayed(runs, tmp_path):
    pupils, model = load_data("r:lavaan::HolzingerSwineford1939"), "f =~ x1 + x2 + x3"
    fit = cfa(pupils.round(2), model=model)
    case = {"model": model, "python": {"n": fit.n, "coef": fit.coef}}
    runs.clear()
    live = check("cfa", pupils, mode="record", recording=tmp_path / "cfa.json", **case)
    assert "rounded to 2 decimals" in live.causes[0].text
    assert sum(not np.array_equal(call.data["x1"], pupils["x1"]) for call in runs) == 1
    again = check("cfa", pupils, mode="replay", recording=tmp_path / "cfa.json", **case)
    assert again.causes == live.causes


@pytest.mark.sweep
def test_on_large_data_r_reruns_only_the_change_that_a_regressions_stand_in_finds(runs, counts):
    large = counts.sample(10_000, replace=True, random_state=1, ignore_index=True)
    fit = poisson("y ~ x + g", large.round(1))
    report = check("poisson", large, formula="y ~ x + g", python={"coef": fit.coef, "se": fit.se})
    assert "rounded to 1 decimals" in report.causes[0].text
    assert sum(not np.array_equal(call.data["x"], large["x"]) for call in runs) == 1


@pytest.mark.sweep
@pytest.mark.filterwarnings("ignore::rparity.methods.StatisticalWarning")
def test_jags_is_rerun_only_on_changes_that_draws_could_prove(runs):
    children = simulate("quality-of-life", n=60)
    options = {"items": ["q1_12", "q2_12", "q3_12"], "formula": "~ sex", "draws": 500, "chains": 2}
    sex = children.sex.astype("category").cat
    fit = grm_bayes(children.assign(sex=sex.reorder_categories(sex.categories[::-1])), **options)
    report = check("grm_bayes", children, python={"posterior": fit.posterior}, **options)
    assert codes(report) == ["reference-level"]
    assert len(runs) <= 4
