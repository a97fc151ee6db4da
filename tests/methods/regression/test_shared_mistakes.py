"""A mistake that Python and our R code for logistic both make does not pass as agreement."""

import pytest

from rparity.harness import check
from rparity.harness.sides import r
from rparity.methods import logistic

MODEL = "low ~ age + lwt + smoke"
SEPARATED = MODEL + " + I(bwt < 1500)"


@pytest.fixture
def break_r(monkeypatch):
    def change(right, wrong):
        source = r.method_source

        def broken(*arguments):
            assert right in source(*arguments)
            return source(*arguments).replace(right, wrong)

        monkeypatch.setattr(r, "method_source", broken)

    return change


def with_mistake(name, mistake):
    return lambda data, formula: {name: mistake(getattr(logistic(formula, data), name))}


@pytest.mark.filterwarnings("ignore::rparity.methods.StatisticalWarning")
@pytest.mark.parametrize("formula", [MODEL, SEPARATED])
def test_a_wrong_variance_on_both_sides_does_not_agree(births, break_r, formula):
    break_r("sqrt(information)", "sqrt(information / 1.21)")
    report = check(
        "logistic", births, formula=formula, python=with_mistake("se", lambda se: 1.1 * se)
    )
    se = report.quantities["se"]
    assert se.python["age"] == pytest.approx(se.r["age"])
    assert se.verdict == report.verdict == "inconclusive"
    assert any("not confirmed in se" in cause.text for cause in report.causes)


@pytest.mark.filterwarnings("ignore::rparity.methods.StatisticalWarning")
@pytest.mark.parametrize(("formula", "verdict"), [(MODEL, "differ"), (SEPARATED, "inconclusive")])
def test_one_parameter_too_many_on_both_sides_does_not_agree(births, break_r, formula, verdict):
    """Only under separation is R's AIC a formula of ours; otherwise glm's own shows the mistake."""
    break_r("2 * model$rank", "2 * (model$rank + 1)")
    report = check(
        "logistic", births, formula=formula, python=with_mistake("aic", lambda aic: aic + 2)
    )
    assert report.quantities["aic"].verdict == verdict
