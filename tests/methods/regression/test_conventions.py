"""Other code's known departures from R are named as their cause."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from statsmodels.stats.contingency_tables import mcnemar

from rparity.harness import check

GROUPS, PAIRED = {"formula": "y ~ g"}, {"x": "a", "y": "b", "paired": True}


def reading(test):
    return {"statistic": test.statistic, "p": test.pvalue}


def by_group(test):
    return lambda data, **_: reading(test(*(each for _, each in data.groupby("g")["y"])))


def paired(**settings):
    return lambda data, **_: reading(stats.wilcoxon(data["a"], data["b"], **settings))


def exact_mcnemar(data, **_):
    return reading(mcnemar(pd.crosstab(data["a"], data["b"])))


def sklearn_area(data, **_):
    return {"auc": roc_auc_score(data["y"], data["score"])}


def sklearn_fit(**settings):
    def fit(data, **_):
        model = LogisticRegression(tol=1e-10, **settings).fit(data[["x", "z"]], data["y"])
        return {"coef": np.append(model.intercept_, model.coef_)}

    return fit


@pytest.mark.parametrize(
    ("name", "options", "python", "causes"),
    [
        ("ttest-welch-vs-pooled", GROUPS, by_group(stats.ttest_ind), {"default-option"}),
        ("wilcox-ranksums-ignores-ties", GROUPS, by_group(stats.ranksums), {"ties"}),
        ("wilcox-paired-continuity", PAIRED, paired(), {"default-option", "parameterisation"}),
        (
            "wilcox-float-noise-breaks-ties",
            PAIRED,
            paired(correction=True),
            {"ties", "parameterisation"},
        ),
        ("mcnemar-exact-default", {"x": "a", "y": "b"}, exact_mcnemar, {"default-option"}),
        ("roc-auto-direction", {"formula": "y ~ score"}, sklearn_area, {"default-option"}),
        ("logistic-default-l2-penalty", {"formula": "y ~ x + z"}, sklearn_fit(), {"penalty"}),
    ],
)
def test_reported_disagreements_get_their_cause(field, name, options, python, causes):
    report = check(name.partition("-")[0], field(name)[0], python=python, **options)
    assert report.verdict == "differ"
    assert {cause.code for cause in report.causes} - {"r-standard-errors"} == causes, report


def probit(data, formula, link):
    return {"se": smf.probit(formula, data).fit(disp=0).bse}


def other_class(data, formula):
    return {"coef": smf.logit(formula, data.assign(y=1 - data["y"])).fit(disp=0).params}


def uncentred(data, formula):
    x = data[["x", "z"]].to_numpy()
    return {"vif": np.diag(x.T @ x) * np.diag(np.linalg.inv(x.T @ x))}


def not_held_out(data, formula):
    return {"predictions": smf.logit(formula, data).fit(disp=0).predict()}


@pytest.mark.parametrize(
    ("method", "options", "python", "words"),
    [
        ("logistic", {}, sklearn_fit(C=0.25, solver="liblinear"), "slopes and the intercept"),
        ("logistic", {"link": "probit"}, probit, "observed information"),
        ("logistic", {}, other_class, "classes of the response exchanged"),
        ("vif", {}, uncentred, "no intercept"),
        ("loocv", {}, not_held_out, "itself included"),
    ],
)
def test_other_departures_get_their_cause(patients, method, options, python, words):
    report = check(method, patients, python=python, formula="y ~ x + z", **options)
    assert report.verdict == "differ"
    assert words in report.causes[0].text, report
