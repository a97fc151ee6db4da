"""A zero with rounding error agrees, and a tiny value that is wrong does not."""

import json

import numpy as np
import pandas as pd
import pytest

from rparity.harness import check

RNG = np.random.default_rng(0)
DATA = pd.DataFrame(
    {
        "id": 943476591900 + np.arange(300),
        "x": RNG.normal(size=300),
        "price": RNG.lognormal(13, 1, 300),
        "age": RNG.integers(18, 90, 300),
        "dose": RNG.lognormal(-25, 1, 300),
        "arm": np.arange(300) % 2,
    }
)
TREATED = DATA.age[DATA.arm == 1]


def pair(python, r, **keywords):
    return check(data=DATA, python={"v": python}, r=f"function(d) list(v = {r})", **keywords)


def calls(recording):
    return json.loads(recording.read_text())["calls"]


@pytest.mark.parametrize(
    ("python", "r"),
    [
        ((DATA.x - DATA.x.mean()).mean(), "mean(d$x - mean(d$x))"),
        ((DATA.price - DATA.price.mean()).sum(), "sum(resid(lm(price ~ 1, d)))"),
        ((TREATED - TREATED.mean()).sum(), "sum(scale(d$age[d$arm == 1], scale = FALSE))"),
    ],
)
def test_a_sum_that_is_zero_but_for_rounding_agrees(python, r):
    report = pair(python, r)
    report.assert_ok()
    assert report.quantities["v"].python != report.quantities["v"].r


@pytest.mark.parametrize(
    ("python", "r"),
    [
        (1e-9, "mean(d$x - mean(d$x))"),
        (1e-17, "t.test(d$age)$p.value"),
        (DATA.dose[1], "d$dose[1]"),
        (2e-12, "1e-12 * mean(d$x == d$x[1])"),
    ],
)
def test_a_tiny_value_that_r_repeats_must_match(python, r):
    assert pair(python, r).verdict == "differ"


def test_r_is_not_rerun_for_ordinary_values(tmp_path):
    pair(DATA.x.mean(), "mean(d$x)", mode="record", recording=tmp_path / "r.json").assert_ok()
    assert len(calls(tmp_path / "r.json")) == 1


def test_a_replay_knows_the_noise_though_python_matched_when_it_was_recorded(tmp_path):
    r, recording = "mean(d$x - mean(d$x))", tmp_path / "r.json"
    pair(pair(1, r).quantities["v"].r, r, mode="record", recording=recording).assert_ok()
    verdicts = [pair(v, r, mode="replay", recording=recording).verdict for v in (3e-17, 1e-9)]
    assert verdicts == ["agree", "differ"]


@pytest.mark.parametrize(
    ("python", "r", "verdict"),
    [
        ([0.4, -2e-17], "c(0.4, mean(d$x - mean(d$x)))", "agree"),
        ([0.4, 1e-13], "c(0.4, 1e-80)", "differ"),
    ],
)
def test_a_recording_without_the_reruns_still_tells_a_zero_from_a_p(python, r, verdict, tmp_path):
    recording = tmp_path / "r.json"
    pair(python, r, mode="record", recording=recording)
    recording.write_text(
        json.dumps({**json.loads(recording.read_text()), "calls": calls(recording)[:1]})
    )
    report = pair(python, r, mode="replay", recording=recording)
    assert (report.verdict, "Record again" in report.notes[0]) == (verdict, True)
