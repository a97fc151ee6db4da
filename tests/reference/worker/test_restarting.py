"""Without fork, an R serves another call only if the last left no trace."""

import pandas as pd
import psutil
import pytest

from rparity.reference import RCall, RFailure, evaluate, run, script_source, stop_workers


@pytest.fixture(autouse=True)
def no_fork(monkeypatch):
    monkeypatch.setenv("RPARITY_FORK", "0")


def process_of(code="", **settings):
    return run(RCall(f"{code}\nSys.getpid()", **settings)).value


def test_tidy_calls_share_an_r_but_no_variables_files_or_output():
    first = process_of("leak <- 1; file.create('left', tempfile()); cat('old')", tidy=True)
    probe = "list(Sys.getpid(), exists('leak'), length(dir(c('.', tempdir()))))"
    reply = run(RCall(probe, tidy=True))
    assert (reply.value, reply.output) == ([first, False, 0], "")


@pytest.mark.parametrize(
    "trace",
    [
        "options(digits = 3)",
        "Sys.setenv(LEAK = '1')",
        "loadNamespace('splines')",
        "registerS3method('mean', 'x', function(x) 0)",
        "sink(tempfile())",
    ],
)
def test_a_tidy_call_that_leaves_a_trace_is_the_last_of_its_r(trace):
    assert process_of(trace, tidy=True) != process_of(tidy=True)


def test_a_method_s_script_needs_no_restart():
    data = pd.DataFrame({"x": [1.0, 2, 3, 4, 6], "y": [1.0, 3, 2, 5, 4]})
    options = {"method": "lm", "options": {"formula": "y ~ x"}}
    code = script_source("regression/lm") + "cat(Sys.getpid())"
    call = RCall(code, "run_for_harness", data, options, preload=True, tidy=True)
    assert run(call).output == run(call).output


def test_a_crash_is_reported_with_the_last_output():
    with pytest.raises(RFailure, match=r"crashed.*bye"):
        evaluate("cat('bye'); tools::pskill(Sys.getpid(), 11)")
    assert evaluate("1") == 1


def test_an_r_that_was_killed_while_idle_is_replaced(all_end):
    stop_workers()
    idle = psutil.Process(int(process_of(tidy=True)))
    idle.kill()
    assert all_end([idle])
    assert evaluate("1") == 1


def test_an_unknown_setting_lists_the_choices(monkeypatch):
    monkeypatch.setenv("RPARITY_FORK", "no")
    with pytest.raises(RFailure, match="must be 0 or 1"):
        evaluate("1")
