import tracemalloc

import numpy as np
import pandas as pd
import pytest

from rparity.harness import check, load_data
from rparity.harness.strategies import AWKWARD
from rparity.methods import InputError, StatisticalWarning, pca
from rparity.methods.core.na import is_na
from rparity.methods.multivariate.factors.correlation import correlations
from rparity.methods.multivariate.pca import components_of


@pytest.fixture(scope="module")
def judges():
    return load_data("r:datasets::USJudgeRatings")


@pytest.fixture
def noise():
    return pd.DataFrame(np.random.default_rng(0).gamma(4, size=(80, 5)), columns=list("abcde"))


def test_two_columns_give_one_plus_and_minus_their_correlation():
    fit = pca(pd.DataFrame({"x": [1, 2, 3, 4], "y": [1, 3, 2, 4]}))
    assert fit.values.to_list() == pytest.approx([1.8, 0.2])
    assert fit.loadings["PC1"].to_list() == pytest.approx([0.9**0.5] * 2)
    assert fit.scores["PC1"].std() == pytest.approx(1)


@pytest.mark.parametrize("rotate", ["none", "varimax", "promax", "oblimin", "quartimax", "Varimax"])
def test_real_data_get_psychs_names_order_and_signs(judges, rotate):
    report = check("pca", judges, nfactors=3, rotate=rotate)
    report.assert_ok()
    assert not report.alignments
    theirs = report.quantities["loadings"].r
    assert list(pca(judges, nfactors=3, rotate=rotate).loadings) == list(theirs)


@pytest.mark.parametrize("use", ["pairwise", "complete"])
def test_missing_answers_are_treated_as_in_psych(use):
    items = load_data("r:psych::bfi").iloc[:600, :25]
    check("pca", items, nfactors=5, use=use).assert_ok()
    scores = pca(items, nfactors=5, use=use).scores
    assert scores.dropna().index.equals(items.dropna().index)


def test_awkward_data_never_differ(never_differs):
    assert never_differs("pca", AWKWARD, 6)["agree"] >= 3


def test_the_reported_eigenvalues_and_loadings(field):
    data, expected = field("pca-n-vs-n-minus-one")
    fit = pca(data, **expected["options"])
    np.testing.assert_allclose(fit.values, expected["r"]["values"], rtol=1e-10)
    pd.testing.assert_frame_equal(
        fit.loadings, pd.DataFrame(expected["r"]["loadings"]).T, rtol=1e-9
    )


def test_standard_scaler_and_unit_vectors_are_both_named(field):
    data, expected = field("pca-n-vs-n-minus-one")
    peer = expected["peer"]
    values = {"values": peer["explained_variance_"], "loadings": np.transpose(peer["components_"])}
    report = check("pca", data, python=lambda data, **_: values, **expected["options"])
    assert report.verdict == "differ"
    assert {cause.code for cause in report.causes} == {"divisor", "parameterisation"}


def test_analysing_covariances_is_named(noise):
    values = np.linalg.eigvalsh(noise.cov())[::-1]
    report = check("pca", noise, python=lambda data: {"values": values})
    assert ["covar" in cause.text for cause in report.causes] == [True]


def test_percentages_of_a_total_are_diagnosed_and_still_scored(noise):
    proportions = 100 * noise.div(noise.sum(axis=1), axis=0)
    with pytest.warns(StatisticalWarning, match="singular: the columns sum to a constant"):
        fit = pca(proportions, nfactors=2)
    np.testing.assert_allclose(fit.scores.cov(), np.eye(2), atol=1e-12)
    report = check("pca", proportions, nfactors=2)
    open_ones = [name for name, each in report.quantities.items() if each.verdict != "agree"]
    assert (report.verdict, open_ones) == ("inconclusive", ["weights"])


def test_rounded_percentages_are_diagnosed(noise):
    with pytest.warns(StatisticalWarning, match="singular but for rounding"):
        pca((100 * noise.div(noise.sum(axis=1), axis=0)).round(1))


def test_dependent_columns_are_named(noise):
    with pytest.warns(StatisticalWarning, match="'a', 'c', 'sum' are linearly dependent"):
        pca(noise.assign(sum=noise.a + noise.c))


def test_a_square_table_is_data_and_not_correlations(noise):
    assert check("pca", noise[:5], nfactors=2).quantities["scores"].verdict == "agree"


@pytest.mark.parametrize("rotate", ["none", "varimax", "promax", "oblimin"])
def test_equal_eigenvalues_leave_the_components_missing(rotate):
    design = pd.DataFrame(np.indices((2, 2, 2)).reshape(3, -1).T, columns=list("abc"))
    with pytest.warns(StatisticalWarning, match="Eigenvalue 1 equals the next"):
        assert is_na(pca(design, nfactors=2, rotate=rotate).loadings).all()
    assert check("pca", design, nfactors=2, rotate=rotate).verdict == "inconclusive"


def test_many_rows_are_read_in_blocks():
    data = pd.DataFrame(np.random.default_rng(0).normal(5, size=(30_000, 30)))
    tracemalloc.start()
    sample = correlations(data, None, "pairwise")
    scores = components_of(sample, 2, "varimax").scores
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < data.to_numpy().nbytes / 2
    np.testing.assert_allclose(scores.cov(), np.eye(2), atol=1e-12)
    data.iloc[::7, 3] = np.nan
    np.testing.assert_allclose(correlations(data, None, "pairwise").matrix, data.corr(), atol=1e-12)


def test_new_rows_are_scored_on_the_fitted_scale(judges):
    fit = pca(judges, nfactors=2, rotate="promax")
    pd.testing.assert_frame_equal(fit.predict(judges.iloc[3:6, ::-1]), fit.scores[3:6])


def test_any_text_can_name_a_column(noise):
    noise.columns = ["a b", "é", 'q"uote', "$x$", "stop('x')"]
    check("pca", noise, columns=list(noise)[::-1], nfactors=2).assert_ok()
    heat_map = pca(noise, nfactors=2).figures()["Loadings"].axes[0]
    assert r"\$x\$" in [label.get_text() for label in heat_map.get_yticklabels()]


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"b": 0.1}, {}, "'b' is constant"),
        ({"b": np.nan}, {}, "'b' has no values"),
        ({"b": "text"}, {}, "'b' holds text"),
        ({"b": lambda d: d.b * 1e-200}, {}, "'b' is too large or small"),
        ({"a": lambda d: d.a[:40], "b": lambda d: d.b[40:]}, {}, "have no correlation"),
        ({"a": lambda d: d.a[:2]}, {"use": "complete"}, "at least 3 rows"),
        ({}, {"nfactors": 6}, "from 1 to 5"),
        ({}, {"nfactors": 0}, "from 1 to 5"),
        ({"b": lambda d: d.a}, {"nfactors": 5}, "the rank of the singular"),
        ({}, {"columns": ["a"]}, "at least 2 columns"),
    ],
)
def test_bad_input_is_refused(noise, change, options, message):
    with pytest.raises(InputError, match=message):
        pca(noise.assign(**change), **options)


def test_a_varimax_that_swings_stops_where_r_stops_and_says_so():
    # Two clean factors of nearly equal strength: the loadings swing about the optimum.
    rng = np.random.default_rng(298)
    logs = rng.normal(size=(333, 2))[:, np.arange(8) % 2] * rng.uniform(0.25, 0.4, 8)
    report = check("pca", np.exp(logs + 0.25 * rng.normal(size=logs.shape)), nfactors=2)
    assert report.verdict == "agree"
    assert "varimax rotation did not converge" in report.result.diagnoses[0]
