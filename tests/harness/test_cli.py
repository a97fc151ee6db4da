import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from rparity.harness import load_case
from rparity.methods import InputError

PAIR = 'data = "counts.csv"\npython = "analysis.py:{}"\nr = "analysis.R:summarise"\n'


@pytest.fixture
def analysis(project):
    (project / "helper.py").write_text("def mean(x):\n    return x.mean()\n")
    (project / "analysis.py").write_text(
        "from helper import mean\n"
        "def right(data):\n    return {'m': mean(data.x)}\n"
        "def wrong(data):\n    return {'m': data.x.median()}\n"
        "def broken(data):\n    raise RuntimeError('it broke')\n"
    )
    (project / "analysis.R").write_text("summarise <- function(data) list(m = mean(data$x))\n")
    return lambda name, extra="": (project / f"{name}.toml").write_text(PAIR.format(name) + extra)


@pytest.mark.parametrize(
    ("name", "extra", "status"),
    [
        ("right", "", 0),
        ("wrong", "", 1),
        ("wrong", '[expect]\nverdict = "differ"', 0),
        ("right", '[expect]\nverdict = "differ"', 1),
        ("broken", "", 3),
    ],
)
def test_the_exit_status_tells_the_outcome(analysis, rparity, name, extra, status):
    analysis(name, extra)
    assert rparity("check", f"{name}.toml").exit_code == status


def test_a_folder_is_searched_and_other_tools_files_are_passed_over(project, analysis, rparity):
    analysis("right")
    (project / "pyproject.toml").write_text('[project]\nname = "thesis"\n')
    result = rparity("check")
    assert result.exit_code == 0
    assert "2 cases: 2 agree" in result.output


def test_a_data_file_in_place_of_a_case_file_is_explained(project, rparity):
    result = rparity("check", "counts.csv")
    assert (result.exit_code, "not a case file" in result.stderr) == (2, True)


def test_a_key_that_was_added_at_the_end_of_a_case_file_is_explained(project, rparity):
    with (project / "model.toml").open("a") as file:
        file.write('python = "statsmodels"')
    assert "python is below [options]" in rparity("check", "model.toml").stderr


def test_finding_no_cases_is_bad_usage(tmp_path, rparity):
    result = rparity("check", str(tmp_path))
    assert (result.exit_code, "no case files" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"poisson"', '"poison"', "unknown method 'poison'. Did you mean 'poisson'?"),
        ("formula", "formla", "unknown option 'formla' for poisson. Did you mean 'formula'?"),
        ("y ~ x + g", "y ~ xx + g", "'xx'"),
        ("y ~ x + g", "x ~ g", "counts.csv, row 5"),
        ('"counts.csv"', '"count.csv"', "count.csv"),
        ('"counts.csv"', '"builtin:carries"', "Did you mean 'caries'?"),
        ('"counts.csv"', '"r:pscl::noSuchData"', "noSuchData"),
        ('"counts.csv"', "3", "data is 3"),
        ('"counts.csv"', '"counts.csv', "line 2"),
        ("[options]", "", "unknown key 'formula'"),
        ("[options]", 'python = "missing.py:fit"\n[options]', "missing.py"),
        ("[options]", 'r = "missing.R:fit"\n[options]', "missing.R"),
        ("[options]", "timeout = -1\n[options]", "timeout"),
        ("[options]", '[expect]\nverdict = "error"\n[options]', "cannot be 'error'"),
        ("[options]", "[tolerance]\nsee = { rtol = 1e-3 }\n[options]", "Did you mean 'se'?"),
    ],
)
def test_bad_input_gets_one_message_with_the_place_and_cause(project, rparity, old, new, message):
    path = project / "model.toml"
    path.write_text(path.read_text().replace(old, new))
    result = rparity("check", "model.toml")
    assert result.exit_code == 2
    assert result.stderr.startswith("Error: model.toml: ")
    assert result.stderr.count("Error:") == 1
    assert message in result.stderr


def test_a_case_file_as_notepad_saves_it_is_read(project, rparity):
    path = project / "model.toml"
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert rparity("check", ".").exit_code == 0


_VALUES = st.sampled_from(
    ['"poisson"', '""', "1", "nan", "true", "[]", "[[1]]", "{}", "1979-05-27"]
)
_KEYS = st.sampled_from(
    [
        "method",
        "data",
        "python",
        "r",
        "timeout",
        "options",
        "options.formula",
        "options.weights",
        "expect.verdict",
        "expect.cause",
        "tolerance.se",
        "tolerance.se.rtol",
        "published.aic",
        "read",
        "long",
        "title",
    ]
)
_LINES = st.dictionaries(_KEYS, _VALUES).map(
    lambda d: "\n".join(f"{k} = {v}" for k, v in d.items())
)


@settings(max_examples=300)
@given(st.binary() | (st.text() | _LINES).map(str.encode))
@example(b"a = " + b"[" * 5000)
@example(b"a = " + b"9" * 5000)
def test_the_case_file_parser_raises_only_our_own_error(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "fuzzed.toml"
    path.write_bytes(b'data = "d.csv"\n' * (b"data" not in content) + content)
    try:
        outcome = load_case(path).name
    except InputError as error:
        outcome = str(error)
    assert "fuzzed" in outcome


def test_reports_are_written_even_when_a_case_fails(project, analysis, rparity):
    analysis("wrong")
    analysis("broken")
    assert rparity("check", "--json", "out/r.json", "--junit", "out/r.xml").exit_code == 3
    document = json.loads((project / "out/r.json").read_text())
    cases = {case["name"]: case for case in document["cases"]}
    assert document["format"] == 1
    assert document["environment"]["r"].startswith("4.")
    assert {name: case["verdict"] for name, case in cases.items()} == {
        "broken": "error",
        "model": "agree",
        "wrong": "differ",
    }
    coef = cases["model"]["quantities"]["coef"]
    assert list(coef["r"]) == ["(Intercept)", "x", "gDrug", "gplacebo"]
    assert coef["python"] == pytest.approx(coef["r_default"], rel=1e-5)
    suite = ElementTree.parse(project / "out/r.xml").find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["3", "1", "1"]


def test_a_pool_of_workers_gives_the_same_report(project, analysis, rparity):
    analysis("right")
    analysis("wrong")
    assert rparity("check", "--json", "one.json").exit_code == 1
    assert rparity("check", "--json", "two.json", "--jobs", "2").exit_code == 1
    assert (project / "one.json").read_text() == (project / "two.json").read_text()


def test_missing_r_is_an_error_not_a_skip(project):
    result = subprocess.run(
        [sys.executable, "-m", "rparity.harness", "check", "model.toml"],
        env=os.environ | {"RPARITY_R": "none"},
        capture_output=True,
        text=True,
    )
    assert (result.returncode, "ERROR" in result.stdout, result.stderr) == (3, True, "")


@pytest.mark.parametrize("module", ["cli", "plugin"])
def test_starting_up_imports_nothing_heavy(module):
    code = (
        f"import sys, rparity.harness.{module}; print(*{{'numpy', 'rattler'}} & {{*sys.modules}})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_list_names_methods_adapters_and_cases(rparity):
    output = rparity("list").output
    for name in ("hurdle", "pscl::hurdle", "native", "builtin:caries", "builtin:demo"):
        assert name in output
