"""logistic, and its diagnostics vif and hosmer_lemeshow."""

import math

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.special import xlogy
from sklearn.datasets import load_breast_cancer

from rparity.harness import check, load_data
from rparity.methods import InputError, StatisticalWarning, hosmer_lemeshow, logistic, vif
from rparity.reference import evaluate

BIRTHS = "low ~ age + lwt + factor(race) + smoke"


def test_a_two_by_two_table_gives_woolfs_odds_ratio():
    data = pd.DataFrame({"x": [0, 1], "ill": [10, 20], "well": [30, 15]})
    fit = logistic("cbind(ill, well) ~ x", data)
    assert fit.odds_ratio["x"] == pytest.approx(4, rel=1e-12)
    assert fit.se["x"] ** 2 == pytest.approx(1 / 10 + 1 / 20 + 1 / 30 + 1 / 15, rel=1e-12)
    assert fit.deviance == pytest.approx(0, abs=1e-10)


@pytest.mark.parametrize(("level", "chi_square"), [(0.95, 3.841458820694), (0.9, 2.705543454095)])
def test_profile_ends_are_where_the_likelihood_ratio_test_starts_to_reject(level, chi_square):
    fit = logistic("y ~ 1", pd.DataFrame({"y": [1] * 2 + [0] * 18}))
    p = 1 / (1 + np.exp(-fit.confint(level).iloc[0].to_numpy()))
    assert 2 * (fit.loglik - xlogy(2, p) - xlogy(18, 1 - p)) == pytest.approx(
        [chi_square] * 2, 1e-9
    )


def test_there_is_no_penalty(field, agrees):
    data, expect = field("logistic-default-l2-penalty")
    fit = logistic(expect["formula"], data)
    assert fit.coef.to_dict() == pytest.approx(expect["r"]["coefficients"], rel=1e-7)
    assert fit.se.to_dict() == pytest.approx(expect["r"]["Std. Error"], rel=1e-4)
    assert fit.aic == pytest.approx(expect["r"]["AIC"])
    profile = agrees("logistic", data, formula=expect["formula"]).quantities["profile_ci"]
    assert 3 < profile.default_digits < 6 < profile.digits


def test_quasi_separation_gives_an_infinite_estimate_and_keeps_the_rest(field, agrees):
    data, expect = field("logistic-quasi-separation")
    with pytest.warns(StatisticalWarning, match="Quasi-complete separation.*estimate of 'g'"):
        fit = logistic(expect["formula"], data)
    assert fit.coef["g"] == math.inf
    assert fit.profile_ci.isna().all(axis=1).to_list() == [False, False, True]
    assert fit.coef["x"] == pytest.approx(expect["r"]["coefficients"]["x"], rel=1e-7)
    assert fit.loglik == pytest.approx(expect["r"]["logLik"], abs=1e-6)
    report = agrees("logistic", data, "inconclusive", formula=expect["formula"])
    assert report.quantities["loglik"].verdict == "agree"


@pytest.mark.parametrize(
    ("response", "diagnosis"), [("I(x > 0)", "Complete separation"), ("I(x > 9)", "single class")]
)
def test_data_without_a_maximum_are_diagnosed(agrees, patients, response, diagnosis):
    formula = f"{response} ~ x + z"
    with pytest.warns(StatisticalWarning, match=diagnosis):
        fit = logistic(formula, patients)
    assert not np.isfinite(fit.coef).any()
    agrees("logistic", patients, "inconclusive", formula=formula)


@pytest.mark.parametrize(
    ("source", "options"),
    [
        ("MASS::birthwt", {"formula": BIRTHS}),
        ("MASS::birthwt", {"formula": "low ~ smoke", "link": "log"}),
        ("MASS::Pima.tr2", {"formula": "type ~ glu + bp + I(2 * bp)"}),
        ("MASS::Pima.tr", {"formula": "type ~ glu", "link": "cauchit"}),
        (
            "MASS::menarche",
            {"formula": "Menarche / Total ~ Age", "weights": "Total", "link": "probit"},
        ),
        ("datasets::esoph", {"formula": "cbind(ncases, ncontrols) ~ tobgp", "link": "cloglog"}),
    ],
)
def test_real_data_agree(agrees, source, options):
    agrees("logistic", load_data(f"r:{source}"), **options)


def test_fractional_weights_follow_r_and_say_what_it_rounds(agrees, patients):
    data = patients.assign(w=np.resize([0.4, 1.3, 2.7, 0], 40))
    with pytest.warns(StatisticalWarning, match="AIC and BIC round them"):
        logistic("y ~ x", data, weights="w")
    agrees("logistic", data, formula="y ~ x", weights="w")


def test_predictions_for_new_rows_are_rs(patients):
    new = pd.DataFrame({"x": [0.5, None, -2], "z": 0.1, "g": ["c", "a", "B"]}, index=[7, 7, 1])
    fit = logistic("y ~ x + g + offset(z)", patients)
    code = """function(data) predict(glm(y ~ x + g + offset(z), binomial, data, epsilon = 1e-14),
      data.frame(x = c(0.5, NA, -2), z = 0.1, g = c("c", "a", "B")), type = "response")"""
    assert list(fit.predict(new)) == pytest.approx(list(evaluate(code, patients)), nan_ok=True)
    assert list(fit.predict(new, "link").index) == [7, 7, 1]


def test_a_response_of_three_categories_is_diagnosed(patients):
    with pytest.warns(StatisticalWarning, match="'B', 'c' against 'a'"):
        logistic("g ~ x", patients)


def test_two_predictors_inflate_each_other_by_their_correlation(patients):
    expected = 1 / (1 - patients["x"].corr(patients["z"]) ** 2)
    assert list(vif("y ~ x + z", patients).vif) == pytest.approx([expected] * 2, rel=1e-12)


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("vif", {"formula": BIRTHS, "family": "binomial"}),
        ("vif", {"formula": "bwt ~ poly(age, 2) + lwt * smoke"}),
        ("vif", {"formula": "ftv ~ age + lwt - 1", "family": "poisson"}),
        ("hosmer_lemeshow", {"formula": BIRTHS}),
        ("hosmer_lemeshow", {"formula": BIRTHS, "bins": 7, "link": "probit"}),
    ],
)
def test_diagnostics_agree_on_real_data(agrees, births, method, options):
    agrees(method, births, **options)


def test_exactly_collinear_terms_have_infinite_inflation(agrees, patients):
    formula = "y ~ x + I(2 * x) + z + g"
    with pytest.warns(StatisticalWarning, match="computed exactly"):
        factors = vif(formula, patients).vif
    assert list(np.isinf(factors)) == [True, True, False, False]
    assert factors["z"] == pytest.approx(vif("y ~ x + z + g", patients).vif["z"])
    agrees("vif", patients, "inconclusive", formula=formula)


def test_a_huge_inflation_keeps_the_digits_that_car_loses(agrees, patients):
    data = patients.assign(twin=patients.x + 1e-6 * patients.z)
    judged = agrees("vif", data, formula="y ~ x + twin + g", family="binomial").quantities["vif"]
    assert judged.r["x"] > 1e11
    assert not judged.default_agrees


def test_tied_risks_leave_fewer_groups(agrees, births):
    formula = "low ~ factor(race) + smoke"
    with pytest.warns(StatisticalWarning, match="groups empty"):
        result = hosmer_lemeshow(formula, births)
    assert result.df == len(result.groups) - 2 < 8
    agrees("hosmer_lemeshow", births, formula=formula)


@pytest.mark.parametrize(
    ("method", "options", "quantity"),
    [(vif, {"family": "binomial"}, "vif"), (hosmer_lemeshow, {}, "p")],
)
def test_diagnostics_give_no_number_under_separation(agrees, field, method, options, quantity):
    data = field("logistic-quasi-separation")[0]
    with pytest.warns(StatisticalWarning, match="separation"):
        assert np.isnan(getattr(method("y ~ x + g", data, **options), quantity)).all()
    agrees(method.__name__, data, "inconclusive", formula="y ~ x + g", **options)


@pytest.mark.parametrize(
    ("method", "formula", "options", "message"),
    [
        (logistic, "I(y + 1) ~ x", {}, r"row \d+: .* is 2, but a binary response"),
        (logistic, "cbind(y, -y) ~ x", {}, "negative count"),
        (logistic, "y ~ 0", {}, "no coefficient"),
        (vif, "y ~ x", {}, "fewer than two terms"),
        (vif, "g ~ x + z", {}, 'set family to "binomial"'),
        (vif, "x ~ y + z", {"family": "poisson"}, "whole counts"),
        (vif, "y ~ x + z", {"link": "probit"}, "for the binomial family"),
        (hosmer_lemeshow, "y ~ x", {"bins": 2}, "from 3 to"),
        (hosmer_lemeshow, "I(y > 5) ~ x", {}, "single class"),
    ],
)
def test_bad_input_is_named(patients, method, formula, options, message):
    with pytest.raises(InputError, match=message):
        method(formula, patients, **options)


def test_a_quantile_that_rounding_puts_below_its_own_row_is_rs_fault(agrees):
    """Five sixths of the way through 139 rows is a row, which R's seq() just misses."""
    rng = np.random.default_rng(1)
    x = rng.normal(size=139)
    data = pd.DataFrame({"x": x, "y": x + rng.logistic(size=139) > 0})
    report = agrees("hosmer_lemeshow", data, formula="y ~ x", bins=6)
    assert [cause.code for cause in report.causes] == ["ties"]


@pytest.mark.sweep
def test_a_profile_with_several_peaks_follows_the_highest():
    tumours = load_breast_cancer(as_frame=True).frame.iloc[::4, [*range(8), 30]]
    data = tumours.rename(columns=lambda name: name.replace(" ", "_"))
    upper = logistic("target ~ .", data, link="cauchit").conf_int.loc["mean_smoothness", "97.5 %"]
    # A refit that ends on a lower peak puts the limit at 1,212.
    assert upper == pytest.approx(5349.45, rel=1e-4)


@pytest.mark.parametrize(("copies", "is_profiled"), [(1, True), (60, False)])
def test_beside_wald_intervals_r_profiles_only_a_small_model(copies, is_profiled):
    births = pd.concat([load_data("r:MASS::birthwt")] * copies, ignore_index=True)
    report = check(smf.logit("low ~ age + lwt + C(race) + smoke", births).fit(disp=0))
    assert report.verdict == report.quantities["conf_int"].verdict == "agree"
    assert ("confint(fit)" in report.r.call) == is_profiled
    assert any("was not run" in note for note in report.notes) != is_profiled
