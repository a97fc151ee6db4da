import doctest
from importlib import import_module

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.stats import ncx2

from rparity.harness import check
from rparity.harness.explain.reruns import Reruns
from rparity.harness.strategies import AWKWARD
from rparity.methods import InputError, StatisticalWarning, sem
from rparity.reference import evaluate

MEDIATION = "x4 ~ a*x2\nx1 ~ b*x4 + c*x2\nindirect := a*b"
MIMIC = "f =~ x1 + x2 + x3\ng =~ x4 + x5\nf ~ x7 + x8\ng ~ f\nx9 ~ g"
REGRESSED = "f =~ 1*x4 + 1*x5 + 1*x6\ng =~ x1 + x2 + x3\nx4 ~ x9\nx7 ~ x5"
LOOSE = "f =~ x1 + x2 + x3\nx9 ~ x2\nx7 ~~ x1"
SECOND_ORDER = (
    "f =~ x1 + x2 + x3\ng =~ x4 + x5\nk =~ x7 + x8 + x9\nh =~ f + g + k\nf ~ ageyr\nh ~ sex"
)
GROWTH = "\n".join(
    [
        "i =~ 1*t1 + 1*t2 + 1*t3 + 1*t4\ns =~ 0*t1 + 1*t2 + 2*t3 + 3*t4\ni + s ~ 1 + x1 + x2",
        *(f"t{k} ~ 0*1 + c{k}" for k in range(1, 5)),
    ]
)
TESTS = [f"x{i}" for i in range(1, 10)]


def test_a_regression_is_least_squares_with_its_conditional_likelihood(pupils):
    ols = smf.ols("x1 ~ x2 + x3", pupils).fit()
    fit = sem(pupils, model="x1 ~ 1 + x2 + x3")
    assert list(fit.coef[["x1~1", "x1~x2", "x1~x3"]]) == pytest.approx(list(ols.params), rel=1e-11)
    assert (fit.loglik, fit.fit["df"], fit.scores) == (pytest.approx(ols.llf), 0, None)


def test_an_indirect_effect_has_sobels_error(pupils):
    fit = sem(pupils, model=MEDIATION)
    (a, b), (se_a, se_b) = (each[["x4~x2", "x1~x4"]] for each in (fit.coef, fit.se))
    assert fit.defined["indirect"] == pytest.approx(a * b)
    assert fit.se_defined["indirect"] == pytest.approx(np.hypot(a * se_b, b * se_a))
    assert "indirect" in str(fit.summary())


def test_definitions_follow_rs_precedence(pupils):
    fit = sem(pupils, model=f"{MEDIATION}\nd := -a^2 - 8/4/b + 2^-c^2 * exp(-(a))")
    a, b, c = fit.coef[["x4~x2", "x1~x4", "x1~x2"]]
    assert fit.defined["d"] == pytest.approx(-(a**2) - 2 / b + 2 ** -(c**2) * np.exp(-a))


def test_a_constraint_gives_the_model_that_a_shared_label_does(pupils):
    shared = sem(pupils, model="f =~ x1 + a*x2 + a*x3 + x9")
    solved = sem(pupils, model="f =~ x1 + a*x2 + b*x3 + x9\n2*a == a + b\nb == a")
    pd.testing.assert_frame_equal(solved.vcov, shared.vcov)
    pd.testing.assert_series_equal(solved.fit, shared.fit)


def test_a_matrix_gives_what_its_rows_do(pupils):
    rows, matrix = sem(pupils, model=MIMIC), sem(pupils[TESTS].cov(), model=MIMIC, n_obs=301)
    pd.testing.assert_frame_equal(matrix.parameters, rows.parameters)
    assert matrix.scores is None


def test_a_loop_without_instruments_is_not_identified(pupils):
    with pytest.warns(StatisticalWarning, match="not identified"):
        fit = sem(pupils, model="x1 ~ a*x2\nx2 ~ b*x1\nloop := a*b")
    assert fit.defined.isna().all()


@pytest.mark.parametrize(
    ("extra", "options", "words"),
    [
        ("a*b == 0", {}, "line 4: the constraint is not linear"),
        ("a == 1\na == 2", {}, "contradicts"),
        ("d := a*z", {}, "'z' is neither a parameter's label"),
        ("a := b", {}, "'a' is a label or a definition already"),
        ("d := system(a)", {}, r"system\(\) is not supported"),
        ("x1 ~ x1", {}, "regressed on itself"),
        ("x1 ~ x2:x3", {}, "put the product in a column"),
        ("x1 ~ twice", {}, "'x2', 'twice' are linearly dependent"),
        ("", {"se": "bootstrap"}, "no bootstrap.*your own functions"),
        ("", {"se": "robust.sem", "missing": "fiml"}, "FIML brings its own"),
        ("", {"n_obs": 301}, "is for a correlation or covariance matrix"),
    ],
)
def test_bad_input_is_refused(pupils, extra, options, words):
    with pytest.raises(InputError, match=words):
        sem(pupils.assign(twice=2 * pupils["x2"]), model=f"{MEDIATION}\n{extra}", **options)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "needs n_obs"),
        ({"n_obs": 301, "meanstructure": True}, "no means"),
        ({"n_obs": 301, "ordered": True}, "no means, categories"),
        ({"n_obs": 301, "estimator": "MLM"}, "only plain maximum likelihood"),
    ],
)
def test_what_a_matrix_cannot_give_is_refused(pupils, options, words):
    with pytest.raises(InputError, match=words):
        sem(pupils[TESTS].corr(), model=MEDIATION, **options)


@pytest.mark.parametrize("name", ["cfa", "sem"])
def test_the_docstrings_examples_run(name):
    failed, attempted = doctest.testmod(import_module(f"rparity.methods.sem.{name}"))
    assert (failed, attempted > 0) == (0, True)


def test_a_matrix_agrees_under_a_constraint_in_large_units(pupils):
    matrix = pupils[TESTS].assign(x2=pupils["x2"] * 30).cov()
    model = f"{MEDIATION}\nx5 ~ x1\n30*a == 2*b + 0.1"
    report = check("sem", matrix, model=model, n_obs=301)
    assert report.verdict == "agree"
    assert report.quantities["se_defined"].r_source == "converged"


def test_robust_errors_agree_with_fixed_predictors_and_scores_with_a_mediator(pupils):
    model = "f =~ x1 + x2 + x3\nf ~ x7 + x8\nx7 ~ x8 + x9"
    report = check("sem", pupils, model=model, estimator="MLM")
    assert (report.verdict, report.quantities["scores"].r_source) == ("agree", "formula")
    # A factor's expected value does not depend on how its predictors are modelled.
    plain = sem(pupils, model=model.splitlines()[0] + "\nf ~ x7 + x8")
    pd.testing.assert_frame_equal(report.result.scores, plain.scores)


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("x1 ~ x4 + x2 + x3\nx4 ~ x1 + x5 + x6\nx1 ~~ x4", {"test": "satorra.bentler"}),
        (MIMIC, {"missing": "fiml", "estimator": "MLR"}),
        (MIMIC, {"missing": "fiml", "estimator": "MLR", "fixed_x": False}),
    ],
)
def test_loops_and_missing_predictors_agree(incomplete, model, options):
    assert check("sem", incomplete, model=model, **options).verdict == "agree"


def test_a_regressed_indicator_keeps_its_fixed_loading_and_is_given_no_other(pupils):
    mi = sem(pupils, model=REGRESSED).mi
    assert mi["f=~x4"] == pytest.approx(0.006097, abs=1e-6)  # As in lavaan 0.7-2.
    assert {x for x in mi.index if x.startswith("g=~")} == {"g=~x6"}


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("data", "model"),
    [("HolzingerSwineford1939", REGRESSED), ("Demo.growth", GROWTH)],
    ids=["regressed", "growth"],
)
def test_regressed_indicators_have_lavaans_own_indices(data, model):
    report = check("sem", f"r:lavaan::{data}", model=model)
    assert (report.verdict, report.quantities["mi"].r_source) == ("agree", "converged")


@pytest.mark.parametrize(
    ("model", "added", "words"),
    [
        (LOOSE, "x3 ~~ x9", "reorders"),
        pytest.param(SECOND_ORDER, "x1 ~~ x9", "sets the loading", marks=pytest.mark.sweep),
    ],
    ids=["reordered", "second-order"],
)
def test_indices_are_right_where_modindices_changes_the_model(pupils, model, added, words):
    report = check("sem", pupils, model=model)
    mi, label = report.quantities["mi"], added.replace(" ", "")
    alone = evaluate(
        """function(data, model, added) {
          lavaan::lavTestScore(lavaan::sem(model, data), add = added)$test$X2
        }""",
        pupils,
        model=model,
        added=added,
    )
    assert (report.verdict, words in str(report)) == ("agree", True)
    assert mi.python[label] == pytest.approx(alone, rel=1e-3)
    assert mi.r_default[label] != pytest.approx(alone, rel=0.1)


@pytest.mark.sweep
def test_scores_are_centred_as_lavaan_centres_them_with_a_mean_structure(pupils):
    plain, means = (check("sem", pupils, model=LOOSE, meanstructure=x) for x in (False, True))
    assert plain.quantities["scores"].r_default["f"].mean() < -0.8
    ours, theirs = plain.quantities["scores"].python, means.quantities["scores"].r_default
    assert list(ours["f"]) == pytest.approx(list(theirs["f"]), abs=1e-4)


def test_another_list_of_indices_starts_no_search(pupils, monkeypatch):
    model, reruns = "f =~ 1*x4 + 1*x5 + 1*x6\nx4 ~ x2\nf ~ x1", []
    fit = sem(pupils, model=model)
    values = {"coef": fit.coef, "mi": fit.mi.rename({"f=~x4": "x4~f"})}
    monkeypatch.setattr(Reruns, "answer", lambda _, options, data: reruns.append(options))
    report = check("sem", pupils, model=model, python=lambda *_, **__: values)
    assert (report.quantities["mi"].verdict, reruns) == ("differ", [])


@pytest.mark.sweep
@pytest.mark.parametrize("kind", AWKWARD)
def test_awkward_problems_never_differ(never_differs, kind):
    never_differs("sem", [kind], 3)


@pytest.mark.sweep
def test_standardised_errors_that_lavaan_rounds_to_zero_are_no_difference(pupils):
    data = pupils.assign(**{x: pupils[x] + 100 * pupils.x1 for x in ("x4", "x5", "x6")})
    report = check("cfa", data, model="f =~ x4 + x5 + x6")
    assert (report.verdict, report.quantities["coef"].verdict) == ("inconclusive", "agree")
    assert "gives 0 for their errors" in report.causes[0].text


def test_the_scaled_rmsea_has_an_interval_where_lavaan_gives_none(pupils):
    report = check("sem", pupils, model="x5 ~ c(a, a)*x4", group="school", estimator="MLR")
    fit, end = report.quantities["fit"], "rmsea.ci.upper.scaled"
    assert (report.verdict, fit.r_default[end], "wrongly" in str(report)) == ("agree", 0, True)
    # lavaan's own test does not reject an RMSEA of 0.08, so the interval cannot end at 0.
    assert fit.r_default["rmsea.notclose.pvalue.scaled"] > 0.05
    df = fit.r_default["chisq.scaling.factor"]
    tail = ncx2.cdf(fit.r_default["chisq"], df, 301 / 2 * df * fit.python[end] ** 2)
    assert tail == pytest.approx(0.05, rel=1e-5)
