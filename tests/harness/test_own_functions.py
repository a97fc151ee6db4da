"""A user's own pair of functions: every way to a false "agree" is closed."""

import sys
from datetime import date

import numpy as np
import pandas as pd
import pytest

from rparity.harness import check
from rparity.methods import InputError

DATA = pd.DataFrame({"x": [1.5, 2.25, 4.0, 8.5, 9.0], "g": ["b", "A", "a", "B", "a"]})


def pair(python, r, **keywords):
    return check(data=DATA, python=lambda data: python, r=f"function(data) {r}", **keywords)


def test_the_same_mean_agrees():
    report = check(
        data=DATA,
        python=lambda data: {"m": data.x.mean()},
        r="function(data) list(m = mean(data$x))",
    )
    assert (report.verdict, report.ok, report.quantities["m"].r) == ("agree", True, 5.05)


def test_options_reach_both_sides():
    report = check(
        data=DATA,
        python=lambda data, power, columns: {"s": (data[columns[0]] ** power).sum()},
        r="function(data, power, columns) list(s = sum(data[[columns]]^power))",
        power=2,
        columns=["x"],
    )
    assert report.ok
    assert report.quantities["s"].r == 176.5625


@pytest.mark.parametrize(
    ("python", "r"),
    [
        ({"v": pd.Series({"b": 2.0, "a": 1.0})}, "list(v = c(a = 1, b = 2))"),
        ({"v": {"b": 2, "a": 1}}, "list(v = list(a = 1, b = 2))"),
        ({"v": np.array([1.0, 2.0])}, "list(v = c(a = 1, b = 2))"),
        ({"v": pd.Series({"a": 1.0, "b": 2.0})}, "list(v = c(1, 2))"),
        ({"v": 3.0}, "list(v = c(t = 3))"),
        ({"v": [3.0]}, "list(v = 3)"),
        ({"v": [1.5, 2]}, "list(v = matrix(c(1.5, 2)))"),
        ({"v": [[1, 3], [2, 4]]}, "list(v = matrix(1:4, 2))"),
        (
            {"v": pd.DataFrame({"d": [4, 3], "c": [2, 1]}, index=["b", "a"])},
            "list(v = matrix(1:4, 2, dimnames = list(c('a', 'b'), c('c', 'd'))))",
        ),
        (
            {"v": pd.DataFrame({"name": ["p", None], "n": [1, 2]})},
            "list(v = data.frame(name = c('p', NA), n = 1:2))",
        ),
        ({"v": [1.0, None, np.inf]}, "list(v = c(1, NA, Inf))"),
        ({"v": pd.array([1, pd.NA], dtype="Int64")}, "list(v = c(1L, NA))"),
        ({"v": [1.0, 1e-17]}, "list(v = c(1, 0))"),
        ({"v": True, "w": "text"}, "list(v = TRUE, w = 'text')"),
        ({"v": pd.Series([1.0, 2.0], index=["a", "a"])}, "list(v = c(a = 1, a = 2))"),
        ({"v": {"Intercept": 1, "g[T.b]": 2}}, "list(v = c('(Intercept)' = 1, gb = 2))"),
        ({"v": ["a", "A", "b", "B"]}, "list(v = levels(data$g))"),
        ({"v": pd.Series([1.5, np.nan])}, "list(v = c(1.5, NA))"),
        (
            {"v": pd.DataFrame({"a": [1.5, np.nan], "b": ["x", "y"]})},
            "list(v = data.frame(a = c(1.5, NA), b = c('x', 'y')))",
        ),
        ({"v": DATA[DATA.x > 2]}, "list(v = data[data$x > 2, ])"),
        ({"v": DATA.iloc[::-1]}, "list(v = data[5:1, ])"),
        ({"v": date(2020, 2, 29)}, "list(v = as.Date('2020-02-29'))"),
        ({"v": pd.to_datetime(["2020-01-02", None])}, "list(v = as.Date(c('2020-01-02', NA)))"),
        ({"v": pd.Series([1], pd.to_datetime(["2020-01-02"]))}, "list(v = c('2020-01-02' = 1))"),
        ({"v": pd.Timedelta(hours=36)}, "list(v = as.difftime(1.5, units = 'days'))"),
        ({"v": 0.05}, "list(v = 0.15 - 0.1)"),
        ({"v": {"Intercept": 1, "b:a": 2}}, "list(v = c('(Intercept)' = 1, 'a:b' = 2))"),
        ({"a": 1.5, "b": 2.5}, "c(a = 1.5, b = 2.5)"),
    ],
)
def test_the_same_values_agree_in_any_form(python, r):
    pair(python, r).assert_ok()


@pytest.mark.parametrize(
    ("python", "r"),
    [
        ({"v": [0.4, 1e-13]}, "list(v = c(0.4, 1e-80))"),
        ({"v": [0.4, 0]}, "list(v = c(0.4, 1e-80))"),
        ({"v": [9e11, 1e-3]}, "list(v = c(9e11, 0))"),
        ({"v": 0.04999999}, "list(v = 0.05000001)"),
        ({"v": 123456789013}, "list(v = 123456789012)"),
        ({"v": {"b:a": 2.5}}, "list(v = c('a:b' = 2.5))"),
        ({"v": np.array([1, np.nan])}, "list(v = c(1, NA))"),
        ({"v": pd.Series([1, np.nan])}, "list(v = c(1, 2))"),
        ({"v": DATA.iloc[[1, 3]]}, "list(v = data[c(1, 3), ])"),
        ({"v": pd.Series([0, 1, 1], name="k").value_counts()}, "list(v = c('2' = 2, '1' = 1))"),
        ({"v": date(2020, 3, 1)}, "list(v = as.Date('2020-02-29'))"),
        ({"v": pd.Timestamp("2020-01-01 00:00:01")}, "list(v = as.POSIXct('2020-01-01', 'UTC'))"),
        ({"v": 1.00001}, "list(v = 1)"),
        ({"v": np.nan}, "list(v = NaN)"),
        ({"v": np.nan, "w": 1}, "list(v = NA, w = 1)"),
        ({"v": None, "w": 1}, "list(v = NaN, w = 1)"),
        ({"v": [1, None]}, "list(v = c(1, 2))"),
        ({"v": np.inf}, "list(v = -Inf)"),
        ({"v": 1e308}, "list(v = Inf)"),
        ({"v": [np.inf, 1.0]}, "list(v = c(Inf, 2))"),
        ({"v": 1e-20}, "list(v = 2e-20)"),
        ({"v": 10_000_001}, "list(v = 10000000)"),
        ({"v": [1e6, 1.0]}, "list(v = c(1e6, 1.001))"),
        ({"v": np.r_[np.full(20_000, 1.5), 2]}, "list(v = rep(1.5, 20001))"),
        ({"v": pd.Series({"b": 1.0, "a": 2.0})}, "list(v = c(a = 1, b = 2))"),
        ({"v": pd.Series({"a": 1.0, "c": 2.0})}, "list(v = c(a = 1, b = 2))"),
        ({"v": pd.Series({"a": 1.0})}, "list(v = c(a = 1, b = 2))"),
        ({"v": pd.Series({"u": 3.0})}, "list(v = c(t = 3))"),
        ({"v": pd.Series([1.0, 2.0])}, "list(v = c('1' = 1, '0' = 2))"),
        ({"v": 1.0}, "list(v = c(1, 1))"),
        ({"v": [1.0, 1.0, 1.0]}, "list(v = c(1, 1))"),
        ({"v": [], "w": 1}, "list(v = c(1, 1), w = 1)"),
        ({"v": [[1, 2], [3, 4]]}, "list(v = matrix(1:4, 2))"),
        ({"v": [1, 2, 3, 4]}, "list(v = matrix(1:4, 2))"),
        ({"v": "a"}, "list(v = 'A')"),
        ({"v": "NA", "w": 1}, "list(v = NA_character_, w = 1)"),
        ({"v": "a"}, "list(v = 0)"),
        ({"v": 1}, "list(v = 1, w = 2)"),
        ({"v": 1, "w": 2}, "list(v = 1)"),
        ({"v": {"a b": 1, "ab": 2}}, "list(v = c('a  b' = 1, 'a   b' = 2))"),
    ],
)
def test_any_difference_in_a_cell_label_or_shape_differs(python, r):
    report = pair(python, r)
    assert report.verdict == "differ"
    assert not report
    assert "DIFFER" in str(report)
    assert len(report.to_frame())
    assert report.to_dict()["verdict"] == "differ"


@pytest.mark.parametrize(
    ("python", "r", "message"),
    [
        ({}, "list()", "no quantities"),
        ({"v": None}, "list(v = NA)", "nothing was compared"),
        ({"v": []}, "list(v = numeric())", "nothing was compared"),
        (1.0, "list(v = 1)", "must give a mapping"),
        (None, "list(v = 1)", "must give a mapping"),
        ({"v": 1, "w": 2}, "1", "named list"),
        ({"v": object()}, "list(v = 1)", "cannot be compared"),
        ({"v": 1 + 2j}, "list(v = 1)", "cannot be compared"),
        ({"v": 1}, "stop('no good')", "no good"),
        ({"v": 1}, "quit(status = 0)", "R"),
        ({"v": 1}, "c(v = 2, v = 1)", "same name"),
    ],
)
def test_a_side_that_gives_nothing_usable_is_an_error(python, r, message):
    report = pair(python, r)
    assert report.verdict == "error"
    assert message in report.error


@pytest.mark.parametrize("function", [lambda data: 1 / 0, lambda data: sys.exit(0)])
def test_a_python_function_that_fails_is_an_error_with_its_line(function):
    report = check(data=DATA, python=function, r="function(data) list(v = 1)")
    assert report.verdict == "error"
    assert "test_own_functions.py, line" in report.error
    with pytest.raises(AssertionError, match="ERROR"):
        report.assert_ok()


def test_python_cannot_change_the_data_that_r_gets():
    def overwrite(data):
        data.loc[:, "x"] = 0.0
        return {"m": data.x.mean()}

    report = check(data=DATA, python=overwrite, r="function(data) list(m = mean(data$x))")
    assert report.verdict == "differ"
    assert DATA.x.sum() == 25.25


def test_n_for_n_minus_one_differs_however_large_n_is():
    data = pd.DataFrame({"x": np.random.default_rng(1).normal(size=1_500_000)})
    report = check(
        data=data,
        python=lambda data: {"v": data.x.var(ddof=0)},
        r="function(data) list(v = var(data$x))",
    )
    assert report.quantities["v"].digits > 6
    assert (report.verdict, [cause.code for cause in report.causes]) == ("differ", ["divisor"])


def test_an_override_is_used_and_shown():
    tolerance = {"v": {"rtol": 1e-3, "reason": "numeric Hessian"}}
    report = pair({"v": 1.0001, "w": 1.5}, "list(v = 1, w = 1.5)", tolerance=tolerance)
    assert report.ok
    assert "numeric Hessian" in str(report)
    assert not pair({"v": 1.01}, "list(v = 1)", tolerance=tolerance).ok


@pytest.mark.parametrize(
    "entry", [{"rtol": np.inf}, {"atol": np.nan}, {"rtol": 1}, {"rtoll": 1e-3}, {}, 1e-3]
)
def test_a_tolerance_that_would_pass_anything_or_is_misspelt_is_refused(entry):
    with pytest.raises(InputError, match="'v'"):
        pair({"v": 2}, "list(v = 1)", tolerance={"v": entry})


def test_an_expected_difference_is_ok_only_while_it_holds():
    expect = {"verdict": "differ", "cause": "parameterisation"}
    assert pair({"v": 0.4}, "list(v = 2.5)", expect=expect).ok
    assert not pair({"v": 2.5}, "list(v = 2.5)", expect=expect).ok
    assert not pair({"v": 0.77}, "list(v = 2.5)", expect=expect).ok


def test_an_expected_difference_hides_no_second_fault():
    def ok(w, printed="2.5", **expect):
        expect = {"verdict": "differ", **expect}
        r = "list(v = 2.5, w = 1.5)"
        return pair({"v": 0.4, "w": w}, r, expect=expect, published={"v": printed}).ok

    assert ok(1.5, cause="parameterisation")
    assert not ok(4.77, cause="parameterisation")
    assert not ok(1.5, "9.9", cause="parameterisation")
    assert ok(1.5, differs=["v"])
    assert not ok(4.77, differs=["v"])
    assert not ok(1.5, also=[])


def test_no_override_lets_a_p_value_cross_five_per_cent():
    wide = {"atol": 0.01, "reason": "simulated"}
    assert (
        pair({"p_value": 0.046}, "list(p_value = 0.054)", tolerance={"p_value": wide}).verdict
        == "differ"
    )
    assert pair({"slope": 0.046}, "list(slope = 0.054)", tolerance={"slope": wide}).ok


def test_times_and_durations_agree_in_any_zone_and_in_a_recording(tmp_path):
    times = pd.to_datetime(["2020-01-01 11:00", "2020-07-01 10:00"], utc=True)
    python = {"t": times, "first": times[0], "day": date(2020, 1, 1), "gap": times - times[0]}
    r = """{t <- as.POSIXct(c('2020-01-01 12:00', '2020-07-01 12:00'), 'Europe/Paris')
      list(t = t, first = t[1], day = as.Date(t[1]), gap = t - t[1])}"""
    for each in ("record", "replay"):
        pair(python, r, mode=each, recording=tmp_path / "r.json").assert_ok()


def test_a_function_of_the_wrong_form_is_told_the_right_one():
    r = "function(data, k) list(m = k)"
    deaf = check(data=DATA, python=lambda data: {"m": 1}, r=r, k=1)
    assert "is called as <lambda>(data, k=1)" in deaf.error
    bare = check(data=DATA, python=lambda data: {"m": 1}, r="mean(data$x)")
    assert "must end with a function" in bare.error


@pytest.mark.parametrize("table", [{"tolerance": 1e-3}, {"expect": "differ"}, {"published": "1.2"}])
def test_a_table_that_is_no_mapping_is_refused_with_an_example(table):
    with pytest.raises(InputError, match="must be a mapping, such as"):
        pair({"m": 1}, "list(m = 1)", **table)
