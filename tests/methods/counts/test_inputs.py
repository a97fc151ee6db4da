import numpy as np
import pandas as pd
import pytest

from rparity.methods import InputError, count_search, hurdle, negbin, poisson, zeroinfl
from rparity.methods.core.na import is_na

FITTERS = [poisson, negbin, zeroinfl, hurdle, count_search]


def frame(y):
    return pd.DataFrame({"y": y, "x": [np.nan, *range(1, len(y))]}, index=range(50, 50 + len(y)))


@pytest.mark.parametrize("fitter", FITTERS)
@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([1, 0, 2, -1], "row 4: 'y' is -1, but .* 0 or more"),
        ([1, 0, 2.5, 1], "row 3: 'y' is 2.5, but .* whole counts"),
        ([1, 0, 2, 1e17], r"row 4: 'y' is 1e\+17"),
        (["1", "0", "two", "1"], "row 3: 'y' is the text 'two'"),
        ([3, 0, 0, 0], "'y' is 0 in all 3 rows"),
    ],
)
def test_what_is_not_a_count_is_refused_by_its_row(fitter, y, message):
    with pytest.raises(InputError, match=message):
        fitter("y ~ x", frame(y))


@pytest.mark.parametrize("fitter", FITTERS[2:])
def test_two_part_models_need_a_zero_that_has_weight(fitter):
    with pytest.raises(InputError, match="never 0 in the 3 rows"):
        fitter("y ~ x", frame([0, 0, 2, 1, 4]).assign(w=[1, 0, 1, 1, 1]), weights="w")


@pytest.mark.parametrize(
    ("formula", "message"), [("~ x", "on the left"), ("cbind(y, y) ~ x", "several")]
)
def test_the_response_is_one_column(formula, message):
    with pytest.raises(InputError, match=message):
        poisson(formula, frame([1, 0, 2, 1]))


def test_an_aliased_column_is_na_in_both_parts_and_costs_no_degree_of_freedom():
    data = frame([0, 0, 2, 1, 0, 4, 0, 3, 2, 0, 5]).eval("twin = 2 * x")
    fit, plain = hurdle("y ~ x + twin", data), hurdle("y ~ x", data)
    assert is_na(fit.coef[["count_twin", "zero_twin"]]).all()
    assert (fit.df, fit.aic) == (4, pytest.approx(plain.aic))
    assert "count_twin, zero_twin" in fit.notes[-1]
    np.testing.assert_allclose(fit.predict(data[1:]), plain.fitted)


def test_a_model_may_be_all_offset():
    fit = poisson("y ~ 0 + offset(log(x))", frame([0, 1, 2]))
    assert (fit.df, fit.loglik) == (0, pytest.approx(np.log(2) - 3))
