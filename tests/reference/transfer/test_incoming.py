"""R's values in Python."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal, assert_series_equal

from rparity.methods.core.na import is_na
from rparity.reference import RFailure, evaluate


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("NULL", None),
        ("3L", 3.0),
        ("TRUE", True),
        ("'é'", "é"),
        ("iconv('é', 'UTF-8', 'latin1')", "é"),
        ("NA_character_", None),
        ("factor('b', c('a', 'b'))", "b"),
        ("structure(-2.5, df = 3, class = 'logLik', env = globalenv())", -2.5),
        ("list()", []),
        ("list(a = 1)[0]", []),
        ("list(1, NULL, list('a'))", [1.0, None, ["a"]]),
        ("list(a = 1, b = NULL)", {"a": 1.0, "b": None}),
        ("list(a = 1, a = 2, 3, a.1 = 4)", {"a": 1.0, "a.2": 2.0, "3": 3.0, "a.1": 4.0}),
    ],
)
def test_scalars_and_lists(code, expected):
    value = evaluate(code)
    assert (value, type(value)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("1:3", np.array([1.0, 2.0, 3.0])),
        ("numeric()", np.array([])),
        ("c(TRUE, FALSE)", np.array([True, False])),
        ("c('NA', NA)", np.array(["NA", None])),
        ("factor(c('b', NA, 'a'))", np.array(["b", None, "a"])),
    ],
)
def test_an_unnamed_vector_is_an_array(code, expected):
    np.testing.assert_array_equal(evaluate(code), expected, strict=True)


def test_a_named_vector_keeps_every_element():
    assert_series_equal(evaluate("c(a = 1, a = 2)"), pd.Series([1.0, 2.0], ["a", "a"]))
    assert_series_equal(evaluate("c(a = 1L)"), pd.Series({"a": 1.0}))
    assert_series_equal(evaluate("table(c('a', 'b', 'a'))"), pd.Series({"a": 2.0, "b": 1.0}))


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("matrix(1:6, 2)", pd.DataFrame([[1.0, 3, 5], [2, 4, 6]], dtype=float)),
        ("cbind(a = 1, b = 2)", pd.DataFrame({"a": [1.0], "b": [2.0]})),
        ("table(u = 'r', v = 'c')", pd.DataFrame({"c": {"r": 1.0}})),
        ("data.frame(x = 1:2)", pd.DataFrame({"x": [1.0, 2.0]})),
        ("data.frame(x = 1:3)[2:3, , drop = FALSE]", pd.DataFrame({"x": {"2": 2.0, "3": 3.0}})),
        ("data.frame(m = I(cbind(a = 1, b = 2)))", pd.DataFrame({"m.a": [1.0], "m.b": [2.0]})),
        ("data.frame(g = factor(c('u', NA)))", pd.DataFrame({"g": ["u", None]}, dtype=object)),
    ],
)
def test_tables_are_data_frames(code, expected):
    assert_frame_equal(evaluate(code), expected, check_index_type=True, check_column_type=True)


@pytest.mark.filterwarnings("error")
def test_na_stays_distinct_from_nan():
    values = evaluate(
        "list(c(NA, NaN, Inf), c(NA, 1L), c(NA, TRUE), NA, c(a = NA_real_ + 1), cbind(NA, NaN))"
    )
    marks = [np.ravel(is_na(value)).tolist() for value in values]
    assert marks == [[1, 0, 0], [1, 0], [1, 0], [1], [1], [1, 0]]
    assert np.isnan(values[0] + 1).tolist() == [True, True, False]


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("list(a = list(b = mean))", r"a function as result\$a\$b"),
        ("list(1, array(0, c(2, 2, 2)))", r"3 dimensions as result\[\[2\]\]"),
        ("list(fit = setClass('A', list(x = 'numeric'))())", r"S4 object \(A\) as result\$fit"),
        ("list(f = y ~ x)", r"'formula' as result\$f"),
        ("list(z = 1i)", r"'complex' as result\$z"),
        ("data.frame(x = I(list(1)))", r"column of lists as result\$x"),
    ],
)
def test_anything_else_is_refused_by_name(code, message):
    with pytest.raises(RFailure, match=message):
        evaluate(code)
