import importlib
import sys
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from rparity.harness.model.case import Case
from rparity.harness.sides.python import run_python

LAYOUTS = {
    "module": ("aid.py", "import aid\ndef f(data): return {'k': aid.K}"),
    "package": ("aid/__init__.py", "import aid\ndef f(data): return {'k': aid.K}"),
    "subfolder": ("aid/deep/k.py", "from aid.deep.k import K\ndef f(data): return {'k': K}"),
    "inside the function": ("aid.py", "def f(data):\n import aid\n return {'k': aid.K}"),
    "own search path": (
        "lib/aid.py",
        "import sys\nsys.path.append(__file__[:-7] + 'lib')\nimport aid\n"
        "def f(data): return {'k': aid.K}",
    ),
}


def write(folder, layout, k):
    helper, code = LAYOUTS[layout]
    (folder / helper).parent.mkdir(parents=True, exist_ok=True)
    (folder / helper).write_text(f"K = {k}")
    (folder / "main.py").write_text(code)
    return folder


def run(folder):
    case = Case("k", None, pd.DataFrame(), python="main.py:f", r="unused", folder=folder)
    return run_python(case, None, case.data).reading.values["k"]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_case_runs_its_own_helper_as_it_now_stands(tmp_path, layout):
    path = list(sys.path)
    steps = [("a", 1), ("b", 2), ("a", 3)]
    assert [run(write(tmp_path / name, layout, k)) for name, k in steps] == [1, 2, 3]
    assert sys.path == path


def test_a_helper_that_the_caller_imported_is_neither_used_nor_replaced(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(write(tmp_path, "package", 1))
    callers = importlib.import_module("aid")
    try:
        assert run(write(tmp_path, "package", 2)) == 2
    finally:
        assert sys.modules.pop("aid") is callers


def test_cases_in_threads_keep_their_own_helpers(tmp_path):
    folders = [write(tmp_path / str(k), "inside the function", k) for k in range(20)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run, folders)) == list(range(20))
