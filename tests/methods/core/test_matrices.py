"""A matrix is read however it is laid out, and what is ambiguous is refused."""

import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist, squareform

from rparity import watch
from rparity.harness import check, load_data
from rparity.methods import InputError, efa, pca, ward
from rparity.reference import evaluate

_rng = np.random.default_rng(0)
ROWS = pd.DataFrame(_rng.normal(size=(80, 6)) + _rng.normal(size=(80, 1)), columns=list("abcdef"))
ROWS *= [1, 2, 3, 1, 2, 5]
COR, COV, LOWER = ROWS.corr(), ROWS.cov(), np.tri(6, dtype=bool)
POINTS = _rng.integers(4, size=(28, 3)).astype(float)
DISTANCES = squareform(pdist(POINTS))


def changed(matrix, value, *cells):
    matrix = matrix.copy()
    for cell in cells:
        matrix.iloc[cell] = value
    return matrix


@pytest.mark.parametrize(
    "data",
    [
        COR,
        COV,
        np.corrcoef(ROWS.T),
        COR.to_numpy().tolist(),
        COR.reset_index(),
        COR.set_axis(list("UVWXYZ")),
        COR.where(LOWER),
        COR.where(LOWER.T, 0),
        pd.concat([COR, ROWS.agg(["mean", "std"])]),
    ],
)
def test_every_layout_gives_the_loadings_of_the_rows(data):
    fit = pca(data, nfactors=2)
    np.testing.assert_allclose(fit.loadings, pca(ROWS, nfactors=2).loadings, atol=1e-12)
    assert fit.scores is fit.n is None


@pytest.mark.parametrize("data", [COR, COR.assign(mean=1.5), COR[["a", "c", "e", "f"]]])
def test_columns_pick_both_sides_of_a_matrix(data):
    chosen = ["e", "a", "c"]
    np.testing.assert_allclose(pca(data, columns=chosen).loadings, pca(ROWS[chosen]).loadings)


def test_the_test_of_fit_needs_the_number_of_observations():
    assert efa(COR, fm="ml").p is None
    assert efa(COR, fm="ml", n_obs=80).p == pytest.approx(efa(ROWS, fm="ml").p)


@pytest.mark.parametrize(
    ("method", "data", "options", "message"),
    [
        (pca, changed(COR, 0.11, (0, 1)), {}, "'b' with 'a' is .* and 0.11 above"),
        (pca, changed(COR, 0.11, (0, 1)).to_numpy()[:3, :3], {}, "not symmetric"),
        (pca, changed(COR, np.nan, (0, 1), (1, 0)).to_numpy(), {}, "no value for 'V2', 'V1'"),
        (pca, changed(COR, 45, (0, 1), (1, 0)), {}, "'a' with 'b' is 45"),
        (pca, COR.sort_values("c"), {}, "Put both in one order"),
        (pca, np.linalg.cholesky(COV), {}, "not symmetric"),
        (pca, COR.assign(sd=2.0), {}, "no row for 'sd'"),
        (pca, COR.mask(LOWER.T), {}, "diagonal is blank"),
        (pca, np.eye(4), {}, "either a matrix or observations"),
        (pca, DISTANCES, {}, "distance matrix, which ward takes"),
        (efa, ROWS, {"n_obs": 80}, "'n_obs' is for a correlation"),
        (efa, ROWS * [1, 1, 1, 1, 1, 99], {"covar": True}, "SD of 'f' is over"),
        (ward, COR, {}, "such as 1 - correlation"),
        (ward, pdist(POINTS), {}, "squareform"),
        (ward, POINTS, {"method": "ward"}, 'scipy\'s "ward" is "ward.D2"'),
    ],
)
def test_what_is_ambiguous_or_wrong_gets_a_message(method, data, options, message):
    with pytest.raises(InputError, match=message):
        method(data, **options)


def test_a_fit_to_a_matrix_cannot_score_rows():
    with pytest.raises(InputError, match="no means"):
        pca(COR).predict(ROWS)


def test_covariances_are_scored_in_their_own_units():
    fit = pca(ROWS, nfactors=2, rotate="none", covar=True)
    np.testing.assert_allclose(fit.values, np.linalg.eigvalsh(COV)[::-1])
    np.testing.assert_allclose(fit.predict(ROWS).cov(), np.eye(2), atol=1e-12)


def test_r_gives_correlations_for_the_covariances_of_rows_and_the_report_says_so():
    report = check("pca", "r:datasets::state.x77", nfactors=6, rotate="none", covar=True)
    assert (report.verdict, [x.code for x in report.causes]) == ("agree", ["default-option"])
    assert report.quantities["values"].r_default.sum() == pytest.approx(8)


def test_small_units_do_not_hide_a_wrong_loading():
    def wrong(data, **options):
        return {"loadings": pca(data, **options).loadings * 1.01}

    assert check("pca", COV * 1e-16, python=wrong, covar=True).verdict == "differ"


def test_matrices_load_from_files_and_from_r(tmp_path):
    COR.where(LOWER).to_csv(tmp_path / "r.csv")
    code = """function(data, to) {
      saveRDS(cor(data), file.path(to, "r.rds")); saveRDS(eurodist, file.path(to, "d.rds")); 1
    }"""
    evaluate(code, ROWS, to=tmp_path)
    for name in ("r.csv", "r.rds"):
        np.testing.assert_allclose(pca(load_data(tmp_path / name)).values, pca(ROWS).values)
    from_file, from_r = (
        ward(load_data(x), k=3) for x in (tmp_path / "d.rds", "r:datasets::eurodist")
    )
    assert from_file.cluster.to_dict() == from_r.cluster.to_dict()
    assert load_data("r:datasets::ability.cov").shape == (6, 6)


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("pca", {"nfactors": 2, "covar": True, "rotate": "oblimin"}),
        ("efa", {"fm": "mle", "n_obs": 80, "scores": "tenBerge"}),
        ("efa", {"python": "statsmodels", "fm": "ml", "rotate": "none"}),
    ],
)
def test_a_matrix_agrees_with_r(method, options):
    assert check(method, COV.where(LOWER).reset_index(), **options).verdict == "agree"


@pytest.mark.filterwarnings("ignore::rparity.methods.StatisticalWarning")
@pytest.mark.parametrize("data", [POINTS, DISTANCES], ids=["rows", "distances"])
@pytest.mark.parametrize("method", ["ward.D", "ward.D2"])
def test_tied_distances_are_merged_as_r_merges_them(data, method):
    assert check("ward", data, k=5, method=method).verdict == "agree"


@pytest.mark.filterwarnings("ignore::scipy.cluster.hierarchy.ClusterWarning")
def test_a_distance_matrix_that_scipy_took_for_points_is_named():
    distances = pdist(ROWS[:12])
    with watch() as found:
        from scipy.cluster import hierarchy

        hierarchy.linkage(distances, "ward")
    assert [report.verdict for report in found.reports] == ["agree"]
    assert check("ward", squareform(distances), python="scipy", k=3).verdict == "agree"
    report = check("ward", squareform(distances), python=lambda data: linkage(data, "ward"))
    assert [cause.code for cause in report.causes] == ["specification"]
