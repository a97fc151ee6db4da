"""Objects that the user has already fitted."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from rparity.harness import check

UNPENALISED = {"C": np.inf, "solver": "newton-cholesky", "tol": 1e-10}


def codes(report):
    return [cause.code for cause in report.causes if not cause.about_r]


def dummies(data):
    return pd.get_dummies(data[["g", "x"]], drop_first=True, dtype=float)


@pytest.mark.parametrize(
    "matrix",
    [
        lambda data: sm.add_constant(dummies(data)),
        lambda data: sm.add_constant(dummies(data).to_numpy(), prepend=False),
        lambda data: dummies(data).assign(one=1.0).set_axis(["p", "q", "r", "s"], axis=1),
    ],
    ids=["dummies", "bare array", "other names"],
)
def test_a_matrix_is_read_in_any_order(trial, matrix):
    report = check(
        "poisson", trial, formula="y ~ g + x", python=sm.Poisson(trial.y, matrix(trial)).fit(disp=0)
    )
    report.assert_ok()
    assert any("columns were read" in sentence for sentence in report.alignments)


def test_a_wrongly_named_column_is_not_repaired(trial):
    swapped = sm.add_constant(trial[["x", "z"]].set_axis(["z", "x"], axis=1))
    report = check(
        "poisson", trial, formula="y ~ x + z", python=sm.Poisson(trial.y, swapped).fit(disp=0)
    )
    assert (report.verdict, codes(report)) == ("differ", ["coding"])


def test_a_fit_to_other_data_differs(trial):
    fit = smf.poisson("y ~ x", trial.assign(x=trial.near)).fit(disp=0)
    (cause,) = check("poisson", trial, formula="y ~ x", python=fit).causes[:1]
    assert "with near in place of x" in cause.text


def test_a_zero_part_given_as_an_array_is_labelled(trial):
    x, z = (sm.add_constant(trial[name].to_numpy()) for name in ("x", "z"))
    fit = sm.ZeroInflatedPoisson(trial.inflated.to_numpy(), x, z).fit(
        gtol=1e-8, maxiter=200, disp=0
    )
    report = check("zeroinfl", trial, formula="inflated ~ x | z", python=fit)
    assert report.quantities["coef"].verdict == "agree"
    assert codes(report) == ["information"]
    assert (report.quantities["se"].python < report.quantities["se"].r).all()


def test_a_pipeline_that_encodes_a_factor_agrees(trial):
    encode = make_column_transformer((OneHotEncoder(drop="first"), ["g"]), remainder="passthrough")
    fit = make_pipeline(encode, LogisticRegression(**UNPENALISED)).fit(trial[["x", "g"]], trial.ill)
    report = check("logistic", trial, formula="ill ~ x + g", python=fit)
    assert (report.verdict, list(report.quantities)) == ("agree", ["coef", "fitted"])


def test_a_pipeline_that_scales_and_penalises_gets_both_causes(trial):
    data = trial.assign(x=5 + 3 * trial.x)
    steps = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-10))
    fit = steps.fit(data[["x", "z"]], data.ill)
    report = check("logistic", data, formula="ill ~ x + z", python=fit)
    assert sorted(codes(report)) == ["coding", "penalty"], str(report)


def test_a_fit_that_did_not_converge_is_said_to_stop_early(trial):
    with pytest.warns(UserWarning, match="converge"):
        fit = smf.poisson("y ~ x + g", trial).fit(method="bfgs", maxiter=2, disp=0)
    report = check("poisson", trial, formula="y ~ x + g", python=fit)
    assert codes(report) == ["python-stopped-early"]
    assert 'method="newton"' in report.causes[0].fix


@pytest.mark.lifelines
def test_lifelines_penalty_is_named(trial):
    from lifelines import CoxPHFitter

    fit = CoxPHFitter(penalizer=0.1).fit(trial, "time", "status", formula="x + z + near")
    report = check("coxph", trial, formula="Surv(time, status) ~ x + z + near", python=fit)
    assert codes(report) == ["penalty"], str(report)
    assert "penalizer" in report.causes[0].fix


@pytest.mark.lifelines
def test_lifelines_baseline_on_tied_times_is_breslows(trial):
    tied = trial.assign(time=np.ceil(10 * trial.time))
    options = {"formula": "Surv(time, status) ~ x", "basehaz_centered": True}
    assert codes(check("coxph", tied, python="lifelines", **options)) == ["ties"]


@pytest.mark.parametrize(
    ("method", "fit", "message"),
    [
        ("hurdle", lambda d: smf.poisson("y ~ x", d).fit(disp=0), "a fitted Poisson model"),
        ("poisson", lambda d: smf.poisson("y ~ x", d), "as .fit() returns it"),
        (
            "negbin",
            lambda d: smf.negativebinomial("spread ~ x", d, loglike_method="nb1").fit(disp=0),
            'loglike_method="nb2"',
        ),
        ("poisson", lambda d: LinearRegression().fit(d[["x"]], d.y), "PoissonRegressor"),
        ("logistic", lambda d: LogisticRegression(), "not fitted"),
        ("logistic", lambda d: LogisticRegression().fit(d[["x"]], d.g), "as multinom"),
        ("ttest", lambda d: stats.mannwhitneyu(d.x, d.z), "a MannwhitneyuResult"),
        ("roc", lambda d: stats.shapiro(d.x), "a mapping of its quantities"),
    ],
)
def test_an_object_of_another_model_is_refused(trial, method, fit, message):
    formula = "y ~ x" if method in ("poisson", "negbin", "hurdle") else "status ~ x"
    formula = "x ~ ill" if method == "ttest" else formula
    report = check(method, trial, formula=formula, python=fit(trial))
    assert report.verdict == "error"
    assert f"cannot be read as {method}" in report.error
    assert message in report.error
