"""The one-occasion posterior, against JAGS and against what must hold of any posterior."""

import numpy as np
import pandas as pd
import pytest
from arviz_stats.base import array_stats

from rparity.harness import check
from rparity.harness.compare.posterior import judge_posterior
from rparity.methods import StatisticalWarning, grm, grm_bayes
from rparity.methods.irt import occasion

pytestmark = pytest.mark.filterwarnings("ignore::rparity.methods.StatisticalWarning")

ITEMS = ["q3_12", "q5_12", "q6_12", "q9_12", "q12_12"]
QUICK = {"draws": 100, "warmup": 60, "chains": 2}
FIRM = {"log_discrimination": 0.25, "intercept": 1.5, "coef": 1.0}
OPTIONS = {"formula": "~ year + grade", "priors": FIRM, "draws": 1000, "warmup": 100, "chains": 2}


@pytest.fixture(scope="module")
def few(answers):
    """A reversed item, a rare and an unused category, a constant item, and an ordered factor."""
    rng = np.random.default_rng(4)
    x = rng.normal(size=40)
    data = answers(rng, x / 2 + rng.normal(size=40), [2, 2, 2], [-0.5, 0.5, 0.7])
    grade = pd.Categorical(rng.choice(["low", "mid", "top"], 40), ordered=True)
    data = data.assign(i2=3 - data["i2"], i3=data["i3"].replace(1, 0), i4=2.0)
    return data.assign(year=2000 + x, grade=grade)


@pytest.fixture(scope="module")
def against_jags(few):
    return check("grm_bayes", few, **OPTIONS)


def test_awkward_items_agree_with_jags(against_jags):
    assert against_jags.verdict == "agree", against_jags
    posterior = against_jags.quantities["posterior"].r
    assert posterior.loc["a[i2]", "upper"] < 0
    assert "coef[grade: top - mid]" in posterior.index


def test_a_wrong_prior_differs_from_jags(few, against_jags):
    wrong = grm_bayes(few, **OPTIONS | {"priors": FIRM | {"log_discrimination": 0.33}})
    judged = judge_posterior(wrong.posterior, against_jags.quantities["posterior"].r)
    assert (judged.verdicts == "differ").any(axis=None)


@pytest.fixture
def no_jacobian(monkeypatch):
    build = occasion.build_model

    def without_jacobian(*arguments):
        model = build(*arguments)
        return model._replace(jacobian=0 * model.jacobian)

    monkeypatch.setattr(occasion, "build_model", without_jacobian)


def test_a_missing_jacobian_differs_from_jags(few, against_jags, no_jacobian):
    wrong = grm_bayes(few, **OPTIONS)
    judged = judge_posterior(wrong.posterior, against_jags.quantities["posterior"].r)
    assert (judged.verdicts == "differ").any(axis=None)


@pytest.mark.sweep
def test_a_users_sampler_with_the_wrong_prior_gets_differ(few):
    def wrong(data, **options):
        fit = grm_bayes(data, **options | {"priors": FIRM | {"intercept": 0.7}})
        return {"posterior": fit.posterior[["mean", "lower", "upper", "ess_bulk"]]}

    assert check("grm_bayes", few, python=wrong, **OPTIONS).verdict == "differ"


def test_too_few_draws_are_inconclusive_and_the_fit_says_so(few):
    options = OPTIONS | {"draws": 30}
    with pytest.warns(StatisticalWarning, match="have not converged"):
        assert not grm_bayes(few, **options).converged
    assert check("grm_bayes", few, **options).verdict == "inconclusive"


def test_weak_priors_leave_the_posterior_close_to_maximum_likelihood(study):
    options = {"items": [*ITEMS, "q1_12", "g3_12"], "formula": "~ income + dmft_12"}
    bayes, ml = grm_bayes(study, **options, draws=600), grm(study, **options)
    assert bayes.converged
    assert bayes.diagnoses == ()
    assert bayes.quadrature_error < 1e-4
    assert (abs(bayes.discrimination - ml.discrimination) < 0.2 * ml.se_discrimination).all()
    assert (abs(bayes.coef - ml.coef) < 0.15 * ml.se).all()
    np.testing.assert_allclose(bayes.coefficients["sd"], ml.se, rtol=0.08)
    np.testing.assert_allclose(bayes.scores, ml.scores, atol=0.05)
    # The posterior's scores also carry the uncertainty of the parameters.
    assert (bayes.se_scores / ml.se_scores).between(1, 1.3).all()


def test_the_table_summarises_the_draws_with_arvizs_diagnostics(pilot):
    fit = grm_bayes(pilot, items=ITEMS, formula="~ income", **QUICK)
    draws = fit.draws["coef[incomemiddle]"] - fit.draws["coef[incomelow]"]
    chains = draws.to_numpy().reshape(2, 100)
    row = fit.contrasts.loc["income: middle - low"]
    expected = [draws.mean(), draws.std(), *draws.quantile([0.025, 0.975])]
    expected += [
        float(measure(chains)) for measure in (array_stats.mcse, array_stats.ess, array_stats.rhat)
    ]
    assert list(row.iloc[:7]) == pytest.approx(expected, rel=1e-3)
    assert len(fit.contrasts) == 3
    np.testing.assert_allclose(fit.confint(), fit.posterior[["lower", "upper"]])


def test_draws_depend_on_the_seed_and_not_on_the_jobs(pilot):
    one, two, other = (
        grm_bayes(pilot, items=ITEMS, **QUICK, **options).draws
        for options in ({"jobs": 1}, {"jobs": 2}, {"seed": 2})
    )
    assert one.equals(two)
    assert not one.equals(other)


def test_a_covariates_units_and_origin_change_nothing_but_its_coefficient(pilot):
    plain, moved = (
        grm_bayes(pilot.assign(x=x), items=ITEMS, formula="~ x", **QUICK)
        for x in (pilot["dmft_12"], 1e-6 * (pilot["dmft_12"] + 2000))
    )
    assert 1e-6 * moved.coef["x"] == pytest.approx(plain.coef["x"], abs=0.02)
    np.testing.assert_allclose(moved.discrimination, plain.discrimination, atol=0.15)


def test_one_chain_still_has_an_rhat(pilot):
    fit = grm_bayes(pilot, items=ITEMS, draws=101, warmup=0, chains=1)
    assert np.isfinite(fit.posterior).all(axis=None)


def test_an_effect_that_only_the_prior_keeps_finite_is_diagnosed(pilot):
    data = pilot[ITEMS].assign(g=np.where(pilot.index < 6, "z", "a"))
    data.loc[:5, ITEMS] = 0
    fit = grm_bayes(data, formula="~ g", **QUICK)
    assert any("little of coef[gz]" in diagnosis for diagnosis in fit.diagnoses)
