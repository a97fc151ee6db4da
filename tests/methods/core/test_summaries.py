"""A matrix of correlations or distances, or a table, is not taken for observations."""

import numpy as np
import pandas as pd
import pytest

from rparity.harness import check
from rparity.methods import InputError, kmeans, pca

ROWS = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 6)), columns=list("abcdef"))
COR = ROWS.corr()
POINTS = ROWS.to_numpy()[:6]
DISTANCES = pd.DataFrame(np.linalg.norm(POINTS[:, None] - POINTS, axis=2), columns=COR.columns)
LOWER = np.tri(6, dtype=bool)


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        (COR, "correlation"),
        (COR.iloc[:3, :3], "correlation"),
        (COR.round(2).where(LOWER), "correlation"),
        (COR.where(LOWER.T, 0), "correlation"),
        (COR.mask(LOWER.T), "correlation"),
        (COR.reset_index().assign(mean=ROWS.mean().to_numpy(), sd=1.2), "correlation"),
        (pd.concat([ROWS.agg(["mean", "std", "count"]), COR]), "correlation"),
        (ROWS.cov(), "covariance"),
        (DISTANCES, "distance"),
        (DISTANCES.where(LOWER), "distance"),
        (-DISTANCES, "symmetric"),
    ],
)
def test_each_layout_is_refused_by_name(data, kind):
    with pytest.raises(InputError, match=f"{kind} matrix"):
        kmeans(data, columns=["a", "b"], centers=2)


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("prcomp", {}),
        ("retention", {"python": lambda data: {"n": len(data)}}),
        ("retention", {}),
        ("ward", {"python": "scipy"}),
        ("kmeans", {"centers": 2}),
        ("cluster_stability", {"k": 2}),
    ],
)
def test_a_method_that_needs_rows_refuses_it_on_every_side(method, options):
    with pytest.raises(InputError, match="6 by 6 correlation matrix"):
        check(method, COR, **options)


@pytest.mark.parametrize("python", ["native", "statsmodels"])
def test_a_model_of_a_table_needs_its_counts(python):
    case = {"data": "r:datasets::UCBAdmissions", "formula": "Admit ~ Gender", "python": python}
    with pytest.raises(InputError, match="Set weights to 'Freq'"):
        check("logistic", **case)
    assert check("logistic", **case, weights="Freq").quantities["coef"].verdict == "agree"


def test_own_functions_may_take_it():
    report = check(
        data=COR,
        python=lambda data: {"det": np.linalg.det(data)},
        r="function(data) list(det = det(as.matrix(data)))",
    )
    assert report.verdict == "agree"


@pytest.mark.filterwarnings("ignore:The correlation matrix is singular")
def test_observations_pass_when_they_are_square_or_a_shuffled_matrix_without_labels():
    assert pca(ROWS.head(6)).n == pca(COR.to_numpy()[[2, 0, 5, 1, 4, 3]]).n == 6
