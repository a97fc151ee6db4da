"""Workbooks, and the files of SPSS, Stata, SAS, Arrow and R."""

import re
from datetime import date, datetime

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyreadstat
import pytest

from rparity.harness.reading import read_table
from rparity.methods import InputError
from rparity.reference import evaluate

WRITERS = {
    "xlsx": lambda data, path: data.to_excel(path, index=False),
    "sav": pyreadstat.write_sav,
    "zsav": lambda data, path: pyreadstat.write_sav(data, path, compress=True),
    "dta": pyreadstat.write_dta,
    "xpt": pyreadstat.write_xport,
    "parquet": lambda data, path: data.set_axis(range(9, 3, -1)).to_parquet(path, index=True),
    "feather": pd.DataFrame.to_feather,
    "pq": lambda data, path: pl.from_pandas(data).write_parquet(path),
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_each_format_gives_the_clean_frame(clean, tmp_path, suffix):
    clean = clean.rename(columns={"âge (ans)": "age"})
    WRITERS[suffix](clean, tmp_path / f"data.{suffix}")
    frame = read_table(tmp_path / f"data.{suffix}").frame
    pd.testing.assert_frame_equal(frame, clean, check_exact=True)


@pytest.mark.parametrize("suffix", ["xlsx", "sav", "dta", "parquet"])
def test_dates_are_text_or_days_on_request(tmp_path, suffix):
    path = tmp_path / f"data.{suffix}"
    WRITERS[suffix](pd.DataFrame({"day": [date(1970, 1, 11)] * 6, "x": 1.0}), path)
    assert read_table(path).frame["day"][0] == "1970-01-11"
    assert read_table(path, {"types": {"day": "date"}}).frame["day"][0] == 10


@pytest.mark.parametrize("suffix", [*WRITERS, "rds", "sas7bdat", "xls"])
def test_a_damaged_file_gets_our_own_error(clean, read, tmp_path, suffix):
    path = tmp_path / f"whole.{suffix}"
    WRITERS.get(suffix, pd.DataFrame.to_pickle)(clean[["dmft", "region"]], path)
    with pytest.raises(InputError, match=rf"^cut\.{suffix}: it cannot be read as"):
        read(path.read_bytes()[:150], f"cut.{suffix}")


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


def test_a_sheet_laid_out_by_hand(clean, tmp_path):
    rows = [[None, *(None if pd.isna(cell) else cell for cell in row)] for row in clean.values]
    rows[0][2], rows[1][3] = " 6,25", "São Paulo "
    sheet = [
        [],
        ["Survey"],
        [],
        [None, *clean.columns],
        *rows[:2],
        [],
        *rows[2:],
        [],
        [None, "n = 6"],
    ]
    workbook(tmp_path / "data.xlsx", cover=[["Read me"]], data=sheet, codes=[["a", "b"], [1, 2]])
    table = read_table(tmp_path / "data.xlsx")
    pd.testing.assert_frame_equal(table.frame, clean)
    assert table.lines.tolist() == [5, 6, 8, 9, 10, 11]
    assert table.notes[0].startswith("Read the sheet 'data'. To read 'cover', 'codes' instead")
    for sheet in ("codes", 3):
        assert list(read_table(tmp_path / "data.xlsx", {"sheet": sheet}).frame) == ["a", "b"]
    with pytest.raises(InputError, match="Did you mean 'codes'"):
        read_table(tmp_path / "data.xlsx", {"sheet": "code"})


def test_a_stored_number_is_not_taken_for_thousands(tmp_path):
    rows = [["x", "ok", "at"], [1.234, True, datetime(2024, 1, 2, 3, 4)], [1 / 3, False, None]]
    workbook(tmp_path / "data.xlsx", data=rows)
    frame = read_table(tmp_path / "data.xlsx").frame
    assert frame.iloc[0].tolist() == [1.234, True, "2024-01-02 03:04:00"]
    assert frame["x"][1] == 1 / 3


def test_a_merged_cell_holds_for_all_its_rows(tmp_path):
    book = workbook(tmp_path / "data.xlsx", data=[["g", "x"], ["a", 1], [None, 2], ["b", 4]])
    book.active.merge_cells("A2:A3")
    book.save(tmp_path / "data.xlsx")
    assert read_table(tmp_path / "data.xlsx").frame["g"].tolist() == ["a", "a", "b"]


def test_a_spreadsheet_error_is_not_silently_missing(tmp_path):
    workbook(tmp_path / "data.xlsx", data=[["y", "x"], [1, 1.5], [2, "#DIV/0!"], [4, "=1+1"]])
    table = read_table(tmp_path / "data.xlsx")
    assert table.frame["x"].isna().tolist() == [False, True, True]
    assert table.notes[-1].startswith("Formulas that were never computed are missing: B4.")
    assert "Cells with an error such as #DIV/0! are missing: B3." in table.notes


@pytest.fixture
def survey(tmp_path):
    data = pd.DataFrame(
        {"health": [2.0, 1, 9, 3], "age": [30.0, 999, 41, 88], "sex": ["m", "f", "x", "f"]}
    )
    pyreadstat.write_sav(
        data,
        tmp_path / "survey.sav",
        variable_value_labels={
            "health": {1: "Poor", 2: "Fair", 3: "Good", 4: "Excellent", 9: "Refused"},
            "age": {88: "Not asked"},
            "sex": {"f": "Female", "m": "Male"},
        },
        missing_ranges={"health": [9], "age": [{"lo": 900, "hi": 999}], "sex": ["x"]},
    )
    return tmp_path / "survey.sav"


def test_value_labels_are_levels_and_declared_codes_are_missing(survey):
    table = read_table(survey)
    assert table.frame["health"].cat.categories.tolist() == ["Poor", "Fair", "Good"]
    assert table.frame["health"].cat.codes.tolist() == [1, 0, -1, 2]
    assert table.frame["sex"].dropna().tolist() == ["Male", "Female", "Female"]
    np.testing.assert_array_equal(table.frame["age"], [30, np.nan, 41, 88])
    assert "age: 1 missing by the file's own codes (900 to 999)." in table.notes
    assert table.notes[-1].startswith("age: only some values have labels (88 = Not asked)")


def test_codes_can_be_had_instead_of_labels(survey):
    for settings in ({"labels": False}, {"types": {"health": "number"}}):
        np.testing.assert_array_equal(
            read_table(survey, settings).frame["health"], [2, 1, np.nan, 3]
        )
    assert read_table(survey, {"na": "Not asked"}).frame["age"].isna().sum() == 2


def test_statas_labels_and_lettered_missing_values(tmp_path):
    data = pd.DataFrame({"smokes": [1, 0, "a", 2]})
    labels = {"smokes": {0: "no", 1: "yes", 2: "yes", "a": "refused"}}
    path = tmp_path / "data.dta"
    pyreadstat.write_dta(
        data, path, variable_value_labels=labels, missing_user_values={"smokes": ["a"]}
    )
    smokes = read_table(path).frame["smokes"]
    assert smokes.cat.categories.tolist() == ["no", "yes (1)", "yes (2)"]
    assert smokes.cat.codes.tolist() == [1, 0, -1, 2]


def test_parquet_keeps_factors_and_the_text_na_and_leaves_out_lists(tmp_path):
    grade = pd.Categorical(["lo", "hi"], ["lo", "hi"], ordered=True)
    data = pd.DataFrame({"grade": grade, "country": ["NA", "01"], "tags": [[1], []]})
    data.to_parquet(tmp_path / "data.parquet")
    table = read_table(tmp_path / "data.parquet")
    pd.testing.assert_frame_equal(table.frame, data.drop(columns="tags"))
    assert "Left out tags" in table.notes[-1]


@pytest.fixture(scope="module")
def r_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("r")
    code = """function(data, folder) {
      setwd(folder)
      d <- data.frame(
        x = c(0.1, NA, 1 / 3), k = c(1L, NA, 3L), id = 1:3, ok = c(TRUE, NA, FALSE),
        `my text` = c("NA", NA, "é"), g = factor(c("b", NA, "a"), c("b", "z", "a")),
        o = ordered(1:3), day = as.Date(c("2024-01-31", NA, "1969-12-31")),
        at = as.POSIXct("2024-01-31 10:30:00", tz = "UTC"), check.names = FALSE
      )
      d$scaled <- scale(1:3)
      d$noted <- structure(c(4, 5, 6), label = "A variable's label")
      d$health <- structure(
        c(1, 9, 2), labels = c(Poor = 1, Good = 2, Refused = 9), na_values = 9,
        class = c("haven_labelled_spss", "haven_labelled", "vctrs_vctr", "double")
      )
      d$nested <- list(1, "a", 2:3)
      saveRDS(d, "plain.rds")
      saveRDS(structure(d, class = c("tbl_df", "tbl", "data.frame")), "tibble.rds", compress = "xz")
      save(d, folder, file = "one.RData")
      save(d, cars, file = "two.rda")
      saveRDS(1:3, "vector.rds")
      saveRDS(data.frame(g = iconv("é", "UTF-8", "latin1")), "latin.rds", version = 2)
      list(done = 1)
    }"""
    evaluate(code, pd.DataFrame({"x": [1]}), folder=str(folder))
    return folder


@pytest.mark.parametrize("name", ["plain.rds", "tibble.rds", "one.RData"])
def test_a_frame_saved_by_r(r_files, name):
    expected = pd.DataFrame(
        {
            "x": [0.1, np.nan, 1 / 3],
            "k": [1, np.nan, 3],
            "id": [1, 2, 3],
            "ok": pd.array([True, None, False]),
            "my text": ["NA", None, "é"],
            "g": pd.Categorical(["b", None, "a"], ["b", "z", "a"]),
            "o": pd.Categorical(["1", "2", "3"], ordered=True),
            "day": ["2024-01-31", None, "1969-12-31"],
            "at": "2024-01-31 10:30:00",
            "scaled": [-1, 0, 1],
            "noted": [4, 5, 6],
            "health": pd.Categorical(["Poor", None, "Good"], ["Poor", "Good"]),
        }
    )
    pd.testing.assert_frame_equal(read_table(r_files / name).frame, expected, check_exact=True)


def test_rs_own_mark_of_an_encoding_is_followed(r_files):
    assert read_table(r_files / "latin.rds").frame["g"].tolist() == ["é"]


def test_one_of_several_frames_is_chosen_by_name(r_files):
    with pytest.raises(InputError, match=re.escape("several data frames (d, cars)")):
        read_table(r_files / "two.rda")
    assert read_table(r_files / "two.rda", {"object": "cars"}).frame.shape == (50, 2)
    with pytest.raises(InputError, match="no data frame"):
        read_table(r_files / "vector.rds")
