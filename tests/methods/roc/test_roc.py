"""roc and roc_test."""

import math

import pandas as pd
import pytest

from rparity.methods import InputError, StatisticalWarning, roc, roc_test


def test_a_small_curve_by_hand():
    data = pd.DataFrame({"y": [0, 0, 0, 1, 1], "s": [1, 2, 3, 3, 5]})
    result = roc("y ~ s", data)
    # Of six pairs, five are in order and one is tied.
    assert result.auc == pytest.approx(5.5 / 6)
    assert list(result.curve["threshold"]) == [-math.inf, 1.5, 2.5, 4, math.inf]
    assert (result.threshold, result.sensitivity, result.npv) == (2.5, 1, 1)
    assert (result.specificity, result.ppv) == pytest.approx((2 / 3, 2 / 3))
    # The placements are 1, 1, 3/4 for controls and 5/6, 1 for cases.
    assert result.auc_se**2 == pytest.approx(1 / 144 + 1 / 144)


def test_the_direction_comes_from_the_medians(field, agrees):
    data, expect = field("roc-auto-direction")
    result = roc("y ~ score", data)
    assert (result.auc, result.direction) == (pytest.approx(expect["r"]["auc"]), ">")
    assert roc("y ~ score", data, direction="<").auc == pytest.approx(expect["r_aligned"]["auc"])
    agrees("roc", data, formula="y ~ score")


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("roc", {"formula": "outcome ~ s100b"}),
        ("roc", {"formula": "outcome ~ wfns", "best_method": "closest.topleft"}),
        ("roc", {"formula": "gos6 ~ ndka", "levels": [5, 1]}),
        ("roc_test", {"formula": "outcome ~ wfns + s100b"}),
        ("roc_test", {"formula": "outcome ~ s100b + I(-ndka)", "alternative": "greater"}),
    ],
)
def test_real_data_agree(agrees, haemorrhages, method, options):
    agrees(method, haemorrhages, **options)


def test_a_curve_with_as_many_points_as_rows_is_compared_in_order(agrees):
    data = pd.DataFrame({"y": [0, 0, 0, 1, 1], "s": [1, 2, 3, 3, 5]}, index=[4, 2, 0, 1, 3])
    agrees("roc", data, formula="y ~ s")


def test_equally_good_thresholds_are_noted(agrees):
    data = pd.DataFrame({"y": [0, 0, 1, 0, 1, 1], "s": [6, 5, 4, 3, 2, 1]})
    assert "Other thresholds are as good: 2.5." in roc("y ~ s", data).notes
    assert agrees("roc", data, formula="y ~ s").quantities["threshold"].r == 4.5


@pytest.mark.parametrize(
    ("y", "s", "diagnosis", "verdict"),
    [
        ([0, 0, 1, 1], [1, 2, 3, 4], "separates the classes completely", "agree"),
        ([0, 0, 1, 1], [1, 1, 1, 1], "constant", "agree"),
        ([0, 0, 1, 0], [1, 2, 3, 4], "single row", "inconclusive"),
    ],
)
def test_degenerate_scores_are_diagnosed(agrees, y, s, diagnosis, verdict):
    data = pd.DataFrame({"y": y, "s": s})
    with pytest.warns(StatisticalWarning, match=diagnosis):
        roc("y ~ s", data)
    agrees("roc", data, verdict, formula="y ~ s")


def test_scores_with_the_same_ranks_do_not_differ(agrees, patients):
    with pytest.warns(StatisticalWarning, match="no variance"):
        assert roc_test("y ~ x + exp(x)", patients).p == 1
    agrees("roc_test", patients, formula="y ~ x + exp(x)")


@pytest.mark.parametrize(
    ("method", "formula", "options", "message"),
    [
        (roc, "I(y > 5) ~ x", {}, "single class"),
        (roc, "g ~ x", {}, "has 3 classes"),
        (roc, "g ~ x", {"levels": ["a", "b"]}, "class is empty. Did you mean 'B'"),
        (roc, "y ~ g", {}, "no order"),
        (roc, "y ~ x + z", {}, "one score"),
        (roc, "~ x", {}, "needs a response"),
        (roc_test, "y ~ x:z", {}, "two scores"),
    ],
)
def test_bad_input_is_named(patients, method, formula, options, message):
    with pytest.raises(InputError, match=message):
        method(formula, patients, **options)
