from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from rparity.methods import InputError
from rparity.methods.core.formula import model_frame
from rparity.methods.core.rtypes.frame import as_frame

COLUMNS = {
    "y": [1, 2, None, 4, 5],
    "x": [0.1, 0.2, 0.3, 0.4, 0.5],
    "g": ["b", "A", "a", "a", "b"],
    "flag": [True, False, True, True, None],
}


@pytest.mark.parametrize("make", [pl.DataFrame, pl.LazyFrame, pa.table, pa.record_batch])
def test_polars_and_arrow_frames_give_the_same_model(make):
    frame = model_frame("y ~ .", as_frame(make(COLUMNS)))
    assert frame.design.names == ["(Intercept)", "x", "gA", "gb", "flagTRUE"]
    assert frame.design.matrix.tolist() == [[1, 0.1, 0, 1, 1], [1, 0.2, 1, 0, 0], [1, 0.4, 0, 0, 1]]


def test_a_polars_enum_keeps_its_order_and_a_categorical_is_sorted():
    data = pl.DataFrame(
        {"e": ["lo", "hi"], "c": ["z", "a"]}, {"e": pl.Enum(["lo", "hi"]), "c": pl.Categorical}
    )
    assert model_frame("~ e + c", as_frame(data)).design.names == ["(Intercept)", "ehi", "cz"]


def test_decimals_become_the_nearest_floats():
    assert as_frame(pa.table({"d": [Decimal("1.15"), None]}))["d"][0] == 1.15


def test_column_names_become_text():
    original = pd.DataFrame(np.eye(2))
    assert as_frame(original).columns.tolist() == ["0", "1"]
    assert original.columns.tolist() == [0, 1]


def test_later_changes_do_not_reach_the_copy():
    original = pd.DataFrame({"x": [1.0]})
    frame = as_frame(original)
    original.loc[0, "x"] = 2.0
    assert frame["x"][0] == 1


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (pd.DataFrame([[1, 2]], columns=[1, "1"]), "2 columns named '1'"),
        (pa.table([[1], [2]], names=["a", "a"]), "2 columns named 'a'"),
        (pd.DataFrame({("a", "b"): [1]}), "several levels"),
        ("data.csv", "load_data"),
        (np.eye(2), "not ndarray"),
        (pd.Series([1]), "not Series"),
        (pl.Series([1]), "not Series"),
    ],
)
def test_what_is_not_a_usable_frame_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        as_frame(data)
