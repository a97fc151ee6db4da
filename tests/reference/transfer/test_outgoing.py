"""Python's data and options in R."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rparity.reference import RCall, TransferError, evaluate, run

DAY = datetime.date(2020, 2, 29)
NOON = pd.Timestamp("2020-02-29 12:00:00.25")


def arrow(values, kind=None):
    return pd.Series(pd.arrays.ArrowExtensionArray(pa.array(values, kind)))


@pytest.mark.parametrize(
    ("column", "in_r"),
    [
        (pd.Series([0.1, np.nan, -np.inf]), "c(0.1, NA, -Inf)"),
        (pd.Series([1, None], dtype="Int8"), "c(1L, NA)"),
        (pd.Series([2**31 - 1], dtype="uint64"), "2147483647L"),
        (pd.Series([-(2**31)], dtype="int32"), "-2147483648"),
        (pd.Series([2**53, None], dtype="Int64"), "c(2^53, NA)"),
        (pd.Series([1, 2.5, None, pd.NA], dtype=object), "c(1, 2.5, NA, NA)"),
        (pd.Series([True, None]), "c(TRUE, NA)"),
        (pd.Series([None, None]), "c(NA, NA)"),
        (pd.Series(["NA", None, "", "quit()"]), "c('NA', NA, '', 'quit()')"),
        (pd.Series([0.0, 2.0], dtype="Sparse[float]"), "c(0, 2)"),
        (pd.Categorical(["a", None], ["z", "a"]), "factor(c('a', NA), c('z', 'a'))"),
        (pd.Categorical([2, 1], [2, 1], ordered=True), "ordered(2:1, 2:1)"),
        (pd.Categorical([1.0, 0.5, 1e5, 1e-4]), "factor(c(1, 0.5, 1e5, 1e-4))"),
        (pd.Categorical([True, False]), "factor(c(TRUE, FALSE))"),
        (arrow(["b", None, "a"]).astype(pd.ArrowDtype(pa.large_string())), "c('b', NA, 'a')"),
        (arrow(["b", "a"], pa.dictionary(pa.int8(), pa.string())), "factor(2:1, 2:1, c('b', 'a'))"),
        (arrow([DAY, None]), "as.Date(c('2020-02-29', NA))"),
        (pd.Series([DAY]), "as.Date('2020-02-29')"),
        (pd.Series([NOON, None]), "as.POSIXct(c('2020-02-29 12:00:00.25', NA), 'UTC')"),
        (arrow([NOON]), "as.POSIXct('2020-02-29 12:00:00.25', 'UTC')"),
        (
            pd.Series([NOON.tz_localize("Europe/Oslo")]),
            "as.POSIXct('2020-02-29 12:00:00.25', 'Europe/Oslo')",
        ),
        (pd.Series([pd.Timedelta(minutes=-1.5)]), "as.difftime(-90, units = 'secs')"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_column_is_what_r_would_have_built(column, in_r):
    code = f"function(data) identical(data, data.frame(x = {in_r}))"
    assert evaluate(code, pd.DataFrame({"x": column})) is True


@pytest.mark.parametrize(
    ("option", "in_r"),
    [
        (None, "NULL"),
        (np.bool_(True), "TRUE"),
        (3, "3L"),
        (2**40, "2^40"),
        (np.float32(0.5), "0.5"),
        ('"); quit("', "'\"); quit(\"'"),
        ([], "list()"),
        ((1, 2.5), "c(1, 2.5)"),
        (range(1, 4), "1:3"),
        ([1, True], "list(1L, TRUE)"),
        ([["a", "b"], None], "list(c('a', 'b'), NULL)"),
        ({"a b": {"c": None}}, "list(`a b` = list(c = NULL))"),
        (np.array(["a", "b"]), "c('a', 'b')"),
        (np.array([[1.0, 2.0], [3.0, 4.0]]), "rbind(c(1, 2), c(3, 4))"),
        (pd.Series({"a": 1.0, "b": np.nan}), "c(a = 1, b = NA)"),
        (pd.DataFrame({"u": {"r": 1}, "v": {"r": 2.5}}), "rbind(r = c(u = 1, v = 2.5))"),
        (pd.DataFrame({"u": [1], "v": ["a"]}), "data.frame(u = 1L, v = 'a')"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_option_is_what_r_would_have_built(option, in_r):
    assert evaluate(f"function(data, x) identical(x, {in_r})", x=option) is True


def test_names_are_never_code():
    names = ["`); quit(); (`", "a b", "a b", ""]
    frame = pd.DataFrame([[1.0] * 4], columns=names, index=["ignored"])
    seen = evaluate("function(data, ...) c(names(data), ...names())", frame, **{"quit()": 1})
    assert list(seen) == [*names, "quit()"]


@pytest.mark.parametrize(
    "column",
    [
        pd.Series([2**53 + 1]),
        pd.Series([-(2**63)]),
        pd.Series([2**70]),
        pd.Series([2**53 + 1, 0.5], dtype=object),
        pd.Series([1j]),
        pd.Series([Decimal("0.1")]),
        pd.Series([1, "a"]),
        pd.Series([True, 2], dtype=object),
        pd.Series([[1]]),
        pd.Series([b"a"]),
        pd.Series(["a\0b"]),
        pd.Series(["\udcff"], dtype=object),
        pd.Series([DAY, NOON]),
        pd.Series([NOON + pd.Timedelta(1, "ns")]),
        pd.period_range("2020", periods=1, freq="M"),
        pd.Categorical([1, "1"]),
        arrow([[1]]),
    ],
)
def test_a_column_with_no_faithful_form_is_refused_by_name(column):
    with pytest.raises(TransferError, match="Column 'odd'"):
        evaluate("identity", pd.DataFrame({"odd": column}))


def test_an_option_with_no_form_is_refused_by_name():
    with pytest.raises(TransferError, match=r"options\['a'\]\[1\] is a set"):
        evaluate("identity", a=[1, {2}])


TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=6)
TIMES = st.datetimes(datetime.datetime(1900, 1, 1), datetime.datetime(2100, 1, 1))
WHOLE = st.integers(-(2**53), 2**53) | st.sampled_from([-(2**31), 2**31 - 1, 2**31])
COMPLETE = {"int64": WHOLE, "uint8": st.integers(0, 255), "bool": st.booleans()}
WITH_GAPS = {
    **dict.fromkeys(["float64", "Float64", "double[pyarrow]"], st.floats(allow_nan=False)),
    **dict.fromkeys(["Int64", "int64[pyarrow]"], WHOLE),
    **dict.fromkeys(["boolean", "bool[pyarrow]"], st.booleans()),
    **dict.fromkeys(["object", "string", "string[pyarrow]"], TEXT),
    **dict.fromkeys(["datetime64[us]", "datetime64[ns]", "timestamp[us][pyarrow]"], TIMES),
    "float32": st.floats(width=32),
    "timedelta64[us]": st.timedeltas(datetime.timedelta(-9999), datetime.timedelta(9999)),
}


@st.composite
def frames(draw):
    size = draw(st.integers(0, 6))
    columns = []
    for dtype in draw(st.lists(st.sampled_from([*COMPLETE, *WITH_GAPS, "category"]), max_size=8)):
        if dtype == "category":
            levels = draw(st.lists(TEXT, unique=True, max_size=4))
            cells = st.sampled_from([None, *levels])
            dtype = pd.CategoricalDtype(levels, draw(st.booleans()))
        else:
            cells = COMPLETE[dtype] if dtype in COMPLETE else st.none() | WITH_GAPS[dtype]
        columns.append(pd.Series([draw(cells) for _ in range(size)], dtype=dtype))
    frame = pd.DataFrame(dict(enumerate(columns)), index=range(size))
    frame.columns = [draw(TEXT) for _ in columns]
    return frame


@settings(max_examples=100)
@given(frames())
def test_any_supported_frame_comes_back_unchanged(frame):
    back = run(RCall("function(data) data", data=frame, keep_types=True)).value
    assert back.shape == frame.shape
    for (name, sent), (name_back, got) in zip(frame.items(), back.items(), strict=True):
        assert name_back == name
        assert got.isna().tolist() == sent.isna().tolist()
        assert got.dropna().tolist() == sent.dropna().tolist()
        if isinstance(sent.dtype, pd.CategoricalDtype):
            assert list(got.cat.categories) == list(sent.cat.categories)
            assert got.cat.ordered == sent.cat.ordered


def test_a_large_frame_arrives_bit_for_bit():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200_000, 3)))
    frame.iloc[0] = [-0.0, 5e-324, np.finfo(float).max]
    back = evaluate("function(data) data", frame)
    assert back.to_numpy().tobytes() == frame.to_numpy().tobytes()
