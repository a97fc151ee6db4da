import numpy as np
import pandas as pd
import pytest

from rparity.harness import check, load_data
from rparity.methods import InputError, StatisticalWarning, cluster_indices

LINE = pd.DataFrame({"x": [0, 2, 9, 13]})


def test_two_pairs_worked_by_hand():
    fit = cluster_indices(LINE, cluster=["a", "a", "b", "b"])
    assert fit.calinski_harabasz == pytest.approx(100 / (10 / 2))
    assert fit.davies_bouldin == pytest.approx((1 + 2) / 10)


def test_real_data_agree_whether_labels_are_named_or_given():
    flowers = load_data("r:datasets::iris")
    check("cluster_indices", flowers, cluster="Species").assert_ok()
    with_singleton = np.r_[9, np.arange(149) % 3]
    check("cluster_indices", flowers.iloc[:, :4], cluster=with_singleton).assert_ok()


def test_many_rows_are_checked_without_cluster_crit():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(20_001, 2)), columns=["x", "y"])
    report = check("cluster_indices", data.assign(g=pd.qcut(data.x, 3, labels=False)), cluster="g")
    report.assert_ok()
    assert any("too slow" in note for note in report.notes)


def test_a_quadratic_radius_is_named():
    data = pd.DataFrame({"x": [0, 0, 3, 9, 13], "g": [1, 1, 1, 2, 2]})
    index = {"davies_bouldin": (2**0.5 + 2) / 10}
    report = check("cluster_indices", data, python=lambda data, cluster: index, cluster="g")
    assert [cause.code for cause in report.causes] == ["parameterisation"]


def test_clusters_with_one_centre_have_an_infinite_index():
    with pytest.warns(StatisticalWarning, match="same centre"):
        fit = cluster_indices(pd.DataFrame({"x": [0, 4, 1, 3]}), cluster=[1, 1, 2, 2])
    assert fit.davies_bouldin == np.inf


@pytest.mark.parametrize(
    ("cluster", "message"),
    [
        ([1, 1, 1, 1], "at least 2 clusters"),
        ([1, 2, 3, 4], "more rows than clusters"),
        ([1, 2], "2 labels, but the data have 4 rows"),
        ([1, 2, np.nan, 1], "row 3 has no cluster"),
        (pd.Series([1, 1, 2, 2], [3, 2, 1, 0]), "another order"),
        (np.ones((4, 2)), "one label for each row"),
        ("group", "no column 'group'"),
    ],
)
def test_bad_labels_are_refused(cluster, message):
    with pytest.raises(InputError, match=message):
        cluster_indices(LINE, cluster=cluster)


def test_clusters_without_spread_are_refused():
    with pytest.raises(InputError, match="all equal"):
        cluster_indices(pd.DataFrame({"x": [0.1] * 3 + [5] * 2}), cluster=[1, 1, 1, 2, 2])
