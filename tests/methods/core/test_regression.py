import numpy as np
import pandas as pd
import pytest

from rparity.methods import InputError
from rparity.methods.core.na import NA, is_na
from rparity.methods.core.regression import RegressionFit, interval_labels, spread_aliased
from rparity.reference import evaluate


def fit_of(coef, vcov, kind=RegressionFit):
    return kind(n=100, coef=coef, vcov=vcov, loglik=-50.0, df=2, fitted=None)


@pytest.fixture
def fit():
    covariance, aliased = np.array([[4.0, 1.0], [1.0, 0.25]]), np.array([False, True, False])
    return fit_of(*spread_aliased(np.array([2.0, -1.0]), covariance, ["a", "b", "c"], aliased))


def test_errors_tests_and_criteria_follow_from_the_estimates(fit):
    assert fit.se.dropna().to_dict() == {"a": 2, "c": 0.5}
    assert fit.z.dropna().to_dict() == {"a": 1, "c": -2}
    assert fit.p.dropna().tolist() == pytest.approx([0.3173105078629141, 0.04550026389635842])
    assert (fit.aic, fit.bic) == (104, pytest.approx(100 + 2 * np.log(100)))
    assert fit.confint().loc["c"].to_dict() == pytest.approx(
        {"2.5 %": -1.979981992, "97.5 %": -0.020018008}
    )
    assert "Std. Error" in repr(fit)


def test_an_aliased_coefficient_is_na_throughout(fit):
    for values in (fit.coef, fit.se, fit.z, fit.p, fit.confint()["2.5 %"], fit.vcov["a"]):
        assert is_na(values).tolist() == [False, True, False]


def test_a_failed_variance_is_nan_and_an_infinite_estimate_has_no_test():
    fit = fit_of(pd.Series([1.0, np.inf]), pd.DataFrame(np.diag([-1.0, NA])))
    assert fit.p.isna().all()
    assert is_na(fit.p).tolist() == [False, True]


def test_a_table_of_coefficients_is_read_row_by_row():
    coef = pd.DataFrame([[1.0, 2.0], [3.0, 4.0]], ["B", "C"], ["a", "b"])
    fit = fit_of(coef, pd.DataFrame(np.diag([1.0, 4.0, 9.0, 16.0])))
    pd.testing.assert_frame_equal(fit.se, coef)


def test_bic_can_count_something_other_than_rows(fit):
    class ByEvents(RegressionFit):
        bic_count = 10

    assert fit_of(fit.coef, fit.vcov, ByEvents).bic == pytest.approx(100 + 2 * np.log(10))


def test_intervals_are_labelled_as_in_r():
    levels = [0.5, 0.6827, 0.8, 0.9, 0.95, 0.975, 0.99, 0.999, 0.9999]
    code = """function(data) list(text = paste(collapse = ",", sapply(data$level, function(level)
      colnames(confint.default(lm(level ~ 1, data), level = level)))))"""
    expected = evaluate(code, pd.DataFrame({"level": levels}))["text"].split(",")
    assert [label for level in levels for label in interval_labels(level)] == expected


def test_a_level_given_as_a_percentage_is_refused(fit):
    with pytest.raises(InputError, match="between 0 and 1"):
        fit.confint(95)
