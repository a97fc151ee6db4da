import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

from rparity.harness import check
from rparity.harness.base.captured import captured_warnings


def test_checks_in_two_threads_keep_their_own_warnings(counts):
    both_running = threading.Barrier(2, timeout=60)

    def run(name):
        def python(data):
            both_running.wait()
            warnings.warn(name, stacklevel=1)
            both_running.wait()
            return {"n": len(data)}

        return check(data=counts, python=python, r="function(data) list(n = nrow(data))").warnings

    before = warnings.showwarning, list(warnings.filters)
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(run, "ab")) == [("Python: a",), ("Python: b",)]
    assert (warnings.showwarning, warnings.filters) == before


def test_a_thread_started_inside_is_captured_but_an_older_one_is_shown(recwarn):
    with ThreadPoolExecutor(1) as older:
        older.submit(int).result()
        with captured_warnings() as caught, ThreadPoolExecutor(1) as inside:
            older.submit(warnings.warn, "older").result()
            inside.submit(warnings.warn, "inside").result()
    assert list(map(str, caught)) == ["inside"]
    assert [str(each.message) for each in recwarn] == ["older"]
