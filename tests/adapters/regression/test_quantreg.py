import pytest
import statsmodels.formula.api as smf

from rparity.adapters import Unsupported
from rparity.harness import check, load_data

pytestmark = pytest.mark.filterwarnings("ignore")


def fit(data, formula="near ~ x + z", **how):
    return smf.quantreg(formula, data).fit(**{"p_tol": 1e-10, "max_iter": 100_000, **how})


@pytest.mark.parametrize(
    "how", [{}, {"q": 0.25}, {"q": 0.8, "vcov": "iid"}, {"q": 0.71, "formula": "near ~ x + g"}]
)
def test_a_fit_agrees_when_r_is_asked_the_same(trial, how):
    report = check(fit(trial, **how))
    assert report.verdict == "agree", report


@pytest.mark.parametrize(
    ("mistake", "codes"),
    [
        (fit, {"information"}),
        (lambda d: fit(d, q=0.6), {"default-option", "information"}),
        (lambda d: fit(d.assign(x=d.x + d.far / 10)), {"unexplained"}),
    ],
)
def test_a_mistake_is_caught_and_gets_no_wrong_cause(trial, mistake, codes):
    report = check("quantreg", trial, formula="near ~ x + z", python=mistake(trial))
    assert {cause.code for cause in report.causes} == codes, report


def test_stopping_early_is_named(trial):
    report = check(fit(trial, q=0.25, p_tol=1e-4))
    named = {cause.code for cause in report.causes if not cause.about_r} - {"unexplained"}
    assert named == {"python-stopped-early"}, report


def test_ties_on_the_fit_leave_the_errors_open():
    data = load_data("r:datasets::stackloss").set_axis(list("abcy"), axis=1)
    report = check(fit(data, "y ~ a + b + c", q=0.25))
    assert report.verdict == "inconclusive", report
    assert "Tied rows" in report.causes[0].text


def test_medians_of_even_groups_are_not_unique(trial):
    report = check(fit(trial, "near ~ g"))
    assert report.verdict == "inconclusive", report
    assert "Many solutions" in report.causes[0].text


@pytest.mark.parametrize("how", [{"kernel": "gau"}, {"bandwidth": "bofinger"}])
def test_another_kernel_or_bandwidth_is_refused(trial, how):
    with pytest.raises(Unsupported, match="default kernel"):
        check(fit(trial, **how))
