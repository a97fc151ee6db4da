import numpy as np
import pytest
from hypothesis import given, reject, settings

from rparity.adapters import Unsupported
from rparity.harness import check_properties, load_data
from rparity.harness.catalogue import all_methods
from rparity.harness.strategies import problems
from rparity.methods import aic_table, poisson


def fit_with(prepare=lambda data: data, finish=lambda values, data: values, use_weights=True):
    def fit(data, formula, weights=None):
        result = poisson(formula, prepare(data), weights=weights if use_weights else None)
        return finish({"coef": result.coef, "loglik": result.loglik}, data)

    return fit


BROKEN = {
    "row order": fit_with(lambda data: data.assign(x=data.x.where(data.index > 0, 0))),
    "rescaling": fit_with(lambda data: data.assign(x=data.x.clip(-4, 4))),
    "relabelled levels": fit_with(lambda data: data[data.g != "placebo"]),
    "weights against duplicated rows": fit_with(use_weights=False),
    "nested likelihoods": fit_with(
        finish=lambda v, data: v | {"loglik": v["loglik"] - 9 * len(v["coef"])}
    ),
}


@pytest.mark.parametrize("name", BROKEN)
def test_each_property_catches_an_implementation_broken_on_purpose(counts, name, monkeypatch):
    monkeypatch.setenv("RPARITY_R", "none")
    right = check_properties("poisson", counts, formula="y ~ x + g", python=fit_with())
    assert (right.ok, right.results[name].status) == (True, "holds")
    broken = check_properties("poisson", counts, formula="y ~ x + g", python=BROKEN[name])
    assert (broken.ok, broken.results[name].status) == (False, "fails")


def test_weights_that_do_not_sum_to_one_are_caught(counts):
    models = {name: {"method": "poisson", "formula": f"y ~ {name}"} for name in ("x", "w")}

    def unnormalised(data, models):
        return {"weight": np.exp(-aic_table(data=data, models=models).delta / 2) + 0.1}

    report = check_properties("aic_table", counts, models=models, python=unnormalised)
    assert report.results["probabilities sum to one"].status == "fails"


def test_a_change_that_makes_another_model_is_not_held_against_right_code(counts):
    data = counts.assign(ill=np.where(counts.y > 1, "yes", "no"))
    for options in ({"formula": "ill ~ g + offset(x)"}, {"formula": "ill ~ g", "link": "cloglog"}):
        report = check_properties("logistic", data, options=options)
        assert report.results["relabelled levels"].status == "holds"
    pupils, model = load_data("r:lavaan::HolzingerSwineford1939"), "f =~ x1 + x2 + x3"
    for rows in (pupils, pupils[::-1]):
        assert check_properties("cfa", rows, model=model, group="school").ok


def test_code_that_fails_or_says_nothing_is_not_ok(counts):
    for python in (lambda data, formula: 1 / 0, lambda data, formula: {"n": len(data)}):
        assert not check_properties("poisson", counts, formula="y ~ x", python=python).ok


@pytest.mark.hypothesis
@pytest.mark.parametrize("method", [method.name for method in all_methods()])
def test_our_methods_have_their_properties(method):
    @settings(max_examples=max(settings().max_examples // 5, 2))
    @given(problems(method))
    def run(problem):
        try:
            report = check_properties(method, problem.data, options=problem.options)
        except Unsupported:  # The default library lacks one of the options.
            reject()
        assert report.results
        assert {each.status for each in report.results.values()} <= {"holds", "does not apply"}, (
            report
        )

    run()
