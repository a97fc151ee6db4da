"""The release fe77c3d wrote the JSON in released/, on simulated data. Never remake it."""

import json
import shutil
from pathlib import Path

import pytest

from rparity.harness.casefiles.load import load_case
from rparity.harness.run import run_case
from rparity.harness.sides import r as r_side

RELEASED = Path(__file__).with_name("released")
NAMES = sorted(path.stem for path in RELEASED.glob("*.toml"))


@pytest.fixture(autouse=True)
def rewritten_scripts(monkeypatch):
    source = r_side.method_source
    monkeypatch.setattr(r_side, "method_source", lambda *given: source(*given) + "# An edit.\n")


@pytest.fixture
def folder(tmp_path):
    return Path(shutil.copytree(RELEASED, tmp_path / "released"))


def edited(folder, name, edit):
    """Return a case whose recorded values have been edited."""
    case = load_case(folder / f"{name}.toml")
    document = json.loads(case.recording.read_text())
    for call in document["calls"]:
        edit(call["answer"]["list"]["values"]["list"])
    case.recording.write_text(json.dumps(document))
    return case


def stored_report(name):
    cases = json.loads((RELEASED / "report.json").read_text())["cases"]
    return next(case for case in cases if case["name"] == name)


@pytest.mark.parametrize("name", NAMES)
def test_a_released_recording_replays_on_all_that_it_holds(name):
    report = run_case(load_case(RELEASED / f"{name}.toml"), "replay")
    assert report.ok, report
    assert report.quantities.keys() >= stored_report(name)["quantities"].keys()


def test_a_recording_without_sources_credits_neither_a_package_nor_a_formula():
    sentence = run_case(load_case(RELEASED / "hurdle.toml"), "replay").methods_sentence
    assert "does not say which values" in sentence
    assert "pscl" not in sentence
    assert "formula" not in sentence


def test_a_quantity_that_the_recording_lacks_is_unchecked_and_no_drift(folder):
    case = edited(folder, "hurdle", lambda values: values.pop("bic"))
    replayed = run_case(case, "replay")
    assert replayed.verdict == "agree"
    assert "bic" in replayed.unchecked
    assert run_case(case).drift == ()


def test_a_quantity_that_the_method_has_lost_is_passed_over(folder):
    case = edited(folder, "ttest", lambda values: values.update(retired=1.0))
    assert run_case(case, "replay").verdict == "agree"


def relabel_x(values):
    labels = values["p"]["labels"]
    labels[labels.index("x")] = "old"


def test_labels_that_a_method_has_gained_or_lost_are_unchecked_and_no_drift(folder):
    case = edited(folder, "coxph", relabel_x)
    replayed = run_case(case, "replay")
    assert replayed.verdict == "agree"
    assert {"p[x]", "p[old]"} <= set(replayed.unchecked)
    assert run_case(case).drift == ()


def test_other_codes_labels_must_still_match(folder):
    report = run_case(edited(folder, "breslow", relabel_x), "replay")
    assert "only Python has" in report.quantities["p"].problem


def test_a_changed_value_still_differs_and_drifts(folder):
    case = edited(folder, "hurdle", lambda values: values.update(aic=values["aic"] + 1))
    assert run_case(case, "replay").verdict == "differ"
    assert "aic has drifted" in run_case(case).drift[0]


@pytest.mark.parametrize(
    ("name", "file", "old", "new", "verdict"),
    [
        ("hurdle", "hurdle.toml", '"negbin"', '"poisson"', "error"),
        ("hurdle", "hurdle.toml", '"hurdle"', '"zeroinfl"', "error"),
        ("pair", "analysis.R", "mean(data", "median(data", "error"),
        ("coxph", "coxph.toml", "[options]", '[options]\nties = "efron"', "agree"),
    ],
)
def test_only_another_question_makes_it_stale(folder, name, file, old, new, verdict):
    (folder / file).write_text((folder / file).read_text().replace(old, new))
    report = run_case(load_case(folder / f"{name}.toml"), "replay")
    assert (report.verdict, "is stale" in report.error) == (verdict, verdict == "error")


def keys(entry, place=()):
    """Yield the path to every key, other than the labels of cells and the names of packages."""
    if isinstance(entry, list):
        for each in entry:
            yield from keys(each, place)
    elif isinstance(entry, dict):
        for key, value in entry.items():
            yield (*place, key)
            is_value = "quantities" in place and key in ("python", "r", "r_default")
            if not (is_value or key.endswith("packages")):
                yield from keys(value, (*place, key))


def test_todays_json_report_has_every_key_of_the_released_one(rparity, tmp_path):
    rparity("check", str(RELEASED), "--mode", "replay", "--json", str(tmp_path / "report.json"))
    old, new = (json.loads((each / "report.json").read_text()) for each in (RELEASED, tmp_path))
    assert new["format"] == old["format"]
    assert set(keys(old)) - set(keys(new)) == set()
