from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from rparity.methods import InputError
from rparity.methods.core.rtypes.columns import as_factor, column, numeric_columns


@pytest.mark.parametrize(
    ("values", "levels"),
    [
        (["b", "B", None, "a"], ["a", "b", "B"]),
        ([10.0, 2.0, np.nan, 0.5, 1e5], ["0.5", "2", "10", "1e+05"]),
        ([100000, 2], ["2", "100000"]),
        ([0.3, 0.1 + 0.2], ["0.3"]),
        ([True, False], ["FALSE", "TRUE"]),
        ([True, None], ["TRUE"]),
        (pd.array([10, None, 9], dtype="Int64"), ["9", "10"]),
        (pd.array(["b", None, "A"], dtype="string[pyarrow]"), ["A", "b"]),
        (pd.Categorical([2.0, 1.0], [3.0, 2.0, 1.0]), ["3", "2", "1"]),
    ],
)
def test_a_factor_has_rs_levels(values, levels):
    series = pd.Series(values)
    factor = as_factor(series)
    assert factor.cat.categories.tolist() == levels
    assert factor.isna().equals(series.isna())


def test_a_factor_keeps_its_values_index_and_name():
    factor = as_factor(pd.Series(["b", "A"], [7, 7], name="g"))
    assert (factor.tolist(), factor.index.tolist(), factor.name) == (["b", "A"], [7, 7], "g")


def test_an_unknown_column_gets_a_suggestion():
    with pytest.raises(InputError, match=r"no column 'Age'\. Did you mean 'age'"):
        column(pd.DataFrame({"age": [1]}), "Age")


def test_numeric_columns_are_floats_with_gaps_kept():
    data = pd.DataFrame(
        {"a": pd.array([1, None], dtype="Int64"), "b": [True, False], "c": [Decimal("0.1"), None]}
    )
    np.testing.assert_array_equal(numeric_columns(data), [[1, 1, 0.1], [np.nan, 0, np.nan]])


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["1", "2", "?"], r"row 3: 'v' is '\?'"),
        (["a", "b", "c"], "holds text"),
        (pd.Categorical([1, 2, 3]), "holds categories"),
        ([1, -np.inf, 3], "row 2: 'v' is infinite"),
        (pd.date_range("2024", periods=3), "number of days"),
        ([[1], [2], [3]], "holds lists"),
        ([1j, 2j, 3j], "neither numbers nor text"),
    ],
)
def test_what_is_not_numbers_is_refused(values, message):
    with pytest.raises(InputError, match=message):
        numeric_columns(pd.DataFrame({"v": values}))
