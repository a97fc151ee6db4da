import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

from rparity.cases.datasets.diet import FOODS, simulate
from rparity.harness import check, load_data
from rparity.harness.strategies import AWKWARD, problems
from rparity.methods import InputError, cluster_stability


@pytest.fixture(scope="module")
def half():
    cohort = simulate(19_839)
    return 100 * cohort[list(FOODS)].div(cohort["energy"], axis=0)


def test_distant_clusters_are_always_recovered():
    data = pd.DataFrame({"x": np.r_[np.linspace(0, 1, 30), np.linspace(50, 51, 30)]})
    fit = cluster_stability(data, k=2, bootstraps=20)
    assert (fit.jaccard.to_list(), fit.recovered.to_list()) == ([1, 1], [20, 20])


@pytest.mark.parametrize("options", [{}, {"multipleboot": True}, {"runs": 2, "nstart": 7}])
def test_real_data_get_rs_jaccard_values(options):
    flowers = load_data("r:datasets::iris").iloc[:, :4]
    report = check("cluster_stability", flowers, k=5, bootstraps=30, seed=9, **options)
    report.assert_ok()
    assert not report.alignments


@pytest.mark.parametrize("bootstraps", [4, pytest.param(100, marks=pytest.mark.sweep)])
def test_half_the_cohort_gets_rs_jaccard_values(half, bootstraps):
    check("cluster_stability", half, k=4, bootstraps=bootstraps).assert_ok()


@settings(max_examples=5)
@given(problems("cluster_stability", awkward=AWKWARD))
def test_awkward_data_agree(problem):
    check("cluster_stability", problem.data, **problem.options).assert_ok()


def test_the_number_of_jobs_changes_nothing(half):
    one, two = (cluster_stability(half, k=2, bootstraps=40, jobs=jobs) for jobs in (1, 2))
    assert one.replicates.equals(two.replicates)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 1}, "k is 1"),
        ({"k": 2, "bootstraps": 0}, "bootstraps is 0"),
        ({"k": 2, "bootstraps": 10**9}, "the limit is"),
        ({"k": 4}, "a resample has too few distinct rows"),
    ],
)
def test_bad_input_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        cluster_stability(pd.DataFrame({"x": [1, 2, 4, 8, 16]}), **options)
