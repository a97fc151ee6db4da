"""Write a finding as files for a bug report.

Names and values from the data appear in the scripts only as quoted literals, or in one-line
comments, so none is ever run.
"""

import inspect
import json
import os
from pathlib import Path
from typing import Any

import cloudpickle
import tomli_w
from pandas.api.types import infer_dtype

from ..base.files import write_atomically
from ..model.case import Case
from ..reading.data import with_factors
from ..report.report import Report
from ..report.terminal import printable, render_case

_READ_IN_PYTHON = """from pathlib import Path

import pandas as pd

here = Path(__file__).parent
data = pd.read_csv(here / "data.csv", keep_default_na=False, na_values=["NA"], dtype={texts!r})
"""
# Left to guess, read.csv takes True for text, T for a logical and 01 for a number.
_READ_IN_R = """script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
here <- if (length(script)) dirname(gsub("~+~", " ", script, fixed = TRUE)) else "."
data <- read.csv(file.path(here, "data.csv"), check.names = FALSE, encoding = "UTF-8",
                 colClasses = {classes})
"""
_R_CLASSES = {"boolean": "logical", "categorical": "character"}
_SHOW_RESULT = """if callable(getattr(result, "summary", None)):
    result = result.summary()
elif hasattr(result, "get_params"):
    result = {name: value for name, value in vars(result).items() if name.endswith("_")}
print(result)"""
_UNPICKLE = '''"""The function that was hunted. It had no file of its own, so it is stored here."""

import pickle

function = pickle.loads(bytes.fromhex("{}"))
'''


def write_reproduction(finding: Report, folder: Path) -> tuple[Path, ...]:
    """Write the data, a case file that fails, and a plain script for each side."""
    folder = _unused(folder)
    case = finding.case
    files = {"data.csv": case.data.to_csv(index=False, na_rep="NA", lineterminator="\n")}
    python = _python_spec(case.python, folder)
    if python is None:
        python = "function.py:function"
        files["function.py"] = _UNPICKLE.format(cloudpickle.dumps(case.python).hex())
    table = {"method": case.method, "data": "data.csv", "python": python}
    header = "".join(f"# {printable(line)}\n" for line in render_case(finding).splitlines()) + "\n"
    read = {"types": dict.fromkeys(_text_columns(case), "text")}
    settings = {"options": case.plain_options()} | ({"read": read} if read["types"] else {})
    files["case.toml"] = header + tomli_w.dumps(table | settings)
    # The first lines of a Python file may declare its encoding, so the data's names stay off them.
    files["reproduce.py"] = "# Python's side.\n#\n" + header + _python_script(finding, python)
    files["reproduce.R"] = "# R's side.\n#\n" + header + _r_script(finding)
    for name, text in files.items():
        write_atomically(folder / name, text)
    return tuple(folder / name for name in files)


def _unused(folder: Path) -> Path:
    """Never overwrite: the folder may hold the user's own data.csv, or an earlier finding."""
    names = ("data.csv", "case.toml", "function.py", "reproduce.py", "reproduce.R")
    chosen, number = folder, 1
    while any((chosen / name).exists() for name in names):
        number += 1
        chosen = folder / f"finding-{number}"
    return chosen


def _python_spec(python: Any, folder: Path) -> str | None:
    """Return what a case file in the folder calls the Python side, if it has a name."""
    if not isinstance(python, str):
        module = inspect.getmodule(python)
        name, file = getattr(python, "__name__", ""), getattr(module, "__file__", None)
        # Importing a script that is being run would start its hunt again.
        if not file or getattr(module, name, None) is not python or python.__module__ == "__main__":
            return None
        python = f"{file}:{name}"
    where, _, name = python.rpartition(":")
    if not where.endswith(".py"):
        return str(python)
    return f"{Path(os.path.relpath(Path(where).resolve(), folder.resolve())).as_posix()}:{name}"


def _python_script(finding: Report, python: str) -> str:
    where, _, name = python.rpartition(":")
    options = finding.case.plain_options()
    if python == "native":
        run = f"import rparity.methods\n\nprint({finding.python_call})"
    elif not where:
        run = f"{finding.python_call}\n{_SHOW_RESULT}"
    elif where.endswith(".py"):
        run = (
            f"import runpy\nimport sys\n\nsource = here / {where!r}\n"
            "sys.path.insert(0, str(source.parent))\n"
            f"print(runpy.run_path(str(source))[{name!r}](data, **{options!r}))"
        )
    else:
        run = f"import pkgutil\n\nprint(pkgutil.resolve_name({python!r})(data, **{options!r}))"
    texts = dict.fromkeys(_text_columns(finding.case), "str")
    return f"{_READ_IN_PYTHON.format(texts=texts)}\n{run}\n"


def _r_script(finding: Report) -> str:
    case = finding.case
    data = with_factors(case.data)
    factors = "".join(
        f"data[[{_literal(name)}]] <- factor(data[[{_literal(name)}]], "
        f"levels = {_literal(list(column.cat.categories))})\n"
        for name, column in data.select_dtypes("category").items()
    )
    plain = "\n".join([finding.r.call, *finding.r.printing, ""])
    classes = [_R_CLASSES.get(infer_dtype(column), "numeric") for _, column in data.items()]
    return f"{_READ_IN_R.format(classes=_literal(classes))}{factors}\n{plain}"


def _text_columns(case: Case) -> list[str]:
    return list(with_factors(case.data).select_dtypes("category"))


def _literal(value: Any) -> str:
    if isinstance(value, list):
        return f"c({', '.join(map(_literal, value))})"
    # JSON's strings and numbers are R's too.
    return json.dumps(value, ensure_ascii=False)
