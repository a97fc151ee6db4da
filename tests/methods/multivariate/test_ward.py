import warnings

import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

from rparity.harness import check
from rparity.methods import InputError, StatisticalWarning, ward
from rparity.reference import evaluate

EACH_SET = """function(data) lapply(split(data[-1], data$set), function(x) {
  tree <- hclust(dist(x), "ward.D2")
  list(height = tree$height, cuts = unname(cutree(tree, 2:6)))
})"""


def tied_set(seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(20, 400)
    cells = [
        rng.negative_binomial(1, 0.3, (n, 3)) * [1, 1, 0],
        rng.integers(1, 6, (n, 3)),
        rng.integers(0, 12, (n, 3)) / 10,
        rng.poisson(20, (n, 3)),
    ][seed % 4]
    return pd.DataFrame(cells.astype(float), columns=list("abc"))


def test_four_points_on_a_line_merge_as_worked_by_hand():
    fit = ward(pd.DataFrame({"x": [0.0, 1, 10, 13]}), k=2)
    assert fit.height.to_list() == pytest.approx([1, 3, 11 * 2**0.5])
    assert (fit.cluster.to_list(), fit.centers.x.to_list()) == ([1, 1, 2, 2], [0.5, 11.5])


def close_call_set(seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(20, 200)
    grid = rng.integers(0, 5, (n, 6))
    cells = [
        np.eye(6)[grid[:, :3]].sum(axis=1) / 10,  # equilateral triangles
        grid / 3 + 1e6,
        grid / 10 + 1e9 * rng.integers(0, 2, (n, 1)),
        grid + rng.normal(size=grid.shape) * 10.0 ** rng.integers(-16, -7),
        np.vstack([grid * 0.7, np.full(6, 1e25)]),
    ][seed % 5]
    return pd.DataFrame(cells, columns=list("abcdef"))


@pytest.mark.filterwarnings("ignore:Column 'c' is constant", "ignore:Column 'f' is constant")
@pytest.mark.parametrize("simulate", [tied_set, close_call_set])
def test_partitions_and_heights_are_rs_on_100_of_100_tied_sets(simulate):
    sets = {seed: simulate(seed) for seed in range(100)}
    stacked = pd.concat(sets, names=["set", None]).reset_index(level="set").reset_index(drop=True)
    in_r = evaluate(EACH_SET, stacked)
    for seed, data in sets.items():
        fit, theirs = ward(data), in_r[str(seed)]
        cuts = np.column_stack([fit.tree.cut(k) for k in range(2, 7)])
        assert np.array_equal(cuts, theirs["cuts"]), seed
        np.testing.assert_allclose(fit.height, theirs["height"], rtol=1e-13)


def test_more_rows_than_r_is_given_are_clustered():
    data = pd.DataFrame({"x": np.random.default_rng(0).normal(size=25_001)})
    # The merges' costs add up to the total sum of squares.
    assert (ward(data).height ** 2).sum() / 2 == pytest.approx(25_000 * data.x.var(), rel=1e-12)
    assert "limit is 25,000 rows" in check("ward", data.round()).error


def test_hours_of_work_are_refused():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(400_000, 7))).add_prefix("x")
    with pytest.raises(InputError, match="400,000 distinct rows"):
        ward(data)


@pytest.mark.parametrize("name", ["USArrests", "faithful", "mtcars"])
def test_real_data_agree(name):
    check("ward", f"r:datasets::{name}", k=4).assert_ok()


def test_the_reported_tied_ratings_give_rs_tree_and_scipys_is_explained(field):
    data, expected = field("ward-tied-distances")
    with pytest.warns(StatisticalWarning, match="Row order decides"):
        fit = ward(data, k=4)
    assert sorted(fit.size) == expected["r"]["size"]
    assert fit.height.to_list()[:-6:-1] == pytest.approx(expected["r"]["height"])

    tree = linkage(data.to_numpy(float), "ward")
    theirs = {"height": tree[:, 2], "cluster": fcluster(tree, 4, "maxclust")}
    report = check("ward", data, k=4, python=theirs)
    assert (report.verdict, [cause.code for cause in report.causes]) == ("differ", ["ties"])


def test_ties_that_do_not_move_the_cut_raise_no_warning():
    data = pd.DataFrame({"x": [0.0, 1, 2, 50, 51, 52]})
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert ward(data, k=2).size.to_list() == [3, 3]


@pytest.mark.parametrize(
    ("cells", "k", "message"),
    [
        ([1.0, np.nan, 2], 2, "row 2: 'x' is missing"),
        ([1.0, 2], 3, "k is 3"),
        ([1.0], None, "at least two"),
        (np.zeros(500_001), 2, "500,001 rows"),
    ],
)
def test_bad_input_is_refused(cells, k, message):
    with pytest.raises(InputError, match=message):
        ward(pd.DataFrame({"x": cells}), k=k)
