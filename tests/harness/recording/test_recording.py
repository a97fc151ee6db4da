import json
import resource
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from rparity import reference
from rparity.harness import check
from rparity.harness.recording.fingerprint import difference, fingerprint
from rparity.methods import poisson

MEAN = {
    "python": lambda data: {"m": data.x.mean()},
    "r": "function(data) list(m = mean(data$x))",
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "answer.json"


@pytest.fixture
def take_r_away(monkeypatch):
    def take():
        monkeypatch.setenv("RPARITY_R", "none")
        reference.stop_workers()

    return take


def test_a_replay_gives_the_live_report_without_r(path, take_r_away):
    case = {"data": "r:pscl::bioChemists", "formula": "art ~ fem + ment", "recording": path}
    live = check("hurdle", mode="record", **case).to_dict()
    take_r_away()
    assert check("hurdle", **case).verdict == "error"
    replayed = check("hurdle", mode="replay", **case).to_dict()
    assert (live["r"].pop("live"), replayed["r"].pop("live")) == (True, False)
    assert replayed == live
    assert "pscl" in json.loads(path.read_text())["calls"][0]["packages"]


def test_every_kind_of_value_is_stored_whole(path, counts):
    r = """function(data) list(v = c(a = 1/3, b = NA, c = NaN, d = -Inf), long = 1:20000 / 7,
        text = c("NaN", NA, "\u00e9"), m = matrix(1:4, 2, dimnames = list(NULL, c("p", "q"))),
        table = data.frame(k = c("x", NA), n = c(1.5, NA)), flag = c(TRUE, NA), s = NA_real_)"""
    case = {"data": counts, "python": {"s": 1}, "r": r, "recording": path}
    live, replayed = (check(mode=mode, **case) for mode in ("record", "replay"))
    assert replayed.to_dict()["quantities"] == live.to_dict()["quantities"]
    assert replayed.to_dict()["quantities"]["v"]["r"] == {
        "a": 1 / 3,
        "b": None,
        "c": "NaN",
        "d": "-Inf",
    }
    assert replayed.quantities["long"].r.to_list() == [k / 7 for k in range(1, 20001)]


def test_a_replay_still_names_the_recorded_cause(path, counts, take_r_away):
    def unweighted(data, formula, weights):
        return {"coef": poisson(formula, data).coef}

    case = {"formula": "y ~ x", "weights": "w", "python": unweighted, "recording": path}
    check("poisson", counts, mode="record", **case)
    take_r_away()
    report = check("poisson", counts, mode="replay", **case)
    assert (report.verdict, report.causes[0].code) == ("differ", "default-option")


def test_a_replay_fails_when_pythons_result_changes(path, counts):
    check(data=counts, mode="record", recording=path, **MEAN)
    changed = MEAN | {"python": lambda data: {"m": data.x.median()}}
    assert check(data=counts, mode="replay", recording=path, **changed).verdict == "differ"


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda case: case["data"].__setitem__("x", case["data"].x + 1e-9), "column 'x'"),
        (lambda case: case.update(data=case["data"][1:]), "had 120 rows"),
        (lambda case: case.update(formula="y ~ x + g"), "options"),
        (lambda case: case.update(r="function(data, formula) list(n = 1)"), "options"),
        (lambda case: case["recording"].unlink(), "no recording"),
        (lambda case: case["recording"].write_text("<<<<<<< HEAD"), "damaged"),
        (lambda case: case["recording"].write_text('{"format": 99}'), "newer"),
    ],
)
def test_an_unusable_recording_fails_and_says_how_to_refresh_it(path, counts, change, reason):
    case = {"data": counts, "formula": "y ~ x", "recording": path}
    assert check("poisson", mode="record", **case).ok
    change(case)
    report = check("poisson", mode="replay", **case)
    assert report.verdict == "error"
    assert reason in report.error
    assert "--mode record" in report.error


def test_changed_r_code_makes_a_recording_stale(path, counts):
    check(data=counts, mode="record", recording=path, **MEAN)
    changed = MEAN | {"r": "function(data) list(m = median(data$x))"}
    assert (
        "R code has changed" in check(data=counts, mode="replay", recording=path, **changed).error
    )


def test_a_failed_run_keeps_the_old_recording(path, counts):
    check(data=counts, mode="record", recording=path, **MEAN)
    before = path.read_bytes()
    failing = MEAN | {"r": "function(data) stop('no')"}
    assert check(data=counts, mode="record", recording=path, **failing).verdict == "error"
    assert path.read_bytes() == before


def test_a_live_run_reports_where_r_has_drifted(path, counts):
    case = {"data": counts, "formula": "y ~ x", "recording": path}
    check("poisson", mode="record", **case)
    assert check("poisson", **case).drift == ()
    document = json.loads(path.read_text())
    document["calls"][0]["answer"]["list"]["values"]["list"]["coef"]["numbers"][1] += 0.01
    path.write_text(json.dumps(document))
    report = check("poisson", **case)
    assert report.ok
    assert [text.partition(" has drifted")[0] for text in report.drift] == ["R's coef"]


@pytest.fixture(scope="module")
def large():
    rng = np.random.default_rng(5)
    columns = {"normal": rng.normal(size=200_000), "skewed": rng.lognormal(0, 6, size=200_000)}
    return pd.DataFrame(columns).assign(
        year=lambda d: 2000 + d.normal, tied=lambda d: d.normal // 1
    )


def test_data_that_differ_in_the_last_bit_are_the_same(large):
    signs = np.random.default_rng(6).choice([-np.inf, np.inf], (len(large), 3))
    nudged = large.copy()
    nudged.iloc[:, :3] = np.nextafter(large.iloc[:, :3], signs)
    assert difference(fingerprint(large), fingerprint(nudged)) is None


@pytest.mark.parametrize(
    ("column", "change"),
    [
        ("normal", lambda x: x.__setitem__(7, x[7] + 1e-8)),
        ("skewed", lambda x: x.__setitem__(7, x[7] * 1.0001)),
        ("year", lambda x: x.__setitem__([7, 8], x[[8, 7]])),
        ("normal", lambda x: x.__imul__(2)),
        ("normal", lambda x: x.__setitem__(7, np.nan)),
        ("tied", lambda x: x.__setitem__(7, np.nextafter(x[7], 9))),
    ],
)
def test_any_real_change_or_a_broken_tie_is_other_data(large, column, change):
    cells = large[column].to_numpy(copy=True)
    change(cells)
    changed = large.assign(**{column: cells})
    assert column in difference(fingerprint(large), fingerprint(changed))


@pytest.mark.parametrize("on_full_disk", [signal.SIG_IGN, signal.SIG_DFL], ids=["error", "killed"])
def test_a_full_disk_or_a_kill_leaves_the_old_file_whole(path, on_full_disk):
    path.write_text("old")
    code = (
        "import resource, signal, sys\n"
        "from rparity.harness.base.files import write_atomically\n"
        f"signal.signal(signal.SIGXFSZ, signal.Handlers({int(on_full_disk)}))\n"
        f"resource.setrlimit({resource.RLIMIT_CORE}, (0, 0))\n"
        f"resource.setrlimit({resource.RLIMIT_FSIZE}, (1000, 1000))\n"
        "write_atomically(sys.argv[1], 'new' * 10000)"
    )
    result = subprocess.run([sys.executable, "-c", code, path], capture_output=True, text=True)
    assert path.read_text() == "old"
    if on_full_disk == signal.SIG_IGN:
        assert "cannot be written" in result.stderr
        assert list(path.parent.iterdir()) == [path]
    else:
        assert result.returncode == -signal.SIGXFSZ
