"""Input past each stated limit is refused by a process that has only 4 GB."""

import gzip
import json
import subprocess
import sys
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet
import pytest

from rparity.methods.core import limits

CAPPED = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (4 * 2**30, 4 * 2**30))
import numpy as np, pandas as pd
from rparity.harness.reading import read_table
from rparity.methods import InputError
from rparity.methods.core.formula import model_frame

rows = np.arange(1_000_000)
tall = pd.DataFrame({"x": rows / 7, "a": rows % 1000, "b": rows % 999})
wide = pd.DataFrame(np.eye(3, 200)).add_prefix("v")
named = pd.DataFrame({"id": [f"P{row}" for row in range(200_000)]})

def attempt(kind, text):
    try:
        read_table(text) if kind == "file" else model_frame(text, globals()[kind])
    except InputError as error:
        return str(error)
    return "accepted"

print(json.dumps({name: attempt(*case) for name, case in json.load(sys.stdin).items()}))
"""

FORMULAS = {
    "formula characters": ("wide", "~ v1" + " + v1" * 30_000, limits.FORMULA_CHARACTERS),
    "power of terms": ("wide", "~ .^100", limits.FORMULA_TERMS),
    "product of terms": ("wide", "~" + "*".join(f"v{i}" for i in range(60)), limits.FORMULA_TERMS),
    "levels": ("named", "~ id", limits.FACTOR_LEVELS),
    "columns": ("tall", "~ factor(a):factor(b)", limits.MATRIX_COLUMNS),
    "cells": ("tall", "~ factor(a)", limits.MATRIX_CELLS),
    "variables": ("tall", "~" + "+".join(f"I(x+{i})" for i in range(900)), limits.MATRIX_CELLS),
}
FILES = {
    "huge.csv": limits.FILE_BYTES,
    "packed.csv.gz": limits.UNPACKED_BYTES,
    "packed.xlsx": limits.UNPACKED_BYTES,
    "wide.csv": limits.TABLE_COLUMNS,
    "sparse.csv": limits.TABLE_CELLS,
    "constant.parquet": limits.TABLE_CELLS,
    "stray.xlsx": limits.SHEET_CELLS,
}


def write_files(folder):
    with (folder / "huge.csv").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    (folder / "packed.csv.gz").write_bytes(gzip.compress(b"1,2\n" * 2_000_000) * 1000)
    with zipfile.ZipFile(folder / "packed.xlsx", "w") as archive:
        archive.writestr("xl/sharedStrings.xml", "")
        archive.infolist()[0].file_size = limits.UNPACKED_BYTES + 1
    (folder / "wide.csv").write_text("a," * 60_000 + "\n" + "1," * 60_000)
    (folder / "sparse.csv").write_text("a," * 1000 + "\n" + "1,2\n" * 300_000)
    columns = {f"v{i}": pa.nulls(1_000_000) for i in range(201)}
    pyarrow.parquet.write_table(pa.table(columns), folder / "constant.parquet")
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "x", 1
    book.save(folder / "stray.xlsx")


@pytest.fixture(scope="module")
def messages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    write_files(folder)
    cases = {name: case[:2] for name, case in FORMULAS.items()}
    cases |= {name: ("file", str(folder / name)) for name in FILES}
    done = subprocess.run(
        [sys.executable, "-c", CAPPED], input=json.dumps(cases), capture_output=True, text=True
    )
    (folder / "huge.csv").unlink()
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("name", [*FORMULAS, *FILES])
def test_input_past_a_limit_is_refused_with_the_limit(messages, name):
    limit = FILES[name] if name in FILES else FORMULAS[name][2]
    assert "limit" in messages[name]
    assert f" {limit:,}." in messages[name]
