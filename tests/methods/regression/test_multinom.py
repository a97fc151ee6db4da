import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

from rparity.harness import check, load_data
from rparity.harness.strategies import problems
from rparity.methods import InputError, StatisticalWarning, logistic, multinom


@pytest.fixture(scope="module")
def children():
    return load_data("builtin:beverage-children")


def test_intercepts_are_log_ratios_of_the_counts_on_both_sides():
    report = check(
        "multinom", pd.DataFrame({"y": ["a"] * 2 + ["b"] * 4 + ["c"] * 6}), formula="y ~ 1"
    )
    for side in ("python", "r"):
        coef, se = (getattr(report.quantities[name], side).iloc[:, 0] for name in ("coef", "se"))
        assert coef.to_list() == pytest.approx(np.log([2, 3]), rel=1e-9)
        assert se.to_list() == pytest.approx(np.sqrt([1 / 2 + 1 / 4, 1 / 2 + 1 / 6]), rel=1e-8)


def test_a_term_with_exactly_no_effect_agrees_in_a_large_balanced_design():
    cells = [(a, b, y) for a, ys in (("a", "pqq"), ("b", "pppq")) for b in "cd" for y in ys]
    data = pd.DataFrame(cells * 3001, columns=list("aby")).sample(frac=1, random_state=0)
    report = check("multinom", data, formula="y ~ a + b")
    report.assert_ok()
    assert report.result.lr.loc["b", "p"] == pytest.approx(1, abs=1e-3)


def test_tests_of_terms_may_give_p_alone_but_not_leave_out_a_term():
    data, formula = load_data("r:MASS::survey"), "Exer ~ Sex + Pulse + Age"
    lr = multinom(formula, data).lr
    check("multinom", data, formula=formula, python={"lr": lr[["p"]]}).assert_ok()
    assert check("multinom", data, formula=formula, python={"lr": lr[:2]}).verdict == "differ"


@pytest.mark.filterwarnings("ignore::rparity.methods.StatisticalWarning")
def test_a_term_that_adds_nothing_to_a_complete_separation_has_a_p_of_one():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(150, 3))).add_prefix("x")
    data["y"] = np.where(data["x0"] > 0, "high", "low")
    lr = check("multinom", data, formula="y ~ .").quantities["lr"]
    assert (lr.verdict, lr.r["p"].to_list()[1:]) == ("agree", [1, 1])


@pytest.mark.parametrize(
    ("source", "options"),
    [
        ("r:MASS::housing", {"formula": "Sat ~ Infl + Type * Cont", "weights": "Freq"}),
        ("r:carData::Womenlf", {"formula": "partic ~ hincome + children"}),
        ("r:MASS::survey", {"formula": "Exer ~ Sex + Pulse + poly(Age, 2)"}),
        ("r:MASS::birthwt", {"formula": "low ~ age + offset(smoke) + I(2 * age)"}),
        ("r:datasets::mtcars", {"formula": "gear ~ qsec - 1"}),
    ],
)
def test_real_data_agree(source, options):
    check("multinom", source, **options).assert_ok()


@settings(max_examples=6)
@given(problems("multinom", ["ties", "missing", "collinearity", "extreme_scales"]))
def test_awkward_data_agree(problem):
    check("multinom", problem.data, **problem.options).assert_ok()


def test_the_reported_input_gives_contrasts_against_the_first_class(field):
    data, expected = field("multinom-no-reference-class")
    fit = multinom("y ~ x", data)
    for ours, name in ((fit.coef, "coefficients"), (fit.se, "standard.errors")):
        assert ours.to_numpy() == pytest.approx(
            pd.DataFrame(expected["r"][name]).T.to_numpy(), rel=1e-5
        )


def test_a_predictor_far_from_zero_keeps_its_error_and_rs_default_does_not(children):
    data = children.assign(year=2000 + children.juice)
    report = check("multinom", data, formula="caries ~ year")
    se = report.quantities["se"]
    assert report.verdict == "agree"
    assert se.python["year"].to_list() == pytest.approx(
        multinom("caries ~ juice", data).se.juice.to_list()
    )
    assert (se.python / se.r_default).to_numpy().min() > 100
    assert "r-standard-errors" in [cause.code for cause in report.causes]


def test_r_reaches_the_maximum_when_large_predictors_are_nearly_collinear(children):
    large = 1e6 * children.ssb.round()
    noise = np.random.default_rng(1).normal(0, 0.01, len(children))
    data = children.assign(large=large, twin=2 * large + noise)
    check("multinom", data, formula="caries ~ large + twin").assert_ok()


def test_two_classes_are_a_logistic_regression(children):
    ours, binary = multinom("sex ~ milk", children), logistic("sex ~ milk", children)
    assert ours.se.iloc[0].to_list() == pytest.approx(binary.se.to_list())
    assert ours.wald.p["milk"] == pytest.approx(binary.p["milk"])


def test_bic_counts_summed_weights_and_zero_weights_leave_rows_out(children):
    data = children.assign(w=np.arange(len(children)) % 3)
    report = check("multinom", data, formula="caries ~ milk", weights="w")
    fit = report.result
    assert report.ok
    assert (fit.n, fit.bic) == (264, pytest.approx(4 * np.log(396) - 2 * fit.loglik))


def test_prediction_gives_the_fitted_probabilities_and_na_for_incomplete_rows(children):
    fit = multinom("caries ~ juice + sex", children)
    new = children[:3].assign(juice=[children.juice[0], np.nan, 1e6])
    proportions = fit.predict(new, type="probs")
    assert proportions.iloc[0].to_list() == pytest.approx(fit.fitted.iloc[0].to_list())
    assert fit.predict(new).isna().to_list() == [False, True, False]
    assert proportions.iloc[2].max() == 1


def test_a_class_that_never_occurs_at_a_level_is_diagnosed(children):
    data = children[(children.sex == "female") | (children.caries != "high")]
    with pytest.warns(StatisticalWarning, match="Separation.*high:sexmale"):
        fit = multinom("caries ~ sex + milk", data)
    assert fit.coef.loc["high", "sexmale"] == -np.inf
    assert np.isfinite(fit.coef).to_numpy().sum() == 5
    report = check("multinom", data, formula="caries ~ sex + milk")
    assert report.verdict == "inconclusive"
    assert report.quantities["coef"].digits > 6
    assert report.quantities["loglik"].verdict == "agree"


def test_a_class_that_a_plane_cuts_off_is_inconclusive():
    report = check("multinom", "r:datasets::iris", formula="Species ~ Petal.Length + Sepal.Width")
    assert (report.verdict, report.quantities["fitted"].verdict) == ("inconclusive", "agree")


def test_an_empty_category_is_diagnosed(children):
    with pytest.warns(
        StatisticalWarning, match="'low' of 'caries' is empty.*reference is 'medium'"
    ):
        fit = multinom("caries ~ milk", children[children.caries != "low"])
    assert list(fit.coef.index) == ["high"]


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("I(milk > -1) ~ juice", "single class"),
        ("~ juice", "one column of classes"),
        ("id ~ factor(dfs_increment)", "limit"),
    ],
)
def test_bad_input_is_refused(children, formula, message):
    with pytest.raises(InputError, match=message):
        multinom(formula, children)
