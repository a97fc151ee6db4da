"""Maximum likelihood, against mirt and against first principles."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from statsmodels.tools.numdiff import approx_hess3

from rparity.harness import check, load_data
from rparity.harness.strategies import AWKWARD
from rparity.methods import StatisticalWarning, grm
from rparity.methods.core.na import is_na

ITEMS = ["q3_12", "q5_12", "q6_12", "q9_12", "q12_12"]
FIELD = "grm-intercepts-vs-thresholds"


def codes(report):
    return [cause.code for cause in report.causes]


def test_real_items_agree_with_converged_mirt_whose_default_stops_early():
    report = check("grm", load_data("r:mirt::Science"))
    assert (report.verdict, codes(report)) == ("agree", ["r-stopped-early"])
    assert report.quantities["discrimination"].default_digits < 4


def test_real_items_with_covariates_agree_and_mirts_errors_are_shown_to_be_wrong():
    data = load_data("r:psych::bfi").iloc[:300]
    with pytest.warns(StatisticalWarning, match="'A1' fall as the trait rises"):
        fit = grm(data, items=["A1", "A2", "A3", "A4", "A5"], formula="~ factor(gender) + age")
    report = check("grm", data, **fit.call.options)
    assert report.verdict == "agree", report
    assert "r-standard-errors" in codes(report)
    assert (report.quantities["se"].r_default < 0.97 * fit.se).all()


def test_standard_errors_are_those_of_the_hessian_in_the_reported_parameters(pilot, chances):
    items = pilot[ITEMS[:3]].clip(upper=2).dropna(how="all")
    fit = grm(items.assign(x=pilot["dmft_12"]), formula="~ x")
    traits = np.linspace(-8, 11, 191)
    x = pilot.loc[items.index, ["dmft_12"]].to_numpy()

    def loglik(at):
        joint = chances(items, at[:3], at[3:9].reshape(3, 2), traits) * norm.pdf(traits, at[9] * x)
        return np.log(joint.sum(axis=1) * 0.1).sum()

    top = np.concatenate([fit.discrimination, fit.thresholds.to_numpy().flat, fit.coef])
    assert fit.loglik == pytest.approx(loglik(top), abs=1e-7)
    covariance = np.linalg.inv(-approx_hess3(top, loglik, epsilon=5e-4))
    np.testing.assert_allclose(fit.vcov, covariance, rtol=1e-3, atol=1e-6)
    errors = np.concatenate([fit.se_discrimination, fit.se_thresholds.to_numpy().flat, fit.se])
    np.testing.assert_allclose(errors, np.sqrt(np.diag(covariance)), rtol=1e-4)


def test_the_reported_disagreement_has_mirts_values_in_both_notations(field):
    data, expected = field(FIELD)
    fit = grm(data)
    printed = pd.DataFrame(expected["r"]["items"]).T
    np.testing.assert_allclose(fit.intercepts, printed[["d1", "d2", "d3"]], atol=1e-4)
    aligned = pd.DataFrame(expected["r_aligned"]["items"]).T
    np.testing.assert_allclose(fit.tables()["Item parameters"], aligned, atol=1e-4)


def test_thresholds_taken_for_mirts_intercepts_are_a_parameterisation(field):
    data, _ = field(FIELD)
    report = check("grm", data, python=lambda data: {"intercepts": grm(data).thresholds.to_numpy()})
    assert report.verdict == "differ"
    assert "parameterisation" in codes(report)


def test_girths_estimates_are_shown_not_to_be_the_maximum(field):
    data, expected = field(FIELD)
    peer = expected["peer"]
    values = {"discrimination": peer["Discrimination"], "thresholds": peer["Difficulty"]}
    report = check("grm", data, python=lambda data: {k: np.array(v) for k, v in values.items()})
    assert report.verdict == "differ"
    assert "python-stopped-early" in codes(report)


def test_a_reversed_trait_is_aligned_and_centred_covariates_are_named(pilot):
    def careless(data, formula):
        fit = grm(data.assign(dmft_12=data["dmft_12"] - data["dmft_12"].mean()), formula=formula)
        names = ("discrimination", "thresholds", "coef", "scores")
        return {name: -getattr(fit, name) for name in names}

    data = pilot[[*ITEMS[:4], "dmft_12"]].dropna()
    report = check("grm", data, formula="~ dmft_12", python=careless)
    assert (report.verdict, report.quantities["coef"].verdict) == ("differ", "agree")
    assert report.causes[0].code == "parameterisation"
    assert "centred" in report.causes[0].text


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("fault", "code", "words"),
    [
        (lambda d: {"discrimination": grm(d).discrimination / 1.702}, "parameterisation", "1.702"),
        (lambda d: {"thresholds": grm(d).intercepts.to_numpy()}, "parameterisation", "intercepts"),
        (lambda d: {"thresholds": -grm(d).intercepts.to_numpy()}, "parameterisation", "cut points"),
        (lambda d: {"thresholds": grm(d.dropna()).thresholds}, "rows-used", "every item"),
        (lambda d: {"thresholds": grm(d.fillna(0)).thresholds}, "coding", "as the lowest"),
    ],
)
def test_each_convention_names_its_fault(pilot, fault, code, words):
    cause = check("grm", pilot[ITEMS[:4]], python=fault).causes[0]
    assert cause.code == code
    assert words in cause.text


def test_nearly_collinear_covariates_give_the_fit_of_their_difference(pilot):
    twin = 100 * pilot["dmft_12"] + 0.005 * np.random.default_rng(0).normal(size=len(pilot))
    data = pilot.assign(twin=twin, gap=twin - 100 * pilot["dmft_12"])
    report = check("grm", data, items=ITEMS, formula="~ dmft_12 + twin")
    report.assert_ok()
    apart = grm(data, items=ITEMS, formula="~ dmft_12 + gap")
    assert report.result.coef["twin"] == pytest.approx(apart.coef["gap"], rel=1e-6)


def test_awkward_items_and_covariates_are_handled_as_r_handles_them(pilot):
    data = pilot.assign(
        q3_12=pilot["q3_12"].replace(2, 1),
        q5_12=4 - pilot["q5_12"],
        q6_12=pilot["q6_12"] > 0,
        same=1,
        year=2000 + pilot["dmft_12"],
    ).rename(columns={"q9_12": 'é "9"', "income": "house hold"})
    data.loc[3, "house hold"] = None
    items = [*data.columns[:5], "same"]
    data[items] = data[items].astype(float)
    data.loc[5, items] = np.nan
    with pytest.warns(StatisticalWarning):
        fit = grm(data, items=items, formula="~ year + dmft_12 + `house hold`", merge=[3, 4])
    constant, unused, reverse = fit.diagnoses
    assert "'same'" in constant
    assert "Nobody answered 2 for 'q3_12'" in unused
    assert "'q5_12' fall" in reverse
    assert is_na([fit.discrimination["same"], fit.coef["dmft_12"], fit.thresholds.iloc[0, 2]]).all()
    assert fit.n == 198
    check("grm", data, **fit.call.options).assert_ok()


def test_reversing_an_item_changes_only_its_sign_and_order(pilot):
    straight = grm(pilot, items=ITEMS)
    with pytest.warns(StatisticalWarning, match="reverse-coded"):
        turned = grm(pilot.assign(q3_12=4 - pilot["q3_12"]), items=ITEMS)
    np.testing.assert_allclose(turned.discrimination, straight.discrimination * [-1, 1, 1, 1, 1])
    np.testing.assert_allclose(turned.thresholds.iloc[0], straight.thresholds.iloc[0, ::-1])
    np.testing.assert_allclose(turned.scores, straight.scores, atol=1e-8)


@pytest.fixture
def at_floor(pilot):
    data = pilot[ITEMS[:4]].clip(upper=2).assign(g=np.where(pilot.index < 4, "z", "a"))
    data.loc[:3, ITEMS[:4]] = 0
    return data


def test_a_group_at_the_floor_has_an_infinite_effect_and_leaves_the_rest_exact(at_floor):
    with pytest.warns(StatisticalWarning, match=r"do not determine coef\[gz\]"):
        fit = grm(at_floor, formula="~ g")
    others = grm(at_floor.iloc[4:], items=ITEMS[:4])
    assert fit.coef["gz"] == -np.inf
    assert is_na([fit.se["gz"], fit.p["gz"]]).all()
    assert (fit.scores.iloc[:4] == -np.inf).all()
    np.testing.assert_allclose(fit.thresholds, others.thresholds, atol=1e-7)
    np.testing.assert_allclose(fit.se_discrimination, others.se_discrimination, rtol=1e-6)


def test_r_finds_the_same_effect_undetermined_and_agrees_on_the_items(at_floor):
    report = check("grm", at_floor.assign(g=at_floor["g"].drop(9)), formula="~ g")
    assert report.verdict == "inconclusive"
    assert report.quantities["thresholds"].verdict == "agree"


def test_a_repeated_item_has_an_infinite_discrimination(pilot):
    with pytest.warns(StatisticalWarning, match="still rises"):
        fit = grm(pilot.assign(q5_12=pilot["q3_12"]), items=ITEMS)
    assert list(np.isinf(fit.discrimination)) == [True, True, False, False, False]


def test_scores_keep_the_datas_own_index(pilot):
    index = pd.Index(["x", "y"] * 100)
    assert grm(pilot.set_axis(index), items=ITEMS).scores.index.equals(index)


def test_the_chances_of_an_items_answers_follow_its_parameters(pilot):
    fit = grm(pilot, items=ITEMS)
    chances = fit.probabilities("q5_12", fit.thresholds.loc["q5_12"])
    np.testing.assert_allclose(np.diag(chances.cumsum(axis=1)), 0.5)


@pytest.mark.sweep
@pytest.mark.filterwarnings("ignore::rparity.methods.StatisticalWarning")
def test_problems_that_are_awkward_in_every_way_never_differ(never_differs):
    never_differs("grm", AWKWARD, 4)
