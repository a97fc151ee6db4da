"""Installing R: on demand, at once, interrupted, damaged, and from a mirror."""

import http.server
import re
import signal
import threading

import psutil
import pytest
from filelock import FileLock

from rparity.reference import RCall, RFailure, evaluate, install, repair, run, status
from rparity.reference.environment import locations
from rparity.reference.environment.pins import CORE, METHOD_PACKAGES, PINS_FILE, conda_name, pins


def test_the_pins_are_complete_and_have_checksums_but_no_addresses_or_compilers():
    assert {*CORE, *map(conda_name, METHOD_PACKAGES)} <= pins().keys()
    for name, pin in pins().items():
        assert re.fullmatch("[0-9a-f]{64}", pin["sha256"])
        assert set(pin["depends"]) <= pins().keys()
        assert not name.startswith(("gcc", "gxx", "gfortran", "sysroot", "binutils"))
    assert "://" not in PINS_FILE.read_text()


def test_two_first_runs_install_once_even_where_paths_have_spaces(
    tmp_path, use_new_cache, monkeypatch, host, capfd
):
    use_new_cache(tmp_path / "my café" / "r cache")
    (tmp_path / "temporary files").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary files"))
    assert not status().ready
    programs = [host("print(reference.evaluate('MASS::ginv(2)[1]'))") for _ in range(2)]
    printed, progress = zip(*(program.communicate() for program in programs), strict=True)
    assert printed == ("0.5\n", "0.5\n")
    assert "".join(progress).count("installing R 4") == 1
    assert list(status().installed) == ["MASS"]

    # A package that only a sourced file names is installed when R asks for it.
    (tmp_path / "helper.R").write_text("numDeriv::grad(sin, 0)")
    assert run(RCall("source('helper.R')$value", directory=tmp_path)).value == pytest.approx(1)
    assert "installing r-numderiv" in capfd.readouterr().err
    assert list(status().installed) == ["MASS", "numDeriv"]

    # So is a pinned one that code would use if it were there, but no other.
    probe = "c(requireNamespace('nnet', quietly = TRUE), requireNamespace('ape', quietly = TRUE))"
    assert list(evaluate(probe)) == [True, False]

    # The link that hides the spaces is made again after a reboot has removed it.
    locations.plain_path(locations.prefix()).unlink()
    script = "system2(R.home('bin/Rscript'), c('-e', shQuote('cat(1 + 1)')), stdout = TRUE)"
    assert host(f"print(reference.evaluate({script!r}))").communicate() == ("2\n", "")
    locations.plain_path(locations.prefix()).unlink()


def test_an_interrupted_install_is_never_used_and_is_finished_later(
    tmp_path, use_new_cache, host, wait_for, all_end
):
    use_new_cache(tmp_path / "cache")
    program = host("""
        import signal
        signal.signal(signal.SIGINT, signal.default_int_handler)
        reference.install()
    """)
    wait_for(lambda: any(locations.prefix().glob("lib/*")))
    installer = psutil.Process(program.pid).children()
    installer[0].suspend()
    program.send_signal(signal.SIGINT)
    assert "KeyboardInterrupt" in program.communicate()[1]
    assert all_end(installer)
    assert not status().ready
    assert evaluate("sum(1:4)") == 10

    # A package whose files are there in part, but which the marker does not list.
    before = locations.marker().read_bytes()
    install(["MASS"])
    locations.marker().write_bytes(before)
    (locations.prefix() / "lib/R/library/MASS/R/MASS.rdb").unlink()
    assert evaluate("MASS::ginv(2)[1]") == 0.5


def test_an_installer_does_not_outlive_its_host(tmp_path, use_new_cache, host, all_end):
    use_new_cache(tmp_path / "cache")
    with FileLock(tmp_path / "cache" / "install.lock"):
        program = host("reference.install()")
        assert "waiting for an installation" in program.stderr.readline()
        installer = psutil.Process(program.pid).children()
        program.kill()
        assert all_end(installer)


def test_repair_mends_a_damaged_environment_and_keeps_its_packages(tmp_path, use_new_cache):
    use_new_cache(tmp_path / "cache")
    install(["MASS"])
    (locations.prefix() / "lib/R/lib/libR.so").unlink()
    with pytest.raises(RFailure, match="rparity env repair"):
        evaluate("1")
    repair()
    assert list(status().installed) == ["MASS"]
    assert evaluate("MASS::ginv(2)[1]") == 0.5


def test_a_mirror_is_used_and_its_failure_is_explained(tmp_path, monkeypatch):
    asked = []

    class Mirror(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

        def log_message(self, *arguments):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("RPARITY_R", "pinned")
        monkeypatch.setenv("RPARITY_CACHE", str(tmp_path))
        monkeypatch.setenv("RPARITY_MIRROR", f"http://127.0.0.1:{server.server_port}/forge")
        with pytest.raises(RFailure, match=r"Could not install R .*404.*RPARITY_MIRROR"):
            evaluate("1")
        server.shutdown()
    assert asked
    assert all(re.match("/forge/(linux-64|noarch)/", path) for path in asked)
    assert not status().ready
