import json
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from rparity import methods
from rparity.harness import check, write_report
from rparity.harness.report.people import People
from rparity.methods.core.errors import InputError

BY_PATIENT = "function(data) list(cd4 = tapply(data$cd4, data$who, mean))"


@pytest.fixture
def visits():
    """Simulated: 12 patients with 5 visits each."""
    rng = np.random.default_rng(2)
    return pd.DataFrame(
        {
            "who": np.repeat([f"Pat {k:02}" for k in range(12)], 5),
            "mrn": np.repeat(np.arange(12) + 770_001, 5),
            "arm": np.repeat(["drug", "placebo"], 30),
            "cd4": np.repeat(rng.uniform(200, 900, 12).round(2), 5),
            "falls": rng.poisson(4, 60),
        }
    )


@pytest.fixture
def shared(tmp_path):
    def read(report, **settings):
        paths = [tmp_path / f"report.{suffix}" for suffix in ("html", "md", "xml")]
        for path in paths:
            report.save(path, **settings)
        return "".join(path.read_text() for path in paths).replace("\\", "")

    return read


def leaks(text, data):
    secrets = {*data.who, *map(str, data.mrn), *map(str, data.cd4)}
    return {each for each in secrets if each in text}


def means(data, by="who"):
    return data.groupby(by).cd4.mean()


def fails(data):
    raise ValueError(f"{data.who[0]} ({data.mrn[0]}) has {data.cd4[0]}:\n{data}")


CASES = {
    "by patient": (lambda d: {"cd4": means(d)}, BY_PATIENT),
    "on one side only": (lambda d: {"cd4": means(d)[2:] + 1}, BY_PATIENT),
    "unlabelled": (
        lambda d: {"cd4": means(d).to_numpy()},
        "function(data) list(cd4 = as.vector(tapply(data$cd4, data$who, mean)))",
    ),
    "a few, by number": (
        lambda d: {"cd4": means(d, "mrn")[:2]},
        "function(data) list(cd4 = tapply(data$cd4, data$mrn, mean)[1:2])",
    ),
    "a few cells": (
        lambda d: {"top": np.unique(d.cd4)[:3], "first": d.who[0]},
        "function(data) list(top = sort(unique(data$cd4))[1:3], first = data$who[1])",
    ),
    "a quantity each": (
        lambda d: means(d).to_dict(),
        "function(data) as.list(tapply(data$cd4, data$who, mean))",
    ),
    "Python's error": (fails, BY_PATIENT),
    "R's warning": (
        lambda d: {"n": len(d)},
        "function(data) { warning(data$who[1], ' has ', data$cd4[1]); list(n = nrow(data)) }",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_people_are_listed_only_when_asked_for(name, visits, shared):
    report = check(data=visits, python=CASES[name][0], r=CASES[name][1])
    assert leaks(shared(report) + report._repr_html_(), visits) == set()
    assert leaks(shared(report, row_level=True), visits)


@pytest.mark.parametrize("term", ["who", "factor(mrn)"])
def test_a_models_term_for_each_patient_is_left_out(term, visits, shared):
    text = shared(check("poisson", visits, formula=f"falls ~ {term}"))
    assert leaks(text, visits) == set()
    assert "(Intercept)" in text


def test_a_few_patients_are_known_by_their_columns_name(visits, shared):
    few = visits[:20].rename(columns={"who": "patient_id"})
    sides = {
        "python": {"cd4": means(few, "patient_id")},
        "r": BY_PATIENT.replace("who", "patient_id"),
    }
    assert leaks(shared(check(data=few, **sides)), visits) == set()


@pytest.mark.parametrize("index", ["who", ["who", "arm"]])
def test_labels_of_the_index_are_identifiers(index, visits):
    people = People(visits.set_index(index))
    assert people.without_names("no fit for Pat 03") == "no fit for [withheld]"


def test_the_means_of_groups_are_still_shown(visits, shared):
    sides = {"python": {"cd4": means(visits, "arm")}, "r": BY_PATIENT.replace("who", "arm")}
    assert f"{means(visits, 'arm')['placebo']:.2f}" in shared(check(data=visits, **sides))


def test_an_option_with_a_value_for_each_row_is_left_out(visits, shared):
    sides = {
        "python": lambda data, w: {"s": sum(w)},
        "r": "function(data, w) list(s = sum(unlist(w)))",
    }
    assert leaks(shared(check(data=visits, w=visits.cd4.to_list(), **sides)), visits) == set()


def test_a_refused_cell_is_shown_in_the_terminal_alone(project, rparity, visits):
    visits.to_csv("counts.csv", index=False)
    case = project / "model.toml"
    case.write_text(case.read_text().replace("y ~ x + g", "cd4 ~ arm"))
    assert leaks(rparity("check", "--junit", "out.xml").output, visits)
    assert leaks((project / "out.xml").read_text(), visits) == set()


@pytest.mark.parametrize(
    "call",
    [
        lambda data: methods.ttest(data, x=data.cd4),
        lambda data: methods.poisson("falls ~ arm", data, weights=data.cd4.to_list()),
        lambda data: methods.ttest(data, formula=data.to_dict("list")),
        lambda data: check("ttest", data, options=data),
    ],
)
def test_a_misplaced_argument_is_not_printed(call, visits):
    with pytest.raises(InputError, match="of length") as refusal:
        call(visits)
    assert leaks(str(refusal.value), visits) == set()


def test_cases_with_one_file_name_have_their_own_names_in_every_report(project, rparity):
    text = (project / "model.toml").read_text().replace("counts.csv", "../../counts.csv")
    for folder in ("a/fits", "b/fits"):
        (project / folder).mkdir(parents=True)
        (project / folder / "model.toml").write_text(text)
    output = rparity("check", "--junit", "o.xml", "--json", "o.json", "--markdown", "o.md").output
    names = ["model", "a/fits/model", "b/fits/model"]
    assert [each.get("name") for each in ElementTree.parse("o.xml").iter("testcase")] == names
    assert [each["id"] for each in json.loads((project / "o.json").read_text())["cases"]] == names
    assert all(name in output and name in (project / "o.md").read_text() for name in names)


def test_checks_with_one_name_are_numbered(counts, tmp_path):
    report = check("ttest", counts, x="x")
    write_report([report, report], tmp_path / "o.xml")
    tests = ElementTree.parse(tmp_path / "o.xml").iter("testcase")
    assert [each.get("name") for each in tests] == ["ttest", "ttest (2)"]
