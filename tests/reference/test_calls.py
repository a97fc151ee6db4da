"""Calling R: arguments, replies and errors."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from rparity.reference import RCall, RFailure, evaluate, run, script_source

DATA = pd.DataFrame({"x": [1.0, 2.0, 6.0]})


def test_a_function_gets_the_data_and_the_options():
    assert evaluate("function(data, k) list(m = k * mean(data$x))", DATA, k=2) == {"m": 6}


def test_a_function_can_be_chosen_by_name():
    code = "total <- function(data) sum(data$x); other <- function(data) 0"
    assert run(RCall(code, "total", DATA)).value == 9


@pytest.mark.parametrize("code", ["2", "function() 2", "function(data) 2 + length(data)"])
def test_code_needs_no_data(code):
    assert evaluate(code) == 2


def test_a_reply_has_the_warnings_output_and_versions():
    code = 'function(data) { warning("a"); warning("a"); cat("é\\n"); message("m"); MASS::ginv(2) }'
    reply = run(RCall(code))
    assert reply.warnings == ("a",)
    assert reply.output == "é\nm\n"
    assert reply.r_version == evaluate("format(getRversion())")
    assert reply.packages == {"MASS": evaluate('packageDescription("MASS")$Version')}
    assert reply.seconds > 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (RCall("function(data) log('a')", data=DATA), r"in log\(\): non-numeric argument"),
        (RCall("1 +* 2"), "1:4: unexpected"),
        (RCall("f <- function(data) 1", "mean"), "defines no function 'mean'"),
        (RCall("x <- 1", data=DATA), "must end with a function"),
        (RCall("function(data) 1", options={"k": 1}), "unused argument"),
        (RCall("library(mass)"), "no R package 'mass'"),
    ],
)
def test_an_error_says_what_failed(call, message):
    with pytest.raises(RFailure, match=message):
        run(call)


def test_an_error_keeps_the_warnings_before_it():
    with pytest.raises(RFailure, match="second") as failure:
        evaluate('warning("first"); stop("second")')
    assert failure.value.warnings == ("first",)


def test_the_seed_is_set_for_each_call():
    draw = "c(runif(1), rnorm(1), sample(1000, 1))"
    evaluate('RNGkind("Wichmann-Hill", "Box-Muller"); runif(1)')
    first = run(RCall(draw)).value
    assert first[0] == pytest.approx(0.2655086631)
    np.testing.assert_array_equal(run(RCall(draw)).value, first)
    assert run(RCall(draw, seed=2)).value[0] != first[0]


def test_a_script_can_source_files_beside_it(tmp_path):
    folder = tmp_path / "my études"
    folder.mkdir()
    (folder / "helper.R").write_text("helper <- function() MASS::ginv(4)[1]")
    assert run(RCall('source("helper.R"); helper()', directory=folder)).value == 0.25


def test_a_script_answers_the_same_once_it_is_compiled(tmp_path):
    script = tmp_path / "own.R"
    script.write_text(
        "calls <- 0; sum <- function(x) -1\n"
        "run_own <- function(data, k) answer(list(n = calls <<- calls + k, s = sum(1)), 'own()')"
    )
    options = {"method": "own", "options": {"k": 2}}
    call = RCall(script_source(script), "run_for_harness", DATA, options, preload=True)
    assert [run(call).value["values"] for _ in range(32)] == [{"n": 2, "s": -1}] * 32


def test_r_is_utf_8_and_sorts_as_english_does():
    assert list(evaluate('sort(c("B", "f", "b", "é", "A", "a"))')) == list("aAbBéf")
    assert evaluate('nchar("é中")') == 2


def test_concurrent_callers_run_side_by_side(tmp_path):
    # Each call waits for the other to have started.
    code = "function(data, me) { file.create(me); while (length(dir()) < 2) Sys.sleep(0.01); me }"
    calls = [RCall(code, options={"me": me}, directory=tmp_path, timeout=60) for me in "ab"]
    with ThreadPoolExecutor(2) as threads:
        assert [reply.value for reply in threads.map(run, calls)] == ["a", "b"]


def test_a_forked_host_has_workers_of_its_own(host):
    program = host("""
        import os, sys
        worker = lambda: reference.evaluate("tempdir()")
        before = worker()
        if os.fork() == 0:
            print(worker() != before, flush=True)
            sys.exit()
        os.wait()
        print(worker() == before)
    """)
    assert program.communicate() == ("True\nTrue\n", "")


def test_prewarming_is_light_and_serves_the_first_call(host):
    evaluate("MASS::ginv(1)")
    program = host("""
        import sys, psutil
        reference.prewarm(["MASS"])
        print(sorted({"numpy", "pandas", "rattler", "rpy2"} & set(sys.modules)))
        started = psutil.Process().children()
        reference.evaluate("MASS::ginv(1)")
        print(len(started), psutil.Process().children() == started)
    """)
    assert program.communicate() == ("[]\n1 True\n", "")
