"""R's data sets as data frames."""

import pandas as pd
import pytest

from rparity.reference import DatasetError, load_dataset


def test_a_data_frame_keeps_its_types_and_r_s_order_of_levels():
    data = load_dataset("pscl::bioChemists")
    assert data.shape == (915, 6)
    assert list(data["mar"].cat.categories) == ["Single", "Married"]
    assert (data["art"].dtype, data["phd"].dtype) == ("int64", "float64")
    assert isinstance(data.index, pd.RangeIndex)


def test_missing_integers_stay_integers():
    ozone = load_dataset("datasets::airquality")["Ozone"]
    assert (ozone.dtype, ozone.isna().sum(), ozone.sum()) == ("Int64", 37, 4887)


def test_ordered_factors_stay_ordered():
    assert load_dataset("datasets::esoph")["agegp"].cat.ordered


def test_a_matrix_that_shares_its_file_with_others_is_found():
    assert load_dataset("datasets::state.x77").loc["Alaska", "Income"] == 6315


def test_a_table_gives_one_row_for_each_cell():
    assert load_dataset("datasets::Titanic")["Freq"].sum() == 2201


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("pscl::biochemists", "Did you mean 'bioChemists'"),
        ("pscl::hurdle", "no data set 'hurdle'"),
        ("PSCL::bioChemists", "no R package 'PSCL'"),
        ("datasets::rivers", "not a table"),
        ("iris", "package::name"),
        ("datasets::iris; quit()", "package::name"),
    ],
)
def test_a_bad_name_is_explained(name, message):
    with pytest.raises(DatasetError, match=message):
        load_dataset(name)
