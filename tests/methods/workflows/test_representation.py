import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

from rparity.harness import check, find_cases, load_data, run_case
from rparity.harness.strategies import problems
from rparity.methods import InputError, select_representation, window_means

ROWS = pd.DataFrame(
    {
        "child": ["b", "b", "b", "a", "a", "c"],
        "age": [9, 9.5, 13, 9, 13, 13],
        "milk": [1, 3, 7, 4, np.nan, 5],
    }
)
OPTIONS = {
    "id": "child",
    "time": "age",
    "values": ["milk"],
    "windows": {"early": [9, 9.5], "late": [12, 14]},
    "increments": {"gain": ["early", "late"]},
}


@pytest.fixture(scope="module")
def study():
    (case,) = find_cases(["builtin:beverages/representations"])
    return load_data(case.data), dict(case.options)


def test_means_and_increments_are_as_worked_by_hand():
    report = check("window_means", ROWS, **OPTIONS)
    assert report.ok
    assert report.result.means.fillna(-1).T.to_dict("list") == {
        "b": [2, 7, 5],
        "a": [4, -1, -1],
        "c": [-1, 5, -1],
    }


def test_an_empty_questionnaire_does_not_make_a_child_eligible():
    report = check("window_means", ROWS, periods=[[9, 10], [12, 14]], **OPTIONS)
    assert (report.ok, list(report.result.means.index), report.result.excluded) == (True, ["b"], 2)


def test_the_papers_table_1_is_reproduced_from_its_rows():
    report = run_case(*find_cases(["builtin:printed/beverage-windows"]))
    assert [figure.status for figure in report.published] == ["matches"] * 20


def test_real_repeated_measurements_agree():
    options = {
        "id": "Chick",
        "time": "Time",
        "values": ["weight"],
        "windows": {"early": [0, 6], "late": [16, 21]},
    }
    check("window_means", "r:datasets::ChickWeight", **options).assert_ok()
    representations = {"early": ["early"], "late": ["late"]}
    check(
        "select_representation",
        "r:datasets::ChickWeight",
        outcomes=["Diet"],
        representations=representations,
        **options,
    ).assert_ok()


@settings(max_examples=4)
@given(problems("select_representation", ["ties", "missing", "extreme_scales"]))
def test_awkward_data_agree(problem):
    check("select_representation", problem.data, **problem.options).assert_ok()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"windows": {"early": [10, 9]}, "increments": None}, "first time, then its last"),
        ({"increments": {"gain": ["early", "lat"]}}, "Did you mean 'late'"),
        ({"periods": [[1, 2]]}, "no subject"),
        ({"periods": [[9, 10]], "min_periods": 2}, "min_periods is 2"),
        ({"values": ["child"]}, "'child'"),
        ({"time": "milk", "values": ["age"]}, "row 5 has values but no 'milk'"),
    ],
)
def test_bad_windows_are_refused(change, message):
    with pytest.raises(InputError, match=message):
        window_means(ROWS, **OPTIONS | change)


@pytest.mark.filterwarnings("ignore:Row order decides")
def test_the_simulated_study_is_shaped_like_the_papers(study):
    data, options = study
    result = select_representation(data, **options)
    assert (result.n_eligible, result.df.to_list(), result.best) == (396, [10, 18, 26], "Method 1")
    assert 325 < result.n < 365
    overall = data.groupby("id")[["juice", "milk", "ssb", "water"]].mean()
    assert overall.mean().to_list() == pytest.approx([2.25, 12.44, 11.15, 17.14], rel=0.15)
    assert overall.std().to_list() == pytest.approx([2.10, 7.08, 7.09, 9.38], rel=0.2)
    surfaces = data.groupby("id")[["dfs13", "dfs_increment"]].first().sum(axis=1)
    assert surfaces.groupby(result.cluster).mean().is_monotonic_increasing


def test_covariates_enter_every_model(study):
    data, options = study
    report = check("select_representation", data, covariates=["sex"], **options)
    assert (report.ok, report.result.df.to_list()) == (True, [12, 20, 28])


def test_an_outcome_that_changes_within_a_subject_is_refused(study):
    data, options = study
    with pytest.raises(InputError, match="row 2: 'milk' differs from the same subject's row 1"):
        select_representation(data, **options | {"outcomes": ["milk"]})
