import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

from rparity.cases.datasets.diet import FOODS, simulate
from rparity.harness import check, load_data
from rparity.harness.strategies import AWKWARD, problems
from rparity.methods import InputError, StatisticalWarning, kmeans
from rparity.methods.core.na import is_na
from rparity.reference import evaluate

ALGORITHMS = ["Hartigan-Wong", "Lloyd", "MacQueen"]
LINE = pd.DataFrame({"x": [0.0, 2.0, 3.5]})


@pytest.fixture(scope="module")
def flowers():
    return load_data("r:datasets::iris").iloc[:, :4]


def test_hartigan_wong_makes_the_move_that_lloyd_misses():
    # 2 is nearer to its centre, 1, than to 3.5; yet moving it lowers the sum from 2 to 1.125.
    assert kmeans(LINE, centers=[1, 3.5], algorithm="Lloyd").tot_withinss == 2
    fit = kmeans(LINE, centers=[1, 3.5])
    assert (fit.cluster.to_list(), fit.tot_withinss) == ([1, 2, 2], 1.125)
    assert fit.predict(pd.DataFrame({"x": [1.3, 1.4]})).to_list() == [1, 2]


@pytest.mark.parametrize("algorithm", [*ALGORITHMS, "Forgy"])
@pytest.mark.parametrize(("k", "nstart"), [(1, 1), (3, 1), (5, 12)])
def test_real_data_get_rs_clusters_under_rs_labels(flowers, algorithm, k, nstart):
    report = check("kmeans", flowers, centers=k, nstart=nstart, algorithm=algorithm, seed=4)
    report.assert_ok()
    assert not report.alignments


@pytest.mark.filterwarnings("ignore::rparity.methods.StatisticalWarning")
@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("step", [1, 0.1])
def test_ties_and_roundings_are_decided_as_in_r(algorithm, step):
    data = pd.DataFrame(np.random.default_rng(1).integers(0, 3, (60, 11)) * step).add_prefix("x")
    code = """function(data, algorithm) sapply(1:150, function(seed) {
      set.seed(seed)
      x <- data[seq_len(c(3, 4, 11)[seed %% 3 + 1])]
      kmeans(x, seed %% 11 + 2, nstart = seed %% 4 + 1, algorithm = algorithm)$cluster
    })"""
    theirs = np.asarray(evaluate(code, data, algorithm=algorithm))
    for seed in range(1, 151):
        x, options = data.iloc[:, : (3, 4, 11)[seed % 3]], {"algorithm": algorithm, "seed": seed}
        fit = kmeans(x, centers=seed % 11 + 2, nstart=seed % 4 + 1, **options)
        assert fit.cluster.to_list() == theirs[:, seed - 1].tolist(), seed


@pytest.mark.parametrize("k", [2, 6])
def test_half_the_cohort_gets_rs_clusters(k):
    cohort = simulate(19_839)
    report = check("kmeans", cohort[list(FOODS)].div(cohort["energy"], axis=0), centers=k)
    report.assert_ok()
    assert not report.alignments


@pytest.mark.filterwarnings("ignore::rparity.methods.StatisticalWarning")
@pytest.mark.parametrize(
    ("step", "shift", "outlier"),
    [(0.1, 0, 0), (0.1, 1e9, 0), (0.1, 0, 1e7), (1e-30, 0, 0), (1e25, 0, 0), (1e60, 0, 0)],
)
def test_lloyd_settles_close_calls_as_r_does(step, shift, outlier):
    values = np.random.default_rng(2).integers(0, 12, (1500, 2)) * step + shift
    values[0] += outlier
    data = pd.DataFrame(values).add_prefix("x")
    code = """function(data) sapply(1:20, function(seed) {
      set.seed(seed)
      with(kmeans(data, seed + 1, 30, algorithm = "Lloyd"), c(iter, cluster, centers[1, ]))
    })"""
    for seed, theirs in enumerate(np.asarray(evaluate(code, data)).T, start=1):
        fit = kmeans(data, centers=seed + 1, iter_max=30, algorithm="Lloyd", seed=seed)
        assert [fit.iter, *fit.cluster, *fit.centers.loc[1]] == theirs.tolist(), seed


def test_the_quick_transfers_stop_at_rs_cap():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(19_839, 8))).add_prefix("x")
    with pytest.warns(StatisticalWarning, match="cap on quick transfers"):
        assert kmeans(data, centers=6).ifault == 4
    check("kmeans", data, centers=6).assert_ok()


@settings(max_examples=8)
@given(problems("kmeans", awkward=AWKWARD))
def test_awkward_data_agree(problem):
    check("kmeans", problem.data, **problem.options).assert_ok()


def test_the_reported_clusters_of_both_algorithms(field):
    data, expected = field("kmeans-hartigan-wong-vs-lloyd")
    for key, algorithm in (("r", "Hartigan-Wong"), ("r_aligned", "Lloyd")):
        fit = kmeans(data, centers=data[:4], algorithm=algorithm, iter_max=100)
        assert fit.size.to_list() == expected[key]["size"]
        assert fit.tot_withinss == pytest.approx(expected[key]["tot.withinss"], rel=1e-9)


def test_lloyds_algorithm_is_named_as_the_cause(field):
    data, expected = field("kmeans-hartigan-wong-vs-lloyd")
    peer = expected["peer"]
    values = {"centers": peer["cluster_centers_"], "size": peer["size"]}
    report = check("kmeans", data, python=lambda data, **_: values, centers=data[:4])
    assert [(c.code, "Lloyd" in c.text) for c in report.causes] == [("default-option", True)]


def test_another_start_is_named_as_another_optimum(flowers):
    def from_another_start(data, centers):
        return {"cluster": kmeans(data, centers=centers, seed=3).cluster}

    report = check("kmeans", flowers, python=from_another_start, centers=6)
    assert [cause.code for cause in report.causes] == ["other-optimum"]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_too_few_iterations_are_diagnosed_and_stop_where_r_does(flowers, algorithm):
    options = {"centers": 6, "iter_max": 1, "algorithm": algorithm}
    with pytest.warns(StatisticalWarning, match="did not converge in 1 iterations"):
        kmeans(flowers, **options)
    check("kmeans", flowers, **options).assert_ok()


@pytest.mark.parametrize("algorithm", ["Lloyd", "MacQueen"])
def test_an_empty_cluster_has_no_centre(algorithm):
    with pytest.warns(StatisticalWarning, match="Cluster 2 is empty"):
        assert is_na(kmeans(LINE, centers=[0, 99, 3], algorithm=algorithm).centers.loc[2]).all()
    check("kmeans", LINE, centers=[0, 99, 3], algorithm=algorithm).assert_ok()


def test_a_constant_column_is_diagnosed(flowers):
    with pytest.warns(StatisticalWarning, match="'site' is constant"):
        kmeans(flowers.assign(site=3), centers=2)


def test_the_number_of_jobs_changes_nothing():
    data = simulate(20_000)[list(FOODS)]
    one, two = (kmeans(data, centers=2, nstart=18, jobs=jobs) for jobs in (1, 2))
    assert one.cluster.equals(two.cluster)


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ([0, np.nan, 1], {"centers": 2}, "row 2: 'x' is missing"),
        ([0, 1e200, 1], {"centers": 2}, "row 2: 'x' is too large"),
        ([], {"centers": 2}, "no rows"),
        ([0.0, -0.0, 1, 1], {"centers": 3}, "distinct rows, but there are 2"),
        ([0, 1], {"centers": 2}, "more rows than its 2 clusters"),
        ([0, 1, 2], {"centers": 0}, "centers is 0"),
        ([0, 1, 2], {"centers": [1, 1]}, "two starting centres are equal"),
        ([0, 1, 2], {"centers": [[1, 2], [3, 4]]}, "each of the 1 columns"),
        ([0, 1, 2], {"centers": [1, np.nan]}, "missing or infinite"),
        ([0, 1, 2], {"centers": [1, 50]}, "nearest to starting centre 2"),
        ([0, 1, 2], {"centers": 2, "nstart": 10**9}, "the limit is"),
    ],
)
def test_bad_input_is_refused(values, options, message):
    with pytest.raises(InputError, match=message):
        kmeans(pd.DataFrame({"x": np.array(values, dtype=float)}), **options)
