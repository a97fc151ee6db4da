"""Calls and fits of areas, inflation factors, clusters and factors, with no question stated."""

import numpy as np
import pytest
import semopy
import statsmodels.api as sm
from scipy.cluster import hierarchy
from sklearn import metrics
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.decomposition import FactorAnalysis
from statsmodels.stats.outliers_influence import variance_inflation_factor

from rparity.harness import check, load_data, watch
from rparity.methods import InputError

MODEL = "visual =~ x1 + x2 + x3\ntextual =~ x4 + x5 + x6\nx2 ~~ x3"


@pytest.fixture(scope="module")
def scores():
    return load_data("r:lavaan::HolzingerSwineford1939")[[f"x{j}" for j in range(1, 7)]]


@pytest.fixture(scope="module")
def flowers():
    return load_data("r:datasets::iris").select_dtypes("number")


def outcomes(found):
    return [report.severity or report.verdict for report in found.reports]


def codes(report):
    return [cause.code for cause in report.causes if not cause.about_r]


def assert_unchecked(found, *reasons):
    assert all(x in call.reason for x, call in zip(reasons, found.unchecked_calls, strict=True))


def test_an_area_is_checked_in_pythons_direction(trial):
    with watch() as found:
        metrics.roc_auc_score(trial.ill, trial.x)
        metrics.roc_auc_score((trial.ill == "yes").tolist(), -trial[["x"]].to_numpy())
        metrics.roc_auc_score(trial.ill, trial.x, sample_weight=trial.w)
        metrics.roc_auc_score(trial.ill, trial.x, max_fpr=0.2)
    assert outcomes(found) == ["agree"] * 2
    assert "direction" in str(found.reports[1])
    assert_unchecked(found, "sample_weight", "max_fpr")


def test_an_inflation_factor_is_checked_with_an_intercept(scores):
    with watch() as found:
        variance_inflation_factor(sm.add_constant(scores), 2)
        variance_inflation_factor(scores.to_numpy(), 5)
        variance_inflation_factor(scores, 1, standardize=False)
        variance_inflation_factor(sm.add_constant(scores), 0)
    assert outcomes(found) == ["agree", "agree", "material"]
    assert codes(found.reports[2]) == ["coding"]
    assert_unchecked(found, "constant")


def test_trees_and_indices_are_checked(trial):
    x = trial[["x", "z", "near"]]
    with watch() as found:
        hierarchy.linkage(x, "ward", optimal_ordering=True)
        hierarchy.ward(x.to_numpy())
        labels = AgglomerativeClustering(3).fit_predict(x)
        AgglomerativeClustering(None, distance_threshold=8).fit(x)
        metrics.calinski_harabasz_score(x, labels)
        metrics.davies_bouldin_score(x.to_numpy(), trial.g)
        hierarchy.linkage(x)
    assert outcomes(found) == ["agree"] * 6
    assert_unchecked(found, "'single'")


def test_kmeans_cannot_agree_by_ending_at_a_poor_optimum_or_at_none(flowers):
    with watch() as found:
        KMeans(3, init=flowers[:3].to_numpy() + 0.013).fit(flowers)
        KMeans(3, n_init=20, random_state=0).fit_predict(flowers)
        KMeans(3, init=lambda x, k, random_state: x[[0, 1, 100]], n_init=1).fit(flowers)
        KMeans(5, init="random", n_init=1, max_iter=1, random_state=0).fit(flowers)
    assert outcomes(found) == ["agree", "agree", "inconclusive", "material"]
    assert "was not checked" in " ".join(str(found.reports[1]).split())


def test_kmeans_that_stops_on_its_tolerance_is_named():
    x = np.random.default_rng(0).normal(size=(3000, 2))
    with watch() as found:
        KMeans(4, init=x[:4]).fit(x)
        KMeans(4, init=x[:4], tol=0).fit(x)
    assert outcomes(found) == ["material", "agree"]
    assert codes(found.reports[0]) == ["python-stopped-early"]


def test_factors_are_checked_with_their_rotation(scores):
    fit = sm.Factor(scores, 2, method="ml").fit()
    assert check(fit).ok
    fit.rotate("varimax")
    assert check(fit).ok
    fit.rotate("promax")
    with pytest.raises(InputError, match="promax"):
        check(fit)


def test_scikit_learns_factors_agree_once_they_converge(scores):
    with watch() as found:
        FactorAnalysis(2, tol=1e-11, max_iter=5000, svd_method="lapack").fit_transform(scores)
        FactorAnalysis(2).fit(scores)
        FactorAnalysis(2, rotation="varimax").fit(scores)
        FactorAnalysis().fit(scores)
    assert outcomes(found) == ["agree", "material"]
    assert codes(found.reports[1]) == ["python-stopped-early"]
    assert_unchecked(found, "data's units", "do not determine")


def test_a_semopy_model_is_checked_by_its_own_definitions(scores):
    model = semopy.Model(MODEL)
    with watch() as found:
        model.fit(scores, options={"ftol": 1e-14})
        semopy.Model(MODEL).fit(scores, obj="ULS")
        semopy.Model(MODEL).fit(scores, cov=scores.corr())
    assert [report.ok for report in (*found.reports, check(model))] == [True, True]
    assert_unchecked(found, "ULS", "another covariance")
