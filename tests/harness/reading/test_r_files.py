"""Files that R saves, beside what R itself finds in them."""

import re

import numpy as np
import pandas as pd
import pytest

from rparity.harness import load_data
from rparity.harness.reading import read_table
from rparity.methods import InputError
from rparity.reference import evaluate

COMPRESSIONS = ["gzip", "bzip2", "xz", "zstd"]
SAVE = r"""function(data, folder, compressions) {
  setwd(folder)
  code <- c(1, NA, 1e5, 0.1 + 0.2)
  d <- data.frame(row = 1:4, down = as.numeric(4:1), sorted = sort(c(2.5, 1, 9, 4)),
                  number = as.character(code), whole = as.character(c(7L, NA, -3L, 100000L)),
                  text = c("a b?", "back\\slash\\?", "\u00e9\u4e2d", NA),
                  ok = c(TRUE, NA, FALSE, TRUE), g = factor(c(2, 1, NA, 2)),
                  x = c(1.5, NA, -Inf, NaN))
  for (how in compressions) saveRDS(d, paste0(how, ".rds"), compress = how)
  saveRDS(d, "raw.rds", compress = FALSE)
  saveRDS(d, "old.rds", version = 2)
  saveRDS(d, "ascii.rds", ascii = TRUE)
  writeBin(serialize(d, NULL, ascii = NA), "hex.rds")
  writeBin(serialize(d, NULL, xdr = FALSE), "native.rds")
  saveRDS(list(d = d, n = 4), "list.rds")
  saveRDS(structure(d, class = c("data.table", "data.frame"),
                    .internal.selfref = methods::new("externalptr")), "table.rds")

  fit <- glm(dist ~ speed, poisson, cars)
  compiled <- compiler::cmpfun(function(x, ...) {
    f <- function(y) y + x; for (i in 1:2) x <- f(x); x
  })
  deep <- Reduce(function(a, b) call("+", a, b), 1:1500)
  s4 <- methods::getClass("numeric")
  others <- list(sum, `if`, 1i, as.raw(1:3), 1:1e9, quote(x), expression(1), asNamespace("stats"),
                 emptyenv(), as.environment("package:stats"), stats::lm, "\xff")
  delayedAssign("promise", file.create(file.path(folder, "ran")))
  names <- c("fit", "compiled", "deep", "s4", "others", "promise", "d")
  suppressWarnings({
    save(list = names, file = ".RData", eval.promises = FALSE)
    save(list = names, file = "ascii.RData", eval.promises = FALSE, ascii = TRUE)
  })

  at <- function(text, zone) as.POSIXct(text, tz = zone)
  times <- data.frame(
    day = at(c("2024-01-31", "2024-07-01"), "Europe/Madrid"),
    moment = at(c("2024-01-31 00:30:00", NA), "Asia/Tokyo"),
    fraction = at(c("2024-01-31 10:00:00.25", "2024-01-31 10:00:00.75"), "UTC"),
    date = structure(c(19753L, NA), class = c("IDate", "Date")), noon = .Date(c(-0.5, Inf)),
    span = as.difftime(c(1.5, NA), units = "weeks"))
  times$parsed <- strptime(c("31/01/2024 10:30", NA), "%d/%m/%Y %H:%M", tz = "UTC")
  saveRDS(times, "times.rds")

  nested <- data.frame(id = 1:2)
  nested$m <- cbind(dead = 1:2, alive = 3:4)
  nested$bare <- I(matrix(5:8, 2))
  nested$inner <- data.frame(a = c("u", "v"), b = 9:10)
  nested$list <- list(1, "a")
  saveRDS(nested, "nested.rds")
  saveRDS(data.frame(
    gap = addNA(factor(c("a", NA))), own = structure(c(2, 3), class = "unheard_of"),
    sex = structure(c("m", "f"), labels = c(Female = "f", Male = "m")),
    euro = `Encoding<-`(c("\x80", "\xe9"), "latin1")), "classes.rds")
  saveRDS(data.frame(g = "\xe9"), "unmarked.rds", version = 2)
  options(scipen = 100)
  saveRDS(data.frame(id = as.character(c(1e5, 1e-7))), "scipen.rds")
  saveRDS(matrix(letters, 2), "matrix.rds")
  saveRDS(t.test(cars$dist), "htest.rds")
  1
}"""


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("r")
    evaluate(SAVE, pd.DataFrame({"x": [1]}), folder=str(folder), compressions=COMPRESSIONS)
    return folder


def cells(path, **settings):
    frame = load_data(path, **settings).astype(object)
    return frame.where(frame.notna(), None).to_dict("list")


FORMS = [*COMPRESSIONS, "raw", "old", "ascii", "hex", "native", "list", "table"]


@pytest.mark.parametrize("name", [*(f"{form}.rds" for form in FORMS), ".RData", "ascii.RData"])
def test_every_way_of_saving_gives_the_same_values(saved, name):
    assert cells(saved / name) == {
        "row": [1, 2, 3, 4],
        "down": [4, 3, 2, 1],
        "sorted": [1, 2.5, 4, 9],
        "number": ["1", None, "1e+05", "0.3"],
        "whole": ["7", None, "-3", "100000"],
        "text": ["a b?", "back\\slash\\?", "é中", None],
        "ok": [True, None, False, True],
        "g": ["2", "1", None, "2"],
        "x": [1.5, None, -np.inf, None],
    }


def test_a_promise_in_a_workspace_is_not_run(saved):
    assert len(load_data(saved / ".RData")) == 4
    assert not (saved / "ran").exists()


def test_times_are_those_that_r_prints(saved):
    assert cells(saved / "times.rds") == {
        "day": ["2024-01-31", "2024-07-01"],
        "moment": ["2024-01-31 00:30:00+09:00", None],
        "fraction": ["2024-01-31 10:00:00.250", "2024-01-31 10:00:00.750"],
        "date": ["2024-01-31", None],
        "noon": ["1969-12-31", None],
        "span": [1.5, None],
        "parsed": ["2024-01-31 10:30:00", None],
    }
    assert "span: in weeks." in read_table(saved / "times.rds").notes


def test_matrices_and_frames_inside_a_frame_give_their_columns(saved):
    assert cells(saved / "nested.rds") == {
        "id": [1, 2],
        "m.dead": [1, 2],
        "m.alive": [3, 4],
        "bare.1": [5, 6],
        "bare.2": [7, 8],
        "inner.a": ["u", "v"],
        "inner.b": [9, 10],
    }
    assert "Left out list" in read_table(saved / "nested.rds").notes[-1]


def test_rarer_classes_keep_their_values(saved):
    assert cells(saved / "classes.rds") == {
        "gap": ["a", "NA"],
        "own": [2, 3],
        "sex": ["Male", "Female"],
        "euro": ["€", "é"],
    }


def test_numbers_made_text_follow_the_scipen_of_that_time(saved):
    assert cells(saved / "scipen.rds") == {"id": ["100000", "0.0000001"]}


def test_text_of_an_unknown_encoding_needs_the_setting(saved):
    with pytest.raises(InputError, match="encoding"):
        load_data(saved / "unmarked.rds")
    assert cells(saved / "unmarked.rds", encoding="cp1252") == {"g": ["é"]}


@pytest.mark.parametrize("kind", ["matrix", "htest"])
def test_another_object_is_refused_by_its_class(saved, kind):
    with pytest.raises(InputError, match=re.escape(f"an object of class {kind}.")):
        load_data(saved / f"{kind}.rds")


def test_a_file_cut_anywhere_is_called_damaged(saved, tmp_path):
    content = (saved / "raw.rds").read_bytes()
    for size in range(1, len(content), 7):
        (tmp_path / "cut.rds").write_bytes(content[:size])
        with pytest.raises(InputError, match="damaged"):
            load_data(tmp_path / "cut.rds")
