"""Ways in which a user's own pair of functions could agree wrongly, or be blamed wrongly."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from rparity.harness import check, load_data
from rparity.reference import evaluate

NUMBERS = pd.DataFrame({"a": [1.0, 2, 9], "b": [3.0, 5, 4]})


@pytest.mark.parametrize("saved", [False, True])
def test_rs_function_gets_the_row_names(saved, tmp_path):
    data = tmp_path / "cars.rds" if saved else "r:datasets::mtcars"
    evaluate("function(path) saveRDS(mtcars, path)", path=tmp_path / "cars.rds")
    r = "function(data) list(m = mean(data$mpg[rownames(data) != 'Valiant']))"
    assert check(data=data, r=r, python=lambda d: {"m": d.drop("Valiant").mpg.mean()}).ok
    assert check(data=data, r=r, python=lambda d: {"m": d.mpg.mean()}).verdict == "differ"


def test_other_row_names_make_a_recording_stale(tmp_path):
    case = {"python": lambda d: {"m": 1.5}, "r": "function(data) list(m = 1.5)"}
    case["recording"] = tmp_path / "r.json"
    check(data=NUMBERS.set_axis(["x", "y", "z"]), mode="record", **case).assert_ok()
    assert (
        "other names" in check(data=NUMBERS.set_axis(["y", "x", "z"]), mode="replay", **case).error
    )


def test_a_file_that_r_sought_in_vain_makes_a_recording_stale_once_it_exists(tmp_path):
    path = tmp_path / "exclude.csv"
    r = f"function(data) list(m = if (file.exists('{path}')) 0 else mean(data$a))"
    case = {"data": NUMBERS, "python": lambda d: {"m": 4}, "r": r, "recording": tmp_path / "r.json"}
    check(mode="record", **case).assert_ok()
    check(mode="replay", **case).assert_ok()
    path.touch()
    assert "exclude.csv" in check(mode="replay", **case).error


def test_the_order_within_an_option_is_part_of_a_recording(tmp_path):
    case = {
        "data": NUMBERS,
        "python": lambda d, w, k: {"m": w["a"] * k},
        "r": "function(data, w, k) list(m = w[[1]] * k)",
        "recording": tmp_path / "r.json",
    }
    check(w={"a": 1, "b": 2}, k=3, mode="record", **case).assert_ok()
    check(k=3, w={"a": 1, "b": 2}, mode="replay", **case).assert_ok()
    assert "options have changed" in check(w={"b": 2, "a": 1}, k=3, mode="replay", **case).error


def test_a_count_that_is_one_off_is_not_put_down_to_a_divisor():
    r = "function(data) list(df = nrow(data) - 1)"
    report = check(data=NUMBERS, python=lambda d: {"df": len(d)}, r=r)
    assert report.verdict == "differ"
    assert "divisor" not in [cause.code for cause in report.causes]


@pytest.mark.parametrize(
    ("r", "said"), [("c(1.5, 2.5)", "were not checked"), ("c(low = 2.5, high = 1.5)", "R's order")]
)
def test_labels_that_were_set_aside_or_reordered_are_reported(r, said):
    python = {"x": {"high": 1.5, "low": 2.5}}
    report = check(data=NUMBERS, python=python, r=f"function(data) list(x = {r})")
    assert said in " ".join(report.alignments)


def test_a_lost_row_that_has_twins_is_not_named_as_the_only_one():
    data = load_data("r:MASS::birthwt")[:60].assign(low=np.arange(60) % 2, lwt=np.arange(60) % 15)
    fit = smf.logit("low ~ lwt", data.drop(data.index[40])).fit(disp=0)
    report = check("logistic", data, formula="low ~ lwt", python={"coef": fit.params, "n": 59})
    assert "another with the same values" in report.causes[0].text


def test_method_is_an_option_once_the_method_is_named():
    assert check("cor", NUMBERS, x="a", y="b", method="kendall").case.options["method"] == "kendall"
    assert check(method="cor", data=NUMBERS, x="a", y="b").method == "cor"


def test_rs_whole_numbers_with_gaps_reach_python_as_floats():
    assert load_data("r:datasets::airquality").Ozone.dtype == float


@pytest.mark.parametrize(
    ("value", "r", "secret"),
    [
        (5510014, "5510014", "5510014"),
        ({"P5510014": 2.5}, "c(P5510014 = 2.5)", "5510014"),
        ("ZEDB QUILL", "toupper(data$name[2])", "ZEDB"),
        ("Zedb", "sub(' .*', '', data$name[2])", "Zedb"),
        (1, "{ warning(paste0('id_', data$patient_id[2])); 1 }", "5510014"),
    ],
)
def test_an_identifier_that_code_has_reshaped_is_still_withheld(value, r, secret, tmp_path):
    names = [f"Zed{letter} Quill" for letter in "abcdefghijkl"]
    data = pd.DataFrame({"patient_id": 5510001 + 13 * np.arange(12), "name": names})
    (tmp_path / "a.R").write_text(f"f <- function(data) list(x = {r})")
    report = check(data=data, python={"x": value}, r=f"{tmp_path}/a.R:f")
    assert report.verdict == "agree"
    for suffix in ("html", "md", "xml"):
        report.save(tmp_path / f"report.{suffix}")
        assert secret not in (tmp_path / f"report.{suffix}").read_text()
