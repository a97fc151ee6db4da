import numpy as np
import pytest

from rparity.harness import check, load_data
from rparity.methods import efa, kmeans, pca

ORDER, SIGNS = [2, 0, 1], np.array([1, -1, 1])


@pytest.fixture(scope="module")
def judges():
    return load_data("r:datasets::USJudgeRatings")


@pytest.fixture(scope="module")
def flowers():
    return load_data("r:datasets::iris").iloc[:, :4]


@pytest.fixture
def factors(judges):
    """A right answer, with its factors reordered and one reversed."""
    fit = pca(judges, nfactors=3, rotate="promax")
    return {
        "loadings": fit.loadings.to_numpy()[:, ORDER] * SIGNS,
        "scores": fit.scores.to_numpy()[:, ORDER] * SIGNS,
        "ss_loadings": fit.ss_loadings.to_numpy()[ORDER],
        "phi": fit.phi.to_numpy()[np.ix_(ORDER, ORDER)] * np.outer(SIGNS, SIGNS),
    }


@pytest.fixture
def clusters(flowers):
    """A right answer, with its clusters reordered and counted from 0."""
    fit = kmeans(flowers, centers=3)
    return {
        "cluster": np.argsort(ORDER)[fit.cluster.to_numpy() - 1],
        "centers": fit.centers.to_numpy()[ORDER],
        "size": fit.size.to_numpy()[ORDER],
    }


def check_factors(data, values, rotate="promax"):
    return check("pca", data, python=lambda data, **_: values, nfactors=3, rotate=rotate)


def check_clusters(data, values):
    return check("kmeans", data, python=lambda data, **_: values, centers=3)


def differing(report):
    return {name for name, each in report.quantities.items() if each.verdict == "differ"}


def test_order_and_signs_are_aligned_and_stated(judges, factors):
    report = check_factors(judges, factors)
    report.assert_ok()
    assert ["reordered" in text for text in report.alignments] == [True, False]
    assert "reversed" in report.alignments[1]


@pytest.mark.parametrize("method", [pca, efa])
def test_unrotated_factors_have_free_signs_but_no_free_order(method):
    data = load_data("r:lavaan::HolzingerSwineford1939").filter(regex="^x")
    loadings = method(data, nfactors=3, rotate="none").loadings.to_numpy()
    verdicts = [
        check(method.__name__, data, python={"loadings": each}, nfactors=3, rotate="none").verdict
        for each in (loadings * SIGNS, loadings[:, ::-1])
    ]
    assert verdicts == ["agree", "differ"]


def test_factors_under_other_names_are_aligned(judges):
    loadings = pca(judges, nfactors=3, rotate="promax").loadings.iloc[:, ORDER]
    check_factors(judges, {"loadings": loadings.set_axis(list("xyz"), axis=1)}).assert_ok()


def test_a_sign_that_the_scores_and_correlations_do_not_share_differs(judges, factors):
    factors["loadings"] = factors["loadings"] * SIGNS
    assert differing(check_factors(judges, factors)) == {"scores", "phi"}


def test_one_loading_of_the_wrong_sign_differs(judges, factors):
    factors["loadings"][4, 1] *= -1
    report = check_factors(judges, factors)
    assert differing(report) == {"loadings"}
    assert [cause.code for cause in report.causes] == ["unexplained"]


def test_another_rotation_differs_and_is_named(judges, factors):
    report = check_factors(judges, {"loadings": factors["loadings"]}, rotate="varimax")
    assert (report.verdict, "promax" in report.causes[0].text) == ("differ", True)


def test_a_turn_of_a_millionth_differs_and_is_named(judges):
    cos, sin = np.cos(1e-6), np.sin(1e-6)
    turned = pca(judges, nfactors=3).loadings.to_numpy() @ [
        [cos, sin, 0],
        [-sin, cos, 0],
        [0, 0, 1],
    ]
    report = check_factors(judges, {"loadings": turned}, rotate="varimax")
    assert (report.verdict, "further rotation" in report.causes[0].text) == ("differ", True)


def test_cluster_labels_are_aligned_and_stated(flowers, clusters):
    report = check_clusters(flowers, clusters)
    report.assert_ok()
    assert "relabelled" in report.alignments[0]


def test_centres_alone_are_aligned(flowers, clusters):
    del clusters["cluster"]
    check_clusters(flowers, clusters).assert_ok()


@pytest.mark.parametrize("names", [["c", "a", "b"], [0, 1, 2], [3, 1, 2]])
def test_sizes_follow_their_labels_in_any_order(flowers, names):
    labels = kmeans(flowers, centers=3).cluster.map(dict(zip([1, 2, 3], names, strict=True)))
    check_clusters(flowers, {"cluster": labels, "size": labels.value_counts()}).assert_ok()


@pytest.mark.parametrize("to_new_cluster", [False, True])
def test_one_moved_observation_differs(flowers, clusters, to_new_cluster):
    clusters["cluster"][77] = 3 if to_new_cluster else (clusters["cluster"][77] + 1) % 3
    report = check_clusters(flowers, clusters)
    assert "cluster" in differing(report)
    assert [cause.code for cause in report.causes] == ["unexplained"]


def test_missing_labels_are_not_taken_for_a_cluster(flowers, clusters):
    labels = np.where(clusters["cluster"] == 2, np.nan, clusters["cluster"])
    assert check_clusters(flowers, {"cluster": labels}).verdict == "differ"


def test_centres_in_another_order_than_their_labels_differ(flowers, clusters):
    clusters["centers"] = clusters["centers"][::-1]
    assert differing(check_clusters(flowers, clusters)) == {"centers"}
