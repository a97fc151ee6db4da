import pandas as pd
import pytest
from scipy import stats
from statsmodels.miscmodels.ordinal_model import OrderedModel

from rparity.adapters import Unsupported
from rparity.harness import check
from rparity.methods import InputError

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture
def graded(trial):
    return trial.assign(grade=pd.qcut(trial.near, 4, ["none", "mild", "bad", "severe"]))


def fit(data, formula="grade ~ x + g", **model):
    model = {"distr": "logit", **model}
    return OrderedModel.from_formula(formula, data, **model).fit(method="bfgs", gtol=1e-8, disp=0)


FORMS = {
    "formula": fit,
    "probit": lambda d: fit(d, "w ~ x * g", distr="probit"),
    "cloglog": lambda d: fit(d, distr=stats.gumbel_l),
    "offset": lambda d: fit(d, offset=d.z / 3),
    "missing": lambda d: fit(d.assign(x=d.x.mask(d.z > 1.5))),
    "arrays": lambda d: OrderedModel(d.w.values, d[["x", "z"]].values).fit(method="newton", disp=0),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_fit_agrees_when_r_is_asked_the_same(graded, form):
    report = check(FORMS[form](graded))
    assert report.verdict == "agree", report


def test_r_codes_the_factors_itself(graded):
    assert "model matrix" not in str(check(fit(graded)))


@pytest.mark.parametrize(
    ("mistake", "code"),
    [
        (lambda d: fit(d, distr="probit"), "specification"),
        (lambda d: fit(d).model.fit(disp=0, maxiter=200), "python-stopped-early"),
        (lambda d: fit(d.assign(x=d.x + d.z / 10)), "unexplained"),
    ],
)
def test_a_mistake_is_caught_and_gets_no_wrong_cause(graded, mistake, code):
    report = check("ordinal", graded, formula="grade ~ x + g", python=mistake(graded))
    assert [cause.code for cause in report.causes if not cause.about_r] == [code], report


def test_thresholds_left_as_log_steps_are_named(graded):
    values = {"thresholds": fit(graded).params.to_numpy()[-3:]}
    report = check("ordinal", graded, formula="grade ~ x + g", python=lambda *_, **__: values)
    assert "logarithm of its step" in report.causes[0].text


def test_separation_is_diagnosed(graded):
    report = check(fit(graded, "grade ~ near"))
    assert report.verdict == "inconclusive", report


def test_text_levels_are_refused(graded):
    with pytest.raises(InputError, match="no order"):
        check("ordinal", graded, formula="g ~ x")


def test_another_distribution_is_refused(graded):
    with pytest.raises(Unsupported, match="Gumbel"):
        check(fit(graded, distr=stats.laplace))
