import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from statsmodels.regression.mixed_linear_model import MixedLMParams

from rparity.adapters import Unsupported
from rparity.harness import check, load_data
from rparity.methods import InputError

pytestmark = pytest.mark.filterwarnings("ignore")
INTERCEPTS = "y ~ x + (1 | subject)"


def fit(data, formula="y ~ x", how=None, **model):
    return smf.mixedlm(formula, data, **{"groups": "subject", **model}).fit(**(how or {}))


def own_causes(report):
    return [x for x in report.causes if not x.about_r and x.code != "python-stopped-early"]


UNCORRELATED = MixedLMParams.from_components(np.ones(2), np.eye(2))
FORMS = {
    "y ~ arm + x + (1 | subject)": lambda d: fit(d, "y ~ arm + x", {"reml": False}),
    "y ~ x + (1 + visit | subject)": lambda d: fit(d, re_formula="~visit"),
    "y ~ x + (1 | subject) + (0 + visit | subject)": lambda d: fit(
        d, re_formula="~visit", how={"free": UNCORRELATED}
    ),
    "y ~ x + (1 | site) + (1 | person)": lambda d: fit(
        d, groups="site", re_formula="1", vc_formula={"person": "0 + C(subject)"}
    ),
    "y ~ x1 + (1 | group)": lambda d: sm.MixedLM(
        d.y.to_numpy(), sm.add_constant(d.x.to_numpy()), d.subject.to_numpy()
    ).fit(),
}


@pytest.mark.parametrize(
    "formula", [pytest.param(x, marks=[pytest.mark.sweep] * ("0 +" in x)) for x in FORMS]
)
def test_a_fit_states_its_own_model(visits, formula):
    report = check(FORMS[formula](visits))
    assert report.case.options["formula"] == formula
    report.assert_ok()


@pytest.mark.sweep
@pytest.mark.parametrize("random", ["(1 | site/subject)", "(1 | subject) + (1 | visit)"])
def test_nested_and_crossed_terms_are_written_for_statsmodels(visits, random):
    data = visits.assign(y=visits.y + visits.visit % 2).rename(columns={"x": "the x"})
    data.loc[3, "site"] = np.nan
    report = check("lmer", data, formula=f"y ~ `the x` + {random}", ddf="asymptotic")
    assert report.quantities["variance"].digits > 2.5
    assert {cause.code for cause in own_causes(report)} <= {"information"}


def test_a_stated_question_names_statsmodels_tests_and_errors(visits):
    report = check("lmer", visits, formula=INTERCEPTS)
    assert {cause.code for cause in own_causes(report)} == {"default-option", "information"}


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda d: fit(d, how={"reml": False}), "REML = FALSE"),
        (lambda d: {"variance": fit(d).params["subject Var"]}, "divided by the residual"),
        (lambda d: {"variance": np.sqrt(fit(d).cov_re.iloc[0, 0])}, "standard deviations"),
        (lambda d: {"fitted": fit(d).predict(d)}, "leave out the random effects"),
        (lambda d: fit(d, groups="site"), "random effects (1 | site)"),
    ],
)
def test_a_mistake_is_caught_and_gets_no_wrong_cause(visits, mistake, words):
    report = check("lmer", visits, formula=INTERCEPTS, ddf="asymptotic", python=mistake(visits))
    assert report.verdict == "differ"
    named = [cause.text for cause in own_causes(report) if cause.code != "information"]
    assert len(named) == 1, report
    assert words in named[0]


@pytest.mark.sweep
def test_a_forgotten_slope_is_named(visits):
    formula = "y ~ x + (visit | subject)"
    report = check("lmer", visits, formula=formula, ddf="asymptotic", python=fit(visits))
    assert any("random effects (1 | subject)" in cause.text for cause in report.causes), report


@pytest.mark.sweep
def test_stopping_early_is_named_and_its_fix_works(visits):
    report = check(fit(visits, how={"gtol": 3e-3}))
    (cause,) = (each for each in report.causes if not each.about_r)
    assert cause.code == "python-stopped-early"
    assert 'method="powell", ftol=1e-14' in cause.fix
    assert check(fit(visits, how={"method": "powell", "ftol": 1e-14})).verdict == "agree"


def test_a_singular_fit_is_diagnosed():
    report = check(fit(load_data("r:lme4::Dyestuff2"), "Yield ~ 1", groups="Batch"))
    assert report.verdict == "inconclusive", report
    assert any(x.code == "boundary" and "singular" in x.text for x in report.causes)


def test_a_variance_component_that_lmer_lacks_is_refused(visits):
    with pytest.raises(Unsupported, match="two effects of one variance"):
        check(fit(visits, vc_formula={"both": "0 + x + visit"}))


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("y ~ x", "no random term"),
        ("y ~ x + 1 | subject", "in brackets"),
        ("y ~ (1 | subjet)", "no column 'subjet'"),
        ("y ~ (1 | log(site))", "a grouping is a column"),
        ("y ~ (1 | x)", "130 random effects for 130 rows"),
    ],
)
def test_a_bad_random_term_is_explained(visits, formula, words):
    with pytest.raises(InputError, match=words):
        check("lmer", visits, formula=formula)
