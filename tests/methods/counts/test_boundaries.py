import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rparity.methods import StatisticalWarning, hurdle, negbin, poisson, zeroinfl
from rparity.methods.core.na import is_na


@pytest.fixture
def counts():
    rng = np.random.default_rng(0)
    x = rng.normal(size=300)
    y = rng.poisson(rng.gamma(2, np.exp(1.3 + 0.3 * x) / 2)) * (rng.random(300) < 0.6)
    return pd.DataFrame({"y": y, "x": x, "g": np.where(np.arange(300) < 6, "rare", "common")})


@pytest.fixture
def underdispersed():
    rng = np.random.default_rng(1)
    return pd.DataFrame({"y": rng.binomial(5, 0.4, 200), "x": rng.normal(size=200)})


def test_an_ordinary_fit_has_no_boundary(counts):
    fit = zeroinfl("y ~ x", counts, dist="negbin")
    assert (fit.boundary, fit.diagnoses, fit.converged) == ((), (), True)


@pytest.mark.parametrize("fitter", [poisson, negbin])
def test_a_level_of_zeros_has_a_coefficient_of_minus_infinity(fitter, counts):
    counts.loc[:5, "y"] = 0
    with pytest.warns(StatisticalWarning, match=r"Separation.*grare \(-inf\)"):
        fit = fitter("y ~ x + g", counts)
    rest = fitter("y ~ x", counts[6:])
    assert fit.loglik == pytest.approx(rest.loglik, abs=1e-10)
    np.testing.assert_allclose(fit.coef, [*rest.coef, -np.inf], rtol=1e-10)
    np.testing.assert_allclose(fit.se[:2], rest.se, rtol=1e-9)
    assert is_na(fit.se["grare"])
    assert (fit.fitted[:6] == 0).all()
    assert fit.df == rest.df + 1


def test_rows_beside_a_separation_stay_finite_when_a_predictor_is_near_2000(counts):
    counts.loc[:5, "y"] = [0, 0, 0, 3, 4, 5]
    counts.loc[:5, "x"] = [-2, -1, 0, 0, 1, 2]
    with pytest.warns(StatisticalWarning, match="Separation"):
        fit = hurdle("y ~ 1 | I(x + 2000) * g", counts)
    assert fit.pointwise_loglik.sum() == pytest.approx(fit.loglik, abs=1e-8)
    np.testing.assert_allclose(fit.predict(type="prob")["0"][:6], [1, 1, 0.5, 0.5, 0, 0], atol=1e-9)


def test_a_level_of_ones_separates_both_parts_of_a_hurdle(counts):
    counts.loc[:5, "y"] = 1
    with pytest.warns(StatisticalWarning, match="Separation"):
        fit = hurdle("y ~ x + g", counts)
    assert (fit.coef["count_grare"], fit.coef["zero_grare"]) == (-np.inf, np.inf)
    np.testing.assert_allclose(fit.fitted[:6], 1)
    np.testing.assert_allclose(fit.pointwise_loglik[:6], 0, atol=1e-12)


def test_a_level_without_positive_counts_has_no_count_coefficient_in_a_hurdle(counts):
    counts.loc[:5, "y"] = 0
    with pytest.warns(StatisticalWarning, match="Not determined: count_grare"):
        fit = hurdle("y ~ g | 1", counts)
    assert is_na(fit.coef["count_grare"])


def test_underdispersed_counts_give_the_poisson_fit_and_an_infinite_theta(underdispersed):
    with pytest.warns(StatisticalWarning, match="Theta is infinite"):
        fit = negbin("y ~ x", underdispersed)
    limit = poisson("y ~ x", underdispersed)
    assert (fit.theta, fit.boundary) == (np.inf, ("theta-infinite",))
    assert is_na(fit.se_theta)
    assert fit.loglik == pytest.approx(limit.loglik, abs=1e-11)
    np.testing.assert_allclose(fit.se, limit.se, rtol=1e-10)


def test_too_few_zeros_give_no_inflation(underdispersed):
    with pytest.warns(StatisticalWarning, match="no zero inflation"):
        fit = zeroinfl("y ~ x | 1", underdispersed)
    limit = poisson("y ~ x", underdispersed)
    assert fit.boundary == ("no-inflation",)
    np.testing.assert_allclose(fit.coef, [*limit.coef, -np.inf], rtol=1e-9)
    assert fit.loglik == pytest.approx(limit.loglik, abs=1e-11)
    assert (fit.predict(type="zero") == 0).all()


def test_a_very_long_tail_gives_the_logarithmic_series():
    y = np.array([0] * 20 + [1] * 30 + [2, 2, 3, 9, 40, 200])
    with pytest.warns(StatisticalWarning, match="runs to 0"):
        fit = hurdle("y ~ 1", pd.DataFrame({"y": y}), dist="negbin")
    assert (fit.theta, fit.coef.iloc[0]) == (0, -np.inf)
    series = stats.logser.logpmf(y[20:, None], np.linspace(0.9, 0.999, 20_001)).sum(axis=0).max()
    assert fit.loglik == pytest.approx(
        series + stats.bernoulli(36 / 56).logpmf(y > 0).sum(), abs=1e-6
    )
    assert fit.fitted.iloc[0] == pytest.approx(y.mean())


def test_zeros_alone_do_not_fix_both_a_mean_and_a_theta(counts):
    with pytest.warns(StatisticalWarning, match="Theta is not determined"):
        fit = hurdle("y ~ x | 1", counts, zero_dist="negbin")
    assert is_na([fit.theta_zero, fit.coef["zero_(Intercept)"]]).all()
    assert fit.loglik == pytest.approx(hurdle("y ~ x | 1", counts).loglik, abs=1e-9)


@pytest.mark.parametrize("zero", ["1", "g"])
def test_a_ridge_is_found_wherever_the_fit_ends_beside_it(zero):
    for seed in range(40):
        rng = np.random.default_rng(seed)
        y = rng.poisson(4, 300) * (rng.random(300) < 0.55)
        data = pd.DataFrame({"y": y, "g": rng.choice(list("abc"), 300)})
        with pytest.warns(StatisticalWarning, match="Theta is not determined"):
            hurdle(f"y ~ 1 | {zero}", data, zero_dist="negbin")


def test_a_log_link_stops_at_a_probability_of_one(counts):
    counts.loc[:5, "y"] = [1, 2, 3, 4, 5, 6]
    with pytest.warns(StatisticalWarning, match="up to 1"):
        fit = hurdle("y ~ 1 | g", counts, link="log")
    assert fit.coef.iloc[1:].sum() == pytest.approx(0, abs=1e-8)
    assert is_na(fit.se.iloc[1:]).all()
