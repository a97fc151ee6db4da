import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

from rparity.adapters import Unsupported
from rparity.harness import check

pytestmark = pytest.mark.filterwarnings("ignore")
BINOMIAL, POISSON, COV = sm.families.Binomial, sm.families.Poisson, sm.cov_struct
ILL = {"formula": "ill ~ x + arm", "id": "subject", "family": "binomial"}


def fit(data, formula="ill ~ x + arm", how=None, **model):
    model = {"groups": "subject", "family": BINOMIAL(), **model}
    return smf.gee(formula, data=data, **model).fit(**(how or {}))


FORMS = {
    "exchangeable": lambda d: fit(d, cov_struct=COV.Exchangeable()),
    "lag one": lambda d: fit(d, "y ~ x", family=None, cov_struct=COV.Autoregressive(grid=True)),
    "least squares": lambda d: fit(d, cov_struct=COV.Autoregressive(), time="visit"),
    "probit": lambda d: fit(d, family=BINOMIAL(sm.families.links.Probit())),
    "exposure": lambda d: fit(d, "count ~ x", family=POISSON(), exposure=d.visit + 1.0),
    "naive": lambda d: fit(d, how={"cov_type": "naive"}),
    "naive with a scale": lambda d: fit(d, "y ~ x", {"cov_type": "naive"}, family=None),
    "weights": lambda d: fit(d, "y ~ x", family=None, weights=d.visit + 0.5),
    "missing": lambda d: fit(d.assign(x=d.x.mask(d.x > 1.5))),
    "arrays": lambda d: sm.GEE(d.y.to_numpy(), np.vander(d.x, 2), d.subject.to_numpy()).fit(),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_fit_agrees_when_r_is_asked_the_same(visits, form):
    report = check(FORMS[form](visits))
    assert report.verdict == "agree", report


def test_the_divisors_are_named_and_their_fix_works(visits):
    options = {**ILL, "corstr": "exchangeable"}
    report = check("gee", visits, **options)
    assert [(x.code, x.fix) for x in report.causes] == [("divisor", "pass ddof_scale=0 to fit.")]
    fixed = fit(visits, how={"ddof_scale": 0}, cov_struct=COV.Exchangeable())
    check("gee", visits, **options, python=fixed).assert_ok()


def test_rows_are_sorted_for_r_and_a_labelled_outcome_is_read(visits):
    report = check("gee", visits.assign(ill=np.where(visits.ill, "yes", "no")), **ILL)
    report.assert_ok()
    assert any("sorted by cluster" in note for note in report.notes)


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda d: fit(d, family=None), "Gaussian family"),
        (lambda d: fit(d, how={"cov_type": "naive"}), "model-based errors, at a scale of 1"),
        (lambda d: fit(d, how={"ddof_scale": 0}, cov_struct=COV.Exchangeable()), "exchangeable"),
        (lambda d: fit(d, groups="site"), "id = 'site'"),
    ],
)
def test_a_mistake_is_caught_and_gets_no_wrong_cause(visits, mistake, words):
    report = check("gee", visits, **ILL, python=mistake(visits))
    assert report.verdict == "differ"
    named = [cause.text for cause in report.causes if cause.code != "divisor"]
    assert len(named) == 1, report
    assert words in named[0]


def test_separation_is_diagnosed(visits):
    report = check(fit(visits.assign(ill=visits.ill * (visits.arm == "a"))))
    assert report.verdict == "inconclusive", report
    assert "no finite solution" in report.causes[0].text


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ({"how": {"cov_type": "bias_reduced"}}, "bias-reduced"),
        ({"family": sm.families.NegativeBinomial(alpha=1)}, "NegativeBinomial"),
        ({"cov_struct": COV.Stationary(grid=True)}, "Stationary"),
    ],
)
def test_what_geeglm_lacks_is_refused(visits, model, words):
    with pytest.raises(Unsupported, match=words):
        check(fit(visits, **model))
