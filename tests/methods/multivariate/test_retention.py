import numpy as np
import pandas as pd
import pytest

from rparity.cases.datasets.diet import FOODS, simulate
from rparity.harness import check, load_data
from rparity.methods import InputError, retention
from rparity.reference import evaluate


@pytest.fixture(scope="module")
def foods():
    cohort = simulate(3000)
    return cohort[list(FOODS)].div(cohort["energy"], axis=0)


def test_the_counts_of_a_scree_worked_by_hand():
    # Independent pairs with correlation r have the eigenvalues 1 + r and 1 - r.
    matrix = np.eye(6) + np.kron(np.diag([0.9, 0.3, 0.25]), [[0, 1], [1, 0]])
    noise = np.random.default_rng(0).normal(size=(2000, 6))
    white = np.linalg.qr(noise - noise.mean(axis=0))[0]
    fit = retention(pd.DataFrame(white @ np.linalg.cholesky(matrix).T))
    assert fit.values.to_list() == pytest.approx([1.9, 1.3, 1.25, 0.75, 0.7, 0.1])
    assert fit.predicted[:2].to_list() == pytest.approx([1.3 + 1.2 / 4, 1.25 + 1.15 / 3])
    assert (fit.kaiser, fit.optimal_coordinates, fit.parallel) == (3, 1, 3)


def test_parallel_analysis_finds_the_six_simulated_patterns(foods):
    fit = retention(foods)
    assert fit.parallel == 6
    legend = fit.figures()["Scree plot"].axes[0].get_legend()
    assert "parallel analysis: 6" in [text.get_text() for text in legend.get_texts()]


@pytest.mark.parametrize(("n", "p"), [(30, 6), (5, 8)])
@pytest.mark.filterwarnings("ignore::rparity.methods.StatisticalWarning")
def test_the_null_eigenvalues_are_those_of_whole_simulated_data_sets(foods, n, p):
    draws = evaluate(
        "function(n, p) replicate(2000, eigen(cor(matrix(rnorm(n * p), n)), TRUE, TRUE)$values)",
        n=n,
        p=p,
    )
    draws = np.asarray(draws)
    fit = retention(foods.iloc[:n, :p], iterations=2000)
    error = draws.std(axis=1) * np.sqrt(2 / 2000) + 1e-12
    assert (abs(fit.simulated_mean - draws.mean(axis=1)) < 4 * error).all()
    assert (abs(fit.simulated - np.quantile(draws, 0.95, axis=1)) < 12 * error).all()


def test_real_data_and_more_columns_than_rows_agree_with_r(foods):
    check("retention", load_data("r:datasets::attitude"), quantile=0.5, seed=7).assert_ok()
    check("retention", foods[:12], iterations=5).assert_ok()


@pytest.mark.parametrize("options", [{"iterations": 0}, {"iterations": 10**9}, {"quantile": 95}])
def test_impossible_options_are_refused(foods, options):
    with pytest.raises(InputError, match=next(iter(options))):
        retention(foods, **options)
