"""Nothing that R code does harms the host or the next call, or leaves a process behind."""

import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from rparity.reference import RCall, RFailure, evaluate, run, stop_workers

# Starts a program in the background, says which processes are involved, and never ends.
BUSY = """
    helper <- system("sleep 600 >/dev/null & echo $!", intern = TRUE)
    writeLines(c(Sys.getpid(), helper, tempdir()), "new"); file.rename("new", "busy")
    repeat {}
"""
STATE = """
    writeLines("", tempfile())
    list(format(pi), exists("leak"), getwd(), dir(), length(dir(tempdir())), search(),
         Sys.getenv("LEAK"), sort(c("B", "a")), mean(structure(1, class = "x")), sum(1, 2))
"""

restart_in_the_sweep = pytest.mark.parametrize(
    "worker", ["fork", pytest.param("restart", marks=pytest.mark.sweep)], indirect=True
)


@pytest.fixture(autouse=True, params=["fork", "restart"])
def worker(request, monkeypatch):
    """Both kinds of worker keep every promise."""
    monkeypatch.setenv("RPARITY_FORK", "1" if request.param == "fork" else "0")


@pytest.fixture
def busy_processes(tmp_path, wait_for):
    """Wait until BUSY is running in tmp_path, and give its worker, its fork and its helper."""

    def find():
        wait_for((tmp_path / "busy").exists)
        fork, helper = map(psutil.Process, map(int, (tmp_path / "busy").read_text().split()[:2]))
        return fork.parent(), fork, helper

    return find


@restart_in_the_sweep
@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("quit()", r"quit \(status 0\)"),
        ("cat('bye'); quit('no', 3)", r"quit \(status 3\).*bye"),
        ("tools::pskill(Sys.getpid(), 11)", "crashed"),
        ("tools::pskill(Sys.getpid(), 9)", "was killed"),
        ("invokeRestart('abort')", "without giving an answer"),
        ("f <- function() f(); f()", "infinite recursion|stack"),
        ("options(expressions = 5e5); f <- function() f(); f()", "stack"),
        ("options(warn = 2); as.numeric('a')", "converted from warning"),
        ("menu(c('yes', 'no'))", "non-interactively"),
        ("if (readline('Go on? ') != 'y') stop('no answer')", "no answer"),
        ("readLines(file('stdin'), 1, ok = FALSE)", "too few lines"),
        ("read.table(stdin())", "no lines available"),
    ],
)
def test_a_failing_call_leaves_the_next_unharmed(code, message):
    before = str(evaluate(STATE))
    with pytest.raises(RFailure, match=message):
        run(RCall(code, timeout=60))
    assert str(evaluate(STATE)) == before


def test_changes_to_r_go_with_the_call():
    before = str(evaluate(STATE))
    vandal = """
        options(digits = 3, OutDec = ",", error = quote(quit())); leak <<- 1
        file.create("left"); setwd("/"); library(splines); Sys.setenv(LEAK = "1")
        Sys.setlocale("LC_COLLATE", "C"); registerS3method("mean", "x", function(x) 0)
        serialize <- lapply <- function(...) stop("mine"); sink(tempfile())
        unlockBinding("sum", baseenv()); assign("sum", prod, baseenv())
        list(value = 1.5)
    """
    assert evaluate(vandal) == {"value": 1.5}
    assert str(evaluate(STATE)) == before


def test_a_package_loaded_for_one_call_is_not_there_for_others():
    assert evaluate("MASS::ginv; isNamespaceLoaded('MASS')") is True
    assert evaluate("isNamespaceLoaded('MASS')") is False


def test_printing_past_r_s_console_is_captured(capfd):
    reply = run(RCall("""system('echo \\\\{out; echo err >&2'); 1"""))
    assert (reply.value, reply.output) == (1, "{out\nerr\n")
    assert capfd.readouterr() == ("", "")


def test_printing_from_c_is_captured_and_does_not_disturb_the_reply():
    libc = next(area.path for area in psutil.Process().memory_maps() if "/libc.so" in area.path)
    code = """function(data, libc) {
        puts <- getNativeSymbolInfo("puts", dyn.load(libc))
        .C(puts, c(charToRaw('{"end": "timeout"}'), as.raw(0)))
        1
    }"""
    reply = run(RCall(code, options={"libc": libc}))
    assert (reply.value, reply.output) == (1, '{"end": "timeout"}\n')


def test_a_flood_of_output_keeps_its_beginning_and_end():
    output = run(RCall("cat('first', strrep('x', 5e6), 'last')")).output
    assert (output[:5], output[-4:]) == ("first", "last")
    assert len(output) < 200_000


@restart_in_the_sweep
def test_plots_leave_no_files(tmp_path):
    assert run(RCall("plot(1); names(dev.cur())", directory=tmp_path)).value == "pdf"
    assert list(tmp_path.iterdir()) == []


@restart_in_the_sweep
def test_the_user_s_settings_do_not_reach_r(tmp_path, monkeypatch, host):
    (tmp_path / ".Rprofile").write_text("options(digits = 3)")
    (tmp_path / ".Renviron").write_text("PRIVATE=file")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("R_PROFILE_USER", str(tmp_path / ".Rprofile"))
    monkeypatch.setenv("R_ENVIRON_USER", str(tmp_path / ".Renviron"))
    monkeypatch.setenv("PRIVATE", "variable")
    monkeypatch.setenv("LC_ALL", "C")
    program = host("""print(reference.evaluate('paste0(format(pi), Sys.getenv("PRIVATE"))'))""")
    assert program.communicate() == ("3.141593\n", "")


@pytest.mark.parametrize("loop", ["repeat {}", "repeat cat('x')", "Sys.sleep(600)"])
@restart_in_the_sweep
def test_endless_code_times_out(loop):
    with pytest.raises(RFailure, match=r"timed out after 0\.2 s"):
        run(RCall(loop, timeout=0.2))
    assert evaluate("1") == 1


def test_a_timeout_ends_what_the_call_started(tmp_path, busy_processes, all_end):
    with ThreadPoolExecutor(1) as threads:
        call = threads.submit(run, RCall(BUSY, directory=tmp_path, timeout=2))
        _, *started = busy_processes()
        assert "timed out" in str(call.exception())
    assert all_end(started)


def test_a_program_left_running_ends_with_the_call(tmp_path, busy_processes, all_end):
    code = BUSY.replace("repeat {}", "while (!file.exists('seen')) Sys.sleep(0.01); 1")
    with ThreadPoolExecutor(1) as threads:
        call = threads.submit(run, RCall(code, directory=tmp_path))
        _, *started = busy_processes()
        (tmp_path / "seen").touch()
        assert call.result().value == 1
    assert all_end(started)


def test_stopping_the_workers_ends_calls_in_other_threads(tmp_path, busy_processes, all_end):
    with ThreadPoolExecutor(1) as threads:
        call = threads.submit(run, RCall(BUSY, directory=tmp_path))
        processes = busy_processes()
        stop_workers()
        assert "was stopped" in str(call.exception())
    assert all_end(processes)
    assert evaluate("1") == 1


def test_a_killed_worker_fails_its_call_and_is_replaced(tmp_path, busy_processes, all_end):
    with ThreadPoolExecutor(1) as threads:
        call = threads.submit(run, RCall(BUSY, directory=tmp_path))
        processes = busy_processes()
        processes[0].kill()
        assert "ended unexpectedly" in str(call.exception())
    assert all_end(processes)
    assert evaluate("1") == 1


def test_ctrl_c_interrupts_the_call_and_spares_the_next(tmp_path, host, busy_processes, all_end):
    program = host(f"""
        import signal
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            reference.run(reference.RCall({BUSY!r}, directory={str(tmp_path)!r}))
        except KeyboardInterrupt:
            print(reference.evaluate("1"))
    """)
    processes = busy_processes()
    program.send_signal(signal.SIGINT)
    assert program.communicate() == ("1.0\n", "")
    assert all_end(processes)


def test_a_killed_host_leaves_no_process_or_file(tmp_path, host, busy_processes, all_end):
    program = host(f"""
        reference.evaluate("MASS::ginv(1)")
        reference.run(reference.RCall({BUSY!r}, directory={str(tmp_path)!r}))
    """)
    processes = [*busy_processes(), *psutil.Process(program.pid).children(recursive=True)]
    program.kill()
    assert all_end(processes)
    assert not Path((tmp_path / "busy").read_text().split()[2]).parent.exists()


@restart_in_the_sweep
def test_a_host_that_exits_has_already_ended_its_workers(host):
    program = host("""
        import psutil
        reference.evaluate("1")
        print(*(child.pid for child in psutil.Process().children(recursive=True)))
    """)
    pids = program.communicate()[0].split()
    assert pids
    assert not any(psutil.pid_exists(int(pid)) for pid in pids)
