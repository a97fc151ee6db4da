"""Python's own names for R's quantities, and values that have no name."""

import pandas as pd
import pytest
from scipy import stats

from rparity.harness import check
from rparity.harness.sides.names import under_r_names

COEF = pd.Series([1.0, 2.0, 3.0], ["(Intercept)", "a", "b"])


@pytest.mark.parametrize(
    ("python", "r"),
    [
        ({"slope": 2.0}, {"coef": COEF}),
        ({"t": 1.0, "z": 1.0}, {"statistic": 1.0}),
        ({"ci": 1.0}, {"conf_int": 1.0, "wald_ci": 1.0}),
        ({"pvalue": 0.1, "p": 0.2}, {"p": 0.1}),
        ({"lower": 0.1}, {"conf_int": pd.Series([0.1, 0.2])}),
    ],
)
def test_a_name_with_two_meanings_or_a_rival_is_left_alone(python, r):
    assert under_r_names(python, r, None).values == python


@pytest.mark.parametrize(("ends", "verdict"), [((0, 1), "agree"), ((1, 0), "differ")])
def test_a_tests_values_are_read_by_their_names_alone(counts, ends, verdict):
    test = stats.ttest_1samp(counts.x, 0)
    lower, upper = (test.confidence_interval()[at] for at in ends)
    python = {"t": test.statistic, "p_value": test.pvalue, "lower": lower, "upper": upper}
    report = check(data=counts[["x"]], python=python, r="function(data) t.test(data$x)")
    assert report.verdict == verdict
    assert "Python's p_value was read as R's p." in report.alignments


def test_a_slope_alone_leaves_the_intercept_unchecked(counts):
    python = {"slope": stats.linregress(counts.w, counts.x).slope}
    report = check(data=counts, python=python, r="function(data) lm(x ~ w, data)")
    assert report.verdict == "agree"
    assert "coef[(Intercept)]" in report.unchecked


@pytest.mark.parametrize(
    ("python", "r"),
    [
        (lambda data: data.x.mean(), "mean(data$x)"),
        (lambda data: {"ranks": stats.rankdata(data.w)}, "rank(data$w)"),
        (lambda data: {"means": data[["x", "w"]].mean()}, 'colMeans(data[c("x", "w")])'),
        (lambda data: data[["x", "w"]].corr(), 'cor(data[c("x", "w")])'),
        (lambda data: data.groupby("g").x.sum(), "aggregate(x ~ g, data, sum)"),
        (lambda data: data.groupby("g")[["x", "w"]].sum(), "aggregate(cbind(x, w) ~ g, data, sum)"),
    ],
    ids=["number", "vector", "named vector", "matrix", "column by group", "table by group"],
)
def test_a_lone_value_meets_a_bare_one(counts, python, r):
    report = check(data=counts, python=python, r=f"function(data) {r}")
    assert report.verdict == "agree", report


def test_python_cannot_leave_out_a_column_of_rs_table(counts):
    python = {"x": counts.groupby("g").x.sum()}
    r = "function(data) aggregate(cbind(x, w) ~ g, data, sum)"
    assert check(data=counts[["x", "w", "g"]], python=python, r=r).verdict == "differ"


def test_a_bare_value_is_not_matched_to_one_of_several(counts):
    report = check(data=counts, python={"a": 1, "b": 2}, r="function(data) 1")
    assert "one value with no name" in report.error
